import { variablePrefix } from '../../../model/names.ts';
import { messageOf } from '../../../model/problem.ts';
import type { Engine } from '../engine.ts';
import { isNetworkFault } from '../network.ts';

export const GRANT = 'grant SELECT to the user, or set status: retired in the contract';
export const OWN_SQL = "check the view, or the contract's query or das.filter; they use the source's own names and SQL";

/** What an engine's errors mean. The patterns are tried on `code: message`. */
export interface Errors {
  codeOf(error: unknown): unknown;
  transient: RegExp;
  /** The server, or this user, has too many connections. */
  full?: RegExp;
  badLogin: RegExp;
  help: [RegExp, string][];
}

export function advice(errors: Errors, source: string): Required<Pick<Engine, 'isTransient' | 'isFull' | 'help'>> {
  const prefix = variablePrefix(source);
  const shows = (error: unknown, pattern: RegExp) => pattern.test(`${errors.codeOf(error)}: ${messageOf(error)}`);
  return {
    isTransient: (error) => isNetworkFault(error) || shows(error, errors.transient),
    isFull: (error) => errors.full !== undefined && shows(error, errors.full),
    help: (error) =>
      errors.help.find(([pattern]) => shows(error, pattern))?.[1] ??
      (shows(error, errors.badLogin) ? `check the login in .env: ${prefix}USERNAME and ${prefix}PASSWORD` : undefined),
  };
}
