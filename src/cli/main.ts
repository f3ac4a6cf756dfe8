#!/usr/bin/env node
import { DasError, exitCodeOf, fileHelp, problem, systemCode } from '../model/problem.ts';
import { logEntry } from './log.ts';
import { failed, print } from './outcome.ts';
import { program } from './program.ts';

// A closed pipe, as after `| head`, must not kill a run half way. Output that is lost in any other way is a failure.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error) => {
  if (systemCode(error) === 'EPIPE') return;
  const lost = problem('fileFailed', `the result cannot be written: ${error.message}`, { help: fileHelp(error) });
  process.stderr.write(`${logEntry(program.opts(), 'error', lost)}\n`);
  process.exitCode ||= exitCodeOf([lost]);
});

program.parseAsync().catch((error) => {
  if (error.exitCode === 0) return;
  if (!(error instanceof DasError)) throw error;
  print(failed(error.problems), { json: process.argv.includes('--json'), logFormat: program.opts().logFormat });
});
