import { type AnyBulkWriteOperation, BSON, type Collection, MongoBulkWriteError } from 'mongodb';
import type { Member } from '../../model/column-type.ts';
import { messageOf } from '../../model/problem.ts';
import type { Change, Outgoing, PublishContext, Refuse } from '../../model/publisher.ts';
import { type Spelled, spelledRows } from '../spelled-rows.ts';
import { BOOKKEEPING } from '../values.ts';
import { spell, toBson } from './values.ts';

const LARGEST_DOCUMENT = 16 * 2 ** 20 - 1024;

function documentOf(columns: Member[], row: Spelled[]) {
  return Object.fromEntries(columns.map(({ name, type }, index) => [name, toBson(row[index], type)]));
}

/** Each document changes atomically, so a kill leaves only whole ones, and the next run sends the rest. */
export async function writeDocuments(
  context: PublishContext,
  collection: Collection,
  table: Outgoing,
  change: Change,
  refuse: Refuse,
) {
  const { columns, key, classified } = table;
  const keys = columns.filter(({ name }) => key.includes(name));
  const filterOf = (document: Record<string, unknown>) =>
    Object.fromEntries(key.map((name) => [name, { $eq: document[name] }]));
  if (!change.clear && change.counts.deleted > 0)
    for await (const rows of spelledRows(context, keys, change.gone, spell))
      await collection.bulkWrite(
        rows.map((row) => ({ deleteOne: { filter: filterOf(documentOf(keys, row)) } })),
        { ordered: false },
      );

  const operationOf = (row: Spelled[]): AnyBulkWriteOperation => {
    const document = documentOf(columns, row);
    if (BSON.calculateObjectSize(document) > LARGEST_DOCUMENT) throw new Error('it is larger than 16 MB');
    if (row.at(-1) === 'true') return { insertOne: { document } };
    return { updateOne: { filter: filterOf(document), update: { $set: document } } };
  };
  for await (const rows of spelledRows(context, [...columns, ...BOOKKEEPING], change.rows, spell)) {
    const sent = rows.flatMap((row) => {
      const digest = String(row.at(-2));
      try {
        return { digest, operation: operationOf(row) };
      } catch (error) {
        refuse(digest, classified ? 'BSON cannot hold it' : `BSON cannot hold it: ${messageOf(error)}`);
        return [];
      }
    });
    if (sent.length === 0) continue;
    await collection
      .bulkWrite(
        sent.map(({ operation }) => operation),
        { ordered: false },
      )
      .catch((error) => {
        const errors = error instanceof MongoBulkWriteError ? [error.writeErrors].flat() : [];
        if (errors.length === 0 || error.result.getWriteConcernError()) throw error;
        for (const { index, code, errmsg } of errors)
          refuse(sent[index]?.digest ?? '', (!classified && errmsg) || `MongoDB refuses it with code ${code}`);
      });
  }
}
