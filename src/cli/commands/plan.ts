import type { Command } from 'commander';
import type { PlanOptions } from '../../index.ts';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';
import { notesOf, SELECTOR } from '../run-outcome.ts';

const HEADER = ['resource', 'reads', 'rows (about)', 'columns', 'slices done', 'to do', 'watermark', 'expected'];

function duration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(1)}s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function plan(program: Command): void {
  withExample(program.command('plan'), 'das plan shop')
    .description('show what an ingest would read and how long it may take, without reading rows')
    .argument(...SELECTOR)
    .option('--full-refresh', 'plan for reading everything again')
    .action(
      action<PlanOptions>(async ({ das, workspace, args, options }) => {
        const report = await das.plan(workspace(), { ...options, selectors: args });
        const { resources, problems, errors } = report;
        const rows = resources.map((one) => [
          ...[
            one.resource,
            one.reads ?? 'failed',
            one.rows,
            one.columns,
            one.slicesDone,
            one.slicesToDo,
            one.watermark,
          ],
          one.expectedSeconds === undefined ? undefined : duration(one.expectedSeconds),
        ]);
        const warnings = resources.flatMap(({ resource, warnings: own = [] }) =>
          own.map((text) => `${resource}: ${text}`),
        );
        return { json: report, text: table(HEADER, rows), notes: notesOf(report), warnings, problems, errors };
      }),
    );
}
