import type { Command } from 'commander';
import type { Appointment, RunOptions } from '../../index.ts';
import { shownTime } from '../../model/time-text.ts';
import { action, type Outcome, report, thrown, withExample } from '../action.ts';
import { table } from '../output.ts';
import { NO_ALERTS, runOutcome, SELECTOR } from '../run-outcome.ts';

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

export function unattended(program: Command): void {
  withExample(program.command('schedule'), 'das schedule --log-format json')
    .description('stay up, and run each resource when it is due')
    .argument(...SELECTOR)
    .option('--list', "only show each resource's schedule and next turn")
    .option(...NO_ALERTS)
    .action(
      action<RunOptions & { list?: boolean }>(async ({ das, workspace, args, options, clear }) => {
        if (options.list) return timetableOutcome(await das.timetable(workspace(), args));
        const show = (outcome: Outcome) => {
          clear();
          report(outcome, options, { isOneOfMany: true });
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

  const alerts = program.command('alerts').description('work with alerts');
  withExample(alerts.command('test'), 'das alerts test')
    .description('send a test message to each channel of das.yaml')
    .action(
      action(async ({ das, workspace }) => {
        const channels = await das.testAlerts(workspace());
        const rows = channels.map(({ channel, sent, problems }) => [
          channel,
          sent ? 'sent' : problems.length ? 'failed' : 'not called, as that would report a run',
        ]);
        const problems = channels.flatMap(({ problems }) => problems);
        return { json: { channels }, text: table(['channel', 'result'], rows), problems };
      }),
    );
}
