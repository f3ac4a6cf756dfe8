import type { Feed, QueryOptions } from './feed.ts';
import type { Page } from './page.ts';
import type { PagingKey } from './paging-key.ts';

/** What a service really does for one set. `$metadata` cannot tell: many refuse or ignore what they declare. */
export interface Abilities {
  /** The options that it takes, of those that every read would like. */
  granted: Pick<QueryOptions, 'top' | 'count' | 'select' | 'orderBy'>;
  /** It gives a total in the page, or at the set's `/$count`. */
  counts?: 'inline' | 'apart';
  total?: number;
  /** It sorts as it is told. */
  sorts: boolean;
  /** It can go on after a given key. */
  seeks: boolean;
  /** The first few entities. */
  head: Page;
}

/** Asks for a few keys, in a few ways. A refused `filter` is an error. */
export async function probe(feed: Feed, key: PagingKey, filter: string[]): Promise<Abilities> {
  const { granted, head } = await negotiate(feed, key, filter);
  const { records, next } = head;
  const total = head.total ?? (await feed.count(filter));
  const counts = head.total === undefined ? (total === undefined ? undefined : 'apart') : 'inline';
  const unable: Abilities = { granted, head, counts, total, sorts: false, seeks: false };
  const isWhole = !next && records.count >= (total ?? Infinity);
  if (isWhole || records.count < 2 || !granted.orderBy) return unable;

  const one = { ...granted, top: granted.top && 1, count: false };
  const last = await feed.attempt({ ...one, filter, orderBy: descending(key) });
  if (!last?.records.count || key.identity(last.records, 0) === key.identity(records, 0)) return unable;
  const after = key.after(records, 0);
  // A null key sorts first or last, and no comparison finds it.
  if (after === undefined || key.after(last.records, 0) === undefined) return { ...unable, sorts: true };
  const second = await feed.attempt({ ...one, filter: [...filter, after] });
  const seeks = second !== undefined && key.identity(second.records, 0) === key.identity(records, 1);
  return { ...unable, sorts: true, seeks };
}

export function descending({ names }: PagingKey): string[] {
  return names.map((name) => `${name} desc`);
}

async function negotiate(feed: Feed, { names }: PagingKey, filter: string[]) {
  const wishes: Abilities['granted'][] = [
    { count: true },
    ...(names.length ? [{ orderBy: names }, { select: names }] : []),
  ];
  const few = { top: 3 };
  const all: Abilities['granted'] = Object.assign({}, few, ...wishes);
  const usual = await feed.attempt({ ...all, filter });
  if (usual) return { granted: all, head: usual };

  const topped = await feed.attempt({ ...few, filter });
  let granted: Abilities['granted'] = topped ? few : {};
  let head = topped ?? (await feed.fetch(filter));
  for (const wish of wishes) {
    const page = await feed.attempt({ ...granted, ...wish, filter });
    if (page) [granted, head] = [{ ...granted, ...wish }, page];
  }
  return { granted, head };
}

/** Some services drop a `$filter` that they do not understand. No entity can both meet a condition and fail it. */
export async function ignoresFilter(feed: Feed, { granted, head }: Abilities, condition: string): Promise<boolean> {
  if (head.records.count === 0) return false;
  const impossible = await feed.attempt({ ...granted, filter: [condition, `not (${condition})`] });
  if (!impossible?.records.count) return false;
  // It may be only the `not` that it drops.
  const unfiltered = await feed.attempt(granted);
  const opening = ({ records, total }: Page) => `${total} ${records.count && records.record(0)}`;
  return unfiltered !== undefined && opening(unfiltered) === opening(head);
}
