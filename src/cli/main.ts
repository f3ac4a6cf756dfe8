#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { DasError, exitCodeOf, fileHelp, problem, systemCode } from '../model/problem.ts';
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
import { formatProblem } from './output.ts';
import { throwUsageErrors } from './usage.ts';

const program = new Command('das')
  .description(manifest.description)
  .version(manifest.version)
  .option('--workspace <folder>', 'the workspace (default: the nearest das.yaml, from here upward)')
  .option('--json', 'print the result as JSON')
  .option('--wait <seconds>', 'how long to wait for another process to let go (default: 60)', wholeNumber)
  .option('--quiet', 'show no progress')
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => undefined });
for (const addTo of [init, source, contract, validate, pipeline, status, rejects, sql, landing, connectors])
  addTo(program);
throwUsageErrors(program);

// A closed pipe, as after `| head`, must not kill a run half way. Output that is lost in any other way is a failure.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error) => {
  if (systemCode(error) === 'EPIPE') return;
  const lost = problem('fileFailed', `the result cannot be written: ${error.message}`, { help: fileHelp(error) });
  process.stderr.write(`${formatProblem(lost, 'error')}\n`);
  process.exitCode ||= exitCodeOf([lost]);
});

program.parseAsync().catch((error) => {
  if (error.exitCode === 0) return;
  if (!(error instanceof DasError)) throw error;
  report(failed(error.problems), { json: process.argv.includes('--json') });
});
