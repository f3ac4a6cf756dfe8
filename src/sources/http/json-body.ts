import { createHash } from 'node:crypto';
import { JsonPage } from '../records/json-page.ts';
import { JsonError } from '../records/json-scanner.ts';
import type { HttpClient } from './client.ts';
import type { HttpResponse } from './message.ts';

const NO_CONTENT = 204;

/**
 * The records of a response, at the first of the paths that it has. Null there is an empty page. A body with none of
 * the paths is an error, as to take it for empty would delete rows.
 */
export function jsonPage(client: HttpClient, response: HttpResponse, ...paths: (readonly string[])[]): JsonPage {
  if (response.status === NO_CONTENT) return new JsonPage(Buffer.from('[]'), []);
  const page = parsed(client, response, paths);
  if (page.found !== 'missing' && page.found !== 'other') return page;
  const envelope = page.envelope();
  const names = envelope && typeof envelope === 'object' ? Object.keys(envelope).slice(0, 12) : [];
  const has = Array.isArray(envelope) ? 'is a list' : `has ${names.join(', ') || 'no members'}`;
  throw client.failure(
    response.url,
    `has no records at ${['$', ...(paths[0] ?? [])].join('.')}; the answer ${has}`,
    'check where the contract says that the records are, and that the service is well',
  );
}

function parsed(client: HttpClient, { url, body }: HttpResponse, paths: (readonly string[])[]): JsonPage {
  try {
    return new JsonPage(body, ...paths);
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    if (/^\s*</.test(body.toString('utf8', 0, 1024))) {
      throw client.failure(
        url,
        'answered with HTML or XML, not JSON',
        'if that is a login page, check auth in _source.yml',
      );
    }
    throw client.failure(
      url,
      `cannot be read: ${body.length ? `${error.message}, at byte ${error.offset}` : 'the answer is empty'}`,
    );
  }
}

const digests = new WeakMap<JsonPage, string>();

/** Of the records alone, as the rest of a body often holds a time or a request's id. */
export function digestOf(page: JsonPage): string {
  const records = page.bytes.subarray(page.spans[0] ?? 0, page.spans.at(-1) ?? 0);
  const digest = digests.get(page) ?? createHash('sha1').update(records).digest('base64');
  digests.set(page, digest);
  return digest;
}
