import { inspect } from 'node:util';
import { exitCodeOf, type Problem, problemsOf } from '../model/problem.ts';
import { type Entry, jsonLine, logEntry } from './log.ts';
import type { GlobalOptions } from './options.ts';

/** What a command has to say. It prints nothing itself. */
export interface Outcome {
  json: unknown;
  text: string;
  notes?: string[];
  warnings?: Entry[];
  problems?: Problem[];
  errors?: unknown[];
  /** What `--log-format json` adds for a collector, which does not see stdout's table. */
  events?: { event: string; message: string; failed: boolean }[];
}

/** Prints an outcome, and sets the exit code. One of many, as a scheduler has, sets none, and its JSON is one line. */
export function print(
  { json, text, notes = [], warnings = [], problems = [], errors = [], events = [] }: Outcome,
  options: GlobalOptions,
  { isOneOfMany = false } = {},
): void {
  const result = options.json ? JSON.stringify(json, null, isOneOfMany ? 0 : 2) : text;
  if (result) process.stdout.write(`${result}\n`);
  const isJson = options.logFormat === 'json';
  const stacks = options.debug ? errors.map(stackOf) : [];
  const messages = [
    ...notes.map((note) => logEntry(options, 'info', note)),
    ...warnings.map((warning) => logEntry(options, 'warning', warning)),
    ...problems.map((problem) => logEntry(options, 'error', problem)),
    ...stacks.map((message) => (isJson ? jsonLine('error', 'stack', { message }) : message)),
    ...(isJson ? events.map(({ event, failed, ...fields }) => jsonLine(failed ? 'error' : 'info', event, fields)) : []),
  ];
  if (messages.length > 0) process.stderr.write(`${messages.join('\n')}\n`);
  // Success sets nothing, as output that was lost on the way has set a code.
  if (problems.length > 0 && !isOneOfMany) process.exitCode = exitCodeOf(problems);
}

/** Only the frames: a driver's error may carry a password in its message or its properties. */
function stackOf(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  const frames = error.stack?.split('\n').filter((line) => /^\s+at /.test(line)) ?? [];
  return [error.name, ...frames, ...(error.cause ? [`caused by ${stackOf(error.cause)}`] : [])].join('\n');
}

export function failed(problems: Problem[], errors: unknown[] = []) {
  return { json: { exitCode: exitCodeOf(problems), problems }, text: '', problems, errors };
}

/** A run that throws may also have failed to record or alert that. */
export function thrown(error: unknown): Outcome {
  return { ...failed(problemsOf(error), [error]), warnings: (error as { warnings?: Problem[] } | undefined)?.warnings };
}

interface Report extends Pick<Outcome, 'warnings' | 'problems' | 'errors'> {
  resources: { resource: string; notices: string[] }[];
  notices: string[];
}

/** The outcome of a library call that reports on each resource. */
export function reported(report: Report, text: string, notes: string[] = []): Outcome {
  const { resources, notices, warnings, problems, errors } = report;
  const own = resources.flatMap(({ resource, notices }) => notices.map((notice) => `${resource}: ${notice}`));
  return { json: report, text, notes: [...own, ...notices, ...notes], warnings, problems, errors };
}
