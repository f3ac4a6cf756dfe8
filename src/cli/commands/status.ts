import type { Command } from 'commander';
import type { ResourceStatus } from '../../index.ts';
import { abridged } from '../../model/names.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { action, withExample } from '../action.ts';
import { table } from '../output.ts';
import { SELECTOR } from '../run-outcome.ts';

const HEADER = [
  'resource',
  'state',
  'age',
  'last run (UTC)',
  'result',
  'load',
  'waiting',
  'rejects',
  'failed checks',
  'watermark',
];

function row({ freshAt, lastRun, running, ...found }: ResourceStatus) {
  const result = running ? `${running} running` : lastRun && `${lastRun.command} ${lastRun.outcome}`;
  return [
    found.resource,
    found.state,
    freshAt && duration((Date.now() - Date.parse(freshAt)) / 1000),
    lastRun && shownTime(lastRun.startedAt),
    result,
    found.load,
    found.waiting.length,
    found.openRejects,
    found.failedChecks.length,
    found.watermark,
  ];
}

export function status(program: Command): void {
  withExample(program.command('status'), 'das status shop')
    .description("show each resource's freshness, last result and loads waiting")
    .argument(...SELECTOR)
    .action(
      action(async ({ das, workspace, args }) => {
        const resources = await das.status(workspace(), args);
        const problems = resources.flatMap(({ problems }) => problems);
        const checks = resources
          .filter(({ failedChecks }) => failedChecks.length > 0)
          .map(
            ({ resource, failedChecks }) =>
              `${resource}: failed checks: ${abridged(failedChecks.map(({ name }) => name))}`,
          );
        return {
          json: { resources },
          text: resources.length
            ? table(HEADER, resources.map(row))
            : 'No contracts. Write them with `das contract bootstrap <source>`.',
          warnings: [...new Set(problems), ...checks],
        };
      }),
    );
}
