import type { ColumnType } from '../model/column-type.ts';
import { parseType, typeName } from '../model/column-type.ts';
import { exactPath, identifier } from '../model/sql.ts';
import type { Engine } from '../model/warehouse.ts';
import { describe } from '../targets/duckdb/describe.ts';
import { cast } from './sql/casts.ts';
import { nested } from './sql/from.ts';
import type { Field, Relation } from './sql/scope.ts';
import { named, quoted, refuse, sparkType, TEXT } from './sql/term.ts';

// The two engines hand each other rows as folders of Parquet files, in Spark's types.

/** The type of DuckDB that is written to Parquet as Spark holds this one. */
function carrier(type: ColumnType = TEXT): ColumnType {
  if (type.kind === 'list') return { kind: 'list', element: carrier(type.element) };
  if (type.kind === 'struct')
    return { kind: 'struct', members: type.members.map(({ name, type: own }) => ({ name, type: carrier(own) })) };
  return type.kind === 'timestamptz' ? type : (parseType(sparkType(type)) ?? type);
}

const castColumns = (fields: Field[], to: (type?: ColumnType) => ColumnType) =>
  fields.map(({ name, type }) => `${identifier(name)}::${typeName(to(type))} AS ${identifier(name)}`).join(', ');

export async function fieldsOf(duckdb: Engine, relation: string): Promise<Field[]> {
  const columns = await describe(duckdb, `FROM ${relation}`);
  return columns.map(({ name, type }) => ({
    name,
    type: parseType(type) ?? refuse(`the type ${type}`),
  }));
}

/** A query of DuckDB for a relation's rows, as Spark is to read them. */
export const forSpark = (relation: string, fields: Field[]) =>
  `SELECT ${castColumns(fields, carrier)} FROM ${relation}`;

/** A query of DuckDB for the rows that Spark wrote. */
export function fromSpark(files: string[], fields: Field[]): string {
  const columns = castColumns(fields, (type = TEXT) => type);
  return `SELECT ${columns} FROM read_parquet([${files.map(exactPath).join(', ')}], hive_partitioning = false)`;
}

/** Spark's statement that writes a query's rows to a folder. */
export const writing = (query: Relation, fields: Field[], folder: string) =>
  `INSERT OVERWRITE DIRECTORY ${folder} USING parquet\n${converted(query, fields)}`;

/** A query's rows with these names and types, by position. */
export function converted(query: Relation, fields: Field[]): string {
  const positions = query.fields.map((_, index) => `c${index + 1}`);
  const columns = fields.map(({ name, type = TEXT }, index) => {
    const { sql } = cast({ sql: `c${index + 1}`, type: query.fields[index]?.type }, type);
    return `CAST(${sql} AS ${sparkType(type)}) AS ${named(name)}`;
  });
  return `SELECT\n  ${columns.join(',\n  ')}\nFROM ${nested(query.sql)} AS result(${positions.join(', ')})`;
}

/** Spark's statement that makes a folder of files a view. */
export function viewing(view: string, fields: Field[], folder: string, format = 'parquet'): string {
  const columns = fields.map(({ name, type }) => `${named(name)} ${sparkType(type)}`);
  return `CREATE OR REPLACE TEMPORARY VIEW ${view} (${columns.join(', ')})\nUSING ${format} OPTIONS (path ${folder})`;
}

/** A local folder as Spark is to write it; and to read it, which takes it for a glob. */
export const folderToWrite = (path: string) => quoted(`file:${path}`);
export const folderToRead = (path: string) => quoted(`file:${path.replace(/[\\[\]{}*?]/g, '\\$&')}`);
