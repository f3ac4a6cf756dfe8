import type { Command } from 'commander';
import type { RejectsOptions } from '../../index.ts';
import { grouped } from '../../model/names.ts';
import { action, wholeNumber, withExample } from '../action.ts';
import { table } from '../output.ts';

const SHOWN_CHARACTERS = 40;

export function rejects(program: Command): void {
  withExample(program.command('rejects [selector...]'), 'das rejects shop.orders')
    .description('show the rows that dead_letter set aside')
    .option('--all', 'resolved ones too')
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
