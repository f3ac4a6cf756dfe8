import { deliveriesOf } from '../model/deliveries.ts';
import type { Shape } from '../model/evolution.ts';
import type { LandedLoad } from '../model/load.ts';
import { tablesOf } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import { identifier, literal } from '../model/sql.ts';
import { Drift } from './drift.ts';
import { storedTables } from './fit.ts';
import { Ledger, type TableEntry } from './ledger.ts';
import type { Resource } from './promote-load.ts';
import { countObjects } from './tables.ts';

/** A resource may take another's table only if it holds all of that one's loads, as after a rename. */
export async function refuseTakeover({ warehouse, history, contract }: Resource, other: TableEntry): Promise<void> {
  const held = new Set(history.loads.map(({ manifest }) => manifest?.uid));
  if ((await new Ledger(warehouse, other).loads()).every(({ uid }) => held.has(uid))) return;
  const [from, to] = [other, contract].map(({ source, resource }) => `${source}/${resource}`);
  const message = `${contract.id}: ${other.schema_name}.${other.table_name} holds the history of ${other.source}.${other.resource}`;
  throw failure('foreignTable', message, {
    place: contract.file,
    help: `if the contract's file was renamed, move any folder ${to} out of the landing zone, rename ${from} to ${to} there, and ingest again. If not, give the contract another table name`,
  });
}

/** Those of a contract's tables that are there with both views. Refuses a name that something else has taken. */
export async function standingTables(
  { warehouse, contract, schema }: Resource,
  entries: TableEntry[],
): Promise<string[]> {
  const ours = entries.filter((entry) => entry.schema_name === schema).flatMap(storedTables);
  const standing = [];
  for (const { table } of tablesOf(contract)) {
    const isOurs = ours.some((name) => name.toLowerCase() === table.toLowerCase());
    const objects = await countObjects(warehouse, schema, table, isOurs ? 3 : 0);
    if (objects > 0 && !isOurs) {
      throw failure('foreignTable', `${contract.id}: ${schema}.${table} exists, and das did not make it`, {
        place: contract.file,
        help: 'give the contract another table name, or move that table away',
      });
    }
    if (objects === 3) standing.push(table);
  }
  return standing;
}

/** A column that is pointed at a renamed field would lose its older values in a replay that no one asked for. */
export async function refuseBlanking(
  { warehouse, history, contract, schema }: Resource,
  stored: Shape,
  promoted: LandedLoad[],
): Promise<void> {
  const drift = new Drift(contract, history.loads);
  const deliveries = promoted
    .flatMap(({ manifest }) => deliveriesOf(manifest))
    .filter(({ receipt }) => !receipt.keysOnly);
  for (const column of contract.columns) {
    const lacking = deliveries.filter(({ receipt }) => drift.fieldOf(column, receipt) === undefined);
    if (lacking.length === 0 || !stored.columns.some(([name]) => name === column.name)) continue;
    const [lost] = await warehouse.rows(`
      SELECT _load_id FROM ${warehouse.qualify(schema, contract.table)}
      SEMI JOIN (VALUES ${lacking.map(({ load, name }) => `(${load.id}, ${literal(name)})`)}) AS lacking(_load_id, _slice) USING (_load_id, _slice)
      WHERE ${identifier(column.name)} IS NOT NULL AND NOT _deleted ORDER BY 1 LIMIT 1`);
    if (!lost) continue;
    const message = `${contract.id}: load ${lost._load_id} has no field ${column.fields[0]}, so ${column.name} would lose its values there; the table is as it was`;
    throw failure('historyAtRisk', message, {
      place: column.place,
      help: `correct physicalName; or, if the field was renamed, keep its former name in das.aliases. If the loss is meant, run \`das rebuild ${contract.id}\``,
    });
  }
}
