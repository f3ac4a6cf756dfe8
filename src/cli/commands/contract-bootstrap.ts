import type { Command } from 'commander';
import type { BootstrapOptions, BootstrappedResource } from '../../index.ts';
import { abridged } from '../../model/names.ts';
import { problemsOf } from '../../model/problem.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { collect } from '../options.ts';
import { failed } from '../outcome.ts';
import { printable, table } from '../output.ts';

interface Skipped {
  name: string;
  reason: string;
}

/** The names that each text is said of. A large service has dozens of resources with the same thing to say. */
function byText(said: [name: string, text: string][]): [text: string, names: string[]][] {
  const names = new Map<string, string[]>();
  for (const [name, text] of said) names.set(text, [...(names.get(text) ?? []), name]);
  return [...names];
}

function skippedNotes(skipped: Skipped[]): string[] {
  return byText(skipped.map(({ name, reason }) => [name, reason])).map(([reason, names]) =>
    names.length === 1
      ? `skipped ${names[0]}: ${reason}`
      : `skipped ${names.length}, each because ${reason}: ${names.join(', ')}`,
  );
}

function resourceNotes(resources: BootstrappedResource[]): string[] {
  const said = resources.flatMap(({ name, notices }) => notices.map((notice): [string, string] => [name, notice]));
  return byText(said).map(([notice, names]) => `${abridged(names)}: ${notice}`);
}

function contractCell({ outcome, file = '', breaking }: BootstrappedResource, dryRun = false): string | undefined {
  if (outcome === 'failed') return outcome;
  if (outcome === 'listed') return undefined;
  if (outcome === 'written') return dryRun ? `${file} (would be written)` : file;
  if (outcome === 'updated') return `${file} (${dryRun ? 'would be ' : ''}updated${breaking ? ': breaking' : ''})`;
  return outcome === 'exists' ? `${file} (kept)` : `${file} (${outcome})`.trim();
}

/** What was merged, or with `--dry-run` the patch. */
function changeLines(resources: BootstrappedResource[]): string[] {
  return [
    ...resources.flatMap(({ file, changes = [] }) =>
      changes.length ? ['', `${file}:`, ...changes.map((change) => `  ${change}`)] : [],
    ),
    ...resources.flatMap(({ diff }) => (diff ? ['', ...diff.trimEnd().split(/\r?\n/)] : [])),
  ].map(printable);
}

export function bootstrap(group: Command): void {
  withHelp(group.command('bootstrap'), {
    does: "write a contract for each of a source's resources that has none",
    details:
      "It records the source's fields in `_fields.json`, and changes a contract that exists only with `--update`. A glob matches a resource's name, or that of its file. A child resource brings its parent's contract along. See docs/contracts-in-git.md#update.",
    json: '{resources: [{name, outcome: written|exists|listed|failed|updated|unchanged|retired|deleted|unlisted, file?, columns?, key?, rows?, bytes?, changes?, breaking?, leftOut?, warnings?, diff?, notices, problems}], skipped: [{name, reason}], notices}',
    example: "das contract bootstrap shop --exclude 'tmp_*'",
  })
    .argument('<source>', "the source's name")
    .option('--list', 'only show what there is')
    .option('--update', "also merge the source's new and changed fields into the contracts that exist")
    .option(
      '--take <glob>',
      'with --update: follow the source in these fields, whatever the contract says; repeats',
      collect,
    )
    .option('--dry-run', 'show the diff, and write nothing')
    .option('--include <glob>', 'only these resources; repeats, and is saved in _source.yml', collect)
    .option('--exclude <glob>', 'not these resources; repeats, and is saved in _source.yml', collect)
    .option('--spec <file>', 'read a saved $metadata or OpenAPI file, and contact nothing')
    .option('--xpath <path>', 'the elements of an XML file that are its rows; is saved in _source.yml')
    .action(
      action<BootstrapOptions>(async ({ das, workspace, args: [name = ''], options }) => {
        const skipped: Skipped[] = [];
        const notices: string[] = [];
        const notes = () => [...skippedNotes(skipped), ...notices];
        let resources: BootstrappedResource[];
        try {
          resources = await das.bootstrap(workspace(), name, {
            ...options,
            onSkipped: (name, reason) => skipped.push({ name, reason }),
            onNotice: (notice) => notices.push(notice),
          });
        } catch (error) {
          // What was skipped may be the very reason why there is nothing to read.
          const outcome = failed(problemsOf(error), [error]);
          return { ...outcome, json: { ...outcome.json, skipped, notices }, notes: notes() };
        }
        const rows = resources.map((one) => [
          one.name,
          one.rows,
          one.bytes,
          one.columns,
          one.key?.join(', ') || undefined,
          contractCell(one, options.dryRun),
        ]);
        const hasWritten =
          !options.dryRun && resources.some(({ outcome }) => outcome === 'written' || outcome === 'updated');
        const next = hasWritten ? [`Next: review the contracts, then run \`das ingest ${name}\``] : [];
        return {
          json: { resources, skipped, notices },
          text: [
            table(['resource', 'rows', 'bytes', 'columns', 'key', 'contract'], rows),
            ...changeLines(resources),
            ...next,
          ].join('\n'),
          warnings: resources.flatMap(({ warnings = [] }) => warnings),
          notes: [...resourceNotes(resources), ...notes()],
          problems: resources.flatMap(({ problems }) => problems),
        };
      }),
    );
}
