import { isSuccess } from '../http/message.ts';
import { pages } from '../http/pages.ts';
import { descending } from './abilities.ts';
import type { Page } from './page.ts';
import { countApart, countOf, mayBeCap, optionsOf, type Scan } from './scan.ts';

/**
 * Asks for each page by the last key of the one before, so that no change to other rows can hide one. The service's
 * next links are passed over, as many are offsets. False if rows may have been missed all the same.
 */
export async function readByKey(scan: Scan, write: (page: Page) => Promise<void>): Promise<boolean> {
  const { feed, key, filter, abilities } = scan;
  const options = { ...optionsOf(scan), top: abilities.granted.top && feed.pageSize };
  let total = await countApart(scan);
  let rows = 0;
  let position: string | undefined;
  let isStuck = false;

  const walk = pages(feed.client, feed.request(options), (response) => {
    isStuck = !isSuccess(response);
    if (isStuck) return { page: undefined };
    const page = feed.page(response);
    const { records, next } = page;
    if (rows === 0) total ??= page.total;
    rows += records.count;
    if (records.count === 0) return { page, next: next && feed.follow(next) };
    // A count can be capped, and a page cut short, so only the two together show the end.
    if (rows === total && records.count < feed.pageSize && !next && !mayBeCap(rows)) return { page };
    const after = key.after(records, -1);
    isStuck = after === undefined || after === position;
    position = after;
    if (isStuck || after === undefined) return { page };
    return { page, next: feed.hopeful({ ...options, count: false, filter: [...filter, after] }) };
  });
  for await (const page of walk) if (page) await write(page);
  if (isStuck) return false;
  if (total === undefined) {
    // With no count, the highest key at least shows whether the pages have reached the end.
    const last = await feed.attempt({ ...abilities.granted, filter, orderBy: descending(key) });
    return last !== undefined && key.after(last.records, 0) === position;
  }
  if (rows === total) return true;
  // Only rows that came or went meanwhile excuse a difference. Too many can be repeats that stand in for missing ones.
  const now = (await countOf(scan)) ?? total;
  return Math.min(total, now) <= rows && rows <= Math.max(total, now);
}
