import { discreet } from '../model/discreet.ts';
import { CODES, type Problem } from '../model/problem.ts';
import { formatProblem, printable } from './output.ts';

export type LogFormat = 'text' | 'json';
type Level = 'info' | 'warning' | 'error';

/** A note that may quote data comes with another that does not. */
export type Entry = Problem | string | { whole: string; discreet: string };

/** A line of `--log-format json`. */
export function jsonLine(level: Level, event: string, fields: { message: string }): string {
  return JSON.stringify({ time: new Date().toISOString(), level, event, ...fields });
}

/** A collector keeps its lines where no erasure reaches, so it gets what a run's record would. */
function forCollector(problem: Problem): Problem {
  if (problem.code === CODES.usage) return problem;
  const resource = /^[\w-]+\.[^\s:]+(?=: )/.exec(problem.message)?.[0];
  // Nothing tells here whether a contract failed on a row, or before any was read.
  const { stage: _, ...kept } = discreet(problem, resource, problem.code === CODES.badContract ? 'any' : undefined);
  return resource ? { ...kept, message: `${resource}: ${kept.message}` } : kept;
}

/** A note, a warning or an error, as it goes to stderr. */
export function logEntry({ logFormat, debug }: { logFormat?: LogFormat; debug?: boolean }, level: Level, entry: Entry) {
  const isJson = logFormat === 'json';
  if (typeof entry === 'object' && 'code' in entry) {
    if (isJson) return jsonLine(level, 'problem', debug ? entry : forCollector(entry));
    return formatProblem(entry, level === 'error' ? level : 'warning');
  }
  const message = typeof entry === 'string' ? entry : isJson && !debug ? entry.discreet : entry.whole;
  return isJson ? jsonLine(level, 'note', { message }) : `${level === 'info' ? 'note' : level}: ${printable(message)}`;
}
