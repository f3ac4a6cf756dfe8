import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';

export interface Reader {
  connection: DuckDBConnection;
  close(): void;
}

/** A private DuckDB in memory, which installs nothing and writes nowhere. An abort interrupts its queries. */
export async function openReader(signal?: AbortSignal): Promise<Reader> {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    // It would keep a file that is read only once in memory.
    enable_external_file_cache: 'false',
    temp_directory: '',
  });
  const connection = await instance.connect();
  await connection.run("SET TimeZone = 'UTC'");
  const interrupt = () => connection.interrupt();
  signal?.addEventListener('abort', interrupt);
  return {
    connection,
    close() {
      signal?.removeEventListener('abort', interrupt);
      connection.closeSync();
      instance.closeSync();
    },
  };
}
