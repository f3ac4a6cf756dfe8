import { InvalidArgumentError } from 'commander';
import type { LogFormat } from './log.ts';

export interface GlobalOptions {
  workspace?: string;
  json?: boolean;
  debug?: boolean;
  quiet?: boolean;
  wait?: number;
  logFormat?: LogFormat;
}

export const SELECTOR = ['[selector...]', '<source> or <source>.<resource>, with globs (default: everything)'] as const;

export const NO_ALERTS = ['--no-alerts', 'send no alert and no ping'] as const;

export const ALLOW_HISTORY_LOSS = [
  '--allow-history-loss',
  'build a table without the versions of pruned loads',
] as const;

export const collect = (value: string, previous: string[] = []) => [...previous, value];

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}
