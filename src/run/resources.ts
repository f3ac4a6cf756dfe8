import type { Contract } from '../model/contract.ts';
import { failure, interruption, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Source } from '../model/source.ts';
import { bucketType } from '../model/store.ts';
import type { SourceEntry } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { withKnownDigests } from './known-digests.ts';
import { Reporter, type ResourceReport } from './report.ts';
import { inShard } from './shard.ts';
import { selectChecked, withSource } from './sources.ts';
import { withLanding } from './stores.ts';
import { Turns } from './turns.ts';
import type { Zone } from './zone.ts';

/** What a command works on, and where it tells how that went. */
export interface Job {
  workspace: Workspace;
  reporter: Reporter;
  options: Observer;
}

/** A job that contacts sources. */
export interface Reading extends Job {
  sources: SourceEntry[];
}

/** Gives the selected contracts that can be run. The reporter has the problems of the others. */
export async function selectResources(
  workspace: Workspace,
  selectors?: readonly string[],
  withRetired = false,
  shard?: string,
) {
  const isOurs = inShard(shard);
  const sources = await selectChecked(workspace, selectors);
  const reporter = new Reporter();
  const contracts: Contract[] = [];
  for (const source of sources) {
    reporter.fail([], source.problems);
    for (const { id, contract, problems } of source.resources) {
      if (!isOurs(id) || (contract?.retired && !withRetired)) continue;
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
  return { sources, reporter, contracts };
}

export interface Visit {
  contract: Contract;
  source: Source;
  report: ResourceReport;
  /** Whether the source is a folder, whose files are known by their content. */
  isFiles: boolean;
}

/** Works on the resources, `limits.workers` at a time, each with its source open. One that fails stops no other. */
export async function visitResources(
  { workspace, sources, reporter, options, zone }: Reading & { zone?: Zone },
  contracts: Contract[],
  work: (visit: Visit) => Promise<void>,
): Promise<void> {
  const [opening, working] = [new Turns(workspace.limits.workers), new Turns(workspace.limits.workers)];
  const visitAll = async (entry: SourceEntry, own: Contract[], source: Source) => {
    // A source that is down then fails once, and not once for each of its resources.
    await source.reach?.();
    const isFiles = entry.definition?.context.settings.type === 'filesystem';
    const visit = async (contract: Contract) => {
      if (options.signal?.aborted) return;
      await reporter.attempt(contract.id, (report) => {
        const workWith = (source: Source) => work({ contract, source, report, isFiles });
        if (!isFiles || !bucketType(source.origin)) return workWith(source);
        if (zone) return workWith(withKnownDigests(source, zone.store, 'keep up'));
        return withLanding(workspace, (store) => workWith(withKnownDigests(source, store, 'read')), options);
      });
    };
    await Promise.all(own.map((contract) => working.take(() => visit(contract))));
    stopIfAborted(options.signal);
    const notices = await source.notices?.().catch((error) => reporter.caught([], error));
    reporter.note(...(notices ?? []).map((notice) => `${entry.name}: ${notice}`));
  };
  const visits = sources.map(async (entry) => {
    const own = contracts.filter((contract) => contract.source === entry.name);
    const ids = own.map(({ id }) => id);
    if (own.length === 0) return;
    await opening
      .take(() => withSource(workspace, entry, options, (source) => visitAll(entry, own, source)))
      .catch((error) => reporter.caught(ids, error));
  });
  await Promise.all(visits);
  if (options.signal?.aborted) reporter.caught([], interruption());
}
