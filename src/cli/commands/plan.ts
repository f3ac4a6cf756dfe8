import type { Command } from 'commander';
import type { PlanOptions } from '../../index.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR } from '../options.ts';
import { reported } from '../outcome.ts';
import { table } from '../output.ts';

const HEADER = ['resource', 'reads', 'rows (about)', 'columns', 'slices done', 'to do', 'watermark', 'expected'];

/** Finer than an age: "1h" would be a poor forecast of 119 minutes. */
function estimate(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(1)}s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 90 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function plan(program: Command): void {
  withHelp(program.command('plan'), {
    does: 'show what an ingest would read and how long it may take, without reading rows',
    details:
      'It takes no lock, and judges the time by earlier runs. It warns of a resource with over 100,000 rows that has no key or no cursor.',
    json: '{exitCode, resources: [{resource, reads?, rows?, bytes?, columns?, slicesDone?, slicesToDo?, watermark?, expectedSeconds?, warnings?, notices, problems}], notices, problems}',
    example: 'das plan shop',
  })
    .argument(...SELECTOR)
    .option('--full-refresh', 'plan for reading everything again')
    .action(
      action<PlanOptions>(async ({ das, workspace, args, options }) => {
        const report = await das.plan(workspace(), { ...options, selectors: args });
        const { resources } = report;
        const rows = resources.map((one) => [
          one.resource,
          one.reads ?? 'failed',
          one.rows,
          one.columns,
          one.slicesDone,
          one.slicesToDo,
          one.watermark,
          one.expectedSeconds === undefined ? undefined : estimate(one.expectedSeconds),
        ]);
        const warnings = resources.flatMap(({ resource, warnings: own = [] }) =>
          own.map((text) => `${resource}: ${text}`),
        );
        return { ...reported(report, table(HEADER, rows)), warnings };
      }),
    );
}
