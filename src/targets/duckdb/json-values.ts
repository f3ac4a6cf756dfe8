import {
  DuckDBBlobValue,
  DuckDBDateValue,
  DuckDBIntervalValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTypeId,
  type DuckDBValueConverter,
  type Json,
  JsonDuckDBValueConverter,
} from '@duckdb/node-api';

/** The shortest decimal that is this 32-bit float: 0.1, and not 0.10000000149011612. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) return shorter;
  }
  return Number(value.toPrecision(9));
}

/** The driver's JSON, except where that depends on the host's zone or shows another value than the one stored. */
export const toJson: DuckDBValueConverter<Json> = (value, type, convertNested) => {
  if (value instanceof DuckDBTimestampTZValue && value.isFinite) return `${new DuckDBTimestampValue(value.micros)}+00`;
  if (value instanceof DuckDBDateValue && !value.isFinite) return value.days > 0 ? 'infinity' : '-infinity';
  // The driver leaves a backslash bare, so that the four bytes of `\x00` would read as one.
  if (value instanceof DuckDBBlobValue)
    return Buffer.from(value.bytes)
      .toString('latin1')
      .replace(/[^ -~]|["'\\]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
  if (value instanceof DuckDBIntervalValue) return String(value);
  if (type.typeId === DuckDBTypeId.FLOAT && typeof value === 'number' && value !== 0 && Number.isFinite(value))
    return shortestFloat(value);
  return JsonDuckDBValueConverter(value, type, convertNested);
};
