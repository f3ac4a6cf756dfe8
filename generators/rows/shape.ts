import { type ColumnType, type ExactType, isExact, rangeOf, scaleOf } from '../../src/model/column-type.ts';
import type { Column, Limits } from '../../src/model/contract.ts';
import { formatRange, TEXT_FORMATS, unitsAround } from '../../src/model/limit-values.ts';
import { META_TYPES } from '../../src/model/table-layout.ts';
import { rangePattern } from './range-pattern.ts';
import { type Spelling, spellingOf, unicodePattern } from './spellings.ts';

const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum'] as const;
export type Bounds = Partial<Record<(typeof BOUNDS)[number] | 'multipleOf', number>>;

/** A value as `das sql --json` and the library's `query` give it. */
export type Shape =
  | { type: 'boolean' }
  | { type: 'integer'; bounds: Bounds }
  /** JSON has no number for those in `words`. */
  | { type: 'number'; bounds: Bounds; words: string[] }
  | { type: 'string'; spelling?: Spelling; patterns: string[]; minLength?: number; maxLength?: number }
  | { type: 'array'; item: Field; minItems?: number; maxItems?: number; uniqueItems?: boolean }
  | { type: 'object'; members: Field[] };

export interface Field {
  name: string;
  type: ColumnType;
  description?: string;
  nullable: boolean;
  shape: Shape;
}

type Described = Pick<Column, 'name' | 'type'> & Partial<Column>;

export function fieldOf(column: Described): Field {
  const { name, type, description, required } = column;
  return { name, type, description, nullable: !required, shape: shapeOf(column) };
}

/** The columns that follow a contract's own in its table and in `__current`. */
export const VERSION_FIELDS = Object.entries(META_TYPES).map(([name, type]) => fieldOf({ name, type, required: true }));
export const VALID_TO = fieldOf({ name: '_valid_to', type: { kind: 'timestamptz' } });

function shapeOf({ name, type, limits = {}, members, item }: Described): Shape {
  if (isExact(type)) return exactShape(type, limits);
  switch (type.kind) {
    case 'boolean':
      return { type: 'boolean' };
    case 'float':
    case 'double':
      return floatShape(limits);
    case 'struct':
      return { type: 'object', members: (members ?? type.members).map(fieldOf) };
    case 'list': {
      const { minItems, maxItems, uniqueItems, items } = limits;
      const inner = fieldOf(item ?? { name, type: type.element, limits: items });
      return { type: 'array', item: inner, minItems, maxItems, uniqueItems };
    }
    case 'text': {
      const format = TEXT_FORMATS.get(limits.format ?? '');
      const patterns = [limits.pattern && unicodePattern(limits.pattern), format && `^${format}$`];
      const longest = Math.min(type.maxLength ?? Infinity, limits.maxLength ?? Infinity);
      const maxLength = longest === Infinity ? undefined : longest;
      return { type: 'string', patterns: patterns.flatMap((one) => one || []), minLength: limits.minLength, maxLength };
    }
    default:
      return { type: 'string', spelling: spellingOf(type), patterns: [] };
  }
}

function exactShape(type: ExactType, limits: Limits): Shape {
  const [scale, whole] = [scaleOf(type), rangeOf(type)];
  let [least, most] = whole;
  const narrow = (low = least, high = most) => {
    if (low > least) least = low;
    if (high < most) most = high;
  };
  narrow(...(formatRange(limits.format) ?? []).map((bound) => bound * 10n ** BigInt(scale)));
  if (limits.minimum) narrow(unitsAround(limits.minimum, scale)[1]);
  if (limits.maximum) narrow(undefined, unitsAround(limits.maximum, scale)[0]);
  if (limits.exclusiveMinimum) narrow(unitsAround(limits.exclusiveMinimum, scale)[0] + 1n);
  if (limits.exclusiveMaximum) narrow(undefined, unitsAround(limits.exclusiveMaximum, scale)[1] - 1n);

  if (type.kind === 'integer' && whole[1] < 2n ** 32n) {
    const step = Number(limits.multipleOf);
    const multipleOf = Number.isSafeInteger(step) && step > 0 ? step : undefined;
    return { type: 'integer', bounds: { minimum: Number(least), maximum: Number(most), multipleOf } };
  }
  return least === whole[0] && most === whole[1]
    ? { type: 'string', spelling: spellingOf(type), patterns: [] }
    : { type: 'string', patterns: [rangePattern(least, most, scale)] };
}

function floatShape(limits: Limits): Shape {
  const given = BOUNDS.map((bound) => [bound, Number(limits[bound])] as const).filter(([, at]) => Number.isFinite(at));
  const isOpen = (end: string) => !given.some(([bound]) => bound.toLowerCase().endsWith(end));
  const words = { NaN: given.length === 0, Infinity: isOpen('maximum'), '-Infinity': isOpen('minimum') };
  return {
    type: 'number',
    bounds: Object.fromEntries(given),
    words: Object.entries(words).flatMap(([word, isPossible]) => (isPossible ? word : [])),
  };
}
