import { remembered } from '../model/deliveries.ts';
import { type Table, tablesOf } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { type Comparison, compare, type Sample } from './compare.ts';
import { asFamily, familyRows } from './family.ts';
import { Ledger } from './ledger.ts';
import { promoteLoad, type Resource } from './promote-load.ts';
import { tally } from './promotion.ts';
import { createTables } from './tables.ts';

export interface Verification extends Comparison {
  matches: boolean;
  /** The source's rows that break the contract. They are not among `source.rows`. */
  rejected: number;
}

/**
 * Promotes the latest load alone into an empty scratch warehouse, which types it just as an ingest would, and
 * compares that with the real `__current`. `qualifyReal` is undefined where there is no warehouse yet.
 */
export function verifyResource(
  scratch: Omit<Resource, 'ledger'>,
  qualifyReal: Warehouse['qualify'] | undefined,
): Promise<Verification> {
  const { warehouse, contract, history, schema } = scratch;
  const ledger = new Ledger(warehouse, contract);
  const latest = remembered(history.loads).findLast(({ manifest }) => manifest.scope !== 'late');
  const tolerant = { ...contract, onError: 'dead_letter', maxErrors: Infinity } as const;
  const verify = async () => {
    await createTables(warehouse, schema, contract);
    const [wanted, stored] = [new Map<Table, string>(), new Map<Table, string>()];
    for (const table of tablesOf(contract)) {
      const [view, real] = [
        warehouse.qualify(schema, `${table.table}__current`),
        qualifyReal?.(schema, `${table.table}__current`),
      ];
      wanted.set(table, view);
      stored.set(table, real && (await exists(scratch, view, real)) ? real : `(FROM ${view} LIMIT 0)`);
    }
    const [source, current] = [familyRows(contract, wanted), familyRows(contract, stored)];
    if (latest)
      await promoteLoad({ ...scratch, ledger, contract: tolerant }, latest.manifest, 0, { approve: async () => true });

    const open = `${ledger.rejects} WHERE ${ledger.owned} AND resolved_by IS NULL`;
    const found = await compare(warehouse, asFamily(contract), {
      source,
      current,
      rejected: `SELECT key_hash FROM ${open}`,
    });
    const { rejected } = await tally(warehouse, { rejected: 'count(*)' }, open);
    const broken = await warehouse.rows<Sample>(`
      SELECT coalesce(key, slice || ':' || position) AS key, 'rejected' AS kind, list_filter([column_name], lambda name: name IS NOT NULL) AS columns
      FROM ${open} ORDER BY slice, position LIMIT 10`);
    const differing = found.missing + found.changed + rejected + (contract.deletes === 'ignore' ? 0 : found.extra);
    return { matches: differing === 0, ...found, rejected, samples: [...found.samples, ...broken] };
  };
  return warehouse.transaction(verify, 'discard');
}

/** Fails if the table was made by a contract with other columns. */
async function exists({ warehouse, contract }: Omit<Resource, 'ledger'>, wanted: string, real: string) {
  if (await warehouse.objection(`FROM ${real}`)) return false;
  const columns = (view: string) => `SELECT column_name AS name, column_type FROM (DESCRIBE FROM ${view})`;
  const misfits = await warehouse.rows<{ name: string }>(`${columns(wanted)} EXCEPT ${columns(real)} ORDER BY 1`);
  if (misfits.length === 0) return true;
  throw failure('contractChanged', `${contract.id}: the contract no longer fits its table`, {
    place: contract.file,
    details: misfits.map(({ name }) => `${name} is new, or has another type`),
    help: `run \`das rebuild ${contract.id}\`, and verify again`,
  });
}
