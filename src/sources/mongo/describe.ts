import { Binary, type Collection, type Document } from 'mongodb';
import { type ColumnType, MAX_PRECISION } from '../../model/column-type.ts';
import { cursorCandidates } from '../../model/cursor-candidates.ts';
import { grouped } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { FieldFacts, ResourceFacts } from '../../model/source.ts';
import { NestedSecrets } from '../profile/nested-secrets.ts';
import { MAX_FIELDS } from '../records/record-fields.ts';

/** It misses a field that one document in a thousand has about once in 20,000 times. */
const SAMPLE_SIZE = 10_000;
const CHECKED_IDS = 1_000_000;
export const TYPED = { promoteValues: false, bsonRegExp: true, enableUtf8Validation: false };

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

interface Seen {
  documents: number;
  types: Set<string>;
  /** Digits before and after the point, over all its numbers. Infinite where one is NaN or infinite. */
  whole: number;
  scale: number;
}

function typeOf(value: NonNullable<Document[string]>): string {
  if (value instanceof Binary && value.sub_type === Binary.SUBTYPE_UUID) return 'UUID';
  return value instanceof Date ? 'Date' : (value._bsontype ?? typeof value);
}

export async function describe(collection: Collection, isView: boolean, brief: boolean): Promise<ResourceFacts> {
  const fields = new Map<string, Seen>([['_id', { documents: 0, types: new Set(), whole: 0, scale: 0 }]]);
  const secrets = new NestedSecrets();
  let documents = 0;
  const observe = (document: Document) => {
    documents++;
    for (const [name, value] of Object.entries(document)) {
      const seen = fields.get(name) ?? { documents: 0, types: new Set(), whole: 0, scale: 0 };
      fields.set(name, seen);
      seen.documents++;
      if (value === null || value === undefined) continue;
      seen.types.add(typeOf(value));
      if (typeOf(value) === 'object') secrets.observe(name, value);
      if (['Int32', 'Long', 'Double', 'Decimal128'].includes(typeOf(value))) measure(seen, value.toString());
    }
    if (fields.size > MAX_FIELDS)
      throw failure('unreadable', `its documents have more than the limit of ${grouped(MAX_FIELDS)} different fields`);
  };
  const sample = [{ $sample: { size: brief ? 100 : SAMPLE_SIZE } }];
  for await (const document of collection.aggregate(sample, { ...TYPED, allowDiskUse: true })) observe(document);
  // Types sort apart, so the first and the last _id show a stray one that no sample would.
  for (const order of isView ? [] : ([1, -1] as const)) {
    const end = await collection.findOne({}, { ...TYPED, sort: { _id: order } });
    if (end) observe(end);
  }
  const allHaveId = documents > 0 && fields.get('_id')?.documents === documents;
  const hasKey = !isView || (allHaveId && (brief || (await idIdentifies(collection))));
  if (isView && !fields.get('_id')?.documents) fields.delete('_id');

  const facts = [...fields].map(([name, seen]) => ({
    name,
    ...propose(seen),
    properties: seen.documents < documents ? { 'das.sparse': true } : undefined,
  }));
  return {
    kind: isView ? 'view' : 'table',
    specRef: { collection: collection.collectionName },
    fields: facts,
    key: hasKey ? ['_id'] : [],
    rows: isView ? undefined : await collection.estimatedDocumentCount(),
    references: [],
    cursorCandidates: cursorCandidates(facts),
    nestedSecrets: secrets.paths,
  };
}

/** In a view that unwinds, documents share an _id, and in one of totals it is null. */
async function idIdentifies(view: Collection): Promise<boolean> {
  const flaws = [
    { $limit: CHECKED_IDS },
    { $group: { _id: '$_id', copies: { $sum: 1 } } },
    { $match: { $or: [{ _id: null }, { copies: { $gt: 1 } }] } },
    { $limit: 1 },
  ];
  return (await view.aggregate(flaws, { allowDiskUse: true }).toArray()).length === 0;
}

function measure(seen: Seen, number: string): void {
  const [, whole, fraction = '', exponent = 0] = /^-?(\d+)\.?(\d*)(?:e(.*))?$/i.exec(number) ?? [];
  seen.whole = Math.max(seen.whole, whole ? whole.length + Number(exponent) : Number.POSITIVE_INFINITY);
  seen.scale = Math.max(seen.scale, fraction.length - Number(exponent));
}

function propose({ types, whole, scale }: Seen): Pick<FieldFacts, 'type' | 'remark'> {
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
