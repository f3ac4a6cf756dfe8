import type { Abilities } from './abilities.ts';
import type { Feed, QueryOptions } from './feed.ts';
import type { PagingKey } from './paging-key.ts';

/** One query over an entity set, with all that is needed to page through it. */
export interface Scan {
  feed: Feed;
  key: PagingKey;
  abilities: Abilities;
  filter: string[];
  select?: string[];
  expand?: string[];
}

/** Services cap their pages and counts at round numbers, so a count that is met at one does not show the end. */
export function mayBeCap(rows: number): boolean {
  return rows % 50 === 0;
}

/** The scan's options, sorted and counted where the service allows. */
export function optionsOf({ abilities: { granted }, filter, select, expand }: Scan): QueryOptions {
  return { filter, select, expand, orderBy: granted.orderBy, count: granted.count };
}

/** The same entities, with their keys and these other fields alone where the service allows. */
export function narrowed(scan: Scan, fields: string[] = []): Scan {
  const { select } = scan.abilities.granted;
  return { ...scan, select: select && [...new Set([...select, ...fields])], expand: undefined };
}

/** How many entities the service says that the scan has now. */
export async function countOf({ feed, filter, abilities }: Scan): Promise<number | undefined> {
  if (abilities.counts === 'apart') return feed.count(filter);
  return abilities.counts && (await feed.attempt({ ...abilities.granted, filter }))?.total;
}

/** The count, where the scan's first page will not bring it. */
export async function countApart(scan: Scan): Promise<number | undefined> {
  return scan.abilities.counts === 'apart' ? countOf(scan) : undefined;
}
