import { type ColumnType, isExact, isScalar, type ScalarType } from '../../model/column-type.ts';
import type { Carried, Refusal } from '../../model/publisher.ts';
import { asJson, asText, digitsOver, finerThanMilliseconds, TEXT } from '../values.ts';

const DIGITS = 15;
const LONGEST_TEXT = 32_767;
const DAY = 86_400_000;
const SERIAL_OF_1970 = 25_569;

const TIME_FORMATS: Record<string, string> = {
  date: 'yyyy-mm-dd',
  time: '[hh]:mm:ss',
  timestamp: 'yyyy-mm-dd hh:mm:ss',
  timestamp_ns: 'yyyy-mm-dd hh:mm:ss',
  timestamptz: 'yyyy-mm-dd hh:mm:ss',
};

function refusals(value: string, type: ScalarType): Refusal[] {
  if (isExact(type)) return [[digitsOver(DIGITS, value), `has more than Excel's ${DIGITS} digits; cast it to VARCHAR`]];
  if (type.kind === 'double' || type.kind === 'float') return [[`NOT isfinite(${value})`, 'is not finite']];
  const fine: Refusal = [finerThanMilliseconds(value), "is finer than Excel's milliseconds"];
  if (type.kind === 'time') return [fine];
  // Before March 1900, Excel counts a day that never was.
  const isOutside = `TRY_CAST(${value} AS DATE) NOT BETWEEN '1900-03-01' AND '9999-12-31'`;
  return type.kind === 'boolean' ? [] : [[isOutside, "is outside Excel's calendar"], fine];
}

/** What is no number, truth value or time is text. A cell with an empty text is an empty cell. */
export function carry(value: string, type: ColumnType): Carried {
  if (isScalar(type) && !['text', 'uuid', 'blob', 'json'].includes(type.kind))
    return { value, type, refusals: refusals(value, type) };
  const text = isScalar(type) ? asText(value, type) : asJson(value, type);
  // Excel counts UTF-16 units.
  const units = String.raw`length(regexp_replace(${text}, '[\x{10000}-\x{10FFFF}]', '..', 'g'))`;
  const isLong = `strlen(${text}) > ${LONGEST_TEXT} AND ${units} > ${LONGEST_TEXT}`;
  return {
    value: `nullif(${text}, '')`,
    type: TEXT,
    refusals: [[isLong, "is longer than a cell's 32,767 characters"]],
  };
}

export const spell = (value: string, type: ScalarType) =>
  type.kind in TIME_FORMATS ? `epoch_ms(${value})::VARCHAR` : asText(value, type);

/** XML cannot hold these, or would change them, and Excel reads `_x000D_` as one of them. */
export const escaped = (text: string) =>
  text.replace(
    /(?![\t\n])[\p{Cc}\ufffe\uffff]|_(?=x[\da-f]{4})/giu,
    (one) => `_x${one.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );

/** A string is always a text cell, whatever it starts with. */
export function cellOf(text: string | null, { kind }: ColumnType): string | number | boolean | null {
  if (text === null) return null;
  if (kind === 'text') return escaped(text);
  if (kind === 'boolean') return text === 'true';
  return kind in TIME_FORMATS ? Number(text) / DAY + (kind === 'time' ? 0 : SERIAL_OF_1970) : Number(text);
}

/** Excel's general format would show a long whole number with an exponent. */
export function numberFormat(type: ColumnType): string | undefined {
  if (!isExact(type)) return TIME_FORMATS[type.kind];
  return type.kind === 'decimal' && type.scale > 0 ? `0.${'0'.repeat(Math.min(type.scale, 30))}` : '0';
}
