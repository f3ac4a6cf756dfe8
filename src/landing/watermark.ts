import { isLanded, type LandedLoad, type Load, lastVerdict, stateOf } from '../model/load.ts';

export interface Resumption {
  base: LandedLoad;
  watermark: string;
}

/**
 * Where an incremental read starts: after the latest load that has neither failed nor been built on one that failed.
 * Undefined where only a complete read is safe.
 */
export function resumption(loads: readonly Load[]): Resumption | undefined {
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
  const watermark = base.manifest.slices.find((slice) => slice.cursor)?.cursor?.watermark;
  return watermark === undefined ? undefined : { base, watermark };
}
