import { DuckDBInstance } from '@duckdb/node-api';

/** Runs statements as a user would in DuckDB's own client, and gives the rows of the last. */
export async function runInDuckdbFile(path, sql) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return (await connection.runAndReadAll(sql)).getRowsJson();
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
