import { literal } from '../../../model/sql.ts';
import type { Relation, Shape, SqlColumn, TableFacts, TableName } from '../engine.ts';
import type { Connection } from './connection.ts';

/** Up to here, counting costs nothing. */
const FEW_ROWS = 100_000;
const LEAST_ROW_BYTES = 16;

export type Affinity = 'integer' | 'text' | 'blob' | 'none' | 'real' | 'numeric';

export interface SqliteColumn extends SqlColumn {
  affinity: Affinity;
}

/** SQLite's own rules, in its order. */
const AFFINITIES: [RegExp, Affinity][] = [
  [/INT/i, 'integer'],
  [/CHAR|CLOB|TEXT/i, 'text'],
  [/BLOB/i, 'blob'],
  [/^(ANY)?$/i, 'none'],
  [/REAL|FLOA|DOUB/i, 'real'],
];

const ORDERS: Partial<Record<Affinity, SqlColumn['order']>> = { integer: 'integer', text: 'text', blob: 'text' };

function column(name: string, declared: string, required: boolean): SqliteColumn {
  const [, affinity = 'numeric'] = AFFINITIES.find(([pattern]) => pattern.test(declared)) ?? [];
  return { name, declared: declared || 'untyped', required, affinity, order: ORDERS[affinity] };
}

/** A virtual table, such as a search index, is made from other tables, and is not offered. */
export async function tablesOf(connection: Connection) {
  const tables = await connection.texts(`SELECT name, type IN ('table', 'view') FROM pragma_table_list
    WHERE schema = 'main' AND name NOT GLOB 'sqlite_*' ORDER BY name`);
  const place = { schema: 'main', inDefaultSchema: true, schemaIsImplied: true };
  return tables.map(([name, isPlain]) => ({ ...place, name: name ?? '', listed: isPlain === '1' }));
}

export async function storageOf(connection: Connection, { name }: TableName) {
  // A column may have taken any of the rowid's names.
  const [[kind, rowid] = []] = await connection.texts(`
    SELECT type, (SELECT value FROM json_each('["rowid", "_rowid_", "oid"]') WHERE list.type = 'table' AND NOT wr
      AND value NOT IN (SELECT lower(name) FROM pragma_table_xinfo(${literal(name)})))
    FROM pragma_table_list(${literal(name)}) AS list WHERE schema = 'main'`);
  return { kind, rowid: rowid ?? undefined };
}

async function keyOf(connection: Connection, table: string): Promise<string[]> {
  const parts = await connection.texts(`SELECT name FROM pragma_table_info(${literal(table)}) WHERE pk ORDER BY pk`);
  return parts.map(([name]) => name ?? '');
}

/** SQLite keeps no count. The span of the rowids is one, unless it is more than the file could hold. */
async function estimateRows(connection: Connection, from: string, rowid?: string): Promise<number> {
  const span = rowid ? `(SELECT max(${rowid}) FROM ${from}) - (SELECT min(${rowid}) FROM ${from}) + 1` : 'NULL';
  const [[rows] = []] = await connection.values(`
    SELECT CASE WHEN span BETWEEN ${FEW_ROWS} AND page_count * page_size / ${LEAST_ROW_BYTES} THEN span
      ELSE (SELECT count(*) FROM ${from}) END
    FROM (SELECT ${span} AS span), pragma_page_count, pragma_page_size`);
  return Number(rows);
}

export async function shapeOf(connection: Connection, { from, table }: Relation): Promise<Shape<SqliteColumn>> {
  const fields = await connection.fields(`SELECT * FROM ${from}`);
  const { kind, rowid } = table ? await storageOf(connection, table) : {};
  if (!table || kind !== 'table')
    return { columns: fields.map(({ name, type }) => column(name, type ?? '', false)), key: [] };

  const name = literal(table.name);
  // A key may hold NULL, unless it is the rowid, which is the one key that has no index.
  const declarations = await connection.texts(`
    SELECT name, type, "notnull" OR (pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(${name}) WHERE origin = 'pk')),
      pk = 1 OR name IN (SELECT part.name FROM pragma_index_list(${name}) AS list, pragma_index_info(list.name) AS part
        WHERE part.seqno = 0 AND NOT list.partial)
    FROM pragma_table_xinfo(${name})`);
  return {
    columns: declarations.map(([field, declared, required, indexed]) => ({
      ...column(field ?? '', declared ?? '', required === '1'),
      indexed: indexed === '1',
    })),
    key: await keyOf(connection, table.name),
    rows: await estimateRows(connection, from, rowid),
  };
}

export async function bytesOf(connection: Connection, { name }: TableName): Promise<number | undefined> {
  const [[bytes] = []] = await connection.values(`SELECT pgsize FROM dbstat('main', 1) WHERE name = ${literal(name)}`);
  return Number(bytes) || undefined;
}

/** A foreign key may spell its target in another case, and may leave out the columns to mean the primary key. */
export async function referencesOf(connection: Connection, table: TableName): Promise<TableFacts['references']> {
  const keys = await connection.texts(`
    SELECT target.name, json_group_array("from" ORDER BY seq), json_group_array(field.name ORDER BY seq)
    FROM pragma_foreign_key_list(${literal(table.name)}) AS link
    JOIN sqlite_schema AS target ON target.type = 'table' AND target.name = link."table" COLLATE NOCASE
    JOIN pragma_table_info(target.name) AS field ON coalesce(field.name = link."to" COLLATE NOCASE, field.pk = seq + 1)
    GROUP BY id HAVING count(*) = max(seq) + 1 ORDER BY id DESC`);
  return keys.map(([name, fields, targetFields]) => ({
    fields: JSON.parse(fields ?? ''),
    table: { schema: table.schema, name: name ?? '' },
    targetFields: JSON.parse(targetFields ?? ''),
  }));
}
