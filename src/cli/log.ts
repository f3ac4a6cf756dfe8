import type { Problem } from '../model/problem.ts';
import { formatProblem, printable } from './output.ts';

export type LogFormat = 'text' | 'json';
type Level = 'info' | 'warning' | 'error';

/** A line of `--log-format json`. */
export function jsonLine(level: Level, event: string, fields: { message: string }): string {
  return JSON.stringify({ time: new Date().toISOString(), level, event, ...fields });
}

/** A note, a warning or an error, as it goes to stderr. */
export function logEntry(format: LogFormat | undefined, level: Level, entry: Problem | string): string {
  if (typeof entry !== 'string')
    return format === 'json'
      ? jsonLine(level, 'problem', entry)
      : formatProblem(entry, level === 'error' ? level : 'warning');
  if (format === 'json') return jsonLine(level, 'note', { message: entry });
  return `${level === 'info' ? 'note' : level}: ${printable(entry)}`;
}
