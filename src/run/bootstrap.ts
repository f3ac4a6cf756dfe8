import { statSync } from 'node:fs';
import { choiceMatcher } from '../model/choice.ts';
import { isSlipOf } from '../model/names.ts';
import { failure, stopIfAborted } from '../model/problem.ts';
import type { Discovered } from '../model/source.ts';
import type { Workspace } from '../workspace/settings.ts';
import { saveChoice } from '../workspace/source-file.ts';
import type { BootstrapOptions, BootstrappedResource } from './bootstrap-report.ts';
import { ContractDrafts } from './contract-drafts.ts';
import { selectChecked, withSource } from './sources.ts';

export type { BootstrapOptions, BootstrappedResource };

/** The source types that have a use for an option. */
const TAKEN_BY = { spec: ['odata', 'openapi'], xpath: ['filesystem'] };

/** Writes a contract for each of a source's resources that has none. With `update`, it merges into the others. */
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

  const { ContractWriter } = await import('./contract-writer.ts');
  return withSource(workspace, opened, options, async (source) => {
    const all = await source.discover({ spec, ...choice, onSkipped, onNotice });
    for (const option of ['include', 'exclude'] as const) refuseMisspelt(option, options, all);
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
    const isNarrowed = given(options.include) || given(options.exclude);
    if (!options.list && !options.dryRun && !options.update && (isNarrowed || options.xpath))
      saveChoice(workspace, entry.name, choice);

    const writer = new ContractWriter(workspace, entry, options, new ContractDrafts(workspace, entry, all, chosen));
    const results: BootstrappedResource[] = [];
    try {
      // The saved choice is of what to add. A contract that exists is kept up whatever it says.
      for (const found of options.update && !isNarrowed ? all : chosen) {
        stopIfAborted(options.signal);
        results.push(...(await writer.settle(found, chosen.includes(found))));
      }
    } finally {
      writer.finish();
    }
    return options.update && !isNarrowed ? [...results, ...writer.unlisted()] : results;
  });
}

/** A misspelt name would leave out what was wanted, or land what was to stay out. */
function refuseMisspelt(option: 'include' | 'exclude', options: BootstrapOptions, all: Discovered[]): void {
  for (const glob of options[option] ?? []) {
    const matches = choiceMatcher([glob]);
    if (/[*?]/.test(glob) || all.some((found) => matches?.(found))) continue;
    const meant = all.find(({ name }) => isSlipOf(glob.toLowerCase(), name.toLowerCase()));
    if (meant)
      throw failure('usage', `--${option} ${glob} matches no resource`, { help: `did you mean ${meant.name}?` });
  }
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

function refuseUnused(options: BootstrapOptions, source: string, type: string | undefined): void {
  if (options.list && options.update)
    throw failure('usage', '--list and --update do not go together', {
      help: 'to see what would change, use --update --dry-run',
    });
  if (options.take?.length && !options.update) throw failure('usage', '--take needs --update');
  if (options.take?.includes('')) throw failure('usage', '--take is empty');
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
