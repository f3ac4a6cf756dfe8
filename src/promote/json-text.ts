import { literal } from '../model/sql.ts';
import { bind, replaced } from './expression.ts';

// DuckDB passes each fractional JSON number through a double, so numbers are turned into strings before it looks.
const STRING_BODY = String.raw`(?:[^"\\]|\\.)*`;
const NUMBER = '-?[0-9][0-9.eE+-]*';
const TOKEN = `"(${STRING_BODY})"|(${NUMBER})`;
/** DuckDB's parser also takes a trailing comma, NaN and Infinity. */
const LENIENCY = String.raw`^(?:"${STRING_BODY}"|[^"])*(?:,\s*[\]}]|(?i:nan|inf))`;

/** Whether the text is JSON by RFC 8259. */
export function isJson(text: string): string {
  return `(json_valid(${text}) AND NOT regexp_matches(${text}, ${literal(LENIENCY)}))`;
}

export function withQuotedNumbers(json: string): string {
  return replaced(json, TOKEN, String.raw`"\1\2"`);
}

/** `"a"` becomes `"|a"` and `1.10` becomes `"1.10|"`, so that a string and a number stay apart. */
export function marked(json: string): string {
  return replaced(json, TOKEN, String.raw`"\2|\1"`);
}

export function unmarked(json: string): string {
  return replaced(json, String.raw`(")\|(${STRING_BODY}")|"(${NUMBER})\|"`, String.raw`\1\2\3`);
}

/** One text for all spacings, escapes and key orders of a value. It is part of the row hash's stored format. */
export function canonicalJson(json: string): string {
  return `json_normalize(${marked(`${json}::VARCHAR`)})`;
}

export function pointer(keys: readonly string[]): string {
  return literal(keys.map((key) => `/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`).join(''));
}

/** The string at a path. A fractional number would lose digits. */
export function textAt(json: string, steps: readonly string[]): string {
  return `json_extract_string(${json}, ${pointer(steps)})`;
}

/** The JSON at a path, or NULL for null. A fractional number would lose digits. */
export function rawAt(json: string, steps: readonly string[]): string {
  return `nullif(json_extract(${json}, ${pointer(steps)})::VARCHAR, 'null')`;
}

/** The JSON at a path, with every digit. */
export function jsonAt(json: string, steps: readonly string[]): string {
  const descend = (parent: string, step: string) => {
    const member = (owner: string) => `json_extract(${owner}, ${pointer([`|${step}`])})`;
    if (!/^\d+$/.test(step)) return member(parent);
    // Digits are a position in an array, and a key in an object.
    return bind(
      parent,
      '"#owner"',
      (owner) => `coalesce(json_extract(${owner}, ${pointer([step])}), ${member(owner)})`,
    );
  };
  return unmarked(`nullif(${steps.reduce(descend, marked(json))}::VARCHAR, 'null')`);
}

/** A list with the string of each member of marked JSON. A member is the first of its names that has a value. */
export function markedMembers(json: string, members: readonly (readonly string[])[]): string {
  const names = members.flat();
  const all = `json_extract_string(${json}, [${names.map((name) => pointer([`|${name}`])).join(', ')}])`;
  if (names.length === members.length) return all;
  const first = (list: string, own: readonly string[]) => own.map((name) => `${list}[${names.indexOf(name) + 1}]`);
  return bind(all, '"#named"', (list) => `[${members.map((own) => `coalesce(${first(list, own)})`).join(', ')}]`);
}

/** A JSON string's content, and any other JSON as it is. */
export function unquoted(json: string): string {
  return bind(
    json,
    '"#json"',
    (value) => `CASE WHEN prefix(${value}, '"') THEN ${textAt(value, [])} ELSE ${value} END`,
  );
}
