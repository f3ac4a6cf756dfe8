#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { problem } from '../model/problem.ts';
import { failed, report, wholeNumber } from './action.ts';
import { connectors } from './commands/connectors.ts';
import { contract } from './commands/contract.ts';
import { init } from './commands/init.ts';
import { landing } from './commands/landing.ts';
import { pipeline } from './commands/pipeline.ts';
import { rejects } from './commands/rejects.ts';
import { source } from './commands/source.ts';
import { sql } from './commands/sql.ts';
import { status } from './commands/status.ts';
import { validate } from './commands/validate.ts';

const program = new Command('das')
  .description(manifest.description)
  .version(manifest.version)
  .option('--workspace <folder>', 'the workspace (default: the nearest das.yaml, from here upward)')
  .option('--json', 'print the result as JSON')
  .option('--wait <seconds>', 'how long to wait for another process to let go (default: 60)', wholeNumber)
  .option('--quiet', 'show no progress')
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => undefined })
  .exitOverride();
for (const addTo of [init, source, contract, validate, pipeline, status, rejects, sql, landing, connectors])
  addTo(program);

// A closed pipe, as after `| head`, must not kill a run half way.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

program.parseAsync().catch((error) => {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode === 0) return;
  const [message = '', hint] =
    error.code === 'commander.help' ? ['a command is needed'] : error.message.replace(/^error: /, '').split('\n');
  const help = hint?.replace(/^\(D(.*)\)$/, 'd$1') ?? 'see `das --help`, or `das <command> --help`';
  // A mistyped option may be followed by a URL with its password.
  const shown = message.replace(/:\/\/.*@/, '://***@');
  report(failed([problem('usage', shown, { help })]), { json: process.argv.includes('--json') });
});
