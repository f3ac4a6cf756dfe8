import { STATUS_CODES } from 'node:http';
import { type DasError, failure, messageOf, systemCode } from '../../model/problem.ts';
import type { SourceContext } from '../../model/source.ts';
import { type HttpResponse, header } from './message.ts';
import { TIMED_OUT, TOO_LARGE } from './transport.ts';

const EXCERPT_LENGTH = 300;
/** These can hold a row's key, which may be classified. */
const HOLDS_VALUES = /(?<=[?&](?:\$|%24)(?:filter|skiptoken)=)[^&]+/g;
const HELP_BY_CODE: [RegExp, string][] = [
  [new RegExp(TIMED_OUT), 'raise timeout in _source.yml, or ask for smaller pages'],
  [new RegExp(TOO_LARGE), 'ask for smaller pages, or raise max_response_mb in _source.yml'],
  [/ALTNAME/, 'use the host name that the certificate gives'],
  [/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/, "set ca_file in _source.yml to the PEM file of the server's authority"],
  [/INVALID_ARG/, 'check headers and auth in _source.yml: a header cannot hold a line break'],
];
const CHECK_ADDRESS = 'check the address in _source.yml, the network and HTTPS_PROXY, then run the same command again';
const HELP_BY_STATUS: Record<number, string> = {
  401: 'check auth in _source.yml, and its values in .env',
  403: 'check that this login may read it',
  404: "check the endpoint in _source.yml, and the contract's path or entity set",
  407: 'put the login for the proxy in HTTPS_PROXY, as in http://user:password@proxy:8080',
  429: 'set requests_per_second in _source.yml, or run it again later',
};

/** No cause is attached, as `--debug` would print it with its secrets. */
export function httpFailure({ redact }: SourceContext, url: URL, what: string, help?: string, said?: string): DasError {
  const details = said ? [`the server said: ${redact(said).slice(0, EXCERPT_LENGTH)}`] : undefined;
  return failure('sourceFailed', redact(`${url.href.replace(HOLDS_VALUES, '…')} ${what}`), {
    details,
    help: help && redact(help),
  });
}

export function unanswered(context: SourceContext, url: URL, error: unknown, otherwise = CHECK_ADDRESS): DasError {
  const [, help = otherwise] = HELP_BY_CODE.find(([code]) => code.test(systemCode(error) ?? '')) ?? [];
  return httpFailure(context, url, `failed: ${messageOf(error).trim()}`, help);
}

export function refused(context: SourceContext, response: HttpResponse, help?: string): DasError {
  const { url, status, body } = response;
  const wait = header(response, 'retry-after');
  const what = `answered ${status} ${STATUS_CODES[status] ?? ''}`.trim() + (wait ? `, with Retry-After: ${wait}` : '');
  const usual = HELP_BY_STATUS[status] ?? (status >= 500 ? 'run the same command again later' : undefined);
  return httpFailure(context, url, what, help ?? usual, prose(context.redact(body.toString('utf8', 0, 2 ** 16))));
}

/** An error page without its markup, on one line. */
function prose(text: string): string {
  const words = text.trimStart().startsWith('<')
    ? text.replace(/<(style|script)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ')
    : text;
  return words.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
