import { type ColumnType, type ExactType, isExact, rangeOf, scaleOf, typeName } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { inUnits, unitsAround } from '../model/limit-values.ts';
import { literal } from '../model/sql.ts';
import { exactNumber, shortestDouble } from './convert-number.ts';
import { bind } from './expression.ts';

// Left to itself, DuckDB compares numbers of two types as doubles, or throws where no decimal holds both.
// So each bound is first brought to the column's own type here.

export type Comparison = '<' | '<=' | '>' | '>=';

/** True where `value comparison bound`. The workspace has checked that the bound suits the type. */
export function compared(
  value: string,
  comparison: Comparison,
  bound: string,
  { type, reading }: Pick<Column, 'type' | 'reading'>,
): string {
  if (isExact(type)) return comparedExactly(value, comparison, bound, type);
  const against = (limit: string) => `${value} ${comparison} ${limit}`;
  if (type.kind === 'float' || type.kind === 'double') {
    const nearest = type.kind === 'float' ? Math.fround(Number(bound)) : Number(bound);
    return `(isnan(${value}) OR ${against(`'${nearest}'::${type.kind}`)})`;
  }
  if (type.kind === 'time') return against(`${literal(bound)}::TIME`);
  const hasZone = /[ T].*[Z+-]/.test(bound);
  // DuckDB reads an offset only after seconds.
  const moment = literal(bound.replace(/([ T]\d\d:\d\d)(?=[Z+-])/, '$1:00'));
  const inUtc = hasZone ? `${moment}::TIMESTAMPTZ::TIMESTAMP` : `${moment}::TIMESTAMP`;
  if (type.kind === 'timestamptz')
    return against(`timezone(${literal((!hasZone && reading.defaultTimezone) || 'UTC')}, ${inUtc})`);
  // Dates reach further than timestamps.
  if (type.kind === 'date')
    return `coalesce(TRY_CAST(${value} AS TIMESTAMP) ${comparison} ${inUtc}, ${against(`${inUtc}::DATE`)})`;
  if (type.kind !== 'timestamp_ns') return against(inUtc);
  const fine = `TRY_CAST(${hasZone ? inUtc : moment} AS TIMESTAMP_NS)`;
  return `coalesce(${against(fine)}, ${value}::TIMESTAMP ${comparison} ${inUtc})`;
}

function comparedExactly(value: string, comparison: Comparison, bound: string, type: ExactType): string {
  const [floor, ceiling] = unitsAround(bound, scaleOf(type));
  const units = ['<', '>='].includes(comparison) ? ceiling : floor;
  const [least, most] = rangeOf(type);
  if (units < least || units > most)
    return units > most === comparison.startsWith('<') ? `${value} IS NOT NULL` : 'false';
  const digits = String(units < 0n ? -units : units).padStart(scaleOf(type) + 1, '0');
  const point = digits.length - scaleOf(type);
  const text = `${units < 0n ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.$/, '');
  return `${value} ${comparison} '${text}'::${typeName(type)}`;
}

/** True where the value is no whole multiple of the step. A binary float counts as its shortest decimal digits. */
export function isOffStep(value: string, step: string, type: ColumnType): string {
  if (!isExact(type)) {
    const scale = Math.min(String(inUnits(step, 0)[1]).length - 1, 38);
    const decimal = { kind: 'decimal', precision: 38, scale } as const;
    const digits = `to_json(${type.kind === 'float' ? shortestDouble(value) : value})::VARCHAR`;
    const exact = bind(digits, '"#number"', (text) => exactNumber(text, decimal, { allowLossy: false }));
    return `coalesce(${bind(exact, '"#exact"', (number) => isOffStep(number, step, decimal))}, ${value} IS NOT NULL)`;
  }
  const [numerator, denominator] = inUnits(step, scaleOf(type));
  const units = numerator / greatestDivisor(numerator, denominator);
  if (units > rangeOf({ kind: 'integer', name: 'hugeint' })[1]) return `${value} <> 0`;
  return `${scaleOf(type) ? `replace(${value}::VARCHAR, '.', '')` : value}::HUGEINT % '${units}'::HUGEINT <> 0`;
}

function greatestDivisor(a: bigint, b: bigint): bigint {
  return b === 0n ? a : greatestDivisor(b, a % b);
}
