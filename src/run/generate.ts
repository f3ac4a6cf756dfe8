import { join, resolve } from 'node:path';
import type { GeneratedFile, Generator, GeneratorOptions, Table } from '../../generators/generator.ts';
import { GENERATORS, WITH_DIALECT } from '../../generators/registry.ts';
import { counted, didYouMean, schemaName } from '../model/names.ts';
import { exitCodeOf, failure, type Problem, problem, throwIfAny } from '../model/problem.ts';
import { type SourceEntry, select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { ownGenerators, readTemplates } from '../workspace/templates.ts';
import { shownPath } from '../workspace/text-file.ts';
import { type FileState, generatedFolder, isInside } from './generated-folder.ts';

export interface GenerateOptions extends GeneratorOptions {
  selectors?: readonly string[];
  /** Relative to the workspace. The default is `generated/<generator>`. */
  out?: string;
  /** Write nothing, and report a problem if the folder is not current. */
  check?: boolean;
  /** Replace generated files that were edited since. */
  force?: boolean;
}

export interface GenerateReport {
  generator: string;
  /** Absolute. */
  folder: string;
  files: FileState[];
  problems: Problem[];
  exitCode: number;
}

/** Spark's SQL is promote's own, which is more than a generator may import. */
const BUILT_IN = { ...GENERATORS, spark: () => import('../spark/script/generate.ts') };

/** One of das's own, or a folder in the workspace's `generators`. */
export type GeneratorName = keyof typeof BUILT_IN | (string & {});

async function generatorNamed({ root }: Workspace, name: string, { dialect }: GeneratorOptions): Promise<Generator> {
  const templates = readTemplates(root, name);
  if (templates.length > 0) {
    const { renderTemplates } = await import('../../generators/template/render.ts');
    return (tables, options) => renderTemplates(templates, tables, options);
  }
  const load = new Map(Object.entries(BUILT_IN)).get(name);
  if (!load) {
    const help = didYouMean(name, [...Object.keys(BUILT_IN), ...ownGenerators(root)]);
    throw failure('usage', `there is no generator ${name}`, { help });
  }
  if (dialect !== undefined && !WITH_DIALECT.includes(name)) throw failure('usage', `${name} has no dialects`);
  return (await load()).generate;
}

export function tablesIn(workspace: Workspace, entries: SourceEntry[]): Table[] {
  return entries.flatMap(({ name, definition, resources }) =>
    resources.flatMap(({ contract }) =>
      contract
        ? { schema: schemaName(workspace.prefix, name), contract, sourceType: definition?.context.settings.type }
        : [],
    ),
  );
}

/** The files that a generator makes of the selected contracts, sorted by path. Nothing is written or contacted. */
export async function generateFiles(
  workspace: Workspace,
  name: GeneratorName,
  options: Pick<GenerateOptions, 'selectors' | 'dialect'> = {},
): Promise<GeneratedFile[]> {
  const generator = await generatorNamed(workspace, name, options);
  const entries = select(workspace, options.selectors);
  throwIfAny(entries.flatMap((entry) => [entry, ...entry.resources].flatMap(({ problems }) => problems)));
  const files = (await generator(tablesIn(workspace, entries), options)).sort((a, b) => (a.path < b.path ? -1 : 1));
  const taken = new Set<string>();
  for (const { path } of files) {
    if (!isInside(path)) throw failure('badTemplate', `${name} would write ${path}, which is not inside its folder`);
    if (taken.has(path.toLowerCase()))
      throw failure('badTemplate', `${name} would write ${path} twice`, {
        help: 'put {{source}} and {{table}} into the path',
      });
    taken.add(path.toLowerCase());
  }
  return files;
}

function listing(states: FileState[], say: (state: FileState) => string): string[] {
  const more = states.length > 20 ? [`and ${states.length - 20} more`] : [];
  return [...states.slice(0, 20).map((state) => `${state.path}  ${say(state)}`), ...more];
}

/** Makes a folder hold a generator's files. If that would cost a text that das did not write, it changes nothing. */
export async function generate(
  workspace: Workspace,
  name: GeneratorName,
  options: GenerateOptions = {},
): Promise<GenerateReport> {
  return writeGenerated(workspace, name, await generateFiles(workspace, name, options), options);
}

export function writeGenerated(
  workspace: Workspace,
  name: string,
  files: GeneratedFile[],
  options: GenerateOptions,
): GenerateReport {
  const folder = resolve(workspace.root, options.out ?? join('generated', name));
  const { states, update } = generatedFolder(folder, name, files);
  const shown = shownPath(workspace.root, folder);
  const behind = states.filter(({ state }) => state !== 'current');
  const held = states.filter(({ owner }) => owner === 'foreign' || (owner && !options.force));
  if (!options.check && held.length > 0) {
    throw failure(
      'foreignFile',
      `${shown}: das would replace ${counted(held.length, 'file')} of yours; nothing was written`,
      {
        details: listing(held, ({ owner }) =>
          owner === 'edited' ? 'was edited after das wrote it' : 'was not written by das',
        ),
        help: 'move them away, or choose another --out; --force replaces those that were edited',
      },
    );
  }
  if (!options.check) update();
  const stale = problem('staleFiles', `${shown}: ${counted(behind.length, 'file')} out of date`, {
    details: listing(behind, ({ state }) => `is ${state.replace('_', ' ')}`),
    help: 'run the same command without --check',
  });
  const problems = options.check && behind.length > 0 ? [stale] : [];
  return { generator: name, folder, files: states, problems, exitCode: exitCodeOf(problems) };
}
