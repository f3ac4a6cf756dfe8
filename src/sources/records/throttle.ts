import { setTimeout as sleep } from 'node:timers/promises';
import { interruption } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';

/** Waits for as long as these rows should have taken. */
export type Throttle = (rows: number) => Promise<void>;

/** Holds all of a source's reads, together, to `rows_per_second`. */
export function throttle({ settings: { rows_per_second: rate }, signal }: SourceContext): Throttle {
  let due = 0;
  return async (rows) => {
    if (!rate) return;
    const [now, allowed] = [performance.now(), (1000 * rows) / rate];
    // Reading these rows took some of their time, and no more than theirs is saved up.
    due = (due === 0 ? now : Math.max(due, now - allowed)) + allowed;
    if (due > now) await sleep(due - now, undefined, { signal }).catch(() => Promise.reject(interruption()));
  };
}
