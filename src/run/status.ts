import { Journal } from '../landing/journal.ts';
import { localStore } from '../landing/local-store.ts';
import { resumption } from '../landing/watermark.ts';
import type { Column } from '../model/contract.ts';
import { type Counts, type Load, lastVerdict, stateOf } from '../model/load.ts';
import { type Problem, problemsOf } from '../model/problem.ts';
import { select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';

export interface ResourceStatus {
  resource: string;
  /** `unfinished`: a load is being landed now, or was cut off. */
  state: 'promoted' | 'waiting' | 'failed' | 'unfinished' | 'empty' | 'retired' | 'invalid';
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

/** Comes from the landing zone alone and takes no lock, so it works during a run and with no warehouse. */
export async function status(workspace: Workspace, selectors?: readonly string[]): Promise<ResourceStatus[]> {
  const store = localStore(workspace.landing);
  const statuses: ResourceStatus[] = [];
  for (const source of select(workspace, selectors)) {
    for (const { id, resource, contract, problems } of source.resources) {
      const invalid = [...source.problems, ...problems];
      const journal = await Journal.open(store, { id, source: source.name, resource }).catch(
        (error) => void invalid.push(...problemsOf(error)),
      );
      const found = summarise(journal?.loads ?? [], contract?.columns ?? [], journal?.hasUnfinished);
      if (contract?.cursor?.column.classified) found.watermark &&= '(hidden)';
      const state = invalid.length ? 'invalid' : contract?.retired ? 'retired' : found.state;
      statuses.push({ resource: id, ...found, state, problems: [...invalid, ...found.problems] });
    }
  }
  return statuses;
}

function summarise(
  loads: readonly Load[],
  columns: readonly Column[],
  unfinished = false,
): Omit<ResourceStatus, 'resource'> {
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
