import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { ALLOW_HISTORY_LOSS, collect, SELECTOR, wholeNumber } from '../options.ts';
import { reported } from '../outcome.ts';
import { table } from '../output.ts';
import { runOutcome } from '../run-outcome.ts';

export function landing(program: Command): void {
  const group = withHelp(program.command('landing'), {
    does: 'look after the landing zone',
    example: 'das landing prune --keep 90d',
  });

  withHelp(group.command('prune'), {
    does: 'remove the parts of old loads that a later complete load makes needless',
    details: 'See docs/retention.md#prune.',
    json: '{exitCode, dryRun, resources: [{resource, loads, parts, bytes, heldBack?, notices, problems}], warnings, problems}',
    example: 'das landing prune --keep 90d --dry-run',
  })
    .argument(...SELECTOR)
    .option('--keep <time>', 'how long parts stay at least, such as 90d (default: landing.keep)')
    .option('--dry-run', 'show what would go, and remove nothing')
    .action(
      action<{ keep?: string }>(async ({ das, workspace, args, options }) => {
        const report = await das.prune(workspace(), { ...options, selectors: args });
        const rows = report.resources.map(({ resource, loads, parts, bytes }) => [
          resource,
          loads?.length,
          parts,
          bytes,
        ]);
        const notes = report.dryRun ? ['this was a dry run, and nothing was removed'] : [];
        return reported(report, rows.length ? table(['resource', 'loads', 'parts', 'bytes'], rows) : '', notes);
      }),
    );

  withHelp(group.command('forget'), {
    does: 'take files or loads out of a resource, and bring its table in line',
    details: 'The landed bytes stay. See docs/history.md#forget.',
    json: 'that of `das ingest`',
    example: 'das landing forget shop.orders orders_2026-01.csv',
  })
    .argument('<resource>', '<source>.<resource>')
    .argument('[file...]', 'files to withdraw')
    .option('--file <name>', 'the same as the argument; repeats', collect)
    .option('--load <number>', 'give up this load; repeats', (text, previous: number[] = []) => [
      ...previous,
      wholeNumber(text),
    ])
    .option(...ALLOW_HISTORY_LOSS)
    .option('--dry-run', 'show the effect, and keep nothing')
    .action(
      action<{ file?: string[]; load?: number[] }>(
        async ({ das, workspace, args: [resource = '', ...files], options }) =>
          runOutcome(
            await das.forget(workspace(), resource, {
              ...options,
              files: [...files, ...(options.file ?? [])],
              loads: options.load,
            }),
          ),
      ),
    );
}
