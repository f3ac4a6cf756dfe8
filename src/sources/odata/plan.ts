import type { Slice } from '../../model/load.ts';
import type { Extraction, ReadRequest } from '../../model/source.ts';
import { hasMoved } from '../http/confirm.ts';
import { RecordWriter } from '../records/record-writer.ts';
import { controlOptions } from './control-information.ts';
import { keyRanges } from './key-ranges.ts';
import { withNestedPages } from './nested-pages.ts';
import type { Page } from './page.ts';
import { readByKey } from './read-by-key.ts';
import { readByLinks } from './read-by-links.ts';
import { narrowed, type Scan } from './scan.ts';
import type { Survey } from './survey.ts';

/** Stored with the load's plan, so that a later run can finish it. */
interface Bounds {
  range: string[];
  watermark?: string;
}

/** Paging by key fell short. The slice is read again, by the service's own pages. */
class KeysFailed extends Error {}

export async function plan(
  { scan: whole, binding, cursor, declared }: Survey,
  request: ReadRequest,
): Promise<Extraction> {
  const { contract, fates, unfinished } = request;
  const changes = request.watermark === undefined ? undefined : await cursor?.changes(whole, request.watermark);
  const from = changes === undefined ? undefined : request.watermark;
  const wanted = changes === undefined ? whole : { ...whole, filter: [...whole.filter, changes] };
  const sweeps = changes !== undefined && contract.deletes === 'track';
  const keyFields = sweeps ? contract.key.map((column) => binding.require(column).name) : [];

  const cut = async (): Promise<Slice[]> => {
    const watermark = await cursor?.watermark(wanted, request.watermark);
    // Bounds are stored, and must not show a key that does not land as it is.
    const isOpen = fates(declared, false).every(
      (fate, index) => fate === 'keep' || !whole.key.names.includes(declared[index] ?? ''),
    );
    const rangesOf = (scan: Scan) => (isOpen ? keyRanges(scan, whole.abilities.head.total) : [[]]);
    // Keys come first, or each row that is inserted during the read would pass for one that the cursor missed.
    return [
      ...(sweeps ? slicesOf('keys', await rangesOf(whole), watermark) : []),
      ...slicesOf('rows', await rangesOf(wanted), watermark),
    ];
  };
  const canResume = whole.abilities.seeks && unfinished?.some(({ keysOnly }) => keysOnly) === sweeps;
  const slices = (canResume && unfinished) || (await cut());

  const byLinks = new Set<string>();
  return {
    scope: changes === undefined ? 'complete' : 'changes',
    slices,
    notices:
      request.watermark !== from
        ? ['the service cannot be asked for the changed rows alone, so every row was read']
        : [],
    mayRetry: (error) => error instanceof KeysFailed || hasMoved(error),
    async read({ name, keysOnly, bounds }, emit) {
      const { range, watermark } = bounds as Bounds;
      const base = keysOnly ? narrowed(whole, keyFields) : wanted;
      const scan = { ...base, filter: [...base.filter, ...range] };
      const options = controlOptions(contract, fates, scan.feed.version);
      const writer = new RecordWriter({ ...options, declared, only: keysOnly ? keyFields : undefined }, emit);
      const write = async (page: Page) => writer.writePage(await withNestedPages(scan.feed, page));
      const byKey = scan.abilities.seeks && !byLinks.has(name);
      if (byKey && !(await readByKey(scan, write))) {
        byLinks.add(name);
        throw new KeysFailed();
      }
      const verdict = byKey ? {} : await readByLinks(scan, contract.key, write);
      return { ...(await writer.finish()), ...verdict, cursor: cursor && !keysOnly ? { from, watermark } : undefined };
    },
  };
}

function slicesOf(kind: 'keys' | 'rows', ranges: string[][], watermark: string | undefined): Slice[] {
  return ranges.map((range, index) => ({
    name: ranges.length > 1 ? `${kind}-${index + 1}` : kind,
    ...(kind === 'keys' && { keysOnly: true }),
    bounds: { range, watermark } satisfies Bounds,
  }));
}
