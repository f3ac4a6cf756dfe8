import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { columnNames, contractYaml, type ForeignKey, secretFields } from '../../generators/contract.ts';
import { snakeCase, uniqueNames } from '../model/names.ts';
import { failure, isFailure, type Problem, problemsOf } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Discovered, DiscoverOptions, ResourceFacts } from '../model/source.ts';
import type { Workspace } from '../workspace/settings.ts';
import { saveChoice } from '../workspace/source-file.ts';
import { shownPath } from '../workspace/text-file.ts';
import { selectChecked, withSource } from './sources.ts';

/** File systems allow 255 bytes in a name, and other scripts take three a character. */
const LONGEST_NAME = 70;

/** The source types that have a use for an option. */
const TAKEN_BY = { spec: ['odata', 'openapi'], xpath: ['filesystem'] };

export interface BootstrapOptions extends Observer, DiscoverOptions {
  include?: string[];
  exclude?: string[];
  /** Only show what there is. */
  list?: boolean;
}

export interface BootstrappedResource {
  /** The source's own name for it. */
  name: string;
  outcome: 'written' | 'exists' | 'listed' | 'failed';
  file?: string;
  columns?: number;
  key?: string[];
  rows?: number;
  bytes?: number;
  notices: string[];
  problems: Problem[];
}

/** Writes a contract for each of a source's resources that has none. It never overwrites one. */
export async function bootstrap(
  workspace: Workspace,
  sourceName: string,
  options: BootstrapOptions = {},
): Promise<BootstrappedResource[]> {
  const [entry, another] = await selectChecked(workspace, [sourceName]);
  if (!entry || another || sourceName.includes('.')) {
    throw failure('usage', 'bootstrap takes the name of one source', {
      help: 'choose among its resources with --include and --exclude',
    });
  }
  refuseUnused(options, entry.name, entry.definition?.context.settings.type);
  const saved = entry.definition?.context.settings.bootstrap;
  const given = (globs?: string[]) => (globs?.length ? globs : undefined);
  const choice = {
    include: given(options.include) ?? saved?.include,
    exclude: given(options.exclude) ?? saved?.exclude,
    xpath: options.xpath ?? saved?.xpath,
  };
  const { spec, onSkipped, onNotice } = options;
  // A saved spec is read offline, so the credentials need not be set.
  const opened = spec && entry.definition ? { ...entry, definition: { ...entry.definition, unset: [] } } : entry;

  return withSource(workspace, opened, options, async (source) => {
    const all = await source.discover({ spec, xpath: choice.xpath, onSkipped, onNotice });
    const isIn = (globs: string[], { name, file = name }: Discovered) =>
      [name, snakeCase(name), file].some((spelling) =>
        picomatch.isMatch(spelling, globs, { nocase: true, bash: true }),
      );
    const chosen = all.filter(
      (found) => (!choice.include?.length || isIn(choice.include, found)) && !isIn(choice.exclude ?? [], found),
    );
    if (chosen.length === 0) {
      throw all.length
        ? failure('usage', `include and exclude leave none of the ${all.length} resources of ${entry.name}`, {
            help: "see them with --list --include '*'",
          })
        : failure('sourceFailed', `${entry.name} has nothing to read at ${source.origin}`, {
            help: 'check its endpoint, and what its user may see',
          });
    }
    if (!options.list && (given(options.include) || given(options.exclude) || options.xpath))
      saveChoice(workspace, entry.name, choice);

    // A contract that cannot be read is known by its name alone.
    const existing = (found: Discovered) =>
      entry.resources.find(({ contract, resource }) =>
        contract ? found.isReadBy(contract) : resource === snakeCase(found.name),
      );
    const fresh = chosen.filter((found) => !existing(found));
    const inUse = entry.resources
      .flatMap(({ resource, contract }) => [resource, contract?.table ?? resource])
      .map((name) => name.toLowerCase());
    const names = uniqueNames(
      fresh.map(({ name }) => [...name].slice(0, LONGEST_NAME).join('')),
      'resource',
      inUse,
    );
    const namesIn = async (found: Discovered): Promise<TargetNames | undefined> => {
      const table = names[fresh.indexOf(found)];
      if (table !== undefined) return { table, columns: columnNames(await found.describe({ brief: true })) };
      const contract = existing(found)?.contract;
      const columns = contract?.columns.flatMap(({ name, fields }) => fields.map((field) => [field, name] as const));
      return contract && { table: contract.table, columns: new Map(columns) };
    };

    const describe = async (found: Discovered): Promise<Omit<BootstrappedResource, 'name'>> => {
      const resource = names[fresh.indexOf(found)];
      const known = existing(found)?.contract?.file;
      if (resource === undefined && !options.list) return { outcome: 'exists', file: known, notices: [], problems: [] };
      options.onProgress?.({ type: 'describe', resource: found.name });
      const facts = await found.describe({ brief: options.list });
      const summary = {
        columns: facts.fields.length,
        key: facts.key,
        rows: facts.rows,
        bytes: facts.bytes,
        problems: [],
      };
      if (resource === undefined || options.list)
        return { ...summary, outcome: resource ? 'listed' : 'exists', file: known, notices: [] };
      if (facts.fields.length === 0) throw failure('sourceFailed', 'it has no columns');

      const foreignKeys = await resolveReferences(facts, all, namesIn);
      const path = join(workspace.contractsRoot, entry.name, `${resource}.odcs.yaml`);
      writeWhole(path, contractYaml({ source: entry.name, resource, physicalName: found.name, facts, foreignKeys }));
      const secrets = secretFields(facts);
      const notices = [
        ...(secrets.length ? [`excluded, as named like a secret: ${secrets.join(', ')}`] : []),
        ...(facts.notices ?? []),
      ];
      return { ...summary, outcome: 'written', file: shownPath(workspace.root, path), notices };
    };

    const results: BootstrappedResource[] = [];
    for (const found of chosen) {
      try {
        results.push({ name: found.name, ...(await describe(found)) });
      } catch (error) {
        if (isFailure(error, 'interrupted')) throw error;
        const problems = problemsOf(error).map((problem) => ({
          ...problem,
          message: `${found.name}: ${problem.message}`,
        }));
        results.push({ name: found.name, outcome: 'failed', notices: [], problems });
      }
    }
    return results;
  });
}

function refuseUnused(options: DiscoverOptions, source: string, type: string | undefined): void {
  for (const option of ['spec', 'xpath'] as const) {
    if (options[option] === undefined || type === undefined) continue;
    if (!TAKEN_BY[option].includes(type))
      throw failure(
        'usage',
        `--${option} is for ${TAKEN_BY[option].join(' and ')} sources, and ${source} is of type ${type}`,
      );
    if (options[option] === '') throw failure('usage', `--${option} is empty`);
  }
  if (options.spec && statSync(options.spec, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw failure('usage', `--spec ${options.spec} is not a file`, { help: 'save the spec, and give its path' });
}

/** A contract that a kill or a full disk cut short would be kept for good, and could pass for one with fewer columns. */
function writeWhole(path: string, text: string): void {
  const draft = `${path}.draft`;
  try {
    writeFileSync(draft, text);
    if (existsSync(path)) throw failure('alreadyExists', `${path} already exists`);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

interface TargetNames {
  table: string;
  /** By the source's name for the field. */
  columns: Map<string, string>;
}

async function resolveReferences(
  { references }: ResourceFacts,
  all: Discovered[],
  namesIn: (found: Discovered) => Promise<TargetNames | undefined>,
): Promise<ForeignKey[]> {
  const foreignKeys = [];
  for (const { fields, resource, targetFields } of references) {
    const found = all.find(({ name }) => name === resource);
    const target = found && (await namesIn(found));
    const columns = targetFields.flatMap((field) => target?.columns.get(field) ?? []);
    if (target && columns.length === targetFields.length) foreignKeys.push({ fields, table: target.table, columns });
  }
  return foreignKeys;
}
