import { MAX_PRECISION, parseType, type ScalarType } from '../../../model/column-type.ts';
import { abridged } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import type { CatalogColumn } from './catalog.ts';

/** DuckDB holds every value of these, under the same name. Any other type is kept as PostgreSQL's own text. */
const SHARED = [
  'bool',
  'int2',
  'int4',
  'int8',
  'float4',
  'float8',
  'text',
  'uuid',
  'bytea',
  'json',
  'jsonb',
  'date',
  'time',
  'timestamp',
  'timestamptz',
];
/** A type modifier counts the four bytes of a value's length word. */
const HEADER = 4;
const SPARE_DIGITS = 3;
const LEAST_OPEN_SCALE = 10;

/** What a numeric column holds, where its declaration does not say. */
export interface NumericRange {
  whole: number;
  scale: number;
  finite: boolean;
}

function declaredDecimal({ base, modifier }: CatalogColumn): ScalarType | undefined {
  if (base !== 'numeric' || modifier < HEADER) return undefined;
  // The scale is an eleven-bit signed number, and since version 15 may be negative or exceed the precision.
  const scale = (((modifier - HEADER) & 0x7ff) ^ 1024) - 1024;
  const precision = Math.max(((modifier - HEADER) >> 16) - Math.min(scale, 0), scale);
  return precision <= MAX_PRECISION ? { kind: 'decimal', precision, scale: Math.max(scale, 0) } : undefined;
}

export function needsRange(column: CatalogColumn): boolean {
  return column.dimensions <= 1 && (column.base === 'money' || (column.base === 'numeric' && !declaredDecimal(column)));
}

function scalar(column: CatalogColumn, range?: NumericRange): { type: ScalarType; remark?: string } {
  const { base, modifier, declared, labels } = column;
  const exact = declaredDecimal(column) ?? (SHARED.includes(base) ? parseType(base) : undefined);
  if (exact && exact.kind !== 'list') return { type: exact };
  if (base === 'varchar' || base === 'bpchar')
    return { type: { kind: 'text', maxLength: modifier > HEADER ? modifier - HEADER : undefined } };
  if (base === 'oid') return { type: { kind: 'integer', name: 'bigint' } };
  if (!range) {
    return {
      type: { kind: 'text' },
      remark: labels.length
        ? `The enum ${declared}: ${abridged(labels, 20)}`
        : `${declared} in the source, kept as its text.`,
    };
  }
  const room = MAX_PRECISION - range.whole - SPARE_DIGITS;
  if (!range.finite || range.scale > room) {
    return {
      type: { kind: 'text' },
      remark: `${declared} in the source, with values that no decimal holds, so it is kept as text.`,
    };
  }
  // A scale this long comes from a division, and varies from row to row.
  const wanted =
    base === 'money' ? Math.max(range.scale, 2) : range.scale > LEAST_OPEN_SCALE ? range.scale + 4 : LEAST_OPEN_SCALE;
  const type = { kind: 'decimal', precision: MAX_PRECISION, scale: Math.min(wanted, room) } as const;
  return {
    type,
    remark: `${declared} in the source. The scale was chosen from its values; one that needs more stops the load.`,
  };
}

export function fieldFacts(column: CatalogColumn, range?: NumericRange): FieldFacts {
  const { name, required, description, dimensions } = column;
  const { type, remark } = scalar(column, range);
  const facts = { name, required, description: description ?? undefined };
  if (dimensions > 1)
    return {
      ...facts,
      type: { kind: 'json' },
      remark: `${column.declared} with ${dimensions} dimensions, kept as JSON arrays of text.`,
    };
  return { ...facts, type: dimensions ? { kind: 'list', element: type } : type, remark };
}
