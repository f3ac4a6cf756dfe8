import { parseType, typeName } from '../model/column-type.ts';
import { type Shape, shapeChanges, shapeOf } from '../model/evolution.ts';
import { isLanded, isPruned, type LandedLoad, type Load, stateOf } from '../model/load.ts';
import { counted, META_COLUMNS } from '../model/names.ts';
import { type Table, tablesOf, withParts } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import { identifier } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { fitOf, storedShape } from './fit.ts';
import { Ledger, type LedgerEntry, type TableEntry } from './ledger.ts';
import type { Resource } from './promote-load.ts';
import { readsOtherKeys } from './rekeying.ts';
import { rowHash } from './row-hash.ts';
import { widened } from './widened.ts';

/** Runs work that empties the tables and the ledger, and puts back what cannot be replayed. */
export type Carry = (empty: () => Promise<void>) => Promise<void>;

/** The loads that a table can hold: the promoted ones, less those that were pruned and that it does not have. */
export function loadsToHold(loads: readonly Load[], recorded: LedgerEntry[]): LandedLoad[] {
  const held = new Set(recorded.map(({ id }) => id));
  return loads
    .filter(isLanded)
    .filter((load) => stateOf(load) === 'promoted' && (!isPruned(load) || held.has(load.id)));
}

/**
 * The versions that pruned loads made exist in the table alone. Says how a table that is built anew keeps them, and
 * refuses a replay that would go without some, unless the user allows that.
 */
export async function prunedHistory(
  resource: Resource,
  entry: TableEntry | undefined,
  { anew, allowLoss }: { anew: boolean; allowLoss: boolean },
): Promise<Carry> {
  const { warehouse, history, contract } = resource;
  const pruned = history.loads.filter((load) => isPruned(load) && stateOf(load) === 'promoted').map(({ id }) => id);
  if (pruned.length === 0) return (empty) => empty();
  const recorded = entry ? await (anew ? new Ledger(warehouse, entry) : resource.ledger).loads() : [];
  // Those that it lacks and has gone past were given up before.
  const unseen = pruned.filter((id) => id > (recorded.at(-1)?.id ?? 0));
  const through = recorded.findLast(({ id }) => pruned.includes(id))?.id;
  const forgotten = recorded.filter(({ id }) => id < (through ?? 0) && !pruned.includes(id));
  const obstacles =
    anew && entry && through
      ? [...forgotten.map(({ id }) => `load ${id} is forgotten`), ...(await misfits(resource, entry, recorded))]
      : [];
  if (!allowLoss && obstacles.length + unseen.length > 0) {
    const lost = obstacles.length > 0 ? pruned : unseen;
    const message = `${contract.id}: this would lose the history of ${counted(lost.length, 'pruned load')}, up to load ${lost.at(-1)}; the table is as it was`;
    throw failure('historyAtRisk', message, {
      details:
        obstacles.length > 0 ? obstacles : ['their parts are gone, and the warehouse does not hold their versions'],
      help: `${obstacles.length > 0 ? 'undo that' : 'restore the warehouse from a backup'}; or, to do without that history, run \`das rebuild ${contract.id} --allow-history-loss\``,
    });
  }
  return entry && through && obstacles.length === 0 ? carrying(resource, entry, through) : (empty) => empty();
}

export const storedFamily = (entry: TableEntry): [string, Shape][] => [
  [entry.table_name, storedShape(entry)],
  ...(storedShape(entry).children ?? []),
];

export async function hasTable(warehouse: Warehouse, entry: TableEntry, table: string): Promise<boolean> {
  return (await warehouse.countObjects({ schema: entry.schema_name, table }, [], 1)) === 1;
}

/** Why the stored versions do not suit the contract. */
async function misfits(resource: Resource, entry: TableEntry, recorded: LedgerEntry[]): Promise<string[]> {
  const { warehouse, contract } = resource;
  const found = shapeChanges(storedShape(entry), shapeOf(contract)).flatMap(({ breaking, text }) =>
    breaking ? text : [],
  );
  for (const [table] of storedFamily(entry))
    if (!(await hasTable(warehouse, entry, table))) found.push(`the table ${table} is gone`);
  if (found.length > 0 || !(await isRekeyed(resource, entry, recorded))) return found;
  return [`the key (${contract.key.map(({ name }) => name).join(', ')}) reads other values than the table holds`];
}

/** Carried versions would stay under their old keys, and pass for the past of other rows. */
async function isRekeyed(resource: Resource, entry: TableEntry, recorded: LedgerEntry[]): Promise<boolean> {
  const { warehouse, history, contract, schema } = resource;
  const kept = loadsToHold(history.loads, recorded).find((load) => !isPruned(load) && load.manifest.complete);
  const isEdited = entry.rules !== fitOf(contract, schema, history.loads).rules;
  if (!isEdited || contract.key.length === 0 || !kept || !recorded.some(({ id }) => id === kept.id)) return false;
  const stored = storedShape(entry);
  const types = new Map(stored.columns);
  const unhashed = [...stored.hashExclude, ...contract.hashExclude, ...stored.key];
  const values = contract.columns.filter(
    ({ name, type }) => types.get(name) === typeName(type) && !unhashed.includes(name),
  );
  const versions = reshaped(warehouse.qualify(entry.schema_name, entry.table_name), stored, contract);
  return readsOtherKeys(resource, kept.manifest, versions, values);
}

function carrying({ warehouse, ledger, contract, schema }: Resource, entry: TableEntry, through: number): Carry {
  const stored = new Map(storedFamily(entry));
  const former = new Ledger(warehouse, entry);
  const hidesSome = contract.columns.flatMap(withParts).some(({ classified }) => classified);
  const hidden = hidesSome ? ', NULL::VARCHAR AS key, NULL::VARCHAR AS value, NULL::JSON AS record' : '';
  return async (empty) => {
    const copies: string[] = [];
    const copy = async (query: string) => {
      const name = `temp."#carried${copies.length}"`;
      await warehouse.run(`CREATE OR REPLACE TEMP TABLE "#carried${copies.length}" AS ${query}`);
      copies.push(name);
      return `FROM ${name}`;
    };
    const rowsOf = (table: string, replaced = '') =>
      copy(
        `SELECT ${ledger.owner}, * EXCLUDE (source, resource) ${replaced} FROM ${table} WHERE ${former.owned} AND load_id <= ${through}`,
      );
    const loads = await rowsOf(warehouse.qualify('_das', 'loads'));
    const rejects = await rowsOf(
      ledger.rejects,
      `REPLACE (CASE WHEN resolved_by <= ${through} THEN resolved_by END AS resolved_by${hidden})`,
    );
    const versions = new Map<string, string>();
    for (const table of tablesOf(contract)) {
      const name = table === contract ? entry.table_name : table.table;
      const shape = stored.get(name);
      const from = `${warehouse.qualify(entry.schema_name, name)} WHERE _load_id <= ${through}`;
      if (shape) versions.set(table.table, await copy(reshaped(from, shape, table)));
    }
    await empty();
    for (const [table, query] of versions) await warehouse.append(warehouse.qualify(schema, table), query);
    await ledger.restore(loads, rejects);
    for (const name of copies) await warehouse.run(`DROP TABLE ${name}`);
  };
}

/** Stored versions in the table's new shape. They are hashed anew, so that the loads after them put an edited row right. */
function reshaped(from: string, stored: Shape, { columns, hashExclude }: Table): string {
  const had = new Map(stored.columns.map(([name, type]) => [name, parseType(type)]));
  const values = columns.map(
    ({ name, type }) => `${widened(identifier(name), had.get(name), type)} AS ${identifier(name)}`,
  );
  const versions = `SELECT ${[...values, ...META_COLUMNS].join(', ')} FROM ${from}`;
  const hash = rowHash(columns.filter(({ name }) => !hashExclude.includes(name)));
  return `SELECT * REPLACE (${hash} AS _row_hash) FROM (${versions})`;
}
