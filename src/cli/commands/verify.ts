import type { Command } from 'commander';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR } from '../options.ts';
import { reported } from '../outcome.ts';
import { table } from '../output.ts';

const COUNTS = ['missing', 'extra', 'changed', 'rejected'] as const;

export function verify(program: Command): void {
  withHelp(program.command('verify'), {
    does: 'read the sources whole, and compare them with the current rows',
    details:
      "It compares counts, a checksum that does not depend on the order of rows, and each key. If they differ, it shows some of the keys and exits 7. Columns in `das.hash_exclude` are not compared, rows that `das.deletes: ignore` kept are no difference, and a row that breaks the contract is one. It works in the system's temporary folder, and keeps nothing.",
    json: '{exitCode, resources: [{resource, matches?, source?: {rows, checksum}, warehouse?: {rows, checksum}, missing?, extra?, changed?, rejected?, samples?, notices, problems}], notices, problems}',
    example: 'das verify shop.orders',
  })
    .argument(...SELECTOR)
    .action(
      action(async ({ das, workspace, args, options }) => {
        const report = await das.verify(workspace(), { ...options, selectors: args });
        const rows = report.resources.map((one) => [
          one.resource,
          one.source?.rows,
          one.warehouse?.rows,
          ...COUNTS.map((name) => one[name]),
          one.matches === undefined ? 'not compared' : one.matches ? 'match' : 'differs',
        ]);
        return reported(report, table(['resource', 'source', 'warehouse', ...COUNTS, 'result'], rows));
      }),
    );
}
