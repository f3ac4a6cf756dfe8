import { isNumber, isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';
import { Binary, Decimal128, Double, Int32, Long, UUID } from 'mongodb';
import { type ColumnType, isExact, isScalar, rangeOf, type ScalarType } from '../../model/column-type.ts';
import type { Carried, Refusal } from '../../model/publisher.ts';
import { type Spelled, withoutExponent } from '../spelled-rows.ts';
import { asText, digitsOver, finerThanMilliseconds, refusalsIn } from '../values.ts';

const DECIMAL128_DIGITS = 34;

const isDate = ({ kind }: ScalarType) => ['date', 'timestamp', 'timestamptz', 'timestamp_ns'].includes(kind);

function refusals(value: string, type: ScalarType): Refusal[] {
  if (isExact(type) && String(rangeOf(type)[1]).length > DECIMAL128_DIGITS)
    return [[digitsOver(DECIMAL128_DIGITS, value), `has more than Decimal128's ${DECIMAL128_DIGITS} digits`]];
  if (!isDate(type)) return [];
  return [
    [`NOT isfinite(${value}) OR year(${value}) NOT BETWEEN 1 AND 9999`, 'is not in the years 1 to 9999'],
    [finerThanMilliseconds(value), "is finer than MongoDB's milliseconds"],
  ];
}

export const carry = (value: string, type: ColumnType): Carried => ({
  value,
  type,
  refusals: refusalsIn(value, type, refusals),
});

/** The text from which `toBson` makes a scalar. */
export const spell = (value: string, type: ScalarType) =>
  isDate(type) ? `epoch_ms(${value})::VARCHAR` : asText(value, type);

function jsonNumber(text: string) {
  if (/^-?\d{1,9}$/.test(text)) return new Int32(Number(text));
  if (/^-?\d{1,18}$/.test(text)) return Long.fromString(text);
  return isSafeNumber(text) ? new Double(Number(text)) : Decimal128.fromString(text);
}

/** A document is a Map, which keeps the order of its fields whatever their names. */
export function toBson(value: Spelled | undefined, type: ColumnType): unknown {
  if (value === null || value === undefined) return null;
  if (type.kind === 'list') return (value as Spelled[]).map((item) => toBson(item, type.element));
  if (type.kind === 'struct')
    return new Map(
      type.members.map(({ name, type }) => [name, toBson((value as Record<string, Spelled>)[name], type)]),
    );
  const text = value as string;
  if (isExact(type)) {
    const most = type.kind === 'integer' ? rangeOf(type)[1] : undefined;
    if (most === undefined || most >= 2n ** 63n) return Decimal128.fromString(text);
    return most < 2n ** 31n ? new Int32(Number(text)) : Long.fromString(text);
  }
  if (isDate(type)) return new Date(Number(text));
  switch (type.kind) {
    case 'boolean':
      return text === 'true';
    case 'float':
    case 'double':
      return new Double(Number(text));
    case 'uuid':
      return new UUID(text);
    case 'blob':
      return Binary.createFromBase64(text);
    case 'json':
      return parse(text, undefined, jsonNumber);
    default:
      return text;
  }
}

const withDigits = (_: string, value: unknown) =>
  (value instanceof Decimal128 || value instanceof Long) && isNumber(String(value))
    ? new LosslessNumber(String(value))
    : value;

/** The text that DuckDB reads as the same value. What has another shape than its column is NULL. */
export function fromBson(value: unknown, type: ColumnType): Spelled {
  if (value === null || value === undefined) return null;
  if (type.kind === 'list') return Array.isArray(value) ? value.map((item) => fromBson(item, type.element)) : null;
  if (!isScalar(type))
    return Object.fromEntries(
      type.members.map(({ name, type }) => [name, fromBson((value as Record<string, unknown>)[name], type)]),
    );
  if (type.kind === 'json') return stringify(value, withDigits) ?? null;
  if (value instanceof Date) return value.toJSON();
  if (value instanceof Binary && !(value instanceof UUID)) return value.toString('base64');
  return isExact(type) ? withoutExponent(String(value)) : String(value);
}
