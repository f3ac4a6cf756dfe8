import type { Command } from 'commander';
import type { PublishOptions } from '../../index.ts';
import { action, withExample } from '../action.ts';
import { NO_ALERTS, runOutcome } from '../run-outcome.ts';

export function publish(program: Command): void {
  withExample(program.command('publish'), "das publish reporting 'gold.*'")
    .description('send tables to the databases and files that das.yaml lists')
    .argument('[selector...]', "an entry's name or one of its tables, with globs (default: everything)")
    .option('--dry-run', 'compare with the targets, and change nothing')
    .option(...NO_ALERTS)
    .action(
      action<PublishOptions>(async ({ das, workspace, args, options }) =>
        runOutcome(await das.publish(workspace(), { ...options, selectors: args })),
      ),
    );
}
