import { typeName } from '../model/column-type.ts';
import type { Contract } from '../model/contract.ts';
import { VIEW_SUFFIXES } from '../model/names.ts';
import { type Table, tablesOf } from '../model/nested.ts';
import { META_TYPES, views } from '../model/table-layout.ts';
import type { Warehouse } from '../model/warehouse.ts';

/** Makes a contract's table and its children, empty. */
export async function createTables(warehouse: Warehouse, schema: string, contract: Contract): Promise<void> {
  for (const table of tablesOf(contract)) await createTable(warehouse, schema, table);
}

function createTable(warehouse: Warehouse, schema: string, contract: Table): Promise<void> {
  const columns = [...contract.columns, ...Object.entries(META_TYPES).map(([name, type]) => ({ name, type }))];
  return warehouse.createTable({
    schema,
    table: contract.table,
    columns: columns.map(({ name, type }) => ({ name, type: typeName(type) })),
    views: views(contract),
    key: contract.key.map(({ name }) => name),
  });
}

export const dropTable = (warehouse: Warehouse, schema: string, table: string) =>
  warehouse.dropTable({ schema, table }, VIEW_SUFFIXES);

/** How many of a table and its two views exist. */
export const countObjects = (warehouse: Warehouse, schema: string, table: string, expected: number) =>
  warehouse.countObjects({ schema, table }, VIEW_SUFFIXES, expected);
