import type { Command } from 'commander';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';
import { notesOf, SELECTOR } from '../run-outcome.ts';

const COUNTS = ['missing', 'extra', 'changed', 'rejected'] as const;

export function verify(program: Command): void {
  withExample(program.command('verify'), 'das verify shop.orders')
    .description('read the sources, and compare them with __current')
    .argument(...SELECTOR)
    .action(
      action(async ({ das, workspace, args, options }) => {
        const report = await das.verify(workspace(), { ...options, selectors: args });
        const { resources, problems, errors } = report;
        const rows = resources.map((one) => [
          ...[one.resource, one.source?.rows, one.warehouse?.rows, ...COUNTS.map((name) => one[name])],
          one.matches === undefined ? 'not compared' : one.matches ? 'match' : 'differs',
        ]);
        const text = table(['resource', 'source', 'warehouse', ...COUNTS, 'result'], rows);
        return { json: report, text, notes: notesOf(report), problems, errors };
      }),
    );
}
