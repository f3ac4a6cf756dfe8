import { statSync } from 'node:fs';
import { choiceMatcher } from '../model/choice.ts';
import { failure, isFailure, type Problem, problemsOf, stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Discovered, DiscoverOptions } from '../model/source.ts';
import type { Workspace } from '../workspace/settings.ts';
import { saveChoice } from '../workspace/source-file.ts';
import { ContractDrafts } from './contract-drafts.ts';
import { selectChecked, withSource } from './sources.ts';

const SLOW_MS = 200;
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
    const all = await source.discover({ spec, ...choice, onSkipped, onNotice });
    const [included, excluded] = [choiceMatcher(choice.include), choiceMatcher(choice.exclude)];
    const asked = all.filter((found) => (included?.(found) ?? true) && !excluded?.(found));
    const chosen = withNeeded(asked, all);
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

    const drafts = new ContractDrafts(workspace, entry, all, chosen);
    let described = 0;
    const describe = async (found: Discovered): Promise<Omit<BootstrappedResource, 'name'>> => {
      const existing = drafts.existing(found);
      const kept = { outcome: 'exists', file: existing?.contract?.file, notices: [], problems: [] } satisfies Omit<
        BootstrappedResource,
        'name'
      >;
      if (existing && !options.list) return kept;
      const announce = () => options.onProgress?.({ type: 'describe', resource: found.name });
      // After the first, only a slow one is worth a line: a catalog has hundreds.
      const timer = described++ === 0 ? void announce() : setTimeout(announce, SLOW_MS);
      const facts = await found.describe({ brief: options.list }).finally(() => clearTimeout(timer));
      const { fields, key, rows, bytes } = facts;
      const summary = { columns: fields.length, key, rows, bytes };
      if (options.list) return { ...kept, ...summary, outcome: existing ? 'exists' : 'listed' };
      return { ...summary, outcome: 'written', ...(await drafts.write(found, facts)), problems: [] };
    };

    const results: BootstrappedResource[] = [];
    for (const found of chosen) {
      stopIfAborted(options.signal);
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

/** A child resource cannot be read without its parent's contract. */
function withNeeded(asked: Discovered[], all: Discovered[]): Discovered[] {
  const chosen = new Set(asked);
  for (const { needs } of chosen) {
    const needed = needs === undefined ? undefined : all.find(({ name }) => name === needs);
    if (needed) chosen.add(needed);
  }
  return all.filter((found) => chosen.has(found));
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
