import { setTimeout as sleep } from 'node:timers/promises';
import { isFailure, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';

export interface Patience extends Observer {
  /** Seconds to wait for another process to let go of the workspace or database. The default is 60. */
  wait?: number;
}

export async function whenFree<Held>(
  take: () => Promise<Held>,
  { wait = 60, signal, onProgress }: Patience,
): Promise<Held> {
  const deadline = Date.now() + wait * 1000;
  for (let attempt = 0; ; attempt++) {
    stopIfAborted(signal);
    try {
      return await take();
    } catch (error) {
      if (!isFailure(error, 'busy') || Date.now() >= deadline) throw error;
      if (attempt === 0) onProgress?.({ type: 'wait', message: `${error.message}; waiting up to ${wait} s` });
      await sleep(200);
    }
  }
}
