import type { Command } from 'commander';
import type { CheckOptions, CheckResult } from '../../index.ts';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';
import { NO_ALERTS, SELECTOR } from '../run-outcome.ts';

const resultOf = ({ passed, severity }: CheckResult) =>
  passed === null ? 'skipped' : passed ? 'passed' : severity === 'error' ? 'FAILED' : 'warning';

export function check(program: Command): void {
  withExample(program.command('check'), 'das check shop.orders')
    .description("run the contracts' quality rules, relationships and latency on the tables")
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
        return {
          json: report,
          text,
          notes,
          warnings: report.warnings,
          problems: report.problems,
          errors: report.errors,
        };
      }),
    );
}
