import { existsSync } from 'node:fs';
import { type DuckDBConnection, StatementType } from '@duckdb/node-api';
import { DasError, failure, messageOf } from '../../model/problem.ts';
import type { QueryResult, TargetContext } from '../../model/warehouse.ts';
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

export async function query(context: TargetContext, sql: string): Promise<QueryResult> {
  refuseEmpty(sql);
  if (!existsSync(context.database)) throw noWarehouse(context.database);
  const database = await openDatabase(context, READING, SEAL);
  try {
    return await answer(database, sql, context.database);
  } finally {
    database.close();
  }
}

/** Runs one reading statement in a sealed database. `vet` may still refuse it once it is known to be one. */
export function answer({ connection, guard }: Database, sql: string, place: string, vet?: () => Promise<void>) {
  const explain = (error: unknown) => {
    if (error instanceof DasError) return error;
    const text = messageOf(error).replace('Failed to extract statements: ', '');
    if (BEYOND_READING.test(text)) return onlyReads(error);
    if (NOT_THE_QUERY.test(text)) return targetFailure(error, place);
    const [message = '', ...details] = text.split('\n').filter(Boolean);
    return failure('badQuery', message, { details }, error);
  };
  return guard(() => read(connection, sql, vet), explain);
}

async function read(connection: DuckDBConnection, sql: string, vet?: () => Promise<void>): Promise<QueryResult> {
  const statements = await connection.extractStatements(sql);
  if (statements.count !== 1) throw failure('badQuery', 'give exactly one statement');
  await vet?.();
  const statement = await statements.prepare(0);
  try {
    if (![StatementType.SELECT, StatementType.EXPLAIN].includes(statement.statementType)) throw onlyReads();
    const result = await statement.runAndReadAll();
    const columns = result
      .deduplicatedColumnNames()
      .map((name, index) => ({ name, type: String(result.columnType(index)) }));
    return { columns, rows: result.convertRows(toJson) };
  } finally {
    statement.destroySync();
  }
}
