import type { Slice } from '../../model/load.ts';
import type { Batch, Extraction, ReadRequest } from '../../model/source.ts';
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

/** The service prepares one slice's page while another's is written. A sweep must end before the rows begin. */
const SLICES_AT_ONCE = 2;

/** Stored with the load's plan, so that a later run can finish it. */
interface Bounds {
  range: string[];
  watermark?: string;
}

/** Paging by key fell short. The slice is read again, by the service's own pages. */
class KeysFailed extends Error {}

export async function plan(survey: Survey, request: ReadRequest): Promise<Extraction> {
  const { whole, changed, binding, cursor, declared, notices } = survey;
  const { contract, fates, unfinished } = request;
  const sweeps = changed !== undefined && contract.deletes === 'track';
  const keyFields = sweeps ? contract.key.map((column) => binding.require(column).name) : [];
  const canResume = whole.abilities.seeks && unfinished?.some(({ keysOnly }) => keysOnly) === sweeps;
  const byLinks = new Set<string>();

  const read = async ({ name, keysOnly, bounds }: Slice, emit: (batch: Batch) => Promise<void>) => {
    const { range, watermark } = bounds as Bounds;
    const base = keysOnly ? narrowed(whole, keyFields) : (changed ?? whole);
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
    const from = changed && request.watermark;
    return { ...(await writer.finish()), ...verdict, cursor: cursor && !keysOnly ? { from, watermark } : undefined };
  };

  return {
    scope: changed ? 'changes' : 'complete',
    slices: (canResume && unfinished) || (await freshSlices(survey, request, sweeps)),
    notices,
    atOnce: sweeps ? 1 : SLICES_AT_ONCE,
    read,
    mayRetry: (error) => error instanceof KeysFailed || hasMoved(error),
  };
}

async function freshSlices({ whole, changed, cursor, declared }: Survey, request: ReadRequest, sweeps: boolean) {
  const watermark = await cursor?.watermark(changed ?? whole, request.watermark);
  const fated = request.fates(declared, false);
  // Bounds are stored, and must not show a key that is masked or excluded.
  const mayCut = whole.key.names.every((name) => fated[declared.indexOf(name)] === 'keep');
  const slicesOf = async (kind: 'keys' | 'rows', scan: Scan): Promise<Slice[]> =>
    (mayCut ? await keyRanges(scan) : [[]]).map((range, index, { length }) => ({
      name: length > 1 ? `${kind}-${index + 1}` : kind,
      ...(kind === 'keys' && { keysOnly: true }),
      bounds: { range, watermark } satisfies Bounds,
    }));
  // Keys come first, or each row that is inserted during the read would pass for one that the cursor missed.
  return [...(sweeps ? await slicesOf('keys', whole) : []), ...(await slicesOf('rows', changed ?? whole))];
}
