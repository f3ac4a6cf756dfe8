import { join } from 'node:path';
import type { Engine, TargetAdapter, TargetContext } from '../../model/warehouse.ts';
import { scratchFolder } from '../../stores/scratch-folder.ts';
import { noWarehouse, refuseEmpty } from '../duckdb/query.ts';
import { queryBesideFiles } from '../duckdb/query-files.ts';
import { openFile } from '../duckdb/target.ts';
import { Session } from './session.ts';
import { openLake, openScratch, watched } from './warehouse.ts';

const READS_CATALOG =
  /\b(show|pragma|information_schema|pg_catalog|sqlite_master|duckdb_(tables|views|columns|schemas))\b/i;
const REAL = 'lake of ';

export const adapter: TargetAdapter = {
  open: openLake,
  exists,
  openBeside,

  async query(context, sql) {
    refuseEmpty(sql);
    if (!(await exists(context))) throw noWarehouse(context.database);
    return inSession(context, async (session, { database }) => {
      await session.showFor(sql, false);
      if (READS_CATALOG.test(sql)) await session.views.outlineAll();
      return queryBesideFiles(database, sql, context.database, {
        paths: session.files.all,
        fetch: () => session.files.fillFor(sql),
      });
    });
  },

  purge: (context, resource) =>
    inSession(context, async (session) => {
      await session.enter(resource);
      await session.resource?.forgetHistory();
    }),
};

async function exists(context: TargetContext): Promise<boolean> {
  const store = await context.openStore();
  try {
    return (await store.folders('')).length > 0;
  } finally {
    await store.close();
  }
}

async function inSession<Result>(
  context: TargetContext,
  work: (session: Session, scratch: Awaited<ReturnType<typeof openScratch>>) => Promise<Result>,
): Promise<Result> {
  const scratch = await openScratch(context);
  const session = scratch.begin();
  try {
    return await work(session, scratch);
  } finally {
    await session.end().finally(scratch.close);
  }
}

/** A transaction can write only one database, so the lake's views are in the scratch file too, under other schemas. */
async function openBeside(context: TargetContext) {
  const [store, folder] = [await context.openStore(), scratchFolder()];
  const { warehouse } = await openFile({ ...context, database: join(folder.path, 'beside.duckdb') });
  const session = new Session(warehouse, store, folder.path, REAL);
  const before = async (sql: string, isRun: boolean) => {
    await session.views.showFor(sql);
    if (isRun) await session.files.fillFor(sql);
  };
  const transaction: Engine['transaction'] = (work, outcome) => {
    const rollBack = session.mark();
    return warehouse.transaction(work, outcome).finally(rollBack);
  };
  const close = async () => {
    await session.end();
    await warehouse.close();
    await store.close();
    folder.remove();
  };
  return {
    warehouse: { ...warehouse, ...watched(warehouse, before), transaction, close },
    qualifyReal: (schema = '', ...names: string[]) => warehouse.qualify(REAL + schema, ...names),
  };
}
