import { setTimeout as sleep } from 'node:timers/promises';
import { DasError, stopIfAborted, systemCode } from '../model/problem.ts';
import { requestSeconds, type StoreContext } from '../model/store.ts';
import { Pace } from '../sources/http/pace.ts';
import { Refusal } from './bucket.ts';

const REQUESTS_AT_ONCE = 32;
const PAUSES_MS = [100, 400, 1500, 5000, 10_000, 15_000];
/** A server that has never answered more likely has a wrong address than a bad moment. */
const RETRIES_OF_A_STRANGER = 2;
const SLOWEST_BYTES_A_SECOND = 50_000;
const PASSING_STATUS = [408, 429, 500, 502, 503, 504];
const PASSING_REASON =
  /^(RequestTimeout|ConditionalRequestConflict|OperationAborted|InternalError|SlowDown|BadDigest)$/;

export interface Attempt {
  signal: AbortSignal;
  isRetry: boolean;
  /** Puts off the deadline, as something has arrived. */
  gotOn(): void;
}

export type Patiently = <Result>(request: (attempt: Attempt) => Promise<Result>, bytesSent?: number) => Promise<Result>;

export const isLocalFault = (error: unknown) => /^(ENOSPC|EDQUOT|EFBIG|EACCES|ENOENT)$/.test(systemCode(error) ?? '');

function mayPass(error: unknown): boolean {
  if (error instanceof Refusal) return PASSING_STATUS.includes(error.status) || PASSING_REASON.test(error.reason);
  return !(error instanceof DasError) && !isLocalFault(error) && !/CERT|TLS|SSL/.test(systemCode(error) ?? '');
}

async function inTime<Result>(seconds: number, isRetry: boolean, request: (attempt: Attempt) => Promise<Result>) {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), seconds * 1000);
  try {
    return await request({ signal: deadline.signal, isRetry, gotOn: () => timer.refresh() });
  } catch (error) {
    throw deadline.signal.aborted ? new Error(`the server was silent for ${seconds} s`) : error;
  } finally {
    clearTimeout(timer);
  }
}

/** Gives each request its turn and a deadline, and tries it again after a fault that may pass. */
export function patience(context: StoreContext): Record<'reading' | 'changing', Patiently> {
  const { signal, onProgress, role, environment, beforeChange } = context;
  const pace = new Pace({ type: 'store', endpoint: context.url, max_connections: REQUESTS_AT_ONCE });
  let hasAnswered = false;
  const patiently =
    (before?: () => Promise<void>): Patiently =>
    async (request, bytesSent = 0) => {
      const seconds = requestSeconds(environment) + Math.floor(bytesSent / SLOWEST_BYTES_A_SECOND);
      for (let attempt = 0; ; attempt++) {
        try {
          const result = await pace.inTurn(async () => {
            await before?.();
            return inTime(seconds, attempt > 0, request);
          });
          hasAnswered = true;
          return result;
        } catch (error) {
          hasAnswered ||= error instanceof Refusal;
          const pause = hasAnswered || attempt < RETRIES_OF_A_STRANGER ? PAUSES_MS[attempt] : undefined;
          if (pause === undefined || !mayPass(error)) throw error;
          if (attempt === 2) onProgress?.({ type: 'wait', message: `a request to ${role} failed; trying again` });
          // An interrupt ends only the waiting: requests that clean up after it must still go through.
          await sleep(pause * (0.75 + Math.random() / 2), undefined, { signal }).catch(() => stopIfAborted(signal));
        }
      }
    };
  return { reading: patiently(), changing: patiently(beforeChange) };
}
