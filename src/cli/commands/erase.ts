import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { collect } from '../options.ts';
import { reported } from '../outcome.ts';
import { table } from '../output.ts';

export function erase(program: Command): void {
  withHelp(program.command('erase'), {
    does: "remove a key's rows from the landing zone and the warehouse, for good",
    details: 'The key does not land again. See docs/retention.md#erase.',
    json: '{exitCode, dryRun, resources: [{resource, keys, unknownKeys, loads, landedRows, versions, childVersions, rejects, notices, problems}], warnings, problems}',
    example: 'das erase shop.customers --key 1042 --dry-run',
  })
    .argument('<resource>', '<source>.<resource>')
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
        const notes = report.dryRun ? ['this was a dry run, and nothing was erased'] : [];
        return reported(report, rows.length ? table(header, rows) : '', notes);
      }),
    );
}
