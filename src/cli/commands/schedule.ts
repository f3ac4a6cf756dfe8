import type { Command } from 'commander';
import type { Appointment, RunOptions } from '../../index.ts';
import { shownTime } from '../../model/time-text.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { NO_ALERTS, SELECTOR } from '../options.ts';
import { type Outcome, print, thrown } from '../outcome.ts';
import { table } from '../output.ts';
import { runOutcome } from '../run-outcome.ts';

function timetableOutcome(resources: Appointment[]): Outcome {
  const rows = resources.map(({ resource, state, tier, cron, timezone, lastAt, nextAt }) => [
    resource,
    state,
    tier,
    cron,
    timezone,
    lastAt && shownTime(lastAt),
    nextAt && shownTime(nextAt),
  ]);
  return {
    json: { resources },
    text: table(['resource', 'state', 'tier', 'cron', 'time zone', 'last (UTC)', 'next (UTC)'], rows),
    problems: [
      ...new Map(resources.flatMap(({ problems }) => problems).map((one) => [JSON.stringify(one), one])).values(),
    ],
  };
}

export function schedule(program: Command): void {
  withHelp(program.command('schedule'), {
    does: 'stay up, and run each resource when it is due',
    details: 'See docs/operation.md#schedules.',
    json: 'a line for each run, as from `das ingest`; with `--list`, {resources: [{resource, state: due|later|running|manual, tier?, cron?, timezone?, lastAt?, nextAt?, problems}]}',
    example: 'das schedule --log-format json',
  })
    .argument(...SELECTOR)
    .option('--list', "only show each resource's schedule and next turn")
    .option(...NO_ALERTS)
    .action(
      action<RunOptions & { list?: boolean }>(async ({ das, workspace, args, options, clear }) => {
        if (options.list) return timetableOutcome(await das.timetable(workspace(), args));
        const show = (outcome: Outcome) => {
          clear();
          print(outcome, options, { isOneOfMany: true });
        };
        await das.schedule(workspace, {
          ...options,
          selectors: args,
          onRun: (run) => show(runOutcome(run)),
          onError: (error) => show(thrown(error)),
        });
        return { json: undefined, text: '', notes: ['the scheduler has stopped'] };
      }),
    );
}
