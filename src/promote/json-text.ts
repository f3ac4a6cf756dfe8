import { literal } from '../model/sql.ts';
import { replaced } from './expression.ts';

// DuckDB passes each fractional JSON number through a double, so numbers are turned into strings before it looks.
const STRING_BODY = String.raw`(?:[^"\\]|\\.)*`;
const NUMBER = '-?[0-9][0-9.eE+-]*';
const TOKEN = `"(${STRING_BODY})"|(${NUMBER})`;

export function withQuotedNumbers(json: string): string {
  return replaced(json, TOKEN, String.raw`"\1\2"`);
}

/** `"a"` becomes `"a|"` and `1.10` becomes `"|1.10"`, so that a string and a number stay apart. */
export function marked(json: string): string {
  return replaced(json, TOKEN, String.raw`"\1|\2"`);
}

function pointer(steps: readonly string[], suffix = ''): string {
  const step = (key: string) => (/^\d+$/.test(key) ? key : key.replaceAll('~', '~0').replaceAll('/', '~1') + suffix);
  return literal(steps.map((key) => `/${step(key)}`).join(''));
}

export function textAt(json: string, steps: readonly string[]): string {
  return `json_extract_string(${json}, ${pointer(steps)})`;
}

export function jsonAt(json: string, steps: readonly string[]): string {
  const found = `nullif(json_extract(${marked(json)}, ${pointer(steps, '|')})::VARCHAR, 'null')`;
  return replaced(found, String.raw`(")(${STRING_BODY})\|(")|"\|(${NUMBER})"`, String.raw`\1\2\3\4`);
}
