import { innermost, isNumeric, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { identifier } from '../model/sql.ts';
import { isJson } from './json-text.ts';
import { limitsOf } from './limits.ts';

/** One way in which a row can break its contract. */
export interface Rule {
  column: Column;
  /** The table's column or split list, where `column` is a part of it. */
  within?: Column;
  kind: 'type' | 'path' | 'required' | 'limit' | 'several' | 'nested';
  /** A limit's key under `logicalTypeOptions`. */
  option?: string;
  /** True where the row breaks it. */
  broken: string;
  /** Follows the value: `"x" is not a date`. */
  reason: string;
}

export function rulesOf(
  column: Column,
  landed: string,
  text: string,
  { value = identifier(column.name), mayBeAbsent = false, mayBeError = false },
): Rule[] {
  const { type } = column;
  const rules: Rule[] = [];
  if (type.kind !== 'text' || type.maxLength !== undefined) {
    const name = column.members ? 'object' : column.item ? 'array' : typeName(type);
    const mark =
      column.reading.decimalMark && isNumeric(column.item ? type : innermost(type))
        ? ` with the decimal mark "${column.reading.decimalMark}"`
        : '';
    const reason = type.kind === 'json' ? 'is not JSON' : `is not ${/^[aeio]/.test(name) ? 'an' : 'a'} ${name}${mark}`;
    rules.push({ column, kind: 'type', broken: `${value} IS NULL AND ${text} IS NOT NULL`, reason });
  } else if (mayBeError) {
    rules.push({
      column,
      kind: 'type',
      broken: `${value} IS NULL AND ${text} IS NOT NULL`,
      reason: 'is an error cell',
    });
  }
  if (column.path.length > 0) {
    rules.push({
      column,
      kind: 'path',
      broken: `trim(${landed}) <> '' AND NOT ${isJson(landed)}`,
      reason: `is read from ${column.fields[0]}, which holds no JSON`,
    });
  }
  if (column.required && !mayBeAbsent)
    rules.push({ column, kind: 'required', broken: `${text} IS NULL`, reason: 'is empty, but required' });
  return [...rules, ...limitsOf(column, value).map((limit): Rule => ({ column, kind: 'limit', ...limit }))];
}
