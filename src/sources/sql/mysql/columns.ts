import mysql, { type FieldPacket } from 'mysql2';
import { failure } from '../../../model/problem.ts';
import type { Relation, Shape, SqlColumn } from '../engine.ts';
import { type Declaration, declarationsOf, indexesOf, summaryOf } from './catalog.ts';
import type { Connection } from './connection.ts';
import { identifier } from './quoting.ts';

const { Types } = mysql;
const BINARY_CHARSET = 63;
const ENUM_OR_SET = 0x100 | 0x800;

/** By the protocol's type, which a query has too. Any other is text or bytes. */
const KINDS = {
  integer: [Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.LONGLONG],
  decimal: [Types.DECIMAL, Types.NEWDECIMAL],
  float: [Types.FLOAT],
  double: [Types.DOUBLE],
  bit: [Types.BIT],
  year: [Types.YEAR],
  date: [Types.DATE, Types.NEWDATE],
  time: [Types.TIME],
  timestamp: [Types.DATETIME],
  instant: [Types.TIMESTAMP],
  json: [Types.JSON],
  geometry: [Types.GEOMETRY],
};
type Kind = keyof typeof KINDS | 'text' | 'bytes';

export interface MysqlColumn extends SqlColumn, Omit<Declaration, 'nullable'> {
  kind: Kind;
  /** Digits after the point, or of a second. */
  scale: number;
}

export function kindOf({ columnType = 0, characterSet, extendedFormat }: FieldPacket): Kind {
  // In MariaDB, JSON is a text with a check.
  if (extendedFormat === 'json') return 'json';
  const [kind] = Object.entries(KINDS).find(([, types]) => types.includes(columnType)) ?? [];
  return (kind as Kind | undefined) ?? (characterSet === BINARY_CHARSET ? 'bytes' : 'text');
}

function orderOf(kind: Kind, { columnType, flags }: FieldPacket): SqlColumn['order'] {
  if (kind !== 'text' && kind !== 'bytes')
    return (['integer', 'decimal', 'date', 'timestamp', 'instant'] as const).find((order) => order === kind);
  // An enum sorts by position, and compares as text.
  const isShort = columnType === Types.STRING || columnType === Types.VAR_STRING;
  return isShort && !(Number(flags) & ENUM_OR_SET) ? 'text' : undefined;
}

/** A query has no catalog, but an outer join to none of its rows tells each field's character set. */
async function queryDeclarations(connection: Connection, from: string, fields: FieldPacket[]): Promise<Declaration[]> {
  const { rows } = await connection.query(
    `SELECT ${fields.map(({ name }) => `CHARSET(das_none.${identifier(name)})`).join(', ')}
     FROM (SELECT 1) das_one LEFT JOIN (SELECT * FROM ${from} LIMIT 0) das_none ON TRUE`,
  );
  return fields.map((field, index) => ({
    name: field.name,
    declared: kindOf(field),
    nullable: 'YES',
    charset: rows[0]?.[index]?.toString(),
  }));
}

async function columnsOf(connection: Connection, { from, table }: Relation): Promise<MysqlColumn[]> {
  const catalogued = table && (await declarationsOf(connection, table));
  // For a broken view or a table that may not be read, the catalog has no columns, and the server says why.
  const selected = catalogued?.map(({ name }) => identifier(name)).join(', ') || '*';
  const { fields } = await connection.query(`SELECT ${selected} FROM ${from} LIMIT 0`);
  if (catalogued?.length === 0) throw failure('sourceFailed', `the catalog shows no column of ${from}`);
  return (catalogued ?? (await queryDeclarations(connection, from, fields))).map(({ nullable, ...rest }, index) => {
    const field = fields[index] as FieldPacket;
    const kind = kindOf(field);
    return { ...rest, kind, scale: field.decimals, required: nullable === 'NO', order: orderOf(kind, field) };
  });
}

export async function shapeOf(connection: Connection, relation: Relation): Promise<Shape<MysqlColumn>> {
  const columns = await columnsOf(connection, relation);
  if (!relation.table) return { columns, key: [] };
  const indexes = await indexesOf(connection, relation.table);
  const leading = indexes.filter(({ isSorted }) => isSorted).map(({ fields }) => fields[0]);
  const isRequired = (field: string) => columns.some(({ name, required }) => required && name === field);
  return {
    ...(await summaryOf(connection, relation.table)),
    columns: columns.map((column) => ({ ...column, indexed: leading.includes(column.name) })),
    // As for InnoDB itself, a unique index that admits no NULL stands in for a missing primary key.
    key: indexes.find(({ isUnique, fields }) => isUnique && fields.every(isRequired))?.fields ?? [],
  };
}
