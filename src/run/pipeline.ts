import { interruption, type Problem } from '../model/problem.ts';
import type { RecordedCommand } from '../model/run-record.ts';
import type { Workspace } from '../workspace/settings.ts';
import { checkEngine } from './engine.ts';
import { type Begin, recorded } from './recorded.ts';
import type { RunReport } from './report.ts';
import { selectResources } from './resources.ts';
import type { RunOptions } from './run.ts';
import * as stages from './stages.ts';
import { withZone } from './zone.ts';

interface Occasion {
  /** Without one, the run is not recorded. */
  command?: RecordedCommand;
  withRetired?: boolean;
  /** The resources that fail before they begin, and why. */
  refused?: Map<string, Problem[]>;
}

export function runStages(
  workspace: Workspace,
  options: RunOptions,
  work: stages.Stage,
  { command, withRetired, refused }: Occasion = {},
): Promise<RunReport> {
  const perform = async (begin?: Begin) => {
    checkEngine(options);
    const { sources, reporter, ...selected } = await selectResources(
      workspace,
      options.selectors,
      withRetired,
      options.shard,
    );
    for (const { id } of selected.contracts) reporter.fail([id], refused?.get(id) ?? []);
    const contracts = selected.contracts.filter(({ id }) => !refused?.get(id)?.length);
    await begin?.(reporter);
    const claim = { ...options, resources: contracts.map(({ id }) => id) };
    if (contracts.length > 0)
      await withZone(workspace, claim, (zone) => work({ workspace, sources, zone, reporter, options }, contracts));
    if (options.signal?.aborted) reporter.caught([], interruption());
    return reporter.finish(options.dryRun ?? false);
  };
  return command ? recorded(workspace, command, options, perform) : perform();
}

/** Reads the sources into the landing zone. It needs no warehouse. */
export const land = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, stages.land, { command: 'land' });

/** Promotes what has landed. It contacts no source. */
export const promote = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, stages.promote, { command: 'promote' });

/** Builds tables anew from the contracts and the landing zone, those of retired contracts too. */
export const rebuild = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, stages.rebuild, { command: 'rebuild', withRetired: true });

/** Lands what is new, then promotes it. */
export const ingest = (workspace: Workspace, options: RunOptions = {}) =>
  runStages(workspace, options, stages.ingest, { command: 'ingest' });
