import type { Command } from 'commander';
import type { PublishOptions } from '../../index.ts';
import { action } from '../action.ts';
import { withHelp } from '../help.ts';
import { NO_ALERTS } from '../options.ts';
import { runOutcome } from '../run-outcome.ts';

export function publish(program: Command): void {
  withHelp(program.command('publish'), {
    does: 'send tables to the databases and files that das.yaml lists',
    details: 'It contacts no source. See docs/publish.md.',
    json: 'that of `das ingest`, with published: [{target, table, name, mode, outcome, counts, checksum?, rejects, seconds, notices, problems}]',
    example: "das publish reporting 'gold.*'",
  })
    .argument('[selector...]', "an entry's name or one of its tables, with globs (default: everything)")
    .option('--dry-run', 'compare with the targets, and change nothing')
    .option(...NO_ALERTS)
    .action(
      action<PublishOptions>(async ({ das, workspace, args, options }) =>
        runOutcome(await das.publish(workspace(), { ...options, selectors: args })),
      ),
    );
}
