import { Binary, type Document } from 'mongodb';
import { type ColumnType, MAX_NESTING, MAX_PRECISION, MOST_MEMBERS } from '../../model/column-type.ts';
import type { FieldFacts } from '../../model/source.ts';
import { isFixedShape } from '../profile/fixed-shape.ts';

const TYPES: Record<string, ColumnType> = {
  string: { kind: 'text' },
  ObjectId: { kind: 'text' },
  BSONSymbol: { kind: 'text' },
  boolean: { kind: 'boolean' },
  Int32: { kind: 'integer', name: 'bigint' },
  Long: { kind: 'integer', name: 'bigint' },
  Double: { kind: 'double' },
  Decimal128: { kind: 'decimal', precision: MAX_PRECISION, scale: 0 },
  Date: { kind: 'timestamptz' },
  UUID: { kind: 'uuid' },
  Binary: { kind: 'blob' },
};

function typeOf(value: NonNullable<Document[string]>): string {
  if (value instanceof Binary && value.sub_type === Binary.SUBTYPE_UUID) return 'UUID';
  if (Array.isArray(value)) return 'array';
  return value instanceof Date ? 'Date' : (value._bsontype ?? typeof value);
}

/** What the values at one place in the documents have been. */
export class ValueProfile {
  count = 0;
  readonly members = new Map<string, ValueProfile>();
  readonly #types = new Set<string>();
  readonly #depth: number;
  #objects = 0;
  #items: ValueProfile | undefined;
  /** Digits before and after the point, over all its numbers. Infinite where one is NaN or infinite. */
  #whole = 0;
  #scale = 0;

  /** The documents themselves are at 0. */
  constructor(depth = 0) {
    this.#depth = depth;
  }

  observe(value: Document[string]): void {
    this.count++;
    if (value === null || value === undefined) return;
    const type = this.#depth === 0 ? 'object' : typeOf(value);
    this.#types.add(type);
    if (['Int32', 'Long', 'Double', 'Decimal128'].includes(type)) this.#measure(value.toString());
    if (this.#depth > MAX_NESTING) return;
    if (type === 'array') for (const item of value) (this.#items ??= new ValueProfile(this.#depth + 1)).observe(item);
    if (type !== 'object' || (this.#depth > 0 && this.members.size > MOST_MEMBERS)) return;
    this.#objects++;
    for (const [name, inner] of Object.entries(value)) this.member(name).observe(inner);
  }

  member(name: string): ValueProfile {
    const profile = this.members.get(name) ?? new ValueProfile(this.#depth + 1);
    this.members.set(name, profile);
    return profile;
  }

  fields(): FieldFacts[] {
    return [...this.members].map(([name, member]) => {
      const { properties, ...proposal } = member.#propose();
      const sparse = member.count < this.#objects && { properties: { ...properties, 'das.sparse': true } };
      return { name, ...proposal, properties, ...sparse };
    });
  }

  #measure(number: string): void {
    const [, whole, fraction = '', exponent = 0] = /^-?(\d+)\.?(\d*)(?:e(.*))?$/i.exec(number) ?? [];
    this.#whole = Math.max(this.#whole, whole ? whole.length + Number(exponent) : Number.POSITIVE_INFINITY);
    this.#scale = Math.max(this.#scale, fraction.length - Number(exponent));
  }

  #propose(): Omit<FieldFacts, 'name'> {
    const [only, other] = this.#types;
    const counts = [...this.members].map(([name, { count }]): [string, number] => [name, count]);
    if (only === 'object' && !other && isFixedShape(this.#objects, counts))
      return { type: { kind: 'struct', members: this.fields() } };
    const items = only === 'array' && !other ? this.#items : undefined;
    const item = items && items.#types.size > 0 ? items.#propose() : undefined;
    // Only a typed list takes its items out of their wrappers.
    if (item && item.type.kind !== 'json')
      return { ...item, type: { kind: 'list', element: item.type }, properties: { 'das.typed': true } };
    return scalarOf(this.#types, this.#whole, this.#scale);
  }
}

function scalarOf(types: Set<string>, whole: number, scale: number): Pick<FieldFacts, 'type' | 'remark'> {
  const kinds = new Set([...types].map((name) => TYPES[name]?.kind ?? 'json'));
  const only = (...allowed: string[]) => [...kinds].every((kind) => allowed.includes(kind));
  const asText = (reason: string) => ({ type: { kind: 'text' as const }, remark: `Kept as text, because ${reason}.` });
  if (kinds.has('json')) return { type: { kind: 'json' } };
  if (kinds.has('decimal') && only('decimal', 'integer', 'double')) {
    if (whole + scale > MAX_PRECISION) return asText('no decimal type holds all its values');
    // The documents outside the sample may have more places.
    return {
      type: {
        kind: 'decimal',
        precision: MAX_PRECISION,
        scale: Math.max(scale, Math.min(scale + 6, MAX_PRECISION - whole - 6)),
      },
    };
  }
  if (kinds.has('double') && only('double', 'integer') && (!types.has('Long') || whole <= 15))
    return { type: { kind: 'double' } };
  if (kinds.size > 1) return asText(`its values have several types: ${[...types].sort().join(', ')}`);
  return { type: TYPES[[...types][0] ?? ''] ?? { kind: 'text' } };
}
