import { readFile } from 'node:fs/promises';
import type { Dispatcher } from 'undici';
import { failure, messageOf } from '../model/problem.ts';
import type { StoreContext } from '../model/store.ts';
import { dispatcherFor } from '../sources/http/dispatcher.ts';

export type Answer = Dispatcher.ResponseData;
type Request = Pick<Dispatcher.RequestOptions, 'method' | 'headers' | 'body' | 'signal'>;

/** HTTP through the environment's proxy. It follows no redirect, so a credential goes to the named server alone. */
export function connections({ role, environment }: StoreContext, redact: (text: string) => string, caFile?: string) {
  const dispatcher = dispatcherFor({ name: role, root: '.', environment, redact, settings: { ca_file: caFile } });
  const send = (url: URL, request: Request): Promise<Answer> =>
    dispatcher.request({ origin: url.origin, path: url.pathname + url.search, ...request });
  const postForm = (url: URL, fields: Record<string, string>, signal: AbortSignal) => {
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    return send(url, { method: 'POST', headers, body: String(new URLSearchParams(fields)), signal });
  };
  return { send, postForm, close: () => dispatcher.destroy() };
}

export type Connections = ReturnType<typeof connections>;

export function serverUrl(text: string, setting: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url;
  throw failure('badSetting', `${setting} is not the address of a server`, {
    help: 'write it like https://host:9000, with no login and no query',
  });
}

/** The platform rewrites this file as its token expires. */
export async function readTokenFile(path: string): Promise<string> {
  const text = await readFile(path, 'utf8').catch((error) => {
    throw failure('badSetting', `the identity token cannot be read: ${messageOf(error)}`, { place: path });
  });
  return text.trim();
}

const RENEW_BEFORE_MS = 5 * 60_000;

/** Keeps a grant until shortly before it expires. Requests that come meanwhile share one renewal. */
export function renewing<Grant extends { expires: number }>(obtain: (signal: AbortSignal) => Promise<Grant>) {
  let grant: Grant | undefined;
  let renewal: Promise<Grant> | undefined;
  return async (signal: AbortSignal): Promise<Grant> => {
    if (grant && grant.expires - Date.now() > RENEW_BEFORE_MS) return grant;
    renewal ??= obtain(signal).finally(() => (renewal = undefined));
    grant = await renewal;
    return grant;
  };
}
