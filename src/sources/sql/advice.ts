import { variablePrefix } from '../../model/names.ts';
import { messageOf, systemCode } from '../../model/problem.ts';
import type { Engine } from './engine.ts';

export const GRANT = 'grant SELECT to the user, or set status: retired in the contract';
export const OWN_SQL = "check the view, or the contract's query or das.filter; they use the source's own names and SQL";

/** The operating system's words for a link that failed. */
const NETWORK_FAULT = /^(ECONN(RESET|REFUSED|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENETRESET|EAI_AGAIN)$/;

export type Help = [pattern: RegExp, nextStep: string][];

/** What an engine's errors mean. The patterns are tried on `code: message`. */
export interface Errors {
  /** Where the code is not the error's `code`. */
  codeOf?(error: unknown): unknown;
  transient?: RegExp;
  /** The server, or this user, has too many connections. */
  full?: RegExp;
  badLogin?: RegExp;
  /** By stage, where a code or a word means one thing while connecting and another while reading. */
  help: Help | { connecting: Help; reading: Help };
}

export function advice(errors: Errors, source: string): Pick<Engine, 'isTransient' | 'isFull' | 'help'> {
  const { codeOf = systemCode, transient, full, badLogin, help } = errors;
  const prefix = variablePrefix(source);
  const login = `check the login in .env: ${prefix}USERNAME and ${prefix}PASSWORD`;
  const shows = (error: unknown, pattern?: RegExp) =>
    pattern?.test(`${codeOf(error) ?? ''}: ${messageOf(error)}`) ?? false;
  return {
    isTransient: (error) => NETWORK_FAULT.test(systemCode(error) ?? '') || shows(error, transient),
    isFull: (error) => shows(error, full),
    help(error, during) {
      const [, step] = (Array.isArray(help) ? help : help[during]).find(([pattern]) => shows(error, pattern)) ?? [];
      return step ?? (during === 'connecting' && shows(error, badLogin) ? login : undefined);
    },
  };
}
