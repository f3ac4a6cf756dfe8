import { variablePrefix } from '../../../model/names.ts';
import { type DasError, failure, messageOf, systemCode } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';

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

export function connectFailure(error: unknown, origin: string, { name, redact }: SourceContext): DasError {
  const cause = /client password must be/.test(messageOf(error))
    ? 'the server asks for a password, and none is set'
    : messageOf(error);
  const prefix = variablePrefix(name);
  const help =
    systemCode(error)?.startsWith('28') || /password/i.test(cause)
      ? `check the login in .env: ${prefix}USERNAME and ${prefix}PASSWORD`
      : TLS_FAULT.test(cause)
        ? "check sslmode and sslrootcert in the source's endpoint"
        : "check the source's endpoint, and that the server is up";
  return failure('sourceFailed', `connecting to ${origin} failed: ${redact(cause)}`, { help }, error);
}

const READ_HELP: [RegExp, string][] = [
  [/^42501$/, 'grant SELECT to the user, or leave the field out with das.exclude'],
  [
    /^(42|22)/,
    "check the view, or the contract's das.filter, das.cursor and das.initial; they use the source's own names",
  ],
  [/^55000$/, 'if it is a materialized view, refresh it; or set status: retired in its contract'],
  [/^57014$/, 'if statement_timeout ended it, raise that for the user; then run the same command again'],
];

export function readFailure(error: unknown, origin: string, { redact }: SourceContext): DasError {
  const [, help = 'nothing of this read was kept; run the same command again'] =
    READ_HELP.find(([codes]) => codes.test(systemCode(error) ?? '')) ?? [];
  return failure('sourceFailed', `reading from ${origin} failed: ${redact(messageOf(error))}`, { help }, error);
}
