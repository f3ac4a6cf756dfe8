import { availableParallelism, totalmem } from 'node:os';
import { StatementType } from '@duckdb/node-api';
import { failure, messageOf } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import type { Engine, TargetContext } from '../../model/warehouse.ts';
import type { Database } from './database.ts';

export const WORKING = { preserve_insertion_order: 'false', enable_external_file_cache: 'false' };

const THREAD_BYTES = 200 * 2 ** 20;
const isOutOfMemory = (error: unknown) => /Out of Memory|could not allocate|failed to pin/i.test(messageOf(error));

/** A schema may have the database's own name, as `das` in das.duckdb, so every name is given in full. */
export function qualifier(catalog: string): Engine['qualify'] {
  return (...names) => [catalog, ...names].map(identifier).join('.');
}

/** Statements, transactions and memory budgets on one connection, for the tables in `catalog`. */
export async function engineOn(
  { connection, guard, close }: Database,
  catalog: string,
  context: Pick<TargetContext, 'memory'>,
): Promise<Engine> {
  const run = (sql: string) =>
    guard(async () => {
      const result = await connection.run(sql);
      // DuckDB 1.5 gives the rows of CREATE TABLE AS only as the statement's answer.
      const isAnswered =
        result.rowsChanged === 0 && result.statementType === StatementType.CREATE && result.rowCount > 0;
      return isAnswered ? Number((await result.getRows())[0]?.[0]) : result.rowsChanged;
    });
  const rows = <Shape>(sql: string) =>
    guard(async () => (await connection.runAndReadAll(sql)).getRowObjectsJson() as Shape[]);
  // Or else an objection would end the transaction that asked for it. DuckDB 1.5 has no such setting, and needs none.
  await connection
    .run("SET default_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'")
    .catch(() => undefined);
  let inTransaction = false;
  let budget = Number.POSITIVE_INFINITY;
  const ceiling = context.memory ?? 0.8 * Math.min(totalmem(), process.constrainedMemory() || totalmem());
  const setThreads = (count: number) =>
    run(`SET threads = ${Math.max(1, Math.min(Math.floor(count), availableParallelism()))}`);
  if (context.memory) await setThreads(context.memory / THREAD_BYTES);
  const setBudget = async (bytes: number) => {
    const allowed = Math.ceil(Math.min(bytes, ceiling));
    if (allowed !== budget) await run(`SET memory_limit = '${allowed}B'`);
    budget = allowed;
  };

  return {
    run,
    rows,
    qualify: qualifier(catalog),
    async transaction(work, outcome = 'commit') {
      if (inTransaction) return work();
      await run('BEGIN');
      inTransaction = true;
      try {
        const result = await work();
        if (outcome === 'commit') {
          // COMMIT of an aborted transaction reports success; any other statement reports the abort.
          await run('SELECT 1');
          await run('COMMIT');
          inTransaction = false;
        }
        return result;
      } finally {
        // A failed COMMIT has already rolled back, and that error is the one to show.
        if (inTransaction) await connection.run('ROLLBACK').catch(() => undefined);
        inTransaction = false;
      }
    },
    async objection(sql) {
      try {
        const statements = await connection.extractStatements(sql);
        if (statements.count !== 1) return 'it is more than one statement';
        (await statements.prepare(0)).destroySync();
        return undefined;
      } catch (error) {
        return messageOf(error).split('\n\n')[0]?.replaceAll('\n', ' ');
      }
    },
    async withinBudget(bytes, work) {
      await setBudget(bytes);
      try {
        return await work();
      } catch (error) {
        if (!isOutOfMemory(error)) throw error;
      }
      await setBudget(ceiling);
      if (!context.memory) return work();
      await setThreads(1);
      try {
        return await work();
      } catch (error) {
        if (!isOutOfMemory(error)) throw error;
        const help = 'raise limits.memory in das.yaml, then run the same command again';
        throw failure('targetFailed', 'the work does not fit the memory budget', { help }, error);
      } finally {
        await setThreads(context.memory / THREAD_BYTES);
      }
    },
    async withBudget(bytes, step) {
      const usual = budget;
      // Work that is run again for lack of memory keeps all that there is.
      if (bytes(usual) === usual || usual >= Math.ceil(ceiling)) return step(Math.min(usual, ceiling));
      await setBudget(bytes(usual));
      const result = await step(budget);
      await setBudget(usual);
      return result;
    },
    close: async () => close(),
  };
}
