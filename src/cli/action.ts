import { setMaxListeners } from 'node:events';
import { inspect } from 'node:util';
import { type Command, InvalidArgumentError } from 'commander';
import type * as Library from '../index.ts';
import { exitCodeOf, type Problem, problemsOf } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import { type Entry, jsonLine, type LogFormat, logEntry } from './log.ts';
import { progressDisplay } from './progress.ts';

interface GlobalOptions {
  workspace?: string;
  json?: boolean;
  debug?: boolean;
  quiet?: boolean;
  wait?: number;
  logFormat?: LogFormat;
}

export interface Invocation<Options> {
  das: typeof Library;
  workspace(): Library.Workspace;
  args: string[];
  options: Options & GlobalOptions & Observer;
  /** Takes the progress bar off the terminal. */
  clear(): void;
}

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

export const collect = (value: string, previous: string[] = []) => [...previous, value];

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function withExample(command: Command, example: string): Command {
  return command.addHelpText('after', `\nExample:\n  ${example}`);
}

/** Where a command has many outcomes, the JSON of each is one line. */
export function report(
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
  process.exitCode = exitCodeOf(problems);
}

/** Only the frames: a driver's error may carry a password in its message or its properties. */
function stackOf(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  const frames = error.stack?.split('\n').filter((line) => /^\s+at /.test(line)) ?? [];
  return [error.name, ...frames, ...(error.cause ? [`caused by ${stackOf(error.cause)}`] : [])].join('\n');
}

export function failed(problems: Problem[], errors: unknown[] = []): Outcome {
  return { json: { exitCode: exitCodeOf(problems), problems }, text: '', problems, errors };
}

/** A run that throws may also have failed to record or alert that. */
export function thrown(error: unknown): Outcome {
  return { ...failed(problemsOf(error), [error]), warnings: (error as { warnings?: Problem[] } | undefined)?.warnings };
}

/** Wraps a command's work with what they all share. The library loads only now, which keeps `--help` quick. */
export function action<Options = object>(work: (invocation: Invocation<Options>) => Promise<Outcome> | Outcome) {
  return async function (this: Command): Promise<void> {
    const given = this.optsWithGlobals() as Options & GlobalOptions;
    const progress = progressDisplay(process.stderr, given.logFormat);
    const controller = new AbortController();
    // Every slice and request that is under way listens.
    setMaxListeners(0, controller.signal);
    // A second signal finds no handler, and ends the process at once.
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.once(signal, () => controller.abort(new DOMException(signal, 'AbortError')));
    let outcome: Outcome;
    try {
      const das = await import('../index.ts');
      const options = { ...given, signal: controller.signal, onProgress: given.quiet ? undefined : progress.show };
      outcome = await work({
        das,
        workspace: () => das.openWorkspace(given.workspace),
        args: this.args,
        options,
        clear: progress.clear,
      });
    } catch (error) {
      outcome = thrown(error);
    }
    progress.clear();
    report(outcome, given);
  };
}
