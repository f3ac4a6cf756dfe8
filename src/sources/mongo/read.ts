import { isUtf8 } from 'node:buffer';
import { BSON, type Collection, type CollectionInfo, type Document, type FindCursor } from 'mongodb';
import type { Contract } from '../../model/contract.ts';
import type { Slice } from '../../model/load.ts';
import type { Batch } from '../../model/source.ts';
import { ByteBuffer } from '../records/byte-buffer.ts';
import { JsonError, JsonScanner } from '../records/json-scanner.ts';
import { type RecordOptions, RecordWriter } from '../records/record-writer.ts';
import { TYPED } from './describe.ts';
import { writeDocuments } from './extended-json.ts';

const DOCUMENTS_PER_SLICE = 250_000;
const MOST_SLICES = 256;
const SAMPLES_PER_SLICE = 20;
const BATCH_DOCUMENTS = 1000;
/** An object puts its numeric keys in another order, and a Date does not reach as far as BSON's. */
const CHANGED_BY_JAVASCRIPT = /"\d+":|"NaN"/;

/** A range of the _id index, as canonical Extended JSON. An index range spans all types, which `$gte` would not. */
export interface Bounds {
  min?: string;
  max?: string;
  /** The collection's UUID. One that was dropped and made again is another. */
  of: string;
  watermark?: string;
}

export const hasIdIndex = ({ type, options }: CollectionInfo) => type === 'collection' && !options?.clusteredIndex;

export function sliceCount(documents: number, { slices = {} }: Contract): number {
  if (slices === 'off') return 1;
  return Math.max(1, Math.min(Math.round(documents / (slices.rows ?? DOCUMENTS_PER_SLICE)), MOST_SLICES));
}

/** Ranges that together cover every _id there could be. */
export async function idRanges(collection: Collection, count: number): Promise<Pick<Bounds, 'min' | 'max'>[]> {
  if (count < 2) return [{}];
  const pipeline = [
    { $sample: { size: count * SAMPLES_PER_SLICE } },
    { $group: { _id: '$_id' } },
    { $sort: { _id: 1 } },
  ];
  const sample = await collection.aggregate(pipeline, TYPED).toArray();
  const cuts = sample
    .filter((_, index) => index % SAMPLES_PER_SLICE === 0 && index > 0)
    .map((cut) => BSON.EJSON.stringify(cut, { relaxed: false }))
    .filter((cut) => !CHANGED_BY_JAVASCRIPT.test(cut));
  return [undefined, ...cuts].map((min, index) => ({ min, max: cuts[index] }));
}

export interface Reading {
  collection: Collection;
  conditions: Document[];
  /** In the order of an index that no update moves a document in. */
  byId: boolean;
  projection?: Document;
  records: RecordOptions;
}

export async function readSlice(reading: Reading, slice: Slice, emit: (batch: Batch) => Promise<void>) {
  const { collection, conditions, byId, projection } = reading;
  const { min, max } = (slice.bounds ?? {}) as Partial<Bounds>;
  const parsed = (bound?: string) => (bound === undefined ? undefined : BSON.EJSON.parse(bound, { relaxed: false }));
  const cursor = collection.find(conditions.length ? { $and: conditions } : {}, {
    batchSize: BATCH_DOCUMENTS,
    projection,
    ...(byId && { hint: { _id: 1 }, min: parsed(min), max: parsed(max) }),
  });
  const writer = new RecordWriter({ ...reading.records, encoding: 'bson' }, emit);
  const json = new ByteBuffer();
  try {
    for (let more = await cursor.hasNext(); more; ) {
      const batch = takeBatch(cursor);
      // The server fetches the next batch while this one is written.
      const next = cursor.hasNext();
      next.catch(() => undefined);
      json.length = 0;
      const ends = writeDocuments(json, batch);
      const scanner = new JsonScanner(json.written);
      const isAllText = isUtf8(scanner.bytes);
      for (const [index, end] of ends.entries()) {
        land(writer, scanner, ends[index - 1] ?? 0, end, isAllText);
        if (writer.isFull) await writer.flush();
      }
      more = await next;
    }
    return await writer.finish();
  } finally {
    await cursor.close().catch(() => undefined);
  }
}

/** The BSON array of the documents that have arrived. The driver's public way parses each, which takes a third of a read. */
function takeBatch(cursor: FindCursor): Buffer {
  const { documents } = cursor as unknown as { documents: { batch: { toBytes(): Buffer }; clear(): void } };
  documents.clear();
  return documents.batch.toBytes();
}

function land(writer: RecordWriter, scanner: JsonScanner, start: number, end: number, isText: boolean): void {
  const reject = (error: string) => writer.reject(scanner.bytes.toString('utf8', start, end), error);
  try {
    if (isText || isUtf8(scanner.bytes.subarray(start, end))) writer.add(scanner, start);
    else reject('the document holds text that is not valid UTF-8');
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    reject(error.message);
  }
}
