import type { Command } from 'commander';
import type { RunOptions } from '../../index.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { ALLOW_HISTORY_LOSS, collect, NO_ALERTS, SELECTOR } from '../options.ts';
import { runOutcome } from '../run-outcome.ts';

const AS_INGEST = 'that of `das ingest`';

const STAGES = {
  ingest: {
    does: 'land what is new, then promote it',
    details:
      'A resource that fails does not stop the others. For the counts that it prints, see docs/history.md#the-counts.',
    json: '{exitCode, dryRun, run?, warnings, resources: [{resource, outcome: promoted|rebuilt|landed|unchanged|failed|interrupted, loads, counts, openRejects, checks: [{name, severity, passed, observed, detail, place}], drift, seconds, notices, problems}], published, notices, problems}',
  },
  land: {
    does: 'read sources into the landing zone',
    details: 'It is the first half of `das ingest`, and needs no warehouse.',
    json: `${AS_INGEST}, with only landed among the counts`,
  },
  promote: {
    does: 'promote landed loads into the warehouse',
    details: 'It is the second half of `das ingest`, and contacts no source.',
    json: AS_INGEST,
  },
  rebuild: {
    does: 'build tables and their history anew from the landing zone',
    details: 'Each is built in one transaction, and no source is contacted. See docs/history.md#contract-edits.',
    json: AS_INGEST,
  },
  run: {
    does: 'ingest, then transform, check and publish',
    details: 'It is the whole night, with one record and one alert. See docs/operation.md.',
    json: AS_INGEST,
  },
};

export function pipeline(program: Command): void {
  for (const name of Object.keys(STAGES) as (keyof typeof STAGES)[]) {
    const command = withHelp(program.command(name), { ...STAGES[name], example: `das ${name} shop 'crm.order*'` })
      .argument(...SELECTOR)
      .option('--dry-run', 'read and check, and keep nothing')
      .option(...NO_ALERTS)
      .action(
        action<RunOptions>(async ({ das, workspace, args, options }) =>
          runOutcome(await das[name](workspace(), { ...options, selectors: args })),
        ),
      );
    if (name === 'run') command.option('--due', 'only the resources whose schedule says so');
    if (name === 'land') command.option('--shard <i/n>', 'land only this share of the resources, as in 2/8');
    if (name !== 'promote' && name !== 'rebuild')
      command.option(
        '--full-refresh',
        'read everything again, whatever cursors and digests say, and accept a changed origin',
      );
    if (name !== 'land')
      command
        .option('--allow-mass-delete', 'approve a load that deletes every row, or more than half and more than 100')
        .option(...ALLOW_HISTORY_LOSS)
        .option('--engine <name>', 'convert and compare the rows with duckdb (the default) or spark')
        .option('--master <url>', "Spark's master, as in spark://host:7077")
        .option('--spark-dir <folder>', "a work folder that Spark's workers share with this machine")
        .option('--spark-conf <name=value>', 'a setting of Spark; repeats', collect);
  }
}
