import { quoted, refuse } from './term.ts';

/** The inside of a JSON string. Java takes stack for each repetition of a group, unless the group is possessive. */
export const STRING_BODY = String.raw`(?:[^"\\]++|\\.)*+`;

const withoutStack = (pattern: string) =>
  pattern
    .replaceAll(String.raw`(?:[^"\\]|\\.)*`, STRING_BODY)
    // "Any of these until that", where that ends the pattern.
    .replace(/^\^(\(\?:".*"\|\[\^"\]\))\*(\(\?:.*\))$/, '^(?:(?!$2)$1)*+$2');

const SPACES = String.raw`\t\n\f\r `;
const ESCAPES: Record<string, string> = {
  '\\s': `[${SPACES}]`,
  '\\S': `[^${SPACES}]`,
  '\\v': '\\x0B',
  '\\b': String.raw`(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`,
};
const SAME_ESCAPE = /^\\([dDwWtnrfAz]|x[\da-fA-F]{2}|x\{[\da-fA-F]+\}|[^\da-zA-Z])$/;
const ESCAPE = String.raw`\\x\{\w+\}|\\x\w\w|\\.`;
const IN_CLASS = new RegExp(String.raw`${ESCAPE}|\[:|.`, 'gsu');
const TOKEN = new RegExp(
  String.raw`${ESCAPE}|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?[^:)]*[:)]|\{\d+(?:,\d*)?\}|.`,
  'gsu',
);

/** A pattern of RE2 as one of Java. What the two read differently, and cannot be respelled, is refused. */
export function javaPattern(pattern: string): string {
  const unlike = (token: string) => refuse(`${token} in the pattern ${pattern}`);
  const escaped = (token: string) => ESCAPES[token] ?? (SAME_ESCAPE.test(token) ? token : unlike(token));
  const inClass = (token: string) => {
    if (token === '[:') return unlike(token);
    return token.startsWith('\\') ? escaped(token) : token.replace(/[[\]&]/, '\\$&');
  };
  const respelled = pattern.replace(TOKEN, (token) => {
    if (token.startsWith('\\')) return escaped(token);
    if (token.startsWith('[')) return `[${token.slice(1, -1).replace(IN_CLASS, inClass)}]`;
    if (/^\(\?i[:)]/.test(token)) return token.replace('i', 'iu');
    if (token.startsWith('(?')) return token === '(?:' ? token : unlike(token);
    return token === '$' ? '\\z' : token === '{' ? '\\{' : token;
  });
  return withoutStack(respelled);
}

/** Promote has a few dozen patterns, and uses them for every column. */
function remembering(spell: (pattern: string) => string): (pattern: string) => string {
  const known = new Map<string, string>();
  return (pattern) => known.get(pattern) ?? (known.set(pattern, spell(pattern)).get(pattern) as string);
}

/** With `(?d)`, a dot stops only at a line feed, as in RE2. */
export const regex = remembering((pattern) => quoted(`(?d)${javaPattern(pattern)}`));

export const wholeRegex = remembering((pattern) => quoted(`(?d)\\A(?:${javaPattern(pattern)})\\z`));

export function replacement(text: string): string {
  return quoted(text.replace(/\\(\d)|\$/g, (dollar, group) => (group ? `$${group}` : `\\${dollar}`)));
}
