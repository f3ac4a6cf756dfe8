import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { failure, messageOf } from '../../model/problem.ts';
import { identifier, literal } from '../../model/sql.ts';
import type { TargetContext } from '../../model/warehouse.ts';
import { type Database, targetFailure } from '../duckdb/database.ts';
import { openInMemory } from '../duckdb/in-memory.ts';
import { removeHalfMade } from '../duckdb/leftovers.ts';
import { WRITING } from '../duckdb/target.ts';

export const CATALOG = 'ducklake';

export const isPostgres = ({ database }: TargetContext) => /^postgres(ql)?:\/\//i.test(database);

/** The catalog, for messages. */
export const placeOf = ({ database }: TargetContext) => database.replace(/:\/\/(.*@)?([^?]*).*/s, '://$2');

/** A database in memory with the extensions that the catalog needs. */
export async function openExtended(context: TargetContext) {
  const { extension } = context;
  const options = { ...WRITING, allow_unsigned_extensions: String(extension !== undefined) };
  const database = await openInMemory(context, placeOf(context), options);
  const load = (name: string, file?: string) =>
    database.guard(
      () => database.connection.run(file ? `LOAD ${literal(file)}` : `INSTALL ${name}; LOAD ${name}`),
      (error) => {
        database.close();
        const help = 'let DuckDB download it once, or name its file in target.extension';
        const message = `DuckDB's ${name} extension does not load: ${messageOf(error).split('\n')[0]}`;
        return failure('targetFailed', message, { help }, error);
      },
    );
  await load('ducklake', extension);
  if (isPostgres(context))
    await load('postgres_scanner', extension && join(dirname(extension), 'postgres_scanner.duckdb_extension'));
  return database;
}

/** The login goes into a secret, since the catalog's path shows in messages and in `duckdb_databases()`. */
function postgresSecret(url: string): string {
  const { hostname, port, username, password, pathname, searchParams } = new URL(url);
  const parts = { host: hostname.replace(/^\[|]$/g, ''), port, user: username, password, dbname: pathname.slice(1) };
  const settings = [...Object.entries(parts).map(([key, value]) => [key, decodeURIComponent(value)]), ...searchParams];
  const given = [...new Map(settings.filter(([, value]) => value) as [string, string][])];
  return `CREATE OR REPLACE SECRET (TYPE postgres${given.map(([key, value]) => `, ${identifier(key)} ${literal(value)}`).join('')})`;
}

/** False if there is no lake yet and `mode` does not make one. */
export async function attach(
  { connection, guard }: Database,
  context: TargetContext,
  mode: 'read' | 'write' | 'create',
): Promise<boolean> {
  const { database, dataPath = '' } = context;
  const onServer = isPostgres(context);
  if (!onServer && mode === 'create') {
    mkdirSync(dirname(database), { recursive: true });
    removeHalfMade(database);
  }
  if (!onServer && mode !== 'create' && !existsSync(database)) return false;
  const options = [
    // The workspace may have moved. Rows that are inlined in the catalog would be out of other engines' sight.
    `DATA_PATH ${literal(dataPath)}, OVERRIDE_DATA_PATH true, DATA_INLINING_ROW_LIMIT 0`,
    mode === 'read' ? 'READ_ONLY' : `CREATE_IF_NOT_EXISTS ${mode === 'create'}`,
  ];
  const path = onServer ? 'ducklake:postgres:application_name=das' : `ducklake:${database}`;
  const attaching = async () => {
    if (onServer) await connection.run(postgresSecret(database));
    await connection.run(`ATTACH ${literal(path)} AS ${CATALOG} (${options.join(', ')})`);
    return true;
  };
  const unlessAbsent = (error: unknown) =>
    /creating a new DuckLake is explicitly disabled/.test(messageOf(error)) ? false : Promise.reject(error);
  return guard(
    () => attaching().catch(unlessAbsent),
    (error) => targetFailure(error, placeOf(context)),
  );
}
