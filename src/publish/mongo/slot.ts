import type { Collection, Db, IndexDescription } from 'mongodb';
import { fingerprint } from '../../model/fingerprint.ts';
import type { Outgoing, PublishContext, Slot } from '../../model/publisher.ts';
import { cannotHold, notOurs, ownerText, requireOurs } from '../refusals.ts';
import { isReshaped, reshaping, type Shape, shapeOf } from '../reshape.ts';
import { relationOf } from '../spelled-rows.ts';
import { fromBson } from './values.ts';
import { writeDocuments } from './write.ts';

/** By collection, the fields that are das's. */
const SHAPES = '_das_published';
const KEY_INDEX = 'das key';
/** An index that holds nothing. Its name says whose the collection is, and it lasts just as long as the collection. */
const MARKER = { _das_published: 1 };

const isMarker = ({ key }: IndexDescription) => '_das_published' in key;

/** `onCommit` takes the step that puts a new collection in the place of the old. */
export async function openSlot(
  context: PublishContext,
  database: Db,
  table: Outgoing,
  onCommit: (step: () => Promise<void>) => void,
): Promise<Slot> {
  const { name, columns, key, source } = table;
  const odd = columns.find((column) => /^\$|\.|\0/.test(column.name));
  if (odd)
    throw cannotHold(`MongoDB reads the name ${odd.name} as a path or an operator`, 'rename the column in a model');
  const [found] = await database.listCollections({ name }, { nameOnly: false }).toArray();
  if (found && (found.type !== 'collection' || name === SHAPES)) throw notOurs(name, 'it is no plain collection');
  let collection = database.collection(name);
  const indexes = found ? ((await collection.indexes()) as IndexDescription[]) : [];
  if (found) requireOurs(name, indexes.find(isMarker)?.name, source, context.publication.adopt);

  const shapes = database.collection<{ _id: string; columns: [string, string][] }>(SHAPES);
  const stored = indexes.some(isMarker) ? await shapes.findOne({ _id: name }) : undefined;
  const before: Shape = stored ? Object.fromEntries(stored.columns) : shapeOf(table);
  const change = reshaping(before, table);
  const own: IndexDescription[] = [{ key: MARKER, name: ownerText(source), sparse: true }];
  const keyFields = Object.fromEntries(key.map((field) => [field, 1 as const]));
  const isOwn = (index: IndexDescription) => isMarker(index) || index.name === KEY_INDEX;
  const hasKey = (index: IndexDescription) => String(Object.keys(index.key)) === String(key);
  if (key.length > 0 && String(key) !== '_id' && !indexes.some((index) => !isOwn(index) && hasKey(index)))
    own.push({ key: keyFields, name: KEY_INDEX });
  const isAs = (one: IndexDescription) => (other: IndexDescription) =>
    one.name === other.name && JSON.stringify(one.key) === JSON.stringify(other.key);

  // A field's BSON type follows its column's, so a new type means new documents.
  let isStale = !found || (change.retyped.length > 0 && table.mode !== 'append');
  if (!context.dryRun && !isStale) {
    for (const old of indexes) if (isOwn(old) && !own.some(isAs(old))) await collection.dropIndex(String(old.name));
    if (!own.every((index) => indexes.some(isAs(index)))) await collection.createIndexes(own);
    if (change.dropped.length > 0)
      await collection.updateMany({}, { $unset: Object.fromEntries(change.dropped.map((field) => [field, ''])) });
  }
  if (!stored || isReshaped(change))
    onCommit(
      async () =>
        void (await shapes.replaceOne({ _id: name }, { columns: Object.entries(shapeOf(table)) }, { upsert: true })),
    );

  return {
    read: async () => (isStale ? undefined : relationOf(context, columns, documentsOf(collection, table))),
    async write(difference, refuse) {
      if (difference.clear) {
        // Readers keep the old documents until the rename. The users' validator and indexes go with it.
        collection = database.collection(`_das_draft_${fingerprint(name).slice(0, 16)}`);
        await collection.drop();
        await database.createCollection(collection.collectionName, found?.options);
        await collection.createIndexes([...indexes.filter((index) => !isOwn(index) && index.name !== '_id_'), ...own]);
        isStale = false;
        onCommit(async () => {
          collection = await collection.rename(name, { dropTarget: found !== undefined });
        });
      }
      await writeDocuments(context, collection, table, difference, refuse);
    },
  };
}

async function* documentsOf(collection: Collection, { columns }: Outgoing) {
  const projection = { _id: 0, ...Object.fromEntries(columns.map(({ name }) => [name, 1])) };
  const cursor = collection.find({}, { projection, batchSize: 10_000, readPreference: 'primary' });
  while (await cursor.hasNext())
    yield cursor
      .readBufferedDocuments()
      .map((document) => columns.map(({ name, type }) => fromBson(document[name], type)));
}
