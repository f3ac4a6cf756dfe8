import { existsSync } from 'node:fs';
import { type DuckDBConnection, type DuckDBResult, StatementType } from '@duckdb/node-api';
import { DasError, failure, messageOf } from '../../model/problem.ts';
import type { OnRows, QueryResult, TargetContext } from '../../model/warehouse.ts';
import { type Database, openDatabase, targetFailure } from './database.ts';
import { toJson } from './json-values.ts';

const READING = {
  access_mode: 'READ_ONLY',
  // The spill folder would stay open to a query. It can only be set while external access is still on.
  temp_directory: '',
  enable_external_access: 'false',
  autoload_known_extensions: 'false',
};

/** With external access off, COPY could still overwrite the database's own files. What is already open stays readable. */
const SEAL = ["disabled_filesystems = 'LocalFileSystem'", 'lock_configuration = true'];

/** About so many characters of a result are held at a time, where the caller takes batches. */
const BATCH_SIZE = 2 ** 20;
const NESTED_SIZE = 256;

const COMMENTS = /--.*|\/\*[\s\S]*?\*\//g;
const BEYOND_READING = /^Permission Error|read-only mode|configuration has been locked/;
const NOT_THE_QUERY = /^(IO|FATAL|Data Corruption) Error/;

export const onlyReads = (cause?: unknown) =>
  failure(
    'badQuery',
    '`das sql` only reads the warehouse: it changes nothing and opens no file',
    { help: "give one SELECT, DESCRIBE, SHOW, SUMMARIZE or EXPLAIN; for more, use DuckDB's own client" },
    cause,
  );

export function refuseEmpty(sql: string): void {
  if (!/[^\s;]/.test(sql.replace(COMMENTS, ''))) throw failure('badQuery', 'the query is empty');
}

export const noWarehouse = (place: string) =>
  failure('targetFailed', `there is no warehouse at ${place}`, { help: 'run `das ingest` or `das rebuild` first' });

export async function query(context: TargetContext, sql: string, onRows?: OnRows): Promise<QueryResult> {
  refuseEmpty(sql);
  if (!existsSync(context.database)) throw noWarehouse(context.database);
  const database = await openDatabase(context, READING, SEAL);
  try {
    return await answer(database, sql, context.database, onRows);
  } finally {
    database.close();
  }
}

/** Runs one reading statement in a sealed database. `vet` may still refuse it once it is known to be one. */
export function answer(
  { connection, guard }: Database,
  sql: string,
  place: string,
  onRows?: OnRows,
  vet?: () => Promise<void>,
) {
  const explain = (error: unknown) => {
    if (error instanceof DasError) return error;
    const text = messageOf(error).replace('Failed to extract statements: ', '');
    if (BEYOND_READING.test(text)) return onlyReads(error);
    if (NOT_THE_QUERY.test(text)) return targetFailure(error, place);
    const [message = '', ...details] = text.split('\n').filter(Boolean);
    return failure('badQuery', message, { details }, error);
  };
  return guard(() => read(connection, sql, onRows, vet), explain);
}

async function read(connection: DuckDBConnection, sql: string, onRows?: OnRows, vet?: () => Promise<void>) {
  const statements = await connection.extractStatements(sql);
  if (statements.count !== 1) throw failure('badQuery', 'give exactly one statement');
  await vet?.();
  const statement = await statements.prepare(0);
  try {
    if (![StatementType.SELECT, StatementType.EXPLAIN].includes(statement.statementType)) throw onlyReads();
    const result = await statement.stream();
    return await rowsOf(result, onRows).finally(() => result.closeSync());
  } finally {
    statement.destroySync();
  }
}

async function rowsOf(result: DuckDBResult, onRows?: OnRows): Promise<QueryResult> {
  const types = result.columnTypes();
  const columns = result.deduplicatedColumnNames().map((name, index) => ({ name, type: String(types[index]) }));
  let [rows, size]: [unknown[][], number] = [[], 0];
  for await (const chunk of result) {
    const vectors = types.map((type, index) => ({ type, vector: chunk.getColumnVector(index) }));
    for (let index = 0, count = chunk.rowCount; index < count; index++) {
      const row = vectors.map(({ type, vector }) => toJson(vector.getItem(index), type, toJson));
      rows.push(row);
      for (const value of row)
        size += 8 + (typeof value === 'string' ? value.length : value instanceof Object ? NESTED_SIZE : 0);
      if (!onRows || size < BATCH_SIZE) continue;
      if (!(await onRows({ columns, rows }))) return { columns, rows: [] };
      [rows, size] = [[], 0];
    }
  }
  return { columns, rows };
}
