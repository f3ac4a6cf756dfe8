import type { Column } from '../model/contract.ts';
import { deliveriesOf } from '../model/deliveries.ts';
import type { Manifest } from '../model/load.ts';
import { identifier } from '../model/sql.ts';
import { Drift } from './drift.ts';
import { project } from './projection.ts';
import type { Resource } from './promote-load.ts';

const hashOf = (columns: Column[]) => `hash(${[0, ...columns.map(({ name }) => identifier(name))]})`;

/**
 * Whether the contract now reads other keys from a complete load than the table holds for it, as after an edit to the
 * key's field, path or format. The ledger does not say how keys were read, so the rows have to tell: keys have both
 * gone and come, or have changed places among the same `values`. `versions` is a query of the stored ones.
 */
export async function readsOtherKeys(
  { warehouse, history, contract }: Resource,
  load: Manifest,
  versions: string,
  values: Column[],
): Promise<boolean> {
  const inputs = deliveriesOf(load).filter(({ receipt }) => !receipt.keysOnly);
  const parts = inputs.flatMap(({ receipt }) => receipt.parts);
  // The replay refuses such a load, and says why.
  for (const part of parts) if (!(await history.isIntact(part))) return false;
  const { sql } = project({
    contract: { ...contract, filter: undefined },
    columns: [...contract.key, ...values],
    drift: new Drift(contract, history.loads),
    ...{ inputs, history },
  });
  const key = contract.key.map(({ name }) => identifier(name));
  const hashes = `${hashOf(contract.key)} AS key, ${hashOf(values)} AS rest`;
  const found = await history.withParts(parts, () =>
    warehouse.rows(`
      SELECT 1 FROM (
        SELECT ${hashes} FROM (${versions}) WHERE _load_id <= ${load.id}
        QUALIFY row_number() OVER (PARTITION BY ${key} ORDER BY _load_id DESC, _seq DESC) = 1 AND NOT _deleted
      ) AS held
      FULL JOIN (SELECT ${hashes} FROM (${sql}) WHERE ${key.join(' IS NOT NULL AND ')} IS NOT NULL) AS landed ON held.key = landed.key
      HAVING (bool_or(landed.key IS NULL) AND bool_or(held.key IS NULL))
        OR (bool_or(held.rest <> landed.rest) AND sum(held.rest) = sum(landed.rest))`),
  );
  return found.length > 0;
}
