import { unescape as percentDecode } from 'node:querystring';
import type { QueryParameters } from '../../model/http-settings.ts';

export type Query = Partial<QueryParameters>;

/** Some OData servers know `$top` and `a,b` only as typed, and take `+` for a plus, so URLSearchParams will not do. */
function encode(text: string): string {
  return encodeURIComponent(text).replaceAll('%24', '$').replaceAll('%2C', ',');
}

/** Sets parameters, and removes those given as undefined. The rest of the query stays as it is spelled. */
export function withQuery(url: URL, query: Query): URL {
  const kept = url.search
    .slice(1)
    .split('&')
    .filter((pair) => pair && !Object.hasOwn(query, percentDecode(pair.split('=', 1)[0] ?? '')));
  const added = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((item) => `${encode(name)}=${encode(String(item))}`),
  );
  const changed = new URL(url);
  changed.search = [...kept, ...added].join('&');
  return changed;
}
