import { MAX_PRECISION, parseType, type ScalarType } from '../../../model/column-type.ts';
import { failure } from '../../../model/problem.ts';
import type { SqlColumn } from '../engine.ts';
import { parseStamp, type Stamp } from '../stamp.ts';

/** What a source's type means to das. */
export interface Meaning extends Pick<SqlColumn, 'order'> {
  /** Absent for numbers that only their values can give a type. */
  type?: ScalarType;
  remark?: string;
  /** Digits of a second. */
  fraction?: number;
  /** A LOB, of which few are fetched at a time. */
  isLong?: boolean;
  /** A date that can be empty without being NULL. */
  mayBeBlank?: boolean;
  /** The server raises it with every change to its row. */
  isVersion?: boolean;
  /** It has no exact text, and is left out. */
  isUnreadable?: boolean;
}

export interface TypedColumn extends SqlColumn, Meaning {
  /** The type's name, without its sizes. */
  base: string;
  description?: string;
}

export function meaning(type: string, order?: SqlColumn['order'], more?: Meaning): Meaning {
  return { type: parseType(type) as ScalarType, order, ...more };
}

export const textOfLength = (length?: number) => (length ? `varchar(${length})` : 'varchar');

/** The scale may be negative, or exceed the precision. */
export function decimalOf(precision: number, scale: number): Meaning {
  const digits = Math.max(precision - Math.min(scale, 0), scale);
  const order = scale > 0 ? 'decimal' : 'integer';
  return digits > MAX_PRECISION ? { order } : meaning(`decimal(${digits},${Math.max(scale, 0)})`, order);
}

function unfit({ name, declared }: SqlColumn, text: string): never {
  throw failure('badContract', `${name} is ${declared} in the source, and cannot be compared with ${text}`, {
    help: "check das.initial, and the column's physicalType",
  });
}

/** These three check a bound before it enters SQL without quotes. */
export function numberFor(column: SqlColumn, text: string): string {
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? text : unfit(column, text);
}

export function hexFor(column: SqlColumn, text: string): string {
  return /^\\x([\da-f]*)$/.exec(text)?.[1] ?? unfit(column, text);
}

export function stampFor(column: SqlColumn, text: string): Stamp {
  return parseStamp(text) ?? unfit(column, text);
}
