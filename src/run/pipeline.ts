import type { Contract } from '../model/contract.ts';
import { failure, interruption } from '../model/problem.ts';
import type { SourceEntry } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { landStage } from './land-stage.ts';
import { promoteStage } from './promote-stage.ts';
import { Reporter, type RunReport } from './report.ts';
import type { Run, RunOptions } from './run.ts';
import { selectChecked } from './sources.ts';
import { withZone } from './zone.ts';

type Stages = (run: Run, sources: SourceEntry[], contracts: Contract[]) => Promise<unknown>;

async function runStages(
  workspace: Workspace,
  options: RunOptions,
  stages: Stages,
  withRetired = false,
): Promise<RunReport> {
  const sources = await selectChecked(workspace, options.selectors);
  const reporter = new Reporter();
  const contracts: Contract[] = [];
  for (const source of sources) {
    reporter.fail([], source.problems);
    for (const { id, contract, problems } of source.resources) {
      if (contract?.retired && !withRetired) continue;
      const all = [...source.problems, ...problems];
      reporter.fail([id], all);
      if (contract && all.length === 0) contracts.push(contract);
    }
  }
  if (sources.every(({ resources, problems }) => resources.length + problems.length === 0)) {
    const help = sources[0]
      ? `write them with \`das contract bootstrap ${sources[0].name}\``
      : 'add a source with `das source add <name> --url URL`';
    throw failure('badContract', 'there are no contracts to run', { help });
  }
  if (contracts.length > 0)
    await withZone(workspace, options, (zone) => stages({ workspace, zone, reporter, options }, sources, contracts));
  if (options.signal?.aborted) reporter.caught([], interruption());
  return reporter.finish(options.dryRun ?? false);
}

const landAll: Stages = async (run, sources, contracts) => {
  for (const source of sources) {
    if (!run.options.signal?.aborted)
      await landStage(
        run,
        source,
        contracts.filter((contract) => contract.source === source.name),
      );
  }
};

/** Reads the sources into the landing zone. It needs no warehouse. */
export const land = (workspace: Workspace, options: RunOptions = {}) => runStages(workspace, options, landAll);

/** Promotes what has landed. It contacts no source. */
export const promote = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, (run, _, contracts) => promoteStage(run, contracts));

/** Builds tables anew from the contracts and the landing zone, those of retired contracts too. */
export const rebuild = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, (run, _, contracts) => promoteStage(run, contracts, { rebuild: true }), true);

/** Lands everything before it opens the warehouse, so that a BI tool which holds the database costs no data. */
export const ingest = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, async (run, sources, contracts) => {
    await landAll(run, sources, contracts);
    const behind = await promoteStage(run, contracts, { readsAgain: !options.dryRun });
    if (options.dryRun) return;
    await landAll(run, sources, behind);
    await promoteStage(run, behind);
  });
