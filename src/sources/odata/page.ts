import type { HttpClient } from '../http/client.ts';
import { jsonPage } from '../http/json-body.ts';
import type { HttpResponse } from '../http/message.ts';
import type { JsonPage } from '../records/json-page.ts';

const RECORD_PATHS = [['value'], ['d', 'results'], ['d'], ['results']];
const NEXT_LINKS = ['@odata.nextLink', 'odata.nextLink', '@nextLink', '__next'];
const COUNTS = ['@odata.count', 'odata.count', '@count', '__count'];

export interface Page {
  url: URL;
  records: JsonPage;
  next?: URL;
  /** How many entities the whole query has, by the service's word. */
  total?: number;
}

export function pageOf(client: HttpClient, response: HttpResponse): Page {
  const { url } = response;
  const records = jsonPage(client, response, ...RECORD_PATHS);
  const { d: inner, ...outer } = records.envelope() as Record<string, unknown>;
  const envelope: Record<string, unknown> = { ...outer, ...(inner as object) };
  // A service that fails after it has begun to answer can no longer change the status.
  const error = envelope.error ?? envelope['odata.error'];
  if (error) throw client.failure(url, `answered with an error: ${JSON.stringify(error).slice(0, 300)}`);
  if (records.found !== 'list' && records.found !== 'null')
    throw client.failure(url, 'answered with no list of entities');
  const member = (names: string[]) => names.map((name) => envelope[name]).find((value) => (value ?? '') !== '');
  const [link, count] = [member(NEXT_LINKS), String(member(COUNTS))];
  return {
    url,
    records,
    next: link === undefined ? undefined : client.link(String(link), url),
    total: countIn(count),
  };
}

export function countIn(text: string): number | undefined {
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
