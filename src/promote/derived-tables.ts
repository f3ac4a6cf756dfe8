import { literal } from '../model/sql.ts';
import type { TableName, Warehouse } from '../model/warehouse.ts';

// This is a stored format: see adrs/0012-models.md. It is not in `_das`, where a lake keeps rows by resource.
const RECORD = { schema: '_das_derived', table: 'tables' };

/** Among `resources`, it stands for all of them. */
export const ANY_RESOURCE = '*';

/** A table or view that das has made of others, and may therefore replace or drop. */
export interface Derived extends TableName {
  kind: 'view' | 'table';
  /** The tables that it names, as `schema.table` in lower case. */
  reads: string[];
  /** The ids of the resources whose rows it holds or once held. */
  resources: string[];
}

export const exists = async (warehouse: Warehouse, name: TableName) => (await warehouse.countObjects(name, [], 1)) > 0;

export async function readDerived(warehouse: Warehouse): Promise<Derived[]> {
  // No count is the expected one, so the catalog is read anew: a rollback may have undone what it last showed.
  if ((await warehouse.countObjects(RECORD, [], -1)) === 0) return [];
  const rows = await warehouse.rows<{ entry: string }>(
    `SELECT entry FROM ${warehouse.qualify(RECORD.schema, RECORD.table)} ORDER BY entry`,
  );
  return rows.map(({ entry }) => JSON.parse(entry));
}

export function writeDerived(warehouse: Warehouse, all: Derived[]): Promise<void> {
  const entries = all.map((entry) => literal(JSON.stringify(entry)));
  return warehouse.saveQuery(RECORD, `SELECT unnest([${entries}]::VARCHAR[]) AS entry`, 'table');
}

export const dropDerived = (warehouse: Warehouse, entry: Derived) =>
  warehouse.dropTable(entry, entry.kind === 'view' ? [''] : []);

const derivesFrom = ({ resources }: Derived, resource: string) =>
  resources.includes(resource) || resources.includes(ANY_RESOURCE);

/** Drops all that was made of a resource's rows, and gives their names. They stay on record. */
export async function dropDerivedFrom(warehouse: Warehouse, resource: string, { dryRun = false }): Promise<string[]> {
  const entries = (await readDerived(warehouse)).filter((entry) => derivesFrom(entry, resource));
  for (const entry of dryRun ? [] : entries) await dropDerived(warehouse, entry);
  return entries.map(({ schema, table }) => `${schema}.${table}`.toLowerCase());
}
