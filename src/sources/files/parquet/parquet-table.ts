import { type DuckDBConnection, VARCHAR } from '@duckdb/node-api';
import { MAX_PRECISION } from '../../../model/column-type.ts';
import { DasError, failure, messageOf, stopIfAborted } from '../../../model/problem.ts';
import { exactPath } from '../../../model/sql.ts';
import { columnsOf, type DuckColumn } from '../../duckdb/columns.ts';
import { openReader } from '../../duckdb/open-reader.ts';
import type { DataFile } from '../format.ts';

export interface ParquetColumn extends DuckColumn {
  /** An INT96 timestamp, as its text. No DuckDB type holds both its nanoseconds and its years. */
  isInt96: boolean;
  /** It holds a decimal that DuckDB would round to a double. */
  isTooWide: boolean;
}

export interface ParquetTable {
  connection: DuckDBConnection;
  from: string;
  columns: ParquetColumn[];
  rows: number;
}

export async function withParquet<Result>(file: DataFile, work: (table: ParquetTable) => Promise<Result>) {
  const { connection, close } = await openReader(file.signal);
  try {
    const path = exactPath(file.path);
    const from = `read_parquet(${path}, hive_partitioning = false, int96_as = 'struct')`;
    const columns = await columnsOf(connection, from);
    const declared = await topLevelFields(connection, path);
    const count = await connection.runAndReadAll(`SELECT num_rows FROM parquet_file_metadata(${path})`);
    return await work({
      connection,
      from,
      rows: Number(count.value(0, 0)),
      columns: columns.map((column, index) => {
        const { name = column.name, isInt96 = false, isTooWide = false } = declared[index] ?? {};
        // DuckDB renames ID where there is an Id. Only a name that is there twice, or an empty one, needs that.
        const isOwn = name !== '' && declared.findIndex((field) => field.name === name) === index;
        const { sql } = column;
        const text = { sql: `(${sql}['date']::VARCHAR || ' ' || ${sql}['time']::VARCHAR)`, type: VARCHAR };
        return { ...column, ...(isOwn && { name }), ...(isInt96 && text), isInt96, isTooWide };
      }),
    });
  } catch (error) {
    stopIfAborted(file.signal);
    const [, cause] = /^[\w ]+ Error: (.*)/.exec(messageOf(error)) ?? [];
    if (error instanceof DasError || cause === undefined) throw error;
    const help = 'if it is cut off or damaged, copy or export it again';
    const message = `cannot be read as Parquet: ${cause.replaceAll(file.path, file.name)}`;
    throw failure('unreadable', message, { place: file.name, help }, error);
  } finally {
    close();
  }
}

/** The schema is a tree, listed depth first below its root. */
async function topLevelFields(connection: DuckDBConnection, path: string) {
  const schema = await connection.runAndReadAll(
    `SELECT name, type, num_children, precision FROM parquet_schema(${path}) OFFSET 1`,
  );
  const fields: { name: string; isInt96: boolean; isTooWide: boolean }[] = [];
  let descendants = 0;
  for (const [name, type, children, precision] of schema.getRows()) {
    if (descendants === 0) fields.push({ name: String(name), isInt96: type === 'INT96', isTooWide: false });
    else descendants--;
    descendants += Number(children);
    const field = fields.at(-1);
    if (field && Number(precision) > MAX_PRECISION) field.isTooWide = true;
  }
  return fields;
}
