import { type Command, InvalidArgumentError, Option } from 'commander';
import type { HistoryOptions, RunRecord } from '../../index.ts';
import { sumCounts } from '../../model/load.ts';
import { abridged } from '../../model/names.ts';
import { COMMANDS, RUN_OUTCOMES, secondsOf, TRIGGERS } from '../../model/run-record.ts';
import { duration, shownTime } from '../../model/time-text.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { SELECTOR, wholeNumber } from '../options.ts';
import { table } from '../output.ts';

const COUNTS = ['landed', 'new', 'changed', 'deleted', 'rejected'] as const;
const HEADER = ['started (UTC)', 'command', 'trigger', 'outcome', 'time', 'resources', ...COUNTS, 'trouble'];

function since(text: string): Date {
  const [, amount, unit] = /^(\d{1,5})([hd])$/.exec(text) ?? [];
  if (amount) return new Date(Date.now() - Number(amount) * (unit === 'h' ? 1 : 24) * 3_600_000);
  if (/^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text)) return new Date(text);
  throw new InvalidArgumentError('Give a date, as in 2026-01-31, or an age, as in 12h or 7d.');
}

function troubleOf({ resources, problems }: RunRecord): string {
  const own = resources.flatMap(({ resource, problems, failedChecks = [], drift, openRejects }) => {
    const doubt = failedChecks.length ? 'failed checks' : drift.length ? 'new fields' : openRejects && 'rejected rows';
    const text = problems[0] ? `${problems[0].message} [${problems[0].code}]` : doubt;
    return text ? `${resource}: ${text}` : [];
  });
  return abridged([...own, ...problems.map(({ code, message }) => `${message} [${code}]`)], 1);
}

function row(run: RunRecord, isNarrowed: boolean) {
  const { startedAt, command, trigger, outcome, resources } = run;
  const counts = sumCounts(resources.map(({ counts }) => counts));
  const own = [...new Set(resources.map((resource) => resource.outcome))].join(', ');
  return [
    shownTime(startedAt),
    command,
    trigger,
    isNarrowed ? own : outcome,
    duration(secondsOf(outcome === 'running' ? { ...run, endedAt: new Date().toISOString() } : run)),
    resources.length,
    ...COUNTS.map((name) => (run.exitCode === undefined ? undefined : counts[name])),
    troubleOf(run),
  ];
}

export function history(program: Command): void {
  withHelp(program.command('history'), {
    does: 'list earlier runs, newest first',
    details: 'See docs/operation.md#status-and-history.',
    json: '{runs: [{id, command, trigger, shard?, outcome, startedAt, endedAt, exitCode?, host, pid, stages, resources: [{resource, outcome, loads, counts, seconds, openRejects, failedChecks?, drift, problems}], problems}]}',
    example: 'das history shop.orders --outcome failed --since 7d',
  })
    .argument(...SELECTOR)
    .addOption(new Option('--outcome <outcome>', 'only runs that ended so').choices(RUN_OUTCOMES))
    .addOption(
      new Option('--trigger <trigger>', 'only runs begun so, or by this command').choices([...TRIGGERS, ...COMMANDS]),
    )
    .option('--since <when>', 'only runs since a date (UTC) or an age, as in 7d', since)
    .option('--limit <runs>', 'the most to show (default: 20)', wholeNumber)
    .action(
      action<HistoryOptions>(async ({ das, workspace, args, options }) => {
        const runs = await das.history(workspace(), { ...options, selectors: args });
        const rows = runs.map((run) => row(run, args.length > 0));
        return { json: { runs }, text: rows.length ? table(HEADER, rows) : 'No run matches.' };
      }),
    );
}
