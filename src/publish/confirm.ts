import { counted } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { Engine } from '../model/warehouse.ts';
import { checksumOf, digestOf, isSame, type Totals, totalsOf } from './digest.ts';
import type { Plan } from './plan.ts';

/** A row that the target refused, and the digest of the one that it keeps in its place. */
export interface Refused {
  digest: bigint;
  old?: bigint;
}

const without = ({ rows, sum }: Totals, { digest }: Refused) => ({ rows: rows - 1, sum: sum - digest });
const withOld = ({ rows, sum }: Totals, { old }: Refused) => ({
  rows: rows + Number(old !== undefined),
  sum: sum + (old ?? 0n),
});

/** Of the rows that the target is to hold. */
export const totalsAfter = async (engine: Engine, { after, wanted }: Plan) =>
  after === wanted.digests ? wanted.totals : totalsOf(engine, after);

/** Reads the rows back from the target, and gives their totals if they are the ones that it should hold. */
export async function confirm(engine: Engine, plan: Plan, refused: Refused[]): Promise<Totals> {
  const { table, slot, change } = plan;
  const digest = digestOf(table.columns);
  const expected = refused.reduce(withOld, refused.reduce(without, await totalsAfter(engine, plan)));
  if (plan.isIdle && !slot.alwaysWrites) return expected;

  if (change.clear && (await slot.echoes?.())) return expected;
  if (slot.receipt && !change.clear) {
    // The rows that were not written are the ones that the plan began with.
    const { rows, total } = await slot.receipt.written();
    const sent = refused.reduce(without, await totalsOf(engine, plan.sent));
    if (total === expected.rows && isSame(await totalsOf(engine, rows, digest), sent)) return expected;
  }
  const rows = await slot.read();
  const found = rows ? await totalsOf(engine, rows, digest) : { rows: 0, sum: 0n };
  if (isSame(found, expected)) return found;

  const shown = (totals: Totals) => `${counted(totals.rows, 'row')} with the checksum ${checksumOf(totals)}`;
  const isComparable = rows && found.rows === expected.rows && table.mode !== 'append' && refused.length === 0;
  const columns = isComparable ? await differingColumns(engine, plan, rows) : [];
  throw failure('publishMismatch', `the target has ${shown(found)}, and should have ${shown(expected)}`, {
    details: columns.map((name) => `${name} differs`),
    help: 'look for a column of the target that rounds or pads, a trigger, a cascading key, or another writer',
  });
}

async function differingColumns(engine: Engine, { table, wanted }: Plan, rows: string): Promise<string[]> {
  const sums = `SELECT [${table.columns.map((column) => `sum(${digestOf([column])})`)}] AS sums`;
  const sumsOf = async (relation: string) =>
    (await engine.rows<{ sums: string[] }>(`${sums} FROM ${relation}`))[0]?.sums;
  const [ours, theirs] = [await sumsOf(wanted.rows), await sumsOf(rows)];
  return table.columns.flatMap(({ name }, index) => (ours?.[index] === theirs?.[index] ? [] : name));
}
