import type { Contract } from '../model/contract.ts';
import { isLanded, isPruned, type LandedLoad, type Load, lastVerdict, stateOf } from '../model/load.ts';
import { failure, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Journal } from './journal.ts';
import { asPart } from './keys.ts';

export interface Pruned {
  /** The loads whose parts went, or would go. */
  loads: number[];
  parts: number;
  bytes: number;
  /** Why some loads stay, though they are old enough. */
  heldBack?: string;
}

const isOld = ({ manifest }: Load, before: number) => !manifest || Date.parse(manifest.extractedAt) < before;

/** Whether a replay that begins here gives the current rows. A rejected row's key keeps its version from before. */
function standsAlone(load: LandedLoad, loads: readonly Load[]): boolean {
  const skipsIt = (later: Load) =>
    later.id > load.id &&
    (later.manifest?.base ?? load.id) < load.id &&
    !['forgotten', 'set_aside'].includes(stateOf(later));
  const isWhole = load.manifest.complete && lastVerdict(load, 'promoted')?.counts.rejected === 0;
  return isWhole && stateOf(load) === 'promoted' && !loads.some(skipsIt);
}

/**
 * The latest load that a replay could begin at, with only old loads before it. All loads before it go, and none after
 * it: a cursor's changes are worth nothing without the complete load that they build on.
 */
function horizonOf(loads: readonly Load[], before: number): LandedLoad | undefined {
  const firstYoung = loads.find((load) => !isOld(load, before))?.id ?? Number.POSITIVE_INFINITY;
  return loads.filter(isLanded).findLast((load) => load.id <= firstYoung && standsAlone(load, loads));
}

/** Removes the parts of superseded loads that began before a time. Each load's verdict comes before its removal. */
export async function pruneLoads(
  journal: Journal,
  { id, deletes }: Contract,
  before: number,
  { dryRun, signal }: Observer & { dryRun?: boolean },
): Promise<Pruned> {
  const { loads, folder } = journal;
  const horizon = deletes === 'track' ? horizonOf(loads, before) : undefined;
  const due = loads.filter((load) => load.id < (horizon?.id ?? 0) && !isPruned(load) && load.manifest);
  for (const part of due.length > 0 ? (horizon?.manifest.slices.flatMap(({ parts }) => parts) ?? []) : []) {
    if (await journal.isIntact(part)) continue;
    throw failure(
      'damagedLanding',
      `${id}: a part of load ${horizon?.id} is missing or does not match its digest; nothing was pruned`,
      {
        place: journal.place(part),
        help: `restore it from a backup, or give that load up with \`das landing forget ${id} --load ${horizon?.id}\``,
      },
    );
  }
  // What a killed prune left goes too.
  const going = new Set([...loads.filter(isPruned), ...due].map((load) => load.id));
  const isGoing = (key: string) => going.has(asPart(key)?.load ?? 0);
  const parts = (going.size > 0 ? await folder.objects(isGoing) : []).filter(({ key }) => isGoing(key));
  if (!dryRun) {
    for (const load of due) await journal.rule(load.id, { verdict: 'pruned' });
    for (const { key } of parts) {
      stopIfAborted(signal);
      await folder.remove([key]);
    }
  }
  const staying = loads.slice(0, -1).filter((load) => !going.has(load.id) && isOld(load, before));
  return {
    loads: [...new Set([...parts.map(({ key }) => asPart(key)?.load ?? 0), ...due.map((load) => load.id)])].sort(
      (a, b) => a - b,
    ),
    parts: parts.length,
    bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
    heldBack: staying.length > 0 ? whyKept(loads, id, deletes) : undefined,
  };
}

function whyKept(loads: readonly Load[], id: string, deletes: Contract['deletes']): string {
  if (deletes === 'ignore') return 'with das.deletes: ignore, a row of any load may still be current';
  if (loads.at(-1)?.manifest?.scope === 'parts')
    return 'under a glob of parts, the files of old loads are still current';
  return `no later load that is complete, promoted and free of rejects is due to take their place; \`das ingest ${id} --full-refresh\` makes a complete one`;
}
