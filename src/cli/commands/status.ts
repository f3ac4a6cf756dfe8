import type { Command } from 'commander';
import type { ResourceStatus } from '../../index.ts';
import { abridged } from '../../model/names.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR } from '../options.ts';
import { table } from '../output.ts';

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
  withHelp(program.command('status'), {
    does: "show each resource's freshness, last result and loads waiting",
    details:
      "It needs no warehouse and takes no lock. A resource's problems are warnings here, and the exit code stays 0. See docs/operation.md#status-and-history.",
    json: '{resources: [{resource, state, freshAt?, lastRun?: {id, command, trigger, outcome, startedAt}, running?, failedChecks, load?, extractedAt?, counts?, waiting, watermark?, openRejects, problems}]}',
    example: 'das status shop',
  })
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
