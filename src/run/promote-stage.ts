import { availableParallelism } from 'node:os';
import { Journal } from '../landing/journal.ts';
import type { Contract } from '../model/contract.ts';
import { sumCounts } from '../model/load.ts';
import { counted, schemaName } from '../model/names.ts';
import { prepareLedger } from '../promote/ledger.ts';
import { type Promoted, promoteResource } from '../promote/promote-resource.ts';
import { afterErasures } from './after-erasures.ts';
import { checkStage } from './check-stage.ts';
import { differenceIn } from './difference.ts';
import { withEngine } from './engine.ts';
import type { Run } from './run.ts';
import { sideBySide, type Task } from './side-by-side.ts';
import { memoryBudget, tableOf, withWarehouse } from './warehouse.ts';

interface Pass {
  rebuild?: boolean;
  /** The caller lands and promotes the contracts that are behind once more, and that outcome counts. */
  readsAgain?: boolean;
}

/** A table whose promote has `stopped` may not fit its contract, so its checks would find false faults. */
type End = 'done' | 'behind' | 'stopped';

/** Gives the contracts that are behind: their cursor missed keys, or went on from a load that has since failed. */
export async function promoteStage(run: Run, selected: Contract[], pass: Pass = {}): Promise<Contract[]> {
  const contracts = await afterErasures(run, selected);
  const { workspace, zone, options } = run;
  const ends = new Map<Contract, End>();
  // A rehearsal makes the ledger anew each time, in a rebuild one contract may take another's table, and Spark runs
  // in one session.
  const isSerial = options.dryRun || pass.rebuild || options.engine === 'spark';
  const lanes = isSerial ? 1 : Math.min(workspace.limits.workers, availableParallelism(), contracts.length);
  await withWarehouse(run, zone.database, contracts, async (warehouse, openAgain) => {
    if (!options.dryRun) await prepareLedger(warehouse);
    const waiting = new Set(contracts);
    const promote = async (task: Task) => {
      waiting.delete(task.contract);
      if (!options.signal?.aborted) ends.set(task.contract, await promoteOne(run, task, pass));
    };
    if (lanes > 1) await sideBySide(run, contracts, [warehouse, ...(await openAgain(lanes - 1))], promote);
    await withEngine(run, warehouse, contracts, async (engine) => {
      for (const contract of waiting) await promote({ warehouse: engine, contract, budget: memoryBudget(contract) });
    });
    const isSettled = (end?: End) => end === 'done' || (end === 'behind' && !pass.readsAgain);
    const settled = contracts.filter((contract) => isSettled(ends.get(contract)));
    if (!pass.rebuild && !options.dryRun) await checkStage(run, warehouse, settled);
  });
  return contracts.filter((contract) => ends.get(contract) === 'behind');
}

async function promoteOne(
  { workspace, zone, reporter, options }: Run,
  { warehouse, contract, budget, journal }: Task,
  { rebuild = false, readsAgain = false }: Pass,
): Promise<End> {
  let end: End = 'stopped';
  await reporter.attempt(contract.id, async (report) => {
    const schema = schemaName(workspace.prefix, contract.source);
    const promote = async () => {
      // Work that ran out of memory starts again from what is stored.
      const history = journal ?? (await Journal.open(zone.store, contract));
      journal = undefined;
      // On Spark, the lines are for the workers to read.
      const withDifference = options.engine === 'spark' ? undefined : differenceIn(history, options.signal);
      return promoteResource({ warehouse, contract, schema, history, withDifference }, { ...options, rebuild });
    };
    const rehearse = async (): Promise<Promoted> => {
      const promoted = await warehouse.transaction(() => prepareLedger(warehouse).then(promote), 'discard');
      return promoted.isSpoilt ? rehearse() : promoted;
    };
    const { replayed, loads, notices, problem, checks, stranded, openRejects } = await warehouse.withinBudget(
      budget,
      () => warehouse.withResource(tableOf(workspace, contract), options.dryRun ? rehearse : promote),
    );

    const shown = rebuild || (loads.length === 0 && !problem) ? [...replayed, ...loads] : loads;
    if (shown.length > 0) {
      report.counts = sumCounts([
        ...shown.map(({ counts }) => counts),
        report.outcome === 'promoted' ? report.counts : {},
      ]);
      report.outcome = shown.length > loads.length ? 'rebuilt' : 'promoted';
      report.loads = [...new Set([...report.loads, ...shown.map(({ id }) => id)])].sort((a, b) => a - b);
    }
    if (replayed.length > 0 && !rebuild)
      report.notices.push(`replayed ${counted(replayed.length, 'earlier load')} from the landing zone`);
    report.notices.push(...notices);
    report.openRejects = openRejects;
    report.checks = checks;
    report.drift.push(...loads.flatMap(({ newFields }) => newFields));
    const missedKeys = loads.at(-1)?.missedKeys ?? 0;
    if (missedKeys > 0)
      report.notices.push(
        `the source has ${counted(missedKeys, 'key')} that the cursor did not bring, so the next read is complete`,
      );
    end = missedKeys > 0 || stranded ? 'behind' : 'done';
    if (problem && !(stranded && readsAgain)) reporter.fail([contract.id], [problem]);
  });
  return end;
}
