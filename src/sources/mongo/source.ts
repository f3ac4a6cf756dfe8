import { BSON, type CollectionInfo, type Document } from 'mongodb';
import type { Contract } from '../../model/contract.ts';
import type { Slice } from '../../model/load.ts';
import { didYouMean, naturalOrder } from '../../model/names.ts';
import { failure, type Problem, problem } from '../../model/problem.ts';
import type { Extraction, ReadRequest, Source, SourceAdapter, SourceContext } from '../../model/source.ts';
import { type Throttle, throttle } from '../records/throttle.ts';
import { type Connection, connection, isPassing } from './connection.ts';
import { highest, since } from './cursor.ts';
import { describe } from './describe.ts';
import { type Bounds, hasIdIndex, idRanges, readSlice, sliceCount } from './read.ts';

const CONNECTIONS = 2;

export const adapter: SourceAdapter = { open, check };

function parseFilter(filter: string): Document | undefined {
  try {
    // Not relaxed, which would round a long integer.
    const query = BSON.EJSON.parse(withLongs(filter), { relaxed: false });
    return Object.getPrototypeOf(query) === Object.prototype ? query : undefined;
  } catch {
    return undefined;
  }
}

const withLongs = (json: string) =>
  json.replace(/"(?:[^"\\]|\\.)*"|[-\d.eE+]+/g, (token) =>
    /^-?\d{16,19}$/.test(token) ? `{"$numberLong":"${token}"}` : token,
  );

function check({
  id,
  file: place,
  specRef,
  filter,
  endpoint,
  cursor,
  loadDate,
  slices,
  checksum,
}: Contract): Problem[] {
  const { collection, ...others } = specRef;
  return [
    ...Object.keys(others).map(
      (key) => `${key} in das.spec_ref is not for MongoDB, where a resource is named by collection`,
    ),
    endpoint && 'das.endpoint is for REST sources',
    checksum && 'das.checksum is for SQL databases',
    typeof slices === 'object' &&
      (slices.column ?? slices.every) &&
      'a collection is cut by _id, so das.slices takes only rows',
    filter &&
      !parseFilter(filter) &&
      'das.filter must be a query in Extended JSON, as in \'{"status": {"$ne": "draft"}}\'',
    loadDate && 'name' in loadDate && 'das.load_date must name a column, as a collection has no file name',
    cursor && !isPlainName(cursor.column.fields[0]) && "a cursor's field cannot have a dot or a $ in its name",
  ].flatMap((message) => (message ? problem('badContract', `${id}: ${message}`, { place }) : []));
}

const isPlainName = (field: string) => !/^\$|\./.test(field);
const nameOf = ({ specRef, physicalName }: Contract) => specRef.collection ?? physicalName;

/** The exact spelling is preferred to another case. */
function find(contract: Contract, all: CollectionInfo[]): CollectionInfo | undefined {
  const wanted = nameOf(contract);
  const [alike, another] = all.filter(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  return all.find(({ name }) => name === wanted) ?? (another ? undefined : alike);
}

function open(context: SourceContext): Source {
  const server = { ...connection(context), pace: throttle(context) };
  const { database, guarded, origin, close } = server;
  const collections = async () => {
    const all = await database.listCollections({}, { nameOnly: false }).toArray();
    return all.filter(({ name }) => !name.startsWith('system.')).sort((a, b) => naturalOrder(a.name, b.name));
  };
  const require = async (contract: Contract) => {
    const all = await collections();
    const found = find(contract, all);
    if (found) return found;
    throw failure('sourceFailed', `the database has no collection ${nameOf(contract)}`, {
      place: contract.file,
      help: didYouMean(
        nameOf(contract),
        all.map(({ name }) => name),
      ),
    });
  };
  return {
    origin,
    close,
    asks: (contract) => ({
      collection: nameOf(contract),
      filter: contract.filter,
      cursor: contract.cursor && {
        field: contract.cursor.column.fields[0],
        initial: contract.cursor.initial,
        key: contract.key.map(({ fields }) => fields[0]),
      },
    }),
    reach: () => guarded(collections),
    async discover() {
      const all = await guarded(collections);
      return all.map((info) => ({
        name: info.name,
        isReadBy: (contract) => find(contract, all) === info,
        describe: ({ brief = false } = {}) =>
          guarded(() => describe(database.collection(info.name), info.type !== 'collection', brief)),
      }));
    },
    estimate: ({ contract }) =>
      guarded(async () => {
        const info = await require(contract);
        const rows = hasIdIndex(info) ? await database.collection(info.name).estimatedDocumentCount() : undefined;
        return { rows, slices: sliceCount(rows ?? 0, contract) };
      }),
    plan: (request) => guarded(async () => plan(server, context, await require(request.contract), request)),
  };
}

const identityOf = (info?: CollectionInfo | null) => info && String(info.info?.uuid?.toString('hex') ?? info.name);

async function plan(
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
    atOnce: settings.max_connections ?? CONNECTIONS,
    mayRetry: isPassing,
    notices:
      cursor && watermark === undefined
        ? [`no document has a past date or a number in ${cursor.column.fields[0]}, so every read is complete`]
        : [],
    read: (slice, emit) => guarded(() => read(slice, emit)),
  };
}
