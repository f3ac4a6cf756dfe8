import type { Contract } from '../model/contract.ts';
import { landStage } from './land-stage.ts';
import { transformStage } from './models.ts';
import { promoteStage } from './promote-stage.ts';
import type { Reading } from './resources.ts';
import type { Run } from './run.ts';

/** It tells `run.reporter` what happened, which is how that reaches the run's one record and one alert. */
export type Stage = (run: Run & Reading, contracts: Contract[]) => Promise<unknown>;

/** A problem stands, in `das status` and in alerts, until a stage of the same name runs without it. */
function named<Result>(names: string[], work: (run: Run & Reading, contracts: Contract[]) => Promise<Result>) {
  return (run: Run & Reading, contracts: Contract[]) => {
    for (const name of names) run.reporter.enter(name);
    return work(run, contracts);
  };
}

/** A promote runs the checks too, so it puts right what `das check` found. */
const PROMOTE = ['check', 'promote'];

export const land = named(['land'], landStage);
export const promote = named(PROMOTE, promoteStage);
export const rebuild = named(PROMOTE, (run, contracts) => promoteStage(run, contracts, { rebuild: true }));
const promoteFirst = named(PROMOTE, (run, all) => promoteStage(run, all, { readsAgain: !run.options.dryRun }));

/** Lands everything before it opens the warehouse, so that a BI tool which holds the database costs no data. */
export const ingest: Stage = async (run, contracts) => {
  await land(run, contracts);
  const behind = await promoteFirst(run, contracts);
  if (run.options.dryRun) return;
  await land(run, behind);
  await promote(run, behind);
  if (run.workspace.keep) await (await import('./prune.ts')).applyRetention(run, contracts);
};

/** What comes of the resources that this run has read. A dry run has built nothing that could be compared. */
const publish: Stage = async (run) => {
  if (run.workspace.publications.length === 0) return;
  if (run.options.dryRun)
    return run.reporter.note('nothing was compared with the targets; `das publish --dry-run` does that');
  run.reporter.enter('publish');
  const { publishStage } = await import('./publish/stage.ts');
  const isEverything = !run.options.selectors?.length;
  await publishStage(run, (_, { needs }) => isEverything || needs.some((id) => run.reporter.resources.includes(id)));
};

/** What `das run` does, in order and under one lock. A stage runs whatever failed before it. */
const NIGHT: Stage[] = [ingest, transformStage, publish];

export const night: Stage = async (run, contracts) => {
  for (const stage of NIGHT) if (!run.options.signal?.aborted) await stage(run, contracts);
};
