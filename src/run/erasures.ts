import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type ErasedFromLanding, eraseFromLoads } from '../landing/erase-loads.ts';
import { markFinished, reopenErasures } from '../landing/erasures.ts';
import { Journal } from '../landing/journal.ts';
import { erasureKey } from '../landing/keys.ts';
import { Sieve } from '../landing/sieve.ts';
import type { Contract } from '../model/contract.ts';
import { lastVerdict, stateOf } from '../model/load.ts';
import { abridged } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { CACHE_FOLDER } from '../model/publication.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { type ErasedFromWarehouse, ErasedRows } from '../promote/erase-rows.ts';
import { hidingSetting, withNewSpellings } from '../promote/erased-keys.ts';
import { keyFinder } from '../promote/key-finder.ts';
import { prepareLedger } from '../promote/ledger.ts';
import { erasedKeys, type Searched, withScratch } from './key-search.ts';
import type { Run } from './run.ts';
import { whenFree } from './wait.ts';
import { memoryBudget, tableOf, targetOf, withWarehouse } from './warehouse.ts';

/** Finishes the landing zone's part of the erasures that have begun. */
export async function finishInLanding(searched: Searched): Promise<ErasedFromLanding | undefined> {
  const { job, contract, journal } = searched;
  await reopenErasures(journal, (column) => withNewSpellings(column, contract));
  const begun = journal.erasures.filter(({ finishedAt }) => !finishedAt);
  if (begun.length === 0) return undefined;
  // What has landed is removed for good, so it is read by the record alone.
  const groups = erasedKeys({ ...searched, contract: { ...contract, columns: [] } }, begun);
  const done = await withScratch(searched, (scratch) =>
    eraseFromLoads(journal, keyFinder(scratch, contract, groups), job.options),
  );
  await markFinished(journal);
  return done;
}

/** Lands a resource that has erased keys. */
export async function withSieve<Result>(
  run: Run,
  contract: Contract,
  journal: Journal,
  land: (sieve: Sieve) => Promise<Result>,
): Promise<Result> {
  const searched = { job: run, contract, journal };
  for (const { number, key } of journal.erasures) {
    const hidden = key.find((column) => hidingSetting(column, contract));
    if (!hidden) continue;
    throw failure(
      'contractChanged',
      `${contract.id}: under ${hidingSetting(hidden, contract)}, keys that were erased from ${hidden.name} would land again`,
      {
        place: journal.folder.place(erasureKey(number)),
        help: 'run `das erase` again for the keys of this erasure, then delete this file',
      },
    );
  }
  const groups = erasedKeys(searched, journal.erasures);
  if (!run.options.dryRun) await finishInLanding(searched);
  return withScratch(searched, (scratch, folder) => land(new Sieve(keyFinder(scratch, contract, groups), folder)));
}

/** Runs work on each resource's erased rows, in a transaction of its own. Gives those for which it did not fail. */
export async function withErasedRows(
  run: Run,
  contracts: Contract[],
  work: (rows: ErasedRows, contract: Contract) => Promise<void>,
): Promise<Contract[]> {
  const { workspace, zone, reporter, options } = run;
  const done: Contract[] = [];
  const visit = (warehouse: Warehouse, contract: Contract) =>
    warehouse.withinBudget(memoryBudget(contract), () =>
      warehouse.withResource(tableOf(workspace, contract), () =>
        warehouse.transaction(
          () =>
            prepareLedger(warehouse).then(() =>
              work(new ErasedRows(warehouse, contract, tableOf(workspace, contract).schema), contract),
            ),
          options.dryRun ? 'discard' : 'commit',
        ),
      ),
    );
  await withWarehouse(run, zone.database, contracts, async (warehouse) => {
    for (const contract of contracts)
      await reporter.attempt(contract.id, () => visit(warehouse, contract).then(() => void done.push(contract)));
  });
  return done;
}

/**
 * Gives the landing zone and the warehouse every erasure that they have not had to the end. Gives the contracts for
 * which that is done, with what was deleted for them.
 */
export async function finishErasures(run: Run, contracts: Contract[]) {
  const { workspace, zone, reporter, options } = run;
  const searches = new Map<Contract, Searched>();
  for (const contract of contracts) {
    await reporter.attempt(contract.id, async () => {
      const searched = { job: run, contract, journal: await Journal.open(zone.store, contract) };
      await finishInLanding(searched);
      searches.set(contract, searched);
    });
  }
  const deleted = new Map<Contract, ErasedFromWarehouse | undefined>();
  const unpurged = new Map<Contract, string[]>();
  const sound = await withErasedRows(run, [...searches.keys()], async (rows, contract) => {
    const searched = searches.get(contract) as Searched;
    const applied = await rows.applied();
    const open = searched.journal.erasures.filter(({ uid }) => !applied.get(uid));
    if (open.length === 0) return;
    if (!options.dryRun) rmSync(join(workspace.root, CACHE_FOLDER), { recursive: true, force: true });
    const uids = open.map(({ uid }) => uid);
    deleted.set(contract, await rows.delete(erasedKeys(searched, open), {}));
    const hadNothing = deleted.get(contract) === undefined;
    await rows.record(uids, hadNothing);
    if (hadNothing) return;
    const { derived } = deleted.get(contract) ?? {};
    if (derived)
      reporter.of(contract.id).notices.push(`an erasure has dropped what was made of its rows: ${abridged(derived)}`);
    unpurged.set(contract, uids);
    await recountRejects(searched.journal, await rows.ledger.openRejects());
  });

  const purged: Contract[] = [];
  for (const contract of sound.filter((some) => unpurged.has(some))) {
    await reporter.attempt(contract.id, async () => {
      options.onProgress?.({ type: 'purge', resource: contract.id });
      const { target, context } = await targetOf(workspace, options);
      await whenFree(async () => target.purge?.(context, tableOf(workspace, contract)), options);
      purged.push(contract);
    });
  }
  const recorded = await withErasedRows(run, purged, (rows, contract) =>
    rows.record(unpurged.get(contract) ?? [], true),
  );
  const finished = sound.filter((contract) => !unpurged.has(contract) || recorded.includes(contract));
  return new Map(finished.map((contract) => [contract, deleted.get(contract)]));
}

/** `das status` takes the number from the latest verdict. */
async function recountRejects(journal: Journal, openRejects: number): Promise<void> {
  const current = journal.loads.findLast((load) => stateOf(load) === 'promoted');
  const verdict = current && lastVerdict(current, 'promoted');
  if (current && verdict && verdict.openRejects !== openRejects)
    await journal.rule(current.id, { ...verdict, openRejects });
}
