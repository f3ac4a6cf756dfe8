import { setTimeout as sleep } from 'node:timers/promises';
import { systemCode } from '../../model/problem.ts';
import type { SourceSettings } from '../../model/source.ts';
import { type HttpRequest, type HttpResponse, header } from './message.ts';
import { Pace } from './pace.ts';
import { TIMED_OUT } from './transport.ts';

const DEFAULT_RETRIES = 5;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;
const PASSING_STATUS = new Set([408, 425, 429, 500, 502, 503, 504]);
const BROKEN_OFF = /^(ECONNRESET|EPIPE|EAI_AGAIN|Z_\w+_ERROR|UND_ERR_(SOCKET|RES_CONTENT_LENGTH_MISMATCH)|HPE_\w+)$/;
/** From a server that has never answered, these mean a wrong address. From one that has, a restart. */
const UNREACHABLE = /^(ECONNREFUSED|ETIMEDOUT|E(HOST|NET)UNREACH|ENOTFOUND|UND_ERR_CONNECT_TIMEOUT)$/;

type Exchange = (request: HttpRequest) => Promise<HttpResponse>;

/** Tries again after a fault that may pass. A `Retry-After` holds back every request. */
export function patient(exchange: Exchange, settings: SourceSettings): Exchange {
  const pace = new Pace(settings);
  const answered = new Set<string>();

  return async (request) => {
    const { url, tolerate, retries = settings.retries ?? DEFAULT_RETRIES, signal } = request;
    for (let attempt = 0; ; attempt++) {
      try {
        const response = await pace.inTurn(() => exchange(request), signal);
        answered.add(url.origin);
        const asked = retryAfter(response);
        // Some services spell a rate limit as 403.
        const mayPass = PASSING_STATUS.has(response.status) || (response.status === 403 && asked !== undefined);
        if (!mayPass || tolerate?.includes(response.status) || attempt >= retries) return response;
        if (asked !== undefined && asked > LONGEST_WAIT_MS) return response;
        if (asked !== undefined) {
          pace.holdBack(asked);
          continue;
        }
      } catch (error) {
        const code = systemCode(error) ?? '';
        const mayPass =
          code === TIMED_OUT || BROKEN_OFF.test(code) || (UNREACHABLE.test(code) && answered.has(url.origin));
        if (!mayPass || attempt >= retries) throw error;
      }
      const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** attempt, LONGEST_BACKOFF_MS);
      await sleep(backoff * (0.75 + Math.random() / 2), undefined, { signal });
    }
  };
}

/** In milliseconds. A date counts from the server's own clock. */
function retryAfter(response: HttpResponse): number | undefined {
  const value = header(response, 'retry-after')?.trim() ?? '';
  const now = Date.parse(header(response, 'date') ?? '') || Date.now();
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}
