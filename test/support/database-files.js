import { DuckDBInstance } from '@duckdb/node-api';

export async function runInDuckdbFile(path, sql) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    await connection.run(sql);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
