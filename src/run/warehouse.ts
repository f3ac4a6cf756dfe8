import { availableParallelism } from 'node:os';
import type { Contract } from '../model/contract.ts';
import { schemaName } from '../model/names.ts';
import type { ResourceTable, TargetContext, Warehouse } from '../model/warehouse.ts';
import { prepareLedger } from '../promote/ledger.ts';
import { targetAdapter } from '../registry.ts';
import type { Target } from '../workspace/read-target.ts';
import type { Workspace } from '../workspace/settings.ts';
import type { Run } from './run.ts';
import { openStore } from './stores.ts';
import { type Patience, whenFree } from './wait.ts';

const MEGABYTE = 2 ** 20;

/** Each thread fills a row group of its own, and a wide table's is larger. */
export function memoryBudget({ columns }: { columns: readonly unknown[] }): number {
  return Math.max(2, availableParallelism()) * Math.max(200, 10 * columns.length) * MEGABYTE;
}

export function tableOf({ prefix }: Workspace, { source, resource, table }: Contract): ResourceTable {
  return { source, resource, schema: schemaName(prefix, source), table };
}

/** The workspace's target, and what to call it with. */
export async function targetOf(workspace: Workspace, { signal, onProgress }: Patience = {}) {
  const { database, environment, limits } = workspace;
  const { lake }: Target = workspace;
  const context: TargetContext = {
    database,
    dataPath: lake?.dataPath,
    extension: lake?.extension,
    openStore: () =>
      openStore({ url: database, credentials: lake?.credentials, environment, signal, onProgress }, 'the lake'),
    prepare: prepareLedger,
    memory: limits.warehouseBytes,
    signal,
  };
  return { target: await targetAdapter(workspace.destination), context };
}

/** Holds a database around some work. If it cannot be opened, that fails all of these resources, once. */
export async function withWarehouse(
  { workspace, reporter, options }: Run,
  database: string,
  contracts: Pick<Contract, 'id'>[],
  work: (warehouse: Warehouse, openAgain: (count: number) => Promise<Warehouse[]>) => Promise<void>,
): Promise<void> {
  if (contracts.length === 0 || options.signal?.aborted) return;
  const opened: Warehouse[] = [];
  try {
    const { target, context } = await targetOf(workspace, options);
    // A dry run's stand-in for a file that is not there yet. A lake has no need of one.
    if (workspace.destination === 'duckdb') context.database = database;
    context.dryRun = options.dryRun;
    const warehouse = await whenFree(() => target.open(context), options);
    opened.push(warehouse);
    await work(warehouse, async (count) => {
      while (!target.serial && opened.length <= count) opened.push(await target.open(context));
      return opened.slice(1);
    });
  } catch (error) {
    reporter.caught(
      contracts.map(({ id }) => id),
      error,
    );
  } finally {
    for (const warehouse of opened) await warehouse.close();
  }
}
