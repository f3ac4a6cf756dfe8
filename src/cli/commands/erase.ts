import type { Command } from 'commander';
import { action, collect, withExample } from '../action.ts';
import { table } from '../output.ts';
import { notesOf } from '../run-outcome.ts';

export function erase(program: Command): void {
  withExample(program.command('erase <resource>'), 'das erase shop.customers --key 1042 --dry-run')
    .description("remove a key's rows from the landing zone and the warehouse, for good")
    .option('--key <key>', 'a value, or column=value pairs with commas between them; repeats', collect)
    .option('--dry-run', 'count what would go, and change nothing')
    .action(
      action<{ key?: string[] }>(async ({ das, workspace, args: [resource = ''], options }) => {
        const report = await das.erase(workspace(), resource, { ...options, keys: options.key ?? [] });
        const rows = report.resources
          .filter(({ loads }) => loads)
          .map((one) => [
            one.resource,
            one.keys,
            one.loads?.length,
            one.landedRows,
            one.versions,
            one.childVersions,
            one.rejects,
          ]);
        const header = ['resource', 'keys', 'loads', 'landed rows', 'versions', 'child versions', 'rejects'];
        return {
          json: report,
          text: rows.length ? table(header, rows) : '',
          notes: [...notesOf(report), ...(report.dryRun ? ['this was a dry run, and nothing was erased'] : [])],
          warnings: report.warnings,
          problems: report.problems,
          errors: report.errors,
        };
      }),
    );
}
