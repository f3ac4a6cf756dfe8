import { fingerprint } from '../model/fingerprint.ts';
import { isFile, isPruned, type Load, type Manifest, rowsOf } from '../model/load.ts';
import type { Changes, Promotion } from './promotion.ts';

/** All that decides what a load's rows are. A quiet table gives the very same bytes each night. */
function content({ slices }: Manifest): string {
  return fingerprint(
    slices.map(({ parts, readAt, bounds, cursor, sourceChecksum, lineBound, ...facts }) => ({
      ...facts,
      parts: parts.map(({ sha256 }) => sha256),
    })),
  );
}

/** The outcome of a complete load that only repeats the last one, which needs no look at its rows. */
export async function asRepeat({ ledger, manifest }: Promotion, loads: readonly Load[]): Promise<Changes | undefined> {
  const last = (await ledger.loads()).at(-1);
  // A pruned load's versions may have been carried over from a table that lacked some column.
  const before = loads.find((load) => load.id === last?.id && !isPruned(load))?.manifest;
  // A file is only landed again when a user asks for it, and its filter may depend on the day.
  if (!last || !before?.complete || !manifest.complete || manifest.slices.some(isFile)) return undefined;
  const { rejected, duplicate } = last.counts;
  if (rejected + duplicate > 0 || content(before) !== content(manifest)) return undefined;
  return { counts: { unchanged: rowsOf(manifest) }, live: 0 };
}
