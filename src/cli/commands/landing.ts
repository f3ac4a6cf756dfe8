import type { Command } from 'commander';
import { action, collect, wholeNumber, withExample } from '../action.ts';
import { runOutcome } from '../run-outcome.ts';

export function landing(program: Command): void {
  const group = program.command('landing').description('look after the landing zone');

  withExample(group.command('forget <resource> [file...]'), 'das landing forget shop.orders orders_2026-01.csv')
    .description('take files or loads out of a resource; the landed bytes stay')
    .option('--file <name>', 'withdraw this file; repeats', collect)
    .option('--load <number>', 'give up this load; repeats', (text, previous: number[] = []) => [
      ...previous,
      wholeNumber(text),
    ])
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
