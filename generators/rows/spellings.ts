import { type ColumnType, isExact, rangeOf, scaleOf, typeName } from '../../src/model/column-type.ts';
import { rangePattern } from './range-pattern.ts';

/** How the values of a type are written, where a row holds them as strings. */
export interface Spelling {
  name: string;
  pattern: string;
}

const MONTH_AND_DAY = String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31`;
const LEAP_YEAR = String.raw`\d{2,5}(?:0[48]|[2468][048]|[13579][26])|\d{0,3}(?:[02468][048]|[13579][26])00`;
const DAY = String.raw`(?:\d{4,7}-(?:${MONTH_AND_DAY})(?: \(BC\))?|(?:${LEAP_YEAR})-02-29|\d{4,7}-02-29 \(BC\))`;
const clock = (digits: number) => String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,${digits}})?`;

const PATTERNS: Partial<Record<ColumnType['kind'], string>> = {
  date: `${DAY}|-?infinity`,
  time: `${clock(6)}|24:00:00`,
  timestamp: `${DAY} ${clock(6)}|-?infinity`,
  timestamp_ns: `${DAY} ${clock(9)}|-?infinity`,
  timestamptz: String.raw`${DAY} ${clock(6)}\+00|-?infinity`,
  uuid: String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`,
  blob: '[ -~]*',
};

const known = new Map<string, Spelling | undefined>();

export function spellingOf(type: ColumnType): Spelling | undefined {
  const name = typeName(type);
  if (!known.has(name)) {
    const form = PATTERNS[type.kind];
    const pattern = isExact(type) ? rangePattern(...rangeOf(type), scaleOf(type)) : form && `^(?:${form})$`;
    known.set(name, pattern ? { name: name.replace(/[(,]/g, '_').replace(')', ''), pattern } : undefined);
  }
  return known.get(name);
}

/** A contract's pattern as the Unicode mode of JSON Schema reads it, which refuses needless escapes such as `\-`. */
export function unicodePattern(pattern: string): string | undefined {
  const strict = pattern.replace(/\\([ -~])/g, (escaped, character: string) =>
    /[a-z\d^$\\.*+?()[\]{}|/]/i.test(character) ? escaped : `\\x${character.charCodeAt(0).toString(16)}`,
  );
  // These are RE2's own, and would match other texts here.
  if (/\[:\^?[a-z]+:\]/.test(pattern)) return undefined;
  try {
    return new RegExp(strict, 'u') && strict;
  } catch {
    return undefined;
  }
}
