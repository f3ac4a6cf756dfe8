import picomatch from 'picomatch';
import type { RunOutcome, RunRecord } from '../model/run-record.ts';
import type { Store } from '../model/store.ts';
import { select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { archived, type Label, selectionOf } from './records/archive.ts';
import { openRuns } from './records/open-runs.ts';
import { withLanding } from './stores.ts';

export interface HistoryOptions {
  /** Only runs of these resources, and of each run only these. A contract need not exist any more. */
  selectors?: readonly string[];
  /** The run's outcome or, with selectors, that of a selected resource. */
  outcome?: RunOutcome;
  /** A trigger, or the name of a command. */
  trigger?: string;
  /** Only runs that began at this time or later. */
  since?: Date;
  /** Only the run with this id, and earlier ones. */
  until?: string;
  /** The most runs to give. The default is 20. */
  limit?: number;
}

/** A resource may have fared better than its run, and never worse. */
const RUNS_THAT_MAY_HOLD: Partial<Record<RunOutcome, string[]>> = {
  ok: ['ok', 'warning', 'failed', 'interrupted'],
  warning: ['warning', 'failed', 'interrupted'],
  failed: ['failed', 'interrupted'],
};

/** The recorded runs, newest first. It reads the landing zone alone, and takes no lock. */
export async function history(workspace: Workspace, options: HistoryOptions = {}): Promise<RunRecord[]> {
  const runs = await withLanding(workspace, (store) => search(store, options));
  // A mistyped name must not read as "it has never failed".
  if (runs.length === 0 && options.selectors?.length) select(workspace, options.selectors);
  return runs;
}

async function search(store: Store, options: HistoryOptions): Promise<RunRecord[]> {
  const { selectors = [], outcome, trigger, until, limit = 20 } = options;
  const since = options.since?.toISOString() ?? '';
  const isNarrowed = selectors.length > 0;
  const globs = selectors.map((selector) => (selector.includes('.') ? selector : `${selector}.*`));
  const isSelected = picomatch(globs, { nocase: true });
  const outcomes = outcome && ((isNarrowed && RUNS_THAT_MAY_HOLD[outcome]) || [outcome]);
  const otherSelections = new Set<string>();
  const runs: RunRecord[] = [];

  for await (const label of labels(store, since)) {
    if (runs.length >= limit) break;
    if (until && label.id > until) continue;
    if (trigger && trigger !== label.trigger && trigger !== label.command) continue;
    if ((outcomes && !outcomes.includes(label.outcome)) || otherSelections.has(label.selection)) continue;
    const run = await label.read();
    if (!run) continue;
    if (run.startedAt < since) break;
    const resources = isNarrowed ? run.resources.filter(({ resource }) => isSelected(resource)) : run.resources;
    if (!isNarrowed) runs.push(run);
    else if (resources.length === 0) otherSelections.add(label.selection);
    else if (!outcome || resources.some((resource) => resource.outcome === outcome)) runs.push({ ...run, resources });
  }
  return runs;
}

/** The open runs, each in its place among those that are over. */
async function* labels(store: Store, since: string): AsyncGenerator<Label> {
  const open = (await openRuns(store))
    .map((record): Label => ({ ...record, selection: selectionOf(record), read: async () => record }))
    .reverse();
  for await (const label of archived(store, since)) {
    const later = open.splice(0, open.filter(({ id }) => id >= label.id).length);
    yield* later.filter(({ id }) => id !== label.id);
    yield label;
  }
  yield* open;
}
