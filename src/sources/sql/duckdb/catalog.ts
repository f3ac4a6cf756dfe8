import { type DuckDBType, DuckDBTypeId as Id } from '@duckdb/node-api';
import { identifier, literal } from '../../../model/sql.ts';
import { columnsOf, type DuckColumn, fieldFacts, nestedSecrets } from '../../duckdb/columns.ts';
import { DATED, INTEGERS } from '../../duckdb/exact-text.ts';
import type { Relation, Shape, SqlColumn, TableFacts, TableName } from '../engine.ts';
import { jsonSecrets } from '../json-secrets.ts';
import type { Connection } from './connection.ts';

export type FileColumn = SqlColumn & DuckColumn & { description?: string };

const RELATIONS = `(
  SELECT database_name, schema_name, table_name, 'table' AS kind, comment, estimated_size FROM duckdb_tables()
  UNION ALL SELECT database_name, schema_name, view_name, 'view', comment, NULL FROM duckdb_views() WHERE NOT internal)`;

const about = (catalog: string, { schema, name }: TableName) =>
  `${catalog} WHERE database_name = current_database() AND schema_name = ${literal(schema)} AND table_name = ${literal(name)}`;

export async function tablesOf(connection: Connection) {
  const tables = await connection.rows<TableName>(`
    SELECT schema_name AS schema, table_name AS name, schema_name = 'main' AS "inDefaultSchema"
    FROM ${RELATIONS} WHERE database_name = current_database() ORDER BY 3 DESC, 1, 2`);
  return tables.map((table) => ({ ...table, listed: true }));
}

function orderOf({ typeId, alias }: DuckDBType): SqlColumn['order'] {
  if (INTEGERS.includes(typeId)) return 'integer';
  if (typeId === Id.DECIMAL) return 'decimal';
  if (typeId === Id.DATE) return 'date';
  if (typeId === Id.TIMESTAMP_TZ || typeId === Id.TIMESTAMP_TZ_NS) return 'instant';
  if (DATED.includes(typeId)) return 'timestamp';
  return typeId === Id.UUID || (typeId === Id.VARCHAR && !alias) ? 'text' : undefined;
}

async function summaryOf(connection: Connection, table: TableName) {
  const [{ kind = 'table', comment, size } = {}] = await connection.rows<{
    kind?: 'table' | 'view';
    comment?: string | null;
    size?: string | null;
  }>(`SELECT kind, comment, estimated_size AS size FROM ${about(RELATIONS, table)}`);
  return { kind, description: comment ?? undefined, rows: size ? Number(size) : undefined };
}

const constraintsOf = (connection: Connection, table: TableName, type: string) =>
  connection.rows<{ fields: string[]; name: string; targetFields: string[] }>(`
    SELECT constraint_column_names AS fields, referenced_table AS name, referenced_column_names AS "targetFields"
    FROM ${about('duckdb_constraints()', table)} AND constraint_type = ${literal(type)} ORDER BY constraint_index`);

export async function shapeOf(connection: Connection, { from, table }: Relation): Promise<Shape<FileColumn>> {
  const found = await connection.using(`SELECT * FROM ${from}`, (driver) => columnsOf(driver, from));
  const columns = found.map((column) => ({
    ...column,
    declared: column.type.alias ?? column.type.toString(),
    required: false,
    order: orderOf(column.type),
  }));
  if (!table) return { columns, key: [] };
  const declarations = await connection.rows<{ required: boolean; comment: string | null }>(
    `SELECT NOT is_nullable AS required, comment FROM ${about('duckdb_columns()', table)} ORDER BY column_index`,
  );
  const [primary] = await constraintsOf(connection, table, 'PRIMARY KEY');
  return {
    columns: columns.map((column, index) => {
      const { required = false, comment } = declarations[index] ?? {};
      return { ...column, required, description: comment ?? undefined };
    }),
    key: primary?.fields ?? [],
    rows: (await summaryOf(connection, table)).rows,
  };
}

export async function describe(
  connection: Connection,
  relation: Required<Relation>,
  brief: boolean,
): Promise<TableFacts> {
  const { table } = relation;
  const { columns, key } = await shapeOf(connection, relation);
  const from = brief ? `(FROM ${relation.from} LIMIT 0)` : relation.from;
  const facts = await connection.using(`FROM ${from}`, (driver) => fieldFacts(driver, from, columns));
  const untyped = facts.filter((_, index) => columns[index]?.declared === 'JSON');
  const links = await constraintsOf(connection, table, 'FOREIGN KEY');
  return {
    ...(await summaryOf(connection, table)),
    fields: facts.map((field, index) => {
      const { required, description } = columns[index] ?? {};
      return { ...field, required, description };
    }),
    key,
    nestedSecrets: [...nestedSecrets(columns), ...(await jsonSecrets(connection, from, untyped, identifier))],
    // A foreign key cannot leave its schema.
    references: links.map(({ name, ...link }) => ({ ...link, table: { schema: table.schema, name } })),
  };
}
