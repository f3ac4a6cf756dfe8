import { type Delivery, isLanded, type Load, lastVerdict, type Manifest, stateOf } from './load.ts';
import { naturalOrder } from './names.ts';

export function deliveriesOf(load: Manifest): Delivery[] {
  return load.slices.map((receipt) => ({ name: receipt.name, receipt, load }));
}

/** The loads that count, oldest first. */
export function remembered(loads: readonly Load[]) {
  return loads.filter(isLanded).filter((load) => stateOf(load) !== 'forgotten');
}

/**
 * The files that make up a resource as of a load, in natural order. Failed loads count too: their good files may
 * since have been archived, and their bad ones stand until they are corrected or withdrawn.
 */
export function standingFiles(loads: readonly Load[], asOf = Number.POSITIVE_INFINITY): Delivery[] {
  const standing = new Map<string, Delivery>();
  let lastPromoted = 0;
  for (const load of loads.filter(isLanded)) {
    const { manifest } = load;
    if (load.id > asOf || manifest.scope === 'late') continue;
    if (stateOf(load) !== 'forgotten') apply(manifest, standing);
    else if (manifest.scope === 'parts') {
      // What a forgotten load replaced stands again, unless it never reached the table: it would fail later loads.
      for (const name of namesTouched(manifest)) {
        if ((standing.get(name)?.load.id ?? 0) > lastPromoted) standing.delete(name);
      }
    }
    if (lastVerdict(load, 'promoted')) lastPromoted = load.id;
  }
  return [...standing.values()].sort((a, b) => naturalOrder(a.name, b.name));
}

function apply(manifest: Manifest, standing: Map<string, Delivery>): void {
  if (manifest.scope !== 'parts') standing.clear();
  for (const { from, to } of manifest.renamed ?? []) {
    const delivery = standing.get(from);
    standing.delete(from);
    if (delivery) standing.set(to, { ...delivery, name: to });
  }
  for (const name of manifest.withdrawn ?? []) standing.delete(name);
  for (const delivery of deliveriesOf(manifest)) {
    if (delivery.receipt.digest) standing.set(delivery.name, delivery);
  }
}

function namesTouched({ slices, withdrawn = [], renamed = [] }: Manifest): string[] {
  return [...slices.map(({ name }) => name), ...withdrawn, ...renamed.flatMap(({ from, to }) => [from, to])];
}
