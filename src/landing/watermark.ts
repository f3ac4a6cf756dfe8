import type { Column } from '../model/contract.ts';
import { matchFields } from '../model/fields.ts';
import { holdsJson, isLanded, type LandedLoad, type Load, lastVerdict, stateOf } from '../model/load.ts';
import { membersRead } from '../model/nested.ts';

export interface Resumption {
  base: LandedLoad;
  watermark: string;
}

/**
 * Where an incremental read starts: after the latest load that has neither failed nor been built on one that failed.
 * Undefined where only a complete read is safe.
 */
export function resumption(loads: readonly Load[], columns: readonly Column[]): Resumption | undefined {
  const sound = new Set<number>();
  let base: LandedLoad | undefined;
  for (const load of loads) {
    const state = stateOf(load);
    if (!isLanded(load) || (state === 'forgotten' && lastVerdict(load, 'promoted'))) {
      // What this load brought is gone, so nothing that built on it is whole.
      sound.clear();
      base = undefined;
    } else if (
      ['promoted', 'waiting'].includes(state) &&
      (load.manifest.base === undefined || sound.has(load.manifest.base))
    ) {
      sound.add(load.id);
      base = load;
    }
  }
  if (!base || lastVerdict(base, 'promoted')?.missedKeys) return undefined;
  if (needsBackfill(loads, base, columns)) return undefined;
  const watermark = base.manifest.slices.find((slice) => slice.cursor)?.cursor?.watermark;
  return watermark === undefined ? undefined : { base, watermark };
}

/** Adding a column to a table fills its rows without moving their cursor, so only a complete read brings the values. */
function needsBackfill(loads: readonly Load[], base: LandedLoad, columns: readonly Column[]): boolean {
  let root = base.manifest;
  for (const { id, manifest } of loads.toReversed()) if (manifest && id === root.base) root = manifest;
  const members = new Set(columns.flatMap((column) => membersRead(column)));
  const gained = loads.flatMap((load) => (load.id > root.id && lastVerdict(load, 'promoted')?.newMembers) || []);
  if (gained.some((member) => members.has(member))) return true;
  const [atRoot = [], atBase = []] = [root, base.manifest].map(({ slices }) =>
    matchFields(columns, [...new Set(slices.flatMap(({ fields }) => fields))], false),
  );
  const mayLeaveOut = root.slices.some(({ encoding }) => holdsJson(encoding));
  return columns.some(
    ({ sparse }, index) => !atRoot[index]?.length && (!(sparse || mayLeaveOut) || atBase[index]?.length),
  );
}
