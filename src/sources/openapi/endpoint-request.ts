import { unescape as percentDecode } from 'node:querystring';
import type { Endpoint } from '../../model/endpoint.ts';
import { failure } from '../../model/problem.ts';
import type { HttpClient } from '../http/client.ts';
import type { HttpRequest } from '../http/message.ts';
import type { Query } from '../http/query.ts';

const PLACEHOLDER = /\{([^{}]+)\}/g;

/** What one list is asked with, beside its endpoint. */
export interface Asking {
  /** The parent's values, by placeholder. */
  values?: Record<string, string>;
  query?: Query;
  /** Paging and cursor parameters, which go in the body of a POST. */
  controls?: Record<string, unknown>;
}

export function placeholdersOf(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** `das.filter` as parameters. A plus stays a plus, as it is more often a zone's than a space. */
export function filterQuery(filter = ''): Record<string, string[]> {
  const query = new Map<string, string[]>();
  for (const pair of filter.trim().replace(/^\?/, '').split('&').filter(Boolean)) {
    const [name = '', ...value] = pair.split('=').map((part) => percentDecode(part));
    query.set(name, [...(query.get(name) ?? []), value.join('=')]);
  }
  return Object.fromEntries(query);
}

export function endpointRequest(client: HttpClient, endpoint: Endpoint, asking: Asking = {}): HttpRequest {
  const { path, method, params = {}, body = {}, pagination } = endpoint;
  const { values = {}, query } = asking;
  const size = pagination?.size_param && pagination.size ? { [pagination.size_param]: pagination.size } : {};
  const controls = { ...size, ...asking.controls };
  const inBody = method === 'POST' && pagination?.in !== 'query';

  const used = new Set<string>();
  const fill = (text: string, encode = (value: string) => value) =>
    text.replace(PLACEHOLDER, (whole, name: string) => {
      if (!Object.hasOwn(values, name)) return whole;
      used.add(name);
      return encode(values[name] ?? '');
    });
  const filled = (value: unknown): unknown => {
    if (typeof value === 'string') return fill(value);
    if (Array.isArray(value)) return value.map(filled);
    if (!value || typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, filled(member)]));
  };

  const own = filled(params) as Query;
  const sent = filled(body) as Record<string, unknown>;
  const address = fill(path, pathStep).replace(PLACEHOLDER, (_, name: string) => pathStep(String(own[name])));
  for (const name of placeholdersOf(path)) delete own[name];
  // A parent's value that no placeholder takes is a parameter of its own.
  const unplaced = Object.fromEntries(Object.entries(values).filter(([name]) => !used.has(name)));
  const url = client.url(address, { ...own, ...unplaced, ...query, ...(inBody ? {} : (controls as Query)) });
  if (method !== 'POST') return { url };
  if (inBody) for (const [name, value] of Object.entries(controls)) setNested(sent, name.split('.'), value);
  return { url, method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(sent) };
}

/** A URL has no way to spell these as a step, and would lead to another list. */
function pathStep(value: string): string {
  if (/^\.{0,2}$/.test(value)) throw failure('sourceFailed', `the key "${value}" cannot be put in the path of a URL`);
  return encodeURIComponent(value);
}

function setNested(holder: Record<string, unknown>, [name = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) {
    const inner = { ...(holder[name] as object) };
    setNested(inner, rest, value);
    holder[name] = inner;
  } else {
    holder[name] = value;
  }
}
