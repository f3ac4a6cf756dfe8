import { ResourceFolder } from '../landing/resource-folder.ts';
import type { Contract } from '../model/contract.ts';
import type { Run } from './run.ts';
import { Turns } from './turns.ts';

const LISTINGS_AT_ONCE = 16;

/** Finishes the erasures that a kill cut short or this warehouse has missed. Gives the contracts that may go on. */
export async function afterErasures(run: Run, contracts: Contract[]): Promise<Contract[]> {
  if (run.options.dryRun) return contracts;
  const turns = new Turns(LISTINGS_AT_ONCE);
  // A folder that cannot be listed may hold erasures. Opening its journal reports why.
  const mayHave = (contract: Contract) => new ResourceFolder(run.zone.store, contract).hasErasures().catch(() => true);
  const found = await Promise.all(contracts.map((contract) => turns.take(() => mayHave(contract))));
  const affected = contracts.filter((_, index) => found[index]);
  if (affected.length === 0) return contracts;
  const finished = await (await import('./erasures.ts')).finishErasures(run, affected);
  if ([...finished.values()].some((erased) => erased?.derived))
    run.reporter.note('`das transform` and `das run` build again the models that an erasure has dropped');
  return contracts.filter((contract) => finished.has(contract) || !affected.includes(contract));
}
