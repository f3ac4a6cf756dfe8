import { descending } from './abilities.ts';
import type { QueryOptions } from './feed.ts';
import { narrowed, optionsOf, type Scan } from './scan.ts';

const PAGES_IN_A_SLICE = 50;
const MOST_SLICES = 2000;

/**
 * Cuts a scan into ranges of keys, each as its conditions. The first and the last are open, so that together they hold
 * every key whatever is inserted later.
 */
export async function keyRanges(scan: Scan): Promise<string[][]> {
  const { feed, key, filter, abilities } = scan;
  const size = feed.pageSize * PAGES_IN_A_SLICE;
  const ranges: string[][] = [];
  const one = { ...optionsOf(narrowed(scan)), top: 1, count: false };
  const firstKey = async (options: QueryOptions) => {
    const page = await feed.attempt({ ...one, ...options });
    return page?.records.count ? key.identity(page.records, 0) : undefined;
  };
  let start: string[] = [];
  const canCut = abilities.seeks && abilities.granted.top;
  for (let left = abilities.total ?? Infinity; canCut && left > size && ranges.length < MOST_SLICES; left -= size) {
    const records = (await feed.attempt({ ...one, filter: [...filter, ...start], skip: size - 1 }))?.records;
    const [upTo, after] = records?.count ? [key.upTo(records, 0), key.after(records, 0)] : [];
    if (!records || upTo === undefined || after === undefined) break;
    if (ranges.length === 0) {
      const edge = key.identity(records, 0);
      const skips = (await firstKey({})) !== edge;
      if (!skips || (await firstKey({ filter: [...filter, upTo], orderBy: descending(key) })) !== edge) break;
    }
    ranges.push([...start, upTo]);
    start = [after];
  }
  return [...ranges, start];
}
