import type { Command } from 'commander';
import type { CheckOptions, CheckResult } from '../../index.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { NO_ALERTS, SELECTOR } from '../options.ts';
import { reported } from '../outcome.ts';
import { table } from '../output.ts';

const resultOf = ({ passed, severity }: CheckResult) =>
  passed === null ? 'skipped' : passed ? 'passed' : severity === 'error' ? 'FAILED' : 'warning';

export function check(program: Command): void {
  withHelp(program.command('check'), {
    does: "run the contracts' quality rules, relationships and latency on the tables",
    details: 'It contacts no source, and exits 7 if a check of severity error fails. See docs/checks.md.',
    json: 'that of `das ingest`',
    example: 'das check shop.orders',
  })
    .argument(...SELECTOR)
    .option('--strict', 'exit 7 on a warning too')
    .option(...NO_ALERTS)
    .action(
      action<CheckOptions>(async ({ das, workspace, args, options }) => {
        const report = await das.check(workspace(), { ...options, selectors: args });
        const rows = report.resources.flatMap(({ resource, checks }) =>
          checks.map((result) => [resource, result.name, resultOf(result), result.detail.replace(/^skipped: /, '')]),
        );
        const text = rows.length ? table(['resource', 'check', 'result', 'finding'], rows) : '';
        const notes = rows.length + report.problems.length ? [] : ['these contracts have no checks'];
        return reported(report, text, notes);
      }),
    );
}
