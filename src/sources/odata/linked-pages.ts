import { isSuccess } from '../http/message.ts';
import { pages } from '../http/pages.ts';
import type { Page } from './page.ts';
import { countApart, mayBeCap, optionsOf, type Scan } from './scan.ts';

/**
 * The service's own pages. Where they end too soon, it goes on by `$skip`. In the end it gives false if any
 * step may have counted rows, which loses one when an earlier row is deleted.
 */
export async function* linkedPages(scan: Scan): AsyncGenerator<Page, boolean> {
  const { feed, key } = scan;
  const options = optionsOf(scan);
  const firstOf = ({ records }: Page) => (key.names.length ? key.identity(records, 0) : String(records.record(0)));
  let opening: string | undefined;
  let total = await countApart(scan);
  let rows = 0;
  let isByKey = true;
  let hasSkipped = false;

  const walk = pages(feed.client, feed.request(options), (response, request) => {
    const page = isSuccess(response) ? feed.page(response) : undefined;
    const isSkip = request.tolerate !== undefined;
    if (!page && hasSkipped && mayBeCap(rows))
      throw feed.client.refusal(response, 'the service limits $skip; split the set among contracts with das.filter');
    // The end has come, or the service refuses or ignores $skip.
    if (!page || (isSkip && (page.records.count === 0 || firstOf(page) === opening))) return { page: undefined };
    const { records, next } = page;
    if (rows === 0) total ??= page.total;
    if (records.count > 0) opening ??= firstOf(page);
    rows += records.count;
    hasSkipped ||= isSkip;
    if (isSkip || (next && !namesLastKey(scan, page, rows))) isByKey = false;
    if (next) return { page, next: feed.follow(next) };
    if (rows === 0 || (rows >= (total ?? Infinity) && !mayBeCap(rows))) return { page };
    return { page, next: feed.hopeful({ ...options, count: false, skip: rows }) };
  });
  for await (const page of walk) if (page) yield { ...page, total };
  return isByKey;
}

/** A `$skiptoken` is often a plain offset, and a key that equals the offset proves nothing. */
function namesLastKey({ key }: Scan, { records, next }: Page, offset: number): boolean {
  const token = next?.searchParams.get('$skiptoken');
  if (!token || records.count === 0) return false;
  const words = (text: string) => ` ${text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()} `;
  const values = key.values(records, -1);
  return (
    values.every((value) => value && words(token).includes(words(value))) &&
    values.some((value) => value !== String(offset))
  );
}
