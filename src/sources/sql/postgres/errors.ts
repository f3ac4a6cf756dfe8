import { messageOf, systemCode } from '../../../model/problem.ts';
import type { Errors } from '../advice.ts';

/** The server's rules let this user in by no such route. */
const NOT_ADMITTED = '28000';
const TLS_FAULT = /certificate|\bSSL\b|\bTLS\b/i;

const offersNoTls = (error: unknown) => messageOf(error).includes('does not support SSL');

/** Whether the same login could work with encryption switched the other way. */
export function dependsOnTls(error: unknown): boolean {
  return systemCode(error) === NOT_ADMITTED || TLS_FAULT.test(messageOf(error));
}

/** Of two failed tries, the one that got further. */
export function moreTelling(first: unknown, second: unknown): unknown {
  return offersNoTls(second) || (systemCode(second) === NOT_ADMITTED && !offersNoTls(first)) ? first : second;
}

export function inPlainWords(error: unknown): unknown {
  return /client password must be/.test(messageOf(error))
    ? new Error('the server asks for a password, and none is set')
    : error;
}

export const errors: Errors = {
  // A broken connection, a conflict with a standby's recovery, a deadlock, no free connection, a restart.
  transient: /^(08...|40001|40P01|53300|57P0[1235]):|^\w*: (Connection terminated|timeout expired)/,
  full: /^53300:/,
  badLogin: /^28...:|password/i,
  help: {
    // A refusal by pg_hba.conf mentions SSL too.
    connecting: [
      [
        new RegExp(`^(?!28...:).*(${TLS_FAULT.source})`, 'is'),
        "check sslmode and sslrootcert in the source's endpoint",
      ],
    ],
    reading: [
      [/^42501:/, 'grant SELECT to the user, or leave the field out with das.exclude'],
      [/^(25006|0A000):/, 'das only reads: a query, and the functions that it calls, must change nothing'],
      [
        /^(42|22)...:/,
        "check the view, or the contract's query, das.filter, das.cursor and das.initial; they use the source's own names",
      ],
      [/^55000:/, 'if it is a materialized view, refresh it; or set status: retired in its contract'],
      [
        /^57014:/,
        'if statement_timeout ended it, raise that for the user or lower rows in das.slices; then run the same command again',
      ],
    ],
  },
};
