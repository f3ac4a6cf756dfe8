import { isLanded, type Load, lastVerdict, type Receipt, rowsOf } from '../model/load.ts';

interface Work {
  reads: 'all' | 'changes' | 'files';
  rows?: number;
  slicesDone: number;
  slicesToDo?: number;
}

/** How many rows the resource had after its last promoted load. */
export function knownRows(loads: readonly Load[]): number | undefined {
  const counts = loads.flatMap((load) => lastVerdict(load, 'promoted')?.counts ?? []);
  if (counts.length === 0) return undefined;
  return counts.reduce((sum, { new: added, restored, deleted }) => sum + added + restored - deleted, 0);
}

/** Slices overlap, and the pause before a load was resumed does not count. */
function readingSeconds(receipts: Receipt[]): number {
  const spans = receipts.flatMap(({ readAt }) => (readAt ? [readAt] : [])).sort(([a], [b]) => a - b);
  let [total, reached] = [0, 0];
  for (const [from, to] of spans) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total / 1000;
}

/** From the latest load of the same kind, or else of any kind, or else from the slices that a killed run landed. */
export function expectedSeconds(loads: readonly Load[], landed: Receipt[], work: Work): number | undefined {
  const { reads, rows, slicesDone, slicesToDo = 1 } = work;
  if (slicesToDo === 0) return 0;
  const timed = loads.filter(isLanded).filter(({ manifest }) => manifest.slices.some(({ readAt }) => readAt));
  const like =
    timed.findLast(({ manifest }) => (manifest.scope === 'changes') === (reads === 'changes')) ?? timed.at(-1);
  const rounded = (seconds: number) => Math.ceil(10 * seconds) / 10;
  if (!like) return landed.length ? rounded((readingSeconds(landed) / landed.length) * slicesToDo) : undefined;

  const { manifest } = like;
  const [reading, promoting] = [readingSeconds(manifest.slices), lastVerdict(like, 'promoted')?.seconds ?? 0];
  if (reads === 'files') return rounded(((reading + promoting) / manifest.slices.length) * slicesToDo);
  // A small load's time is mostly overhead, and says little about each row's.
  const growth = reads === 'all' && rows && rowsOf(manifest) >= 10_000 ? rows / rowsOf(manifest) : 1;
  return rounded(growth * ((reading * slicesToDo) / (slicesDone + slicesToDo) + promoting));
}
