import { pages } from '../http/pages.ts';
import { JsonPage } from '../records/json-page.ts';
import type { Feed } from './feed.ts';
import type { Page } from './page.ts';

const LINK = /^(.+)@(?:odata\.)?nextLink$/;
const DEEPEST = 20;

/** Every page is searched, which is quickest for a text whose first letter is rare. */
const mayHoldLink = (json: Buffer) =>
  json.includes('__next"') || (json.includes('Link"') && json.includes('nextLink"'));

/** The page's records, with the rest of each nested collection that the service has paged. */
export async function withNestedPages(feed: Feed, { records, url }: Page): Promise<JsonPage> {
  const { bytes, spans, count } = records;
  if (count === 0 || !mayHoldLink(bytes.subarray(spans[0], spans.at(-1)))) return records;
  const { parse, stringify } = await import('lossless-json');

  const rest = async (link: unknown, from: URL, depth: number) => {
    if (depth > DEEPEST) throw feed.client.failure(url, `pages collections that are nested over ${DEEPEST} deep`);
    const items: unknown[] = [];
    const walk = pages(feed.client, feed.follow(feed.client.link(String(link), from)), (response) => {
      const page = feed.page(response);
      return { page, next: page.next && feed.follow(page.next) };
    });
    for await (const page of walk) {
      for (let index = 0; index < page.records.count; index++)
        items.push(await completed(parse(String(page.records.record(index))), page.url, depth + 1));
    }
    return items;
  };

  const completed = async (value: unknown, from: URL, depth: number): Promise<unknown> => {
    if (typeof value !== 'object' || value === null) return value;
    const members = value as Record<string, unknown>;
    for (const inner of Object.values(members)) await completed(inner, from, depth);
    for (const [name, link] of Object.entries(members)) {
      const list = name === '__next' ? 'results' : LINK.exec(name)?.[1];
      if (list === undefined) continue;
      if (link) members[list] = [members[list] ?? [], await rest(link, from, depth)].flat();
      delete members[name];
    }
    return value;
  };

  const texts = [];
  for (let index = 0; index < count; index++) {
    const record = records.record(index);
    texts.push(mayHoldLink(record) ? stringify(await completed(parse(String(record)), url, 0)) : record);
  }
  return new JsonPage(Buffer.from(`[${texts}]`), []);
}
