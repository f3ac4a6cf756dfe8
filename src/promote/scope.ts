import { deliveriesOf, standingFiles } from '../model/deliveries.ts';
import type { Delivery, Load, Manifest } from '../model/load.ts';

export interface Input extends Delivery {
  /** Not yet counted by a promoted load. */
  fresh: boolean;
  /** A new part after all that were promoted, so each of its rows is a step in its key's history. */
  appended: boolean;
}

/** What promoting one load has to read, and what it may conclude. */
export interface LoadScope {
  /** In order: on a shared key the later one wins. */
  inputs: Input[];
  /** `whole`: a row that is absent is gone. `more`: the rows come on top of the table's. `some`: they may repeat it. */
  extent: 'whole' | 'more' | 'some';
  /** Lists every key that exists. */
  sweep: Input[];
}

export function scopeOf(manifest: Manifest, loads: readonly Load[], previousId: number): LoadScope {
  if (manifest.scope !== 'parts') {
    const all = deliveriesOf(manifest).map((delivery) => ({ ...delivery, fresh: true, appended: false }));
    const keys = all.filter(({ receipt }) => receipt.keysOnly);
    return {
      inputs: all.filter(({ receipt }) => !receipt.keysOnly),
      extent: manifest.complete ? 'whole' : 'some',
      sweep: keys.some(({ receipt }) => receipt.unconfirmed) ? [] : keys,
    };
  }
  const before = standingFiles(loads, previousId);
  const counted = new Set(before.map(({ receipt }) => receipt));
  const now = standingFiles(loads, manifest.id);
  const names = new Set(before.map(({ name }) => name));
  const lastKnown = now.findLastIndex(({ name, receipt }) => names.has(name) || counted.has(receipt));
  const inputs = now.map((file, index) => ({
    ...file,
    fresh: !counted.has(file.receipt),
    appended: index > lastKnown,
  }));
  // New files at the end only add. Any other change can uncover or remove rows, so all files are read again.
  const onlyAdds = before.length > 0 && before.every(({ receipt }, index) => now[index]?.receipt === receipt);
  return onlyAdds
    ? { inputs: inputs.slice(before.length), extent: 'more', sweep: [] }
    : { inputs, extent: 'whole', sweep: [] };
}
