import type { Command } from 'commander';
import type { RunOptions } from '../../index.ts';
import { action, collect, withExample } from '../action.ts';
import { NO_ALERTS, runOutcome, SELECTOR } from '../run-outcome.ts';

const COMMANDS = [
  { name: 'run', lands: true, promotes: true, description: 'do the whole night, or what is due of it' },
  { name: 'ingest', lands: true, promotes: true, description: 'land what is new, then promote it' },
  { name: 'land', lands: true, promotes: false, description: 'read sources into the landing zone' },
  { name: 'promote', lands: false, promotes: true, description: 'promote landed loads into the warehouse' },
  { name: 'rebuild', lands: false, promotes: true, description: 'build tables anew from the landing zone' },
] as const;

export function pipeline(program: Command): void {
  for (const { name, lands, promotes, description } of COMMANDS) {
    const command = withExample(program.command(name), `das ${name} shop 'crm.order*'`)
      .description(description)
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
    if (lands) command.option('--full-refresh', 'read everything again, and accept a changed origin');
    if (promotes) command.option('--allow-mass-delete', 'approve a load that deletes all rows, or most');
    if (promotes) command.option('--allow-history-loss', 'build a table without the versions of pruned loads');
    if (promotes)
      command
        .option('--engine <name>', 'convert and compare the rows with duckdb (the default) or spark')
        .option('--master <url>', "Spark's master, as in spark://host:7077")
        .option('--spark-dir <folder>', "a work folder that Spark's workers share with this machine")
        .option('--spark-conf <name=value>', 'a setting of Spark; may be repeated', collect);
  }
}
