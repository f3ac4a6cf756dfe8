import type { Contract } from '../model/contract.ts';
import { interruption } from '../model/problem.ts';
import type { Workspace } from '../workspace/settings.ts';
import { landStage } from './land-stage.ts';
import { promoteStage } from './promote-stage.ts';
import type { RunReport } from './report.ts';
import { type Reading, selectResources } from './resources.ts';
import type { Run, RunOptions } from './run.ts';
import { withZone } from './zone.ts';

export async function runStages(
  workspace: Workspace,
  options: RunOptions,
  stages: (run: Run & Reading, contracts: Contract[]) => Promise<unknown>,
  withRetired = false,
): Promise<RunReport> {
  const { sources, reporter, contracts } = await selectResources(workspace, options.selectors, withRetired);
  if (contracts.length > 0)
    await withZone(workspace, options, (zone) => stages({ workspace, sources, zone, reporter, options }, contracts));
  if (options.signal?.aborted) reporter.caught([], interruption());
  return reporter.finish(options.dryRun ?? false);
}

/** Reads the sources into the landing zone. It needs no warehouse. */
export const land = (workspace: Workspace, options: RunOptions = {}) => runStages(workspace, options, landStage);

/** Promotes what has landed. It contacts no source. */
export const promote = (workspace: Workspace, options: RunOptions = {}) => runStages(workspace, options, promoteStage);

/** Builds tables anew from the contracts and the landing zone, those of retired contracts too. */
export const rebuild = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, (run, contracts) => promoteStage(run, contracts, { rebuild: true }), true);

/** Lands everything before it opens the warehouse, so that a BI tool which holds the database costs no data. */
export const ingest = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, async (run, contracts) => {
    await landStage(run, contracts);
    const behind = await promoteStage(run, contracts, { readsAgain: !options.dryRun });
    if (options.dryRun) return;
    await landStage(run, behind);
    await promoteStage(run, behind);
  });
