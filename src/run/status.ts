import { Journal } from '../landing/journal.ts';
import { resumption } from '../landing/watermark.ts';
import type { Column } from '../model/contract.ts';
import { type Counts, type Load, lastVerdict, stateOf } from '../model/load.ts';
import { type Problem, problemsOf } from '../model/problem.ts';
import type { FailedCheck } from '../model/run-record.ts';
import type { Store } from '../model/store.ts';
import { type ResourceEntry, type SourceEntry, select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { splitSelectors } from './models.ts';
import { openRuns } from './records/open-runs.ts';
import { applyRun, type LastRun, type Result } from './records/results.ts';
import { Standing } from './records/standing.ts';
import { withLanding } from './stores.ts';
import { Turns } from './turns.ts';

/** In a bucket, each read is a round trip. */
const AT_ONCE = 16;

export interface ResourceStatus {
  /** Or a model, or a published table, as in `shop.orders to reporting`. */
  resource: string;
  /** `unfinished`: a load is being landed now, or was cut off. */
  state: 'promoted' | 'built' | 'published' | 'waiting' | 'failed' | 'unfinished' | 'empty' | 'retired' | 'invalid';
  /** When the source was last read into the table, whether or not it had changed. */
  freshAt?: string;
  /** The last that has ended, with this resource's own outcome. */
  lastRun?: LastRun;
  /** The command that is working on it now. */
  running?: string;
  failedChecks: FailedCheck[];
  /** The latest promoted load, when its data was read, and what it did. */
  load?: number;
  extractedAt?: string;
  counts?: Counts;
  /** Loads that have landed and are not promoted. */
  waiting: number[];
  watermark?: string;
  openRejects: number;
  problems: Problem[];
}

type Loads = Omit<ResourceStatus, 'resource' | 'freshAt' | 'lastRun' | 'running' | 'failedChecks'>;

/** Comes from the landing zone alone and takes no lock, so it works during a run and with no warehouse. */
export async function status(workspace: Workspace, selectors?: readonly string[]): Promise<ResourceStatus[]> {
  const { ofResources, ofModels } = splitSelectors(workspace, selectors);
  const found = [
    ...(ofResources ? await statusOfSources(workspace, select(workspace, ofResources)) : []),
    ...(ofModels ? await (await import('./model-status.ts')).modelStatus(workspace, ofModels) : []),
  ];
  if (workspace.publications.length === 0) return found;
  const from = selectors?.length ? found.map(({ resource }) => resource) : undefined;
  return [...found, ...(await (await import('./publish/status.ts')).publishStatus(workspace, from))];
}

/** With the killed runs that no later one has found yet. */
export async function standingNow(store: Store) {
  const open = await openRuns(store);
  const standing = await Standing.read(store);
  for (const run of open) if (run.outcome === 'killed') applyRun(standing, run, true);
  return { open, standing };
}

export function statusOfSources(workspace: Workspace, sources: SourceEntry[]): Promise<ResourceStatus[]> {
  return withLanding(workspace, async (store) => {
    const { open, standing } = await standingNow(store);
    const running = new Map(
      open.flatMap(({ outcome, command, resources }) =>
        outcome === 'running' ? resources.map(({ resource }) => [resource, command] as const) : [],
      ),
    );
    const turns = new Turns(AT_ONCE);
    const statusOf = async (source: SourceEntry, entry: ResourceEntry): Promise<ResourceStatus> => ({
      resource: entry.id,
      ...withResult(entry.id, await loadsOf(store, source, entry), standing.get('results', entry.id)),
      running: running.get(entry.id),
    });
    return Promise.all(
      sources.flatMap((source) => source.resources.map((one) => turns.take(() => statusOf(source, one)))),
    );
  });
}

async function loadsOf(store: Store, source: SourceEntry, entry: ResourceEntry): Promise<Loads> {
  const { id, resource, contract, problems } = entry;
  const invalid = [...source.problems, ...problems];
  const journal = await Journal.open(store, { id, source: source.name, resource }).catch(
    (error) => void invalid.push(...problemsOf(error)),
  );
  const found = summarise(journal?.loads ?? [], contract?.columns ?? [], journal?.hasUnfinished);
  if (contract?.cursor?.column.classified) found.watermark &&= '(hidden)';
  const state = invalid.length ? 'invalid' : contract?.retired ? 'retired' : found.state;
  return { ...found, state, problems: [...invalid, ...found.problems] };
}

/** Adds what only runs know: a land that failed, or found nothing new, leaves no load. */
function withResult(id: string, loads: Loads, result: Result | undefined) {
  const { lastRun, failedChecks = [], ...known } = (loads.state !== 'retired' && result) || ({} as Partial<Result>);
  // Where the loads have the same problem, they have its details too.
  const failures = (known.problems ?? []).filter(({ code }) => loads.problems.every((own) => own.code !== code));
  const hasFailed = ['promoted', 'empty'].includes(loads.state) && failures.some(({ stage }) => stage);
  return {
    ...loads,
    state: hasFailed ? ('failed' as const) : loads.state,
    freshAt: [known.freshAt, loads.extractedAt].filter(Boolean).sort().at(-1),
    lastRun,
    failedChecks,
    problems: [
      ...loads.problems,
      ...failures.map(({ stage: _, ...one }) => ({ ...one, message: `${id}: ${one.message}` })),
    ],
  };
}

function summarise(loads: readonly Load[], columns: readonly Column[], unfinished = false): Loads {
  const current = loads.findLast((load) => stateOf(load) === 'promoted');
  const verdict = current && lastVerdict(current, 'promoted');
  const pending = loads.filter((load) => load.id > (current?.id ?? 0) && ['waiting', 'failed'].includes(stateOf(load)));
  const failed = pending.map((load) => lastVerdict(load, 'failed')).findLast(Boolean);
  return {
    state: failed ? 'failed' : unfinished ? 'unfinished' : pending.length ? 'waiting' : current ? 'promoted' : 'empty',
    load: current?.id,
    extractedAt: current?.manifest?.extractedAt,
    counts: verdict?.counts,
    waiting: pending.map(({ id }) => id),
    watermark: resumption(loads, columns)?.watermark,
    openRejects: verdict?.openRejects ?? 0,
    problems: failed ? [failed.problem] : [],
  };
}
