import { type ColumnType, MAX_PRECISION, type ScalarType } from '../../../model/column-type.ts';
import { isNamedLikeSecret, snakeCase } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { textOf } from './document.ts';
import type { Shape, ShapeOf } from './shape.ts';

const TEXT: ScalarType = { kind: 'text' };
const BIGINT: ScalarType = { kind: 'integer', name: 'bigint' };
/** Room for any amount, and for the digits of a 0.1 + 0.2 that a server worked out in binary. */
export const DECIMAL = { kind: 'decimal', precision: MAX_PRECISION, scale: 18 } as const;
const BY_FORMAT = new Map<unknown, ScalarType>([
  ['date', { kind: 'date' }],
  ['date-time', { kind: 'timestamptz' }],
  ['uuid', { kind: 'uuid' }],
  ['byte', { kind: 'blob' }],
  ['int64', BIGINT],
  ['uint64', { kind: 'integer', name: 'ubigint' }],
  ['decimal', DECIMAL],
]);
/** Generators call a .NET or Java decimal a `double`, and a sum of doubles is not exact. */
const MONEY_NAME =
  /(^|_)(amount|amt|price|cost|total|subtotal|balance|fee|tax|vat|revenue|salary|discount|debit|credit|net|gross|quantity|qty)(_|$)/;
/** How Pydantic describes a Decimal, which it sends as text. */
const DECIMAL_PATTERN = '^(?!^[-+.]*$)[+-]?0*';

/** `canSayNull` is false for OpenAPI 2.0, where a required field may well be null. */
export function fieldsOf(record: Shape, shapeOf: ShapeOf, canSayNull: boolean): FieldFacts[] {
  return [...record.members].flatMap(([name, schema]) => {
    const shape = shapeOf(schema);
    const { writeOnly, description } = shape.keywords;
    // A password stays, so that bootstrap excludes it in case it does come.
    if (writeOnly === true && !isNamedLikeSecret(name)) return [];
    const isAlwaysSent = record.required.has(name) && writeOnly !== true;
    return {
      name,
      type: typeOf(shape, name, shapeOf),
      required: isAlwaysSent && canSayNull && !shape.nullable,
      description: textOf(description),
      properties: isAlwaysSent ? undefined : { 'das.sparse': true },
    };
  });
}

export function typeOf(shape: Shape, name: string, shapeOf: ShapeOf): ColumnType {
  if (shape.kind !== 'array') return scalarOf(shape, name);
  const element = scalarOf(shapeOf(shape.element), name);
  return element.kind === 'json' ? element : { kind: 'list', element };
}

function scalarOf({ kind, keywords: { format, multipleOf, pattern } }: Shape, name: string): ScalarType {
  switch (kind) {
    case 'boolean':
      return { kind };
    case 'integer':
      return format === 'uint64' ? { kind: 'integer', name: 'ubigint' } : BIGINT;
    case 'number': {
      const places = /^0\.(\d{1,18})$/.exec(String(multipleOf))?.[1]?.length;
      if (places) return { ...DECIMAL, scale: places };
      if (format === 'int32' || format === 'int64') return BIGINT;
      return (format === 'float' || format === 'double') && !MONEY_NAME.test(snakeCase(name))
        ? { kind: 'double' }
        : DECIMAL;
    }
    case 'string':
      return BY_FORMAT.get(String(pattern).startsWith(DECIMAL_PATTERN) ? 'decimal' : format) ?? TEXT;
    case 'scalar':
      return TEXT;
    default:
      return { kind: 'json' };
  }
}
