import { availableParallelism } from 'node:os';
import type { Contract } from '../model/contract.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { targetAdapter } from '../registry.ts';
import type { Run } from './run.ts';
import { whenFree } from './wait.ts';

const MEGABYTE = 2 ** 20;

/** Each thread fills a row group of its own, and a wide table's is larger. */
export function memoryBudget({ columns }: Contract): number {
  return Math.max(2, availableParallelism()) * Math.max(200, 10 * columns.length) * MEGABYTE;
}

/** Holds a database around some work. If it cannot be opened, that fails all of these resources, once. */
export async function withWarehouse(
  { workspace, reporter, options }: Run,
  database: string,
  contracts: Contract[],
  work: (warehouse: Warehouse, openAgain: (count: number) => Promise<Warehouse[]>) => Promise<void>,
): Promise<void> {
  if (contracts.length === 0 || options.signal?.aborted) return;
  const opened: Warehouse[] = [];
  try {
    const target = await targetAdapter(workspace.destination);
    const context = { database, memory: workspace.limits.warehouseBytes, signal: options.signal };
    const warehouse = await whenFree(() => target.open(context), options);
    opened.push(warehouse);
    await work(warehouse, async (count) => {
      while (opened.length <= count) opened.push(await target.open(context));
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
