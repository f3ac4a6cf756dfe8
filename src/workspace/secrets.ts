import { unescape as percentDecode } from 'node:querystring';
import { defaultsIn, loginSpan, SECRET_NAME, withoutReferences } from './variables.ts';

export const PLAIN_SECRET_HELP = "move it to .env, and write {{ env_var('NAME') }} in its place";

const MASK = '***';
/** The Base64 of a shorter secret would turn up in ordinary words. */
const BASE64_FROM = 6;
/** As in an ODBC, JDBC or libpq connection string. */
const KEYWORD_SECRET = /(?:^|[; ])(?:password|pwd) ?= ?([^;\s]+)/gi;
/** Names that some services give their key, and others a plain filter such as `code=SE`. */
export const LONG_KEY = /^(code|auth(orization)?|appid|signature|jwt)=[\w%+/=.-]{32}/i;

export interface Login {
  /** The URL with no user, password or secret parameter. */
  url: string;
  username?: string;
  password?: string;
  /** Secret parameters of the query string. */
  parameters: [string, string][];
}

/** Takes the credentials out of a URL. They come back decoded. */
export function splitLogin(url: string): Login {
  const span = loginSpan(url);
  const [username, ...password] = span ? url.slice(span.start, span.end).split(':') : [];
  const rest = span ? url.slice(0, span.start) + url.slice(span.end + 1) : url;
  const [, address = rest, query] = /^(.*?:\/\/.*?)\?(.*)$/s.exec(rest) ?? [];
  const pairs = query?.split('&') ?? [];
  const isSecret = (pair: string) =>
    SECRET_NAME.test(pair.split('=', 1)[0] ?? '') ||
    LONG_KEY.test(pair) ||
    percentDecode(pair).search(KEYWORD_SECRET) >= 0;
  const open = pairs.filter((pair) => !isSecret(pair));
  return {
    url: open.length ? `${address}?${open.join('&')}` : address,
    username: username === undefined ? undefined : percentDecode(username),
    password: password.length ? percentDecode(password.join(':')) : undefined,
    parameters: [...new URLSearchParams(pairs.filter(isSecret).join('&'))],
  };
}

export function secretsInUrl(url: string): string[] {
  const { password = '', parameters } = splitLogin(url);
  const keywords = [...url.matchAll(KEYWORD_SECRET)].map(([, value = '']) => value);
  return [password, ...parameters.map(([, value]) => value), ...keywords].filter(Boolean);
}

export function hasLiteralSecret(template: string): boolean {
  const isSecret = ([variable, value]: [string, string]) =>
    value && (SECRET_NAME.test(variable) || hasLiteralSecret(value));
  return defaultsIn(template).some(isSecret) || secretsInUrl(withoutReferences(template, '')).length > 0;
}

/** The URL with no credentials. */
export function shownUrl(template: string): string {
  const url = /^abfss?:\/\/[\w-]+@[^?]*$/i.test(template) ? template : splitLogin(template).url;
  return hasLiteralSecret(url) ? (/^[\w+.-]+:\/\//.exec(url)?.[0] ?? '') + MASK : url;
}

/** Takes secrets out of text, however a URL, a form, JSON or HTML has escaped their characters. */
export function redactor(secrets: Iterable<string>): (text: string) => string {
  const patterns = new Map<string, RegExp>();
  const patternOf = (secret: string) => {
    const pattern = patterns.get(secret) ?? new RegExp(secret.replace(/[^a-z\d]/giu, spellings), 'g');
    patterns.set(secret, pattern);
    return pattern;
  };
  return (text) =>
    [...secrets]
      .filter(Boolean)
      .flatMap((secret) => (secret.length < BASE64_FROM ? secret : [secret, inBase64(secret)]))
      .sort((a, b) => b.length - a.length)
      .reduce((masked, secret) => masked.replace(patternOf(secret), MASK), text);
}

function inBase64(secret: string): string {
  return Buffer.from(secret).toString('base64').replace(/=+$/, '');
}

/** A pattern for one character. */
function spellings(character: string): string {
  const eitherCase = (hex: string) => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const itself = units.map((unit) => `\\u${unit}`).join('');
  const json = units.map((unit) => `\\\\u${eitherCase(unit)}`).join('');
  const percent = eitherCase(Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'));
  return `(?:${percent}|${json}|&#?\\w{2,7};|\\\\?${itself}${character === ' ' ? '|\\+' : ''})`;
}
