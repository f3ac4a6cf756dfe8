import type { Reading } from '../model/contract.ts';
import { literal } from '../model/sql.ts';

export interface Conversion extends Reading {
  /** Gives NULL for a rare spelling too. DuckDB plans such SQL in half the time. */
  usualOnly?: boolean;
  /** Some value of the field is an object or a list, and not a string that only looks like one. */
  mayBeNested?: boolean;
}

/** Names a value, so that SQL can use it several times and compute it once. */
export function bind(value: string, name: string, body: (name: string) => string): string {
  return `list_transform([${value}], lambda ${name}: ${body(name)})[1]`;
}

export function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${literal(pattern)})`;
}

export function replaced(text: string, pattern: string, replacement: string): string {
  return `regexp_replace(${text}, ${literal(pattern)}, ${literal(replacement)}, 'g')`;
}

/** The element at a zero-based index; a list of one needs no lookup. */
export function pick(items: readonly (string | number)[], index: string): string {
  return new Set(items).size > 1 ? `[${items.join(', ')}][${index} + 1]` : String(items[0] ?? 'NULL');
}

export function anyOf(conditions: readonly string[]): string {
  return conditions.length ? `(${conditions.join('\n      OR ')})` : 'false';
}

export function list(items: readonly string[]): string {
  return items.join(',\n    ');
}
