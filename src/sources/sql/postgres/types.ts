import { isScalar, MAX_PRECISION, parseType, type ScalarType } from '../../../model/column-type.ts';
import { abridged } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { type Choice, openDecimal } from '../open-decimal.ts';
import type { CatalogColumn } from './catalog.ts';
import { NUMERIC_TYPES, type Sample } from './sample.ts';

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

function declaredDecimal({ base, modifier }: CatalogColumn): ScalarType | undefined {
  if (base !== 'numeric' || modifier < HEADER) return undefined;
  // The scale is an eleven-bit signed number, and since version 15 may be negative or exceed the precision.
  const scale = (((modifier - HEADER) & 0x7ff) ^ 1024) - 1024;
  const precision = Math.max(((modifier - HEADER) >> 16) - Math.min(scale, 0), scale);
  return precision <= MAX_PRECISION ? { kind: 'decimal', precision, scale: Math.max(scale, 0) } : undefined;
}

function numeric(column: CatalogColumn, sample: Sample): Choice {
  const { base, declared } = column;
  if (sample.special) {
    const remark = `${declared} in the source, with NaN or infinity, which no decimal holds, so it is kept as text.`;
    return { type: { kind: 'text' }, remark };
  }
  const exact = declaredDecimal(column);
  return exact ? { type: exact } : openDecimal(declared, sample, base === 'money' ? 2 : undefined);
}

function scalar(column: CatalogColumn, sample: Sample): Choice {
  const { base, modifier, declared, labels } = column;
  if (NUMERIC_TYPES.includes(base)) return numeric(column, sample);
  const shared = SHARED.includes(base) ? parseType(base) : undefined;
  if (shared && isScalar(shared)) return { type: shared };
  if (base === 'varchar' || base === 'bpchar')
    return { type: { kind: 'text', maxLength: modifier > HEADER ? modifier - HEADER : undefined } };
  if (base === 'oid') return { type: { kind: 'integer', name: 'bigint' } };
  return {
    type: { kind: 'text' },
    remark: labels.length
      ? `The enum ${declared}: ${abridged(labels, 20)}`
      : `${declared} in the source, kept as its text.`,
  };
}

export function fieldFacts(column: CatalogColumn, sample: Sample): FieldFacts {
  const { name, required, description, dimensions, declared } = column;
  const facts = { name, required, description: description ?? undefined };
  if (dimensions > 1 || sample.irregular) {
    const remark = `${declared} in the source, with several dimensions or its own bounds, so it is kept as JSON.`;
    return { ...facts, type: { kind: 'json' }, remark };
  }
  const { type, remark } = scalar(column, sample);
  return { ...facts, type: dimensions ? { kind: 'list', element: type } : type, remark };
}
