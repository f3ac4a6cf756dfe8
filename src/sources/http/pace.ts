import { setTimeout as sleep } from 'node:timers/promises';
import type { SourceSettings } from '../../model/source.ts';

const DEFAULT_CONNECTIONS = 4;

export function connectionsOf({ max_connections }: SourceSettings): number {
  return max_connections ?? DEFAULT_CONNECTIONS;
}

/** Keeps all of a source's requests within `max_connections` and `requests_per_second`. */
export class Pace {
  readonly #interval: number;
  readonly #waiting: (() => void)[] = [];
  #free: number;
  #notBefore = 0;

  constructor(settings: SourceSettings) {
    this.#free = connectionsOf(settings);
    this.#interval = 1000 / (settings.requests_per_second ?? Infinity);
  }

  holdBack(milliseconds: number): void {
    this.#notBefore = Math.max(this.#notBefore, performance.now() + milliseconds);
  }

  async inTurn<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    if (this.#free-- <= 0) await new Promise<void>((start) => this.#waiting.push(start));
    try {
      while (performance.now() < this.#notBefore)
        await sleep(this.#notBefore - performance.now(), undefined, { signal });
      this.holdBack(this.#interval);
      return await work();
    } finally {
      this.#free++;
      this.#waiting.shift()?.();
    }
  }
}
