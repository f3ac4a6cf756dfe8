import type { Command } from 'commander';
import type { RejectsOptions } from '../../index.ts';
import { grouped } from '../../model/names.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR, wholeNumber } from '../options.ts';
import { table } from '../output.ts';

const SHOWN_CHARACTERS = 40;

export function rejects(program: Command): void {
  withHelp(program.command('rejects'), {
    does: 'show the rows that `das.on_error: dead_letter` set aside',
    details: 'See docs/history.md#violations-and-dead-letters.',
    json: '{total, rejects: [{resource, load, slice, position, key, column, value, reason, resolvedBy}]}',
    example: 'das rejects shop.orders',
  })
    .argument(...SELECTOR)
    .option('--all', 'also those that a later load resolved')
    .option('--limit <rows>', 'the most to show (default: 100)', wholeNumber)
    .action(
      action<RejectsOptions>(async ({ das, workspace, args, options }) => {
        const result = await das.rejects(workspace(), { ...options, selectors: args });
        const rows = result.rejects.map(
          ({ resource, load, slice, position, key, column, value, reason, resolvedBy }) => {
            const shown = value && value.length > SHOWN_CHARACTERS ? `${value.slice(0, SHOWN_CHARACTERS)}…` : value;
            return [
              resource,
              load,
              `${slice}:${position}`,
              key,
              column,
              shown,
              resolvedBy ? `${reason} (resolved by load ${resolvedBy})` : reason,
            ];
          },
        );
        return {
          json: result,
          text: rows.length
            ? table(['resource', 'load', 'place', 'key', 'column', 'value', 'reason'], rows)
            : 'No rejected rows.',
          notes:
            result.total > rows.length
              ? [`${grouped(result.total - rows.length)} more; raise --limit to see them`]
              : [],
        };
      }),
    );
}
