import { type DuckDBType, DuckDBTypeId as Id } from '@duckdb/node-api';
import { identifier } from '../../../model/sql.ts';
import { columnsOf, type DuckColumn, fieldFacts, nestedSecrets } from '../../duckdb/columns.ts';
import { DATED, INTEGERS } from '../../duckdb/exact-text.ts';
import type { Relation, Shape, SqlColumn, TableFacts } from '../engine.ts';
import { jsonSecrets } from '../json-secrets.ts';
import type { Entry } from './catalog.ts';
import type { Connection } from './connection.ts';

export type FileColumn = SqlColumn & DuckColumn;

function orderOf({ typeId, alias }: DuckDBType): SqlColumn['order'] {
  if (INTEGERS.includes(typeId)) return 'integer';
  if (typeId === Id.DECIMAL) return 'decimal';
  if (typeId === Id.DATE) return 'date';
  if (typeId === Id.TIMESTAMP_TZ || typeId === Id.TIMESTAMP_TZ_NS) return 'instant';
  if (DATED.includes(typeId)) return 'timestamp';
  return typeId === Id.UUID || (typeId === Id.VARCHAR && !alias) ? 'text' : undefined;
}

export async function shapeOf(connection: Connection, { from, table }: Relation): Promise<Shape<FileColumn>> {
  const { declarations, key, size } = (table ?? {}) as Partial<Entry>;
  const found = await connection.using(`SELECT * FROM ${from}`, (driver) => columnsOf(driver, from));
  const columns = found.map((column, index) => ({
    ...column,
    declared: column.type.alias ?? column.type.toString(),
    required: declarations?.[index]?.required ?? false,
    order: orderOf(column.type),
  }));
  return { columns, key: key ?? [], rows: size ?? undefined };
}

export async function describe(
  connection: Connection,
  relation: Required<Relation>,
  brief: boolean,
): Promise<TableFacts> {
  const { schema, kind, comment, declarations, links } = relation.table as Entry;
  const { columns, key, rows } = await shapeOf(connection, relation);
  const from = brief ? `(FROM ${relation.from} LIMIT 0)` : relation.from;
  const facts = await connection.using(`FROM ${from}`, (driver) => fieldFacts(driver, from, columns));
  const untyped = facts.filter((_, index) => columns[index]?.declared === 'JSON');
  return {
    kind,
    description: comment ?? undefined,
    rows,
    fields: facts.map((field, index) => ({
      ...field,
      required: columns[index]?.required,
      description: declarations?.[index]?.comment ?? undefined,
    })),
    key,
    nestedSecrets: [...nestedSecrets(columns), ...(await jsonSecrets(connection, from, untyped, identifier))],
    // A foreign key cannot leave its schema.
    references: (links ?? []).map(({ name, ...link }) => ({ ...link, table: { schema, name } })),
  };
}
