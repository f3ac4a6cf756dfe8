import type { Column } from '../../model/contract.ts';
import { readConfirmed } from '../http/confirm.ts';
import { linkedPages } from './linked-pages.ts';
import type { Page } from './page.ts';
import type { Scan } from './scan.ts';

/** Reads by the service's own paging, and again unless each link named the key to go on from. */
export function readByLinks(scan: Scan, key: readonly Column[], write: (page: Page) => Promise<void>) {
  let isStable = false;
  return readConfirmed(scan.feed.client, {
    async *scan() {
      isStable = yield* linkedPages(scan);
    },
    write,
    key,
    get isStable() {
      return isStable;
    },
    isPositional: true,
    help: "the service cuts its answer short or repeats rows; if rows can share a key, add what tells them apart to the contract's",
  });
}
