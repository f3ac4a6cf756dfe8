import type { TableFacts, TableName } from '../engine.ts';
import type { Connection } from './connection.ts';
import { literal } from './quoting.ts';

/** The URL's database or, where it names none, all but the server's own. */
const inScope = (database?: string) =>
  database === undefined
    ? "TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')"
    : `TABLE_SCHEMA = ${literal(database)}`;

const about = (view: string, { schema, name }: TableName) =>
  `information_schema.${view} WHERE TABLE_SCHEMA = ${literal(schema)} AND TABLE_NAME = ${literal(name)}`;

export interface Declaration {
  name: string;
  declared: string;
  nullable: 'YES' | 'NO';
  charset?: string;
  initial?: string;
  description?: string;
}

interface KeyPart {
  name: string;
  field: string;
  schema: string;
  target: string;
  targetField: string;
}

function byName<Row extends { name: string }>(rows: Row[]): [Row, ...Row[]][] {
  const groups = new Map<string, [Row, ...Row[]]>();
  for (const row of rows) groups.get(row.name)?.push(row) ?? groups.set(row.name, [row]);
  return [...groups.values()];
}

export async function tablesOf(connection: Connection, database?: string) {
  const tables = await connection.rows<{ schema: string; name: string; type: string }>(
    `SELECT TABLE_SCHEMA AS \`schema\`, TABLE_NAME AS name, TABLE_TYPE AS type
     FROM information_schema.TABLES WHERE ${inScope(database)} ORDER BY 1, 2`,
  );
  const isOwn = database !== undefined;
  return tables.map(({ type, ...table }) => ({
    ...table,
    inDefaultSchema: isOwn,
    schemaIsImplied: isOwn,
    listed: type !== 'SEQUENCE',
  }));
}

/** Whether a table has snapshots. A view or a query may read any table, so for those, all of them must. */
export async function hasSnapshots(connection: Connection, table?: TableName, database?: string): Promise<boolean> {
  const tables = table ? about('TABLES', table) : `information_schema.TABLES WHERE ${inScope(database)}`;
  const engines = await connection.rows<{ engine?: string }>(`SELECT DISTINCT ENGINE AS engine FROM ${tables}`);
  if (table && !engines[0]?.engine) return hasSnapshots(connection, undefined, database);
  return engines.every(({ engine = 'InnoDB' }) => engine === 'InnoDB');
}

export async function summaryOf(connection: Connection, table: TableName) {
  const [{ type, description, count, bytes } = {}] = await connection.rows<Partial<Record<string, string>>>(
    `SELECT TABLE_TYPE AS type, TABLE_COMMENT AS description, TABLE_ROWS AS count, DATA_LENGTH AS bytes
     FROM ${about('TABLES', table)}`,
  );
  // A view's comment is the word VIEW.
  if (type?.endsWith('VIEW')) return { kind: 'view' } as const;
  const size = { rows: count ? Number(count) : undefined, bytes: Number(bytes) || undefined };
  return { kind: 'table', description: description || undefined, ...size } as const;
}

/** The columns that the user may read, with the invisible ones that `*` leaves out. */
export function declarationsOf(connection: Connection, table: TableName): Promise<Declaration[]> {
  return connection.rows(
    `SELECT COLUMN_NAME AS name, COLUMN_TYPE AS declared, IS_NULLABLE AS nullable, CHARACTER_SET_NAME AS charset,
       COLUMN_DEFAULT AS initial, COLUMN_COMMENT AS description
     FROM ${about('COLUMNS', table)} AND FIND_IN_SET('select', PRIVILEGES) ORDER BY ORDINAL_POSITION`,
  );
}

/** The primary key comes first. An expression in an index has no field. */
export async function indexesOf(connection: Connection, table: TableName) {
  const parts = await connection.rows<{ name: string; field?: string; repeats: string; type: string }>(
    `SELECT INDEX_NAME AS name, COLUMN_NAME AS field, NON_UNIQUE AS repeats, INDEX_TYPE AS type
     FROM ${about('STATISTICS', table)} ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX`,
  );
  return byName(parts).map((index) => ({
    isUnique: index[0].repeats === '0',
    isSorted: index[0].type === 'BTREE',
    fields: index.map(({ field = '' }) => field),
  }));
}

export async function referencesOf(connection: Connection, table: TableName): Promise<TableFacts['references']> {
  const parts = await connection.rows<KeyPart>(
    `SELECT CONSTRAINT_NAME AS name, COLUMN_NAME AS field, REFERENCED_TABLE_SCHEMA AS \`schema\`,
       REFERENCED_TABLE_NAME AS target, REFERENCED_COLUMN_NAME AS targetField
     FROM ${about('KEY_COLUMN_USAGE', table)} AND REFERENCED_TABLE_NAME IS NOT NULL
     ORDER BY CONSTRAINT_NAME, ORDINAL_POSITION`,
  );
  return byName(parts).map((key) => ({
    fields: key.map(({ field }) => field),
    table: { schema: key[0].schema, name: key[0].target },
    targetFields: key.map(({ targetField }) => targetField),
  }));
}
