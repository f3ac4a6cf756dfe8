import { Journal } from '../landing/journal.ts';
import type { Contract } from '../model/contract.ts';
import { isLanded, rowsOf } from '../model/load.ts';
import { schemaName } from '../model/names.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { knownRows } from './expectation.ts';
import type { Run } from './run.ts';
import { memoryBudget } from './warehouse.ts';

const SMALL_CELLS = 1_000_000;

/** One resource to promote. */
export interface Task {
  warehouse: Warehouse;
  contract: Contract;
  budget: number;
  journal?: Journal;
}

/**
 * Promotes the small resources, one on each connection: they keep a single core busy, planning their statements. The
 * others are left, as each of them uses every core and the whole memory budget.
 */
export async function sideBySide(
  { workspace, zone, options }: Run,
  contracts: Contract[],
  connections: Warehouse[],
  promote: (task: Task) => Promise<void>,
): Promise<void> {
  // Two transactions cannot both make one schema.
  for (const schema of new Set(contracts.map(({ source }) => schemaName(workspace.prefix, source))))
    await connections[0]?.run(`CREATE SCHEMA IF NOT EXISTS ${connections[0].qualify(schema)}`);
  // The connections share one limit.
  const budget = contracts.reduce((most, contract) => Math.max(most, memoryBudget(contract)), 0);
  const queue = contracts.values();
  const work = async (warehouse: Warehouse) => {
    for (const contract of queue) {
      if (options.signal?.aborted) return;
      // One that cannot be read is left, and reported in its turn.
      const journal = await Journal.open(zone.store, contract).catch(() => undefined);
      if (journal && isSmall(contract, journal)) await promote({ warehouse, contract, budget, journal });
    }
  };
  await Promise.all(connections.map(work));
}

function isSmall({ columns }: Contract, { loads }: Journal): boolean {
  const sizes = [knownRows(loads) ?? 0, ...loads.filter(isLanded).map(({ manifest }) => rowsOf(manifest))];
  return sizes.every((rows) => rows * columns.length <= SMALL_CELLS);
}
