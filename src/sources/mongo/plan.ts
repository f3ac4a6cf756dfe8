import type { CollectionInfo } from 'mongodb';
import type { Slice } from '../../model/load.ts';
import { failure } from '../../model/problem.ts';
import type { Extraction, ReadRequest, SourceContext } from '../../model/source.ts';
import type { Throttle } from '../records/throttle.ts';
import { type Connection, DEFAULT_CONNECTIONS, isPassing } from './connection.ts';
import { highest, since } from './cursor.ts';
import { isPlainName, parseFilter } from './filter.ts';
import { type Bounds, hasIdIndex, idRanges, readSlice, sliceCount } from './read.ts';

const identityOf = (info?: CollectionInfo | null) => info && String(info.info?.uuid?.toString('hex') ?? info.name);

export async function plan(
  { database, guarded, pace }: Connection & { pace: Throttle },
  { settings }: SourceContext,
  info: CollectionInfo,
  request: ReadRequest,
): Promise<Extraction> {
  const { contract, watermark: from, unfinished, fates } = request;
  const { cursor, filter, columns } = contract;
  const collection = database.collection(info.name);
  const of = identityOf(info) ?? '';
  const inScope = [
    filter && parseFilter(filter),
    cursor?.initial !== undefined && since(cursor, cursor.initial, 0),
  ].filter((condition) => typeof condition === 'object');
  const incremental = cursor !== undefined && from !== undefined;
  const changed = incremental ? [...inScope, since(cursor, from, cursor.lookback)] : inScope;

  const cut = async (): Promise<Slice[]> => {
    const watermark = cursor && ((await highest(collection, cursor, changed)) ?? from);
    const scans = !incremental || contract.deletes === 'track';
    // Bounds are stored, so an _id that must not land cannot serve.
    const [idFate] = fates(
      ['_id', ...columns.map(({ fields }) => fields[0]).filter((field) => field !== '_id')],
      false,
    );
    const isCut = scans && hasIdIndex(info) && idFate === 'keep';
    const count = isCut ? sliceCount(await collection.estimatedDocumentCount(), contract) : 1;
    const ranges = (scans ? await idRanges(collection, count) : []).map((range, index) => ({
      name: `${incremental ? 'keys' : 'rows'}-${index + 1}`,
      keysOnly: incremental || undefined,
      bounds: { ...range, of, watermark },
    }));
    // Keys come first: one that is inserted meanwhile then comes with the rows, and does not look missed.
    return incremental ? [...ranges, { name: 'rows', bounds: { of, watermark } }] : ranges;
  };
  const boundsOf = (slice?: Slice) => slice?.bounds as Bounds | undefined;
  const slices = unfinished && boundsOf(unfinished[0])?.of === of ? unfinished : await cut();
  const watermark = boundsOf(slices[0])?.watermark;
  const keys = contract.key.flatMap(({ fields }) => fields);

  const read: Extraction['read'] = async (slice, emit) => {
    const { keysOnly } = slice;
    const facts = await readSlice(
      {
        collection,
        conditions: keysOnly ? inScope : changed,
        byId: hasIdIndex(info) && (keysOnly || !incremental),
        projection: keysOnly && keys.every(isPlainName) ? Object.fromEntries(keys.map((key) => [key, 1])) : undefined,
        records: keysOnly ? { fates, declared: columns.map(({ fields }) => fields[0]), only: keys } : { fates },
      },
      slice,
      (batch) => emit(batch).then(() => pace(batch.rows)),
    );
    // A query on a collection that is gone finds nothing, and does not fail.
    if (identityOf(await database.listCollections({ name: info.name }, { nameOnly: false }).next()) !== of)
      throw failure('sourceFailed', `${info.name} was dropped or replaced while it was being read`, {
        help: 'run the same command again',
      });
    return { ...facts, cursor: cursor && !keysOnly ? { from, watermark } : undefined };
  };
  return {
    scope: incremental ? 'changes' : 'complete',
    slices,
    atOnce: settings.max_connections ?? DEFAULT_CONNECTIONS,
    mayRetry: isPassing,
    notices:
      cursor && watermark === undefined
        ? [`no document has a past date or a number in ${cursor.column.fields[0]}, so every read is complete`]
        : [],
    read: (slice, emit) => guarded(() => read(slice, emit)),
  };
}
