import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { type DasError, failure, messageOf, stopIfAborted } from '../../model/problem.ts';
import type { TargetContext } from '../../model/warehouse.ts';

export interface Database {
  connection: DuckDBConnection;
  /** Runs work that an abort interrupts, and gives its failures a code. */
  guard<Result>(work: () => Promise<Result>, explain?: (error: unknown) => DasError): Promise<Result>;
  close(): void;
}

export function targetFailure(error: unknown, database: string): DasError {
  const message = messageOf(error).split('\n')[0] ?? '';
  if (/Could not set lock|being used by another process|different configuration|file handle conflict/i.test(message)) {
    const holder = /(?:held in|already open in)\s+(.*?\(PID \d+\))/s.exec(messageOf(error))?.[1] ?? 'another program';
    return failure(
      'busy',
      `${holder} holds ${database}`,
      { help: 'close it or let it finish, then run the same command again' },
      error,
    );
  }
  const help = /No space left|quota|File too large/i.test(message)
    ? 'free some disk space, then run the same command again'
    : /not a valid DuckDB|Corrupt|Could not read enough bytes|replaying WAL/i.test(message)
      ? 'move the file away and run `das rebuild`'
      : /version number|newer version/i.test(message)
        ? 'upgrade das; or move the file away and run `das rebuild`'
        : undefined;
  return failure('targetFailed', `the warehouse failed: ${message}`, { place: database, help }, error);
}

export async function openDatabase(
  { database, signal }: Pick<TargetContext, 'database' | 'signal'>,
  options: Record<string, string>,
  settings: string[] = [],
  place = database,
): Promise<Database> {
  if (database.includes('?')) {
    throw failure('badSetting', 'DuckDB cannot keep a database under a path that holds a ?', {
      place: database,
      help: 'rename the folder, or set DAS_TARGET_DB to another path',
    });
  }
  // Two uncached instances of one file in one process would lose each other's commits.
  const instance = await DuckDBInstance.fromCache(database, {
    autoinstall_known_extensions: 'false',
    ...options,
  }).catch((error) => Promise.reject(targetFailure(error, database)));
  const connection = await instance.connect();
  const close = () => {
    connection.closeSync();
    instance.closeSync();
  };
  await connection
    .run(["TimeZone = 'UTC'", ...settings].map((setting) => `SET GLOBAL ${setting}`).join(';'))
    .catch((error) => {
      // Queries of one process share an instance, and another has already made these settings and locked them.
      if (/has been locked/.test(messageOf(error))) return;
      close();
      throw targetFailure(error, database);
    });
  // An interrupt that falls between a statement's steps is lost, so it is repeated.
  let repeat: NodeJS.Timeout | undefined;
  const interrupt = () => {
    repeat = setInterval(() => connection.interrupt(), 20);
  };
  return {
    connection,
    async guard(work, explain = (error) => targetFailure(error, place)) {
      stopIfAborted(signal);
      signal?.addEventListener('abort', interrupt);
      try {
        return await work();
      } catch (error) {
        stopIfAborted(signal);
        throw explain(error);
      } finally {
        signal?.removeEventListener('abort', interrupt);
        clearInterval(repeat);
      }
    },
    close,
  };
}
