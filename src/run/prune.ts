import { Journal } from '../landing/journal.ts';
import { type Pruned, pruneLoads } from '../landing/prune.ts';
import type { Contract } from '../model/contract.ts';
import { counted } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { Workspace } from '../workspace/settings.ts';
import { runStages } from './pipeline.ts';
import { pruneArchive } from './records/archive.ts';
import { type Findings, findings, type ResourceReport, type RunReport } from './report.ts';
import type { Run, RunOptions } from './run.ts';

const HOURS: Record<string, number> = { h: 1, d: 24, w: 168 };

export interface PruneOptions extends Omit<RunOptions, 'fullRefresh' | 'allowMassDelete' | 'allowHistoryLoss'> {
  /** How long parts stay at least, as in `90d`. The default is `landing.keep`. */
  keep?: string;
}

export type PruneReport = Findings<Pruned> & Pick<RunReport, 'dryRun' | 'warnings'>;

function startOf(keep: string | undefined): number {
  const [, count, unit = ''] = /^(\d+)([hdw])$/.exec(keep ?? '') ?? [];
  if (count) return Date.now() - Number(count) * (HOURS[unit] ?? 0) * 3_600_000;
  throw failure('usage', keep === undefined ? 'say how long parts are to stay' : `${keep} is not a length of time`, {
    help: 'give hours, days or weeks, as in `--keep 90d`, or set landing.keep in das.yaml',
  });
}

async function pruneEach(
  run: Run,
  contracts: Contract[],
  before: number,
  tell: (report: ResourceReport, pruned: Pruned) => void,
) {
  const { zone, reporter, options } = run;
  for (const contract of contracts) {
    await reporter.attempt(contract.id, async (report) =>
      tell(report, await pruneLoads(await Journal.open(zone.store, contract), contract, before, options)),
    );
  }
  if (!options.dryRun) await pruneArchive(zone.store, before);
}

/** Frees the space of loads that later ones make needless. It needs no warehouse, and every load's record stays. */
export async function prune(workspace: Workspace, options: PruneOptions = {}): Promise<PruneReport> {
  const { dryRun = false, keep = workspace.keep } = options;
  const before = startOf(keep);
  const found = new Map<string, Pruned>();
  const work = (run: Run, contracts: Contract[]) =>
    pruneEach(run, contracts, before, ({ resource, notices }, pruned) => {
      found.set(resource, pruned);
      if (pruned.heldBack) notices.push(`some old loads stay: ${pruned.heldBack}`);
    });
  const report = await runStages(workspace, options, work, { command: 'prune', withRetired: true });
  return Object.assign(findings(report, found), { dryRun, warnings: report.warnings });
}

/** Applies `landing.keep` to the resources that an ingest has brought up to date. */
export async function applyRetention(run: Run, contracts: Contract[]): Promise<void> {
  const { workspace, reporter, options } = run;
  if (workspace.keep === undefined || options.dryRun || options.signal?.aborted) return;
  const current = contracts.filter(({ id }) => reporter.of(id).problems.length === 0);
  await pruneEach(run, current, startOf(workspace.keep), ({ notices }, { loads }) => {
    if (loads.length > 0) notices.push(`pruned ${counted(loads.length, 'load')} older than ${workspace.keep}`);
  });
}
