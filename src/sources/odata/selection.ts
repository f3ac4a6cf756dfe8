import type { Feed, QueryOptions } from './feed.ts';

/** 403 is for a field that the login may not read. A 500 may pass, and must not leave a column NULL. */
const FIELD_REFUSALS = [400, 403, 501];

/** Those of the fields that the service gives when `$select` names them. It does not say which it refuses, so this halves. */
export async function selectable(feed: Feed, options: QueryOptions, fields: string[]): Promise<string[]> {
  if (await feed.attempt({ ...options, select: fields }, FIELD_REFUSALS)) return fields;
  if (fields.length === 1) return [];
  const half = fields.length >> 1;
  return [
    ...(await selectable(feed, options, fields.slice(0, half))),
    ...(await selectable(feed, options, fields.slice(half))),
  ];
}
