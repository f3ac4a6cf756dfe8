import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Contract } from '../model/contract.ts';
import { failure, type Problem, problem, problemsOf, throwIfAny } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Source } from '../model/source.ts';
import { sourceAdapter } from '../registry.ts';
import { contractsOf, type OnRead, type SourceEntry, select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { openStore } from './stores.ts';

/** The selected sources and contracts, with what their connectors object to among their problems. */
export async function selectChecked(
  workspace: Workspace,
  selectors?: readonly string[],
  onRead?: OnRead,
): Promise<SourceEntry[]> {
  const entries = select(workspace, selectors, onRead);
  for (const entry of entries) {
    if (!entry.definition) continue;
    const { check } = await sourceAdapter(entry.definition.context.settings.type);
    for (const { contract, problems } of entry.resources) problems.push(...((contract && check?.(contract)) ?? []));
  }
  return entries;
}

export async function withSource<Result>(
  workspace: Workspace,
  entry: SourceEntry,
  { signal }: Observer,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const { definition, problems } = entry;
  throwIfAny([...problems, ...(definition?.unset ?? [])]);
  if (!definition) throw new Error(`the source ${entry.name} has neither a definition nor a problem`);
  const contracts = () => contractsOf(select(workspace, [entry.name]));
  const { type, credentials } = definition.context.settings;
  const openBucket = (url: string) =>
    openStore({ url, credentials, environment: workspace.environment, signal }, `the source ${entry.name}`);
  const source = await (await sourceAdapter(type)).open({ ...definition.context, contracts, signal }, openBucket);
  try {
    refuseOwnWarehouse(workspace, entry.name, source.origin);
    return await work(source);
  } finally {
    await source.close();
  }
}

/** A process that opens its warehouse a second time loses its lock on it. A link to the file is the same file. */
function refuseOwnWarehouse({ root, destination, database }: Workspace, name: string, origin: string): void {
  const scheme = `${destination}:///`;
  if (!origin.startsWith(scheme)) return;
  const identity = (path: string) => {
    const file = statSync(path, { throwIfNoEntry: false, bigint: true });
    return file ? `${file.dev}:${file.ino}` : path;
  };
  if (identity(resolve(root, origin.slice(scheme.length))) !== identity(database)) return;
  throw failure('badSetting', `${name}: the endpoint is this workspace's own warehouse`, {
    help: 'query it with `das sql`, or name a copy of the file',
  });
}

export function listSources(workspace: Workspace) {
  return select(workspace).map(({ name, definition, resources, problems }) => ({
    name,
    type: definition?.context.settings.type,
    endpoint: definition?.shownEndpoint,
    contracts: resources.length,
    problems,
  }));
}

export interface SourceTest {
  name: string;
  /** How many tables or files it offers. Absent if it cannot be reached. */
  resources?: number;
  problems: Problem[];
}

/** Contacts each source, and reads no rows. */
export async function testSources(
  workspace: Workspace,
  names: readonly string[] = [],
  observer: Observer = {},
): Promise<SourceTest[]> {
  const results = [];
  for (const entry of await selectChecked(workspace, names)) {
    const found = withSource(workspace, entry, observer, async (source) => ({
      resources: (await source.discover()).length,
      problems: [],
    }));
    results.push({ name: entry.name, ...(await found.catch((error) => ({ problems: problemsOf(error) }))) });
  }
  return results;
}

export function unusableChecks({ resources }: { resources: { contract?: Contract }[] }): Problem[] {
  return resources
    .flatMap(({ contract }) => contract?.checks ?? [])
    .flatMap(({ name, measure, place }) =>
      measure.metric === 'none' && measure.isFault
        ? problem('likelySlip', `the check ${name} cannot be run: ${measure.reason}`, { place })
        : [],
    );
}
