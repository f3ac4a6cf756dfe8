import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { identifier, literal } from '../../model/sql.ts';
import type { TargetAdapter, TargetContext } from '../../model/warehouse.ts';
import { openDatabase, targetFailure } from './database.ts';
import { engineOn, qualifier, WORKING } from './engine.ts';
import { removeHalfMade, removeSpilled } from './leftovers.ts';
import { purge } from './purge.ts';
import { query } from './query.ts';
import { nativeTables } from './tables.ts';

// Most BI tools still carry a 1.x client.
export const WRITING = { ...WORKING, storage_compatibility_version: 'v1.4.0' };

export const adapter: TargetAdapter = {
  open: async (context) => (await openFile(context)).warehouse,
  exists: async ({ database }) => existsSync(database),
  openBeside,
  query,
  purge: (context) => purge(context, adapter.open),
};

export async function openFile(context: TargetContext) {
  mkdirSync(dirname(context.database), { recursive: true });
  removeHalfMade(context.database);
  const database = await openDatabase(context, WRITING);
  removeSpilled(context.database);
  const catalog = String((await database.connection.runAndReadAll('SELECT current_database()')).value(0, 0));
  const engine = await engineOn(database, catalog, context);
  return { database, catalog, warehouse: { ...engine, ...nativeTables(engine, catalog) } };
}

async function openBeside(context: TargetContext, scratch: string) {
  const { database, catalog, warehouse } = await openFile({ ...context, database: scratch });
  if (!existsSync(context.database)) return { warehouse };
  const name = `${catalog} attached`;
  const attach = `ATTACH ${literal(context.database)} AS ${identifier(name)} (TYPE duckdb, READ_ONLY)`;
  await database.guard(
    () => database.connection.run(attach),
    (error) => {
      database.close();
      return targetFailure(error, context.database);
    },
  );
  return { warehouse, qualifyReal: qualifier(name) };
}
