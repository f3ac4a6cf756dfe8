import type { SourceContext } from '../../model/source.ts';
import type { Address } from './address.ts';

/** A shorter token could be an ordinary value too. */
const TOKEN_LENGTH = 16;

const literally = (text: string) => text.replace(/\W/g, '\\$&');

/** Servers copy a request's key or token into the links of their records, and it must not land. */
export function withoutEchoes(
  body: Buffer,
  loginHeaders: string[],
  { secretParams }: Address,
  { redact }: SourceContext,
): Buffer {
  const tokens = loginHeaders
    .map((value) => value.slice(value.lastIndexOf(' ') + 1))
    .filter((token) => token.length >= TOKEN_LENGTH && redact(token) === '***')
    .flatMap((token) => [...new Set([token, encodeURIComponent(token), token.replaceAll('/', '\\/')])])
    .filter((token) => body.includes(token));
  const names = secretParams.map(([name]) => name).filter((name) => body.includes(name));
  if (tokens.length + names.length === 0) return body;

  let text = body.toString('latin1');
  for (const token of tokens) {
    // A next link is followed without such a parameter.
    const [, name] = new RegExp(`(?:[?&]|\\\\u0026)([\\w.-]+)=${literally(token)}`).exec(text) ?? [];
    if (name && !secretParams.some(([known]) => known === name)) secretParams.push([name, '***']);
    text = text.replaceAll(token, '***');
  }
  if (names.length > 0)
    text = text.replace(
      new RegExp(`(?<=(?:${names.map(literally).join('|')})(?:=|%3D|\\\\u003d))[^"\\s]+`, 'gi'),
      redact,
    );
  return Buffer.from(text, 'latin1');
}
