import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TargetAdapter, TargetContext, Warehouse } from '../../model/warehouse.ts';
import { engineOn, qualifier } from '../duckdb/engine.ts';
import { MEMORY } from '../duckdb/in-memory.ts';
import { noWarehouse, refuseEmpty } from '../duckdb/query.ts';
import { queryBesideFiles } from '../duckdb/query-files.ts';
import { nativeTables } from '../duckdb/tables.ts';
import { adapter as duckdb } from '../duckdb/target.ts';
import { attach, CATALOG, isPostgres, openExtended, placeOf } from './attach.ts';
import { purgeFiles } from './purge.ts';
import { lakeTables } from './tables.ts';

type Opened = Awaited<ReturnType<typeof openExtended>>;

/** The database stays open only where the work succeeds and `keep` is set. */
async function using<Result>(context: TargetContext, work: (database: Opened) => Promise<Result>, keep = false) {
  const database = await openExtended(context);
  let isKept = false;
  try {
    const result = await work(database);
    isKept = keep;
    return result;
  } finally {
    if (!isKept) database.close();
  }
}

function open(context: TargetContext): Promise<Warehouse> {
  const opening = async (database: Opened) => {
    if (!(await attach(database, context, context.dryRun ? 'write' : 'create'))) {
      const standIn = { database: join(database.folder, 'catalog'), dataPath: join(database.folder, 'data') };
      await attach(database, { ...context, ...standIn }, 'create');
    }
    const engine = await engineOn(database, CATALOG, context);
    await engine.run(`USE ${CATALOG}`);
    return { ...engine, ...lakeTables(engine) };
  };
  return using(context, opening, true);
}

export const adapter: TargetAdapter = {
  open,
  serial: true,

  exists: async (context) =>
    isPostgres(context)
      ? using(context, (database) => attach(database, context, 'read'))
      : existsSync(context.database),

  openBeside(context) {
    const opening = async (database: Opened) => {
      const isThere = await attach(database, context, 'read');
      const engine = await engineOn(database, MEMORY, context);
      const warehouse = { ...engine, ...nativeTables(engine, MEMORY) };
      return { warehouse, qualifyReal: isThere ? qualifier(CATALOG) : undefined };
    };
    return using(context, opening, true);
  },

  query(context, sql) {
    refuseEmpty(sql);
    return using(context, async (database) => {
      if (!(await attach(database, context, 'read'))) throw noWarehouse(placeOf(context));
      await database.guard(() => database.connection.run(`USE ${CATALOG}`));
      return queryBesideFiles(database, sql, placeOf(context), { folders: [context.dataPath ?? ''] });
    });
  },

  async purge(context, resource) {
    const warehouse = await open(context);
    await purgeFiles(warehouse, isPostgres(context)).finally(warehouse.close);
    // The least and greatest values of the files that are gone would stay in the catalog's free blocks.
    if (!isPostgres(context)) await duckdb.purge(context, resource);
  },
};
