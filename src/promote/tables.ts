import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { VIEW_SUFFIXES } from '../model/names.ts';
import { identifier } from '../model/sql.ts';
import { META_TYPES, views } from '../model/table-layout.ts';
import type { Warehouse } from '../model/warehouse.ts';

export async function createTable(warehouse: Warehouse, schema: string, contract: Contract): Promise<void> {
  const columns = [
    ...contract.columns.map(({ name, type }) => `${identifier(name)} ${typeName(type)}`),
    ...Object.entries(META_TYPES).map(([name, type]) => `${name} ${typeName(type)}`),
  ];
  await warehouse.run(`CREATE SCHEMA IF NOT EXISTS ${warehouse.qualify(schema)}`);
  // No PRIMARY KEY: its index cannot spill to disk.
  await warehouse.run(
    `CREATE OR REPLACE TABLE ${warehouse.qualify(schema, contract.table)} (\n  ${columns.join(',\n  ')}\n)`,
  );
  for (const [suffix, query] of Object.entries(views(contract))) {
    await warehouse.run(`CREATE OR REPLACE VIEW ${warehouse.qualify(schema, contract.table + suffix)} AS ${query}`);
  }
}

export async function dropTable(warehouse: Warehouse, schema: string, table: string): Promise<void> {
  for (const suffix of VIEW_SUFFIXES)
    await warehouse.run(`DROP VIEW IF EXISTS ${warehouse.qualify(schema, table + suffix)}`);
  await warehouse.run(`DROP TABLE IF EXISTS ${warehouse.qualify(schema, table)}`);
}

const catalogs = new WeakMap<Warehouse, Set<string>>();

/**
 * How many of a table and its two views exist. Listing the catalog takes as long as it is large, so an earlier listing
 * serves while it shows what the ledger leads one to expect.
 */
export async function countObjects(
  warehouse: Warehouse,
  schema: string,
  table: string,
  expected: number,
): Promise<number> {
  const entry = (...names: string[]) => JSON.stringify(names).toLowerCase();
  const countIn = (catalog?: Set<string>) =>
    catalog && ['', ...VIEW_SUFFIXES].filter((suffix) => catalog.has(entry(schema, table + suffix))).length;
  if (countIn(catalogs.get(warehouse)) === expected) return expected;
  const objects = await warehouse.rows<{ schema_name: string; table_name: string }>(`
    SELECT schema_name, table_name FROM duckdb_tables() UNION ALL SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal`);
  catalogs.set(warehouse, new Set(objects.map(({ schema_name, table_name }) => entry(schema_name, table_name))));
  return countIn(catalogs.get(warehouse)) ?? 0;
}
