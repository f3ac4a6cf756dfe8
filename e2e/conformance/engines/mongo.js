import { Decimal128 } from 'mongodb';
import { vi } from 'vitest';
import { startMongo } from '../../support/mongo.js';
import { MONGO } from '../extremes/mongo.js';

const FROM_TEXT = {
  integer: Number,
  decimal: Decimal128.fromString,
  timestamp: (text) => new Date(`${text.replace(' ', 'T')}Z`),
  text: String,
};
/** As the columns that bootstrap makes show them: six places to spare, and dates in UTC. */
const AS_SHOWN = { decimal: (text) => `${text}000000`, timestamp: (text) => `${text}+00` };

function documents(server, name) {
  const database = server.database(name);
  const [kinds, inserted] = [new Map(), new Map()];
  const typed = (table, row) =>
    Object.fromEntries(
      Object.entries(row).map(([field, text]) => [
        field === 'id' ? '_id' : field,
        text === null ? null : FROM_TEXT[kinds.get(table)[field]](text),
      ]),
    );
  return {
    url: server.url(name),
    env: { SHOP__USERNAME: '', SHOP__PASSWORD: '' },
    create(table, columns) {
      kinds.set(table, columns);
      return database.createCollection(table);
    },
    insert(table, rows) {
      inserted.set(table, rows);
      return database.collection(table).insertMany(rows.map((row) => typed(table, row)));
    },
    update: (table, ids, values) =>
      database.collection(table).updateMany({ _id: { $in: ids } }, { $set: typed(table, values) }),
    remove: (table, ids) => database.collection(table).deleteMany({ _id: { $in: ids } }),
    createNative: (table, columns, rows) =>
      database.collection(table).insertMany(
        rows.map((row, _id) => ({
          _id,
          ...Object.fromEntries(Object.keys(columns).map((field, at) => [field, row[at] ?? null])),
        })),
      ),
    filter: (field, value) => JSON.stringify({ [field]: value }),
    rows: (table, fields) =>
      inserted
        .get(table)
        .map((row) => fields.map((field) => row[field] && (AS_SHOWN[kinds.get(table)[field]] ?? String)(row[field]))),
    async killBackends() {
      const open = [
        { $currentOp: { idleCursors: true } },
        { $match: { ns: `${name}.orders`, cursor: { $exists: true } } },
      ];
      // A cursor is not listed at the moment at which it changes hands.
      const cursors = await vi.waitUntil(
        async () => {
          const found = await server.database('admin').aggregate(open, { promoteLongs: false }).toArray();
          return found.length > 0 && found;
        },
        { interval: 1, timeout: 10_000 },
      );
      await database.command({ killCursors: 'orders', cursors: cursors.map(({ cursor }) => cursor.cursorId) });
      return cursors.length;
    },
  };
}

export default {
  name: 'MongoDB',
  extremes: MONGO,
  fields: { id: '_id' },
  lacks: {
    query: 'a view serves as a query',
    dateSlices: 'a collection is cut by _id',
    checksum: 'das.checksum is for SQL databases',
  },
  async start() {
    const server = await startMongo();
    let count = 0;
    return { newDatabase: () => documents(server, `shop${++count}`), stop: server.stop };
  },
};
