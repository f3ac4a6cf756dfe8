import { join } from 'node:path';
import picomatch from 'picomatch';
import type { Contract } from '../model/contract.ts';
import { didYouMean, schemaName, VIEW_SUFFIXES } from '../model/names.ts';
import { tablesOf } from '../model/nested.ts';
import { attempt, failure, type Problem, problem } from '../model/problem.ts';
import { contractIn } from './read-contract.ts';
import type { Workspace } from './settings.ts';
import { CONTRACT_FILE, filesOfSource, readSource, type SourceDefinition, sourceNames } from './source-file.ts';
import { misnamedContracts } from './stray-files.ts';
import { YamlFile } from './yaml-file.ts';

/** Sees each contract with its parsed file, which is too large to keep. */
export type OnRead = (contract: Contract, file: YamlFile) => void;

export interface ResourceEntry {
  id: string;
  resource: string;
  /** Absent where the file has problems. */
  contract?: Contract;
  problems: Problem[];
}

export interface SourceEntry {
  name: string;
  definition?: SourceDefinition;
  problems: Problem[];
  resources: ResourceEntry[];
}

/** The contracts that could be read. */
export function contractsOf(entries: readonly SourceEntry[]): Contract[] {
  return entries.flatMap(({ resources }) => resources.flatMap(({ contract }) => contract ?? []));
}

/** Reads what the selectors name. A broken file is returned with its problems, so that the others can go ahead. */
export function select(workspace: Workspace, selectors: readonly string[] = [], onRead?: OnRead): SourceEntry[] {
  const sources = sourceNames(workspace);
  const patterns = (selectors.length ? selectors : ['*']).map((selector) => {
    const [source = '', ...resource] = selector.split('.');
    const matcher = (glob: string) => picomatch(glob || '*', { nocase: true });
    return {
      selector,
      source: source ? matcher(source) : () => false,
      resource: matcher(resource.join('.')),
      whole: resource.length === 0,
    };
  });
  const known = sources
    .filter((name) => patterns.some((pattern) => pattern.source(name)))
    .map((name) => readSourceEntry(workspace, name, sources, onRead));

  for (const { selector, source, resource, whole } of selectors.length ? patterns : []) {
    const matched = known.filter(({ name }) => source(name));
    const resources = matched.flatMap((entry) => entry.resources);
    if (whole ? matched.length : resources.some((entry) => resource(entry.resource))) continue;
    const help = matched.length
      ? didYouMean(
          selector,
          resources.map(({ id }) => id),
        )
      : didYouMean(selector.split('.')[0] ?? '', sources);
    throw failure('unknownSelector', `nothing in this workspace matches ${selector}`, { help });
  }
  return known.map((entry) => ({
    ...entry,
    resources: entry.resources.filter(({ resource }) =>
      patterns.some((pattern) => pattern.source(entry.name) && pattern.resource(resource)),
    ),
  }));
}

function readSourceEntry(workspace: Workspace, name: string, sources: string[], onRead?: OnRead): SourceEntry {
  const [definition, problems] = attempt(() => readSource(workspace, name));
  const schema = schemaName(workspace.prefix, name);
  const twin = sources.find((other) => other !== name && schemaName(workspace.prefix, other) === schema);
  if (twin) problems.push(problem('badSetting', `the sources ${name} and ${twin} would share the schema ${schema}`));

  const resources: ResourceEntry[] = filesOfSource(workspace, name).flatMap((file) => {
    const resource = CONTRACT_FILE.exec(file)?.[1];
    if (resource === undefined) return [];
    const path = join(workspace.contractsRoot, name, file);
    const [contract, contractProblems] = attempt(() => {
      const yaml = new YamlFile(workspace.root, path, 'badContract');
      const read = contractIn(yaml, name, resource);
      onRead?.(read, yaml);
      return read;
    });
    return { id: `${name}.${resource}`, resource, contract, problems: contractProblems };
  });
  for (const { resource, problem: misnamed } of misnamedContracts(workspace, name))
    resources.push({ id: `${name}.${resource}`, resource, problems: [misnamed] });
  refuseSharedNames(resources);
  return { name, definition, problems, resources };
}

function refuseSharedNames(resources: ResourceEntry[]): void {
  const owners = new Map<string, string>();
  for (const entry of resources) {
    if (!entry.contract) continue;
    const { file } = entry.contract;
    const claims = [
      `resource ${entry.resource}`,
      ...tablesOf(entry.contract).flatMap(({ table }) =>
        ['', ...VIEW_SUFFIXES].map((suffix) => `table or view ${table}${suffix}`),
      ),
    ];
    const taken = claims.find((claim) => owners.has(claim.toLowerCase()));
    if (taken) {
      const message = `the ${taken} is already that of ${owners.get(taken.toLowerCase())}`;
      entry.problems.push(problem('badContract', message, { place: file, help: 'rename one of the two' }));
      entry.contract = undefined;
    } else {
      for (const claim of claims) owners.set(claim.toLowerCase(), file);
    }
  }
}
