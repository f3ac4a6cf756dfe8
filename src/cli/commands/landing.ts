import type { Command } from 'commander';
import { action, collect, wholeNumber, withExample } from '../action.ts';
import { table } from '../output.ts';
import { notesOf, runOutcome, SELECTOR } from '../run-outcome.ts';

export function landing(program: Command): void {
  const group = program.command('landing').description('look after the landing zone');

  withExample(group.command('prune'), 'das landing prune --keep 90d --dry-run')
    .description('remove the parts of old loads that a later complete load makes needless')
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
        return {
          json: report,
          text: rows.length ? table(['resource', 'loads', 'parts', 'bytes'], rows) : '',
          notes: [...notesOf(report), ...(report.dryRun ? ['this was a dry run, and nothing was removed'] : [])],
          warnings: report.warnings,
          problems: report.problems,
          errors: report.errors,
        };
      }),
    );

  withExample(group.command('forget <resource> [file...]'), 'das landing forget shop.orders orders_2026-01.csv')
    .description('take files or loads out of a resource; the landed bytes stay')
    .option('--file <name>', 'withdraw this file; repeats', collect)
    .option('--load <number>', 'give up this load; repeats', (text, previous: number[] = []) => [
      ...previous,
      wholeNumber(text),
    ])
    .option('--allow-history-loss', 'build the table without the versions of pruned loads')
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
