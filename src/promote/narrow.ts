import { deliveriesOf, standingFiles } from '../model/deliveries.ts';
import type { Difference } from '../model/difference.ts';
import { type Delivery, isFile, isPruned, type Load, type Part } from '../model/load.ts';
import { countLive, stageDifference } from './heads.ts';
import { merge } from './merge.ts';
import { type Projecting, project } from './projection.ts';
import type { Resource } from './promote-load.ts';
import type { Changes, Promotion } from './promotion.ts';

/** Below this many packed bytes, typing every line costs less than the further statements do. */
const WORTH_BYTES = 512 * 1024;

const partsOf = (inputs: readonly Delivery[]) => inputs.map(({ receipt }) => receipt.parts);
const total = (parts: Part[][], measure: 'rows' | 'bytes') =>
  parts.flat().reduce((sum, part) => sum + part[measure], 0);

/**
 * Promotes a complete load by typing only the lines in which it differs from the one before. That gives what typing
 * them all would, as long as each line of that one is a row of `__current`, and it has no other. Undefined, with
 * nothing written, where that is not certain or not worth it. adrs/0014-unchanged-lines.md has the reasoning.
 */
export async function mergeDifference(
  { history, withDifference }: Resource,
  promotion: Promotion,
  reading: Projecting,
  approve: () => Promise<boolean>,
): Promise<Changes | undefined> {
  const { contract, ledger, inputs } = promotion;
  if (!withDifference || total(partsOf(inputs), 'bytes') < WORTH_BYTES) return undefined;
  const before = wholeAsOf(history.loads, (await ledger.loads()).at(-1)?.id);
  if (!before || !judgesLinesAlone(promotion, before) || !areReadAlike([...before, ...inputs], reading))
    return undefined;
  const lines = total(partsOf(before), 'rows');
  if ((await ledger.openRejects()) > 0 || (await countLive(promotion)) !== lines) return undefined;

  return withDifference(partsOf(before), partsOf(inputs), async ({ departed, arrived, localPath }: Difference) => {
    const only = (some: readonly Delivery[], parts: Part[][], columns = reading.columns) =>
      project({
        ...reading,
        columns,
        history: { localPath },
        inputs: some.map((input, index) => ({ ...input, receipt: { ...input.receipt, parts: parts[index] ?? [] } })),
      });
    const narrowed = { ...promotion, projection: only(inputs, arrived) };
    const departures = only(before, departed, contract.key.length ? contract.key : undefined);
    if ((await stageDifference(narrowed, departures)) !== total(departed, 'rows')) return undefined;
    const ofFresh = (parts: Part[][]) => parts.filter((_, index) => inputs[index]?.fresh);
    const unchanged = total(ofFresh(partsOf(inputs)), 'rows') - total(ofFresh(arrived), 'rows');
    return merge(narrowed, approve, { untyped: { live: lines - total(departed, 'rows'), unchanged } });
  });
}

/** The slices that were the whole resource as of a load, if they are known and still stored. */
function wholeAsOf(loads: readonly Load[], id?: number): Delivery[] | undefined {
  const manifest = loads.find((load) => load.id === id)?.manifest;
  const whole = manifest?.scope === 'parts' ? standingFiles(loads, id) : manifest?.complete && deliveriesOf(manifest);
  const pruned = new Set(loads.filter(isPruned).map((load) => load.id));
  return whole && !whole.some(({ load, receipt }) => pruned.has(load.id) || receipt.keysOnly) ? whole : undefined;
}

/** A file's filter may depend on the day, and a dated snapshot's deletes are dated by all of its rows. */
function judgesLinesAlone({ contract, extent, sweep, inputs }: Promotion, before: Delivery[]): boolean {
  const { deletes, filter, loadDate, files } = contract;
  const isFiltered = filter && [...before, ...inputs].some(({ receipt }) => isFile(receipt));
  const isDated = loadDate && 'column' in loadDate && files === 'snapshots';
  return extent === 'whole' && sweep.length === 0 && deletes === 'track' && !isFiltered && !isDated;
}

/** Whether one line would give the same row in any of the slices. */
function areReadAlike(inputs: Delivery[], { columns, drift }: Projecting): boolean {
  const ways = inputs
    .filter(({ receipt }) => receipt.rows > 0)
    .map(({ receipt }) => {
      const { encoding, context, shown, typedCells } = receipt;
      return JSON.stringify([encoding, context, shown, typedCells, columns.map((own) => drift.fieldsOf(own, receipt))]);
    });
  return new Set(ways).size <= 1;
}
