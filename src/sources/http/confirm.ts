import type { Column } from '../../model/contract.ts';
import { counted, grouped } from '../../model/names.ts';
import type { JsonPage } from '../records/json-page.ts';
import type { HttpClient } from './client.ts';
import { digestOf } from './json-body.ts';
import { keysOf, union } from './page-keys.ts';

const MOST_PASSES = 4;

export interface ListedPage {
  records: JsonPage;
  url: URL;
  /** How many records the server says that all pages hold. */
  total?: number;
}

export interface Listing<Page extends ListedPage> {
  /** Reads all pages from the first, each time it is called. */
  scan(): AsyncIterable<Page>;
  write(page: Page, isFirstPass: boolean): Promise<void>;
  key: readonly Column[];
  /** The pages come from one snapshot or in key order. */
  isStable?: boolean;
  /** Pages are asked for by offset or number, so a record that comes twice has taken the place of another. */
  isPositional?: boolean;
  /** The next step when records are missing. */
  help?: string;
}

interface Pass {
  url: URL;
  requests: number;
  rows: number;
  total?: number;
  /** Records whose key another on the same page has. Promote judges those. */
  twins: number;
  /** The keys of each page that has records, by its digest. */
  pages: Map<string, Float64Array>;
}

const moved = new WeakSet<object>();

/** For `Extraction.mayRetry`: records with no key changed while they were read, so only a fresh read can be whole. */
export function hasMoved(error: unknown): boolean {
  return moved.has(error as object);
}

/**
 * Lands every record of a list that may change while it is paged through. When a row leaves an earlier page, another
 * slips past the reader, so the pages are read again until two passes agree. Only pages that differ land again.
 */
export async function readConfirmed<Page extends ListedPage>(
  client: HttpClient,
  listing: Listing<Page>,
): Promise<{ unconfirmed?: true }> {
  const { key, isPositional, help } = listing;
  let previous = await readPass(client, listing);
  const isOneAnswer = previous.requests <= 1 || (previous.pages.size <= 1 && previous.total !== undefined);
  if ((listing.isStable || isOneAnswer) && previous.rows >= (previous.total ?? 0)) return {};

  let before = union(previous.pages.values());
  let landed = before;
  for (let passes = 2; ; passes++) {
    const pass = await readPass(client, listing, previous);
    const isSame = [...pass.pages.keys()].join() === [...previous.pages.keys()].join();
    if (!isSame && key.length === 0) {
      const error = client.failure(pass.url, 'changes while its pages are read', 'give the contract a key');
      moved.add(error);
      throw error;
    }
    const now = isSame ? before : union(pass.pages.values());
    if (!isSame) landed = union([landed, now]);
    const found = key.length ? landed.length + previous.twins : previous.rows;
    const expected = previous.total === undefined ? previous.rows : Math.min(previous.total, pass.total ?? Infinity);
    // Rows only came, or only went. A row that slipped past one pass shows as both.
    const agrees = isSame || union([before, now]).length === Math.max(before.length, now.length);
    if (agrees && found >= expected) return {};
    if (isSame || passes === MOST_PASSES) {
      if (found >= expected || (!isPositional && previous.total === undefined)) return { unconfirmed: true };
      const what = `has ${counted(expected, 'record')}, but its pages give only ${grouped(found)}`;
      throw client.failure(pass.url, found < previous.rows ? `${what} different keys` : what, help);
    }
    [previous, before] = [pass, now];
  }
}

async function readPass<Page extends ListedPage>(client: HttpClient, listing: Listing<Page>, previous?: Pass) {
  const { key, help } = listing;
  const pass: Pass = { url: client.url(''), requests: 0, rows: 0, twins: 0, pages: new Map() };
  for await (const page of listing.scan()) {
    const { records, url, total } = page;
    if (pass.requests++ === 0) pass.url = url;
    pass.total ??= total;
    if (records.count === 0) continue;
    const digest = digestOf(records);
    if (pass.pages.has(digest)) throw client.failure(url, 'gives the same records as an earlier page', help);
    const known = previous?.pages.get(digest);
    const keys = known ?? keysOf(records, key);
    pass.pages.set(digest, keys);
    pass.rows += records.count;
    pass.twins += records.count - keys.length;
    if (!previous || (!known && key.length > 0)) await listing.write(page, !previous);
  }
  return pass;
}
