import type { Engine, TargetContext, Warehouse } from '../../model/warehouse.ts';
import { engineOn } from '../duckdb/engine.ts';
import { MEMORY, openInMemory } from '../duckdb/in-memory.ts';
import { nativeTables } from '../duckdb/tables.ts';
import { Conflict } from './format/commit.ts';
import { Session } from './session.ts';
import { lakeTables } from './tables.ts';

const MOST_TRIES = 8;

/** An engine that has `before` see each statement first. */
export function watched(engine: Engine, before: (sql: string, isRun: boolean) => Promise<void>): Engine {
  return {
    ...engine,
    run: (sql) => before(sql, true).then(() => engine.run(sql)),
    rows: <Shape>(sql: string) => before(sql, true).then(() => engine.rows<Shape>(sql)),
    objection: (sql) => before(sql, false).then(() => engine.objection(sql)),
  };
}

/** A database in memory with an empty ledger, and the lake's store. */
export async function openScratch(context: TargetContext) {
  const store = await context.openStore();
  const database = await openInMemory(context, store.place(''));
  const engine = await engineOn(database, MEMORY, context);
  const close = async () => {
    await engine.close();
    await store.close();
  };
  await context.prepare({ ...engine, ...nativeTables(engine, MEMORY) }).catch(async (error) => {
    await close();
    throw error;
  });
  return { database, engine, close, begin: () => new Session(engine, store, database.folder) };
}

export async function openLake(context: TargetContext): Promise<Warehouse> {
  const { engine: scratch, begin, close } = await openScratch(context);
  let session = begin();
  let inTransaction = false;
  const renew = async () => {
    await session.end();
    await session.clear();
    session = begin();
  };

  const engine = watched(scratch, (sql, isRun) => session.showFor(sql, isRun));
  engine.transaction = async (work, outcome = 'commit') => {
    if (inTransaction) return work();
    const rollBack = session.mark();
    const isKept = outcome === 'commit' && !context.dryRun;
    inTransaction = true;
    try {
      const workAndCommit = async () => {
        const result = await work();
        // Only a statement tells whether the transaction was aborted by an error that was caught.
        if (isKept) await scratch.run('SELECT 1').then(() => session.commit());
        return result;
      };
      const result = await scratch.transaction(workAndCommit, isKept ? 'commit' : 'discard');
      if (!isKept) rollBack();
      return result;
    } catch (error) {
      rollBack();
      // The next try must see the other writer's commit.
      if (error instanceof Conflict && !session.resource) await renew();
      throw error;
    } finally {
      inTransaction = false;
    }
  };

  return {
    ...engine,
    ...lakeTables(engine, () => session),
    async withResource(resource, work) {
      for (let tries = 1; ; tries++) {
        await renew();
        try {
          await session.enter(resource);
          const result = await work();
          if (session.hasWork) await engine.transaction(async () => undefined);
          return result;
        } catch (error) {
          if (!(error instanceof Conflict) || tries === MOST_TRIES) throw error;
        } finally {
          if (!context.signal?.aborted) await renew();
        }
      }
    },
    close: () => session.end().finally(close),
  };
}
