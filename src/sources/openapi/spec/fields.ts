import {
  type ColumnType,
  MAX_NESTING,
  MAX_PRECISION,
  MOST_MEMBERS,
  type ScalarType,
} from '../../../model/column-type.ts';
import { isNamedLikeSecret, snakeCase } from '../../../model/names.ts';
import type { FieldFacts } from '../../../model/source.ts';
import { textOf, Unusable } from './document.ts';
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

/** The way down into one field. In a large spec every schema leads to every other, so its members are counted. */
interface Walk {
  within: Shape[];
  budget: { members: number };
}

/** `canSayNull` is false for OpenAPI 2.0, where a required field may well be null. */
export function fieldsOf(record: Shape, shapeOf: ShapeOf, canSayNull: boolean, walk?: Walk): FieldFacts[] {
  return [...record.members].flatMap(([name, schema]) => {
    const shape = shapeOf(schema);
    const { writeOnly, description } = shape.keywords;
    // A password stays, so that bootstrap excludes it in case it does come.
    if (writeOnly === true && !isNamedLikeSecret(name)) return [];
    const isAlwaysSent = record.required.has(name) && writeOnly !== true;
    return {
      name,
      type: walk ? nestedType(shape, name, shapeOf, walk) : typeOf(shape, name, shapeOf, [record]),
      required: isAlwaysSent && canSayNull && !shape.nullable,
      description: textOf(description),
      properties: isAlwaysSent ? undefined : { 'das.sparse': true },
    };
  });
}

export function typeOf(shape: Shape, name: string, shapeOf: ShapeOf, within: Shape[] = []): ColumnType {
  const budget = { members: MOST_MEMBERS };
  try {
    const type = nestedType(shape, name, shapeOf, { within, budget });
    return budget.members < 0 ? { kind: 'json' } : type;
  } catch (error) {
    // A JSON column needs no schema, so a broken one inside it costs nothing.
    if (error instanceof Unusable) return { kind: 'json' };
    throw error;
  }
}

function nestedType(shape: Shape, name: string, shapeOf: ShapeOf, { within, budget }: Walk): ColumnType {
  if (within.includes(shape) || within.length > MAX_NESTING || budget.members < 0) return { kind: 'json' };
  const walk = { within: [...within, shape], budget };
  if (shape.kind === 'array') {
    const element = nestedType(shapeOf(shape.element), name, shapeOf, walk);
    return element.kind === 'json' ? element : { kind: 'list', element };
  }
  if (shape.kind !== 'object' || shape.keywords.additionalProperties) return scalarOf(shape, name);
  budget.members -= shape.members.size;
  const members = budget.members < 0 ? [] : fieldsOf(shape, shapeOf, false, walk);
  return members.length ? { kind: 'struct', members } : { kind: 'json' };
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
