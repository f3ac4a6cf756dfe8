import { EventEmitter } from 'node:events';
import hdb from 'hdb';
import ResultSet from 'hdb/lib/protocol/ResultSet.js';
import { onTestFinished, vi } from 'vitest';
import { take } from './listen.js';

const LAST_AND_CLOSED = 1 | 16;
const LOB_IS_WHOLE = 2 | 4;

const cesu8 = (text) => hdb.iconv.encode(text, 'cesu8');
const sized = (bytes) => Buffer.concat([Buffer.from([0xf6, bytes.length & 255, bytes.length >> 8]), bytes]);

function lob(bytes) {
  const header = Buffer.alloc(32);
  header[1] = LOB_IS_WHOLE;
  for (const offset of [4, 12, 28]) header.writeInt32LE(bytes.length, offset);
  return Buffer.concat([header, bytes]);
}

/** By the kind of a column's values: its type code, NULL, and a value. */
const TYPES = {
  string: [11, [255], (text) => sized(cesu8(text))],
  bytes: [13, [255], sized],
  number: [7, Array(8).fill(255), (value) => new Float64Array([value]).buffer],
  nclob: [26, [3, 1], ({ nclob }) => lob(cesu8(nclob))],
  blob: [27, [1, 1], ({ blob }) => lob(blob)],
};

function typeOf(value) {
  if (Buffer.isBuffer(value)) return TYPES.bytes;
  return TYPES[value && typeof value === 'object' ? Object.keys(value)[0] : typeof (value ?? '')];
}

/** The driver's own result set, over rows in the server's format. */
function resultSet(answered, options, isOpen) {
  const rows = answered[Symbol.iterator]();
  const first = take(rows, 1);
  const types = first[0]?.map(typeOf) ?? [];
  const cells = (row) => row.map((value, at) => Buffer.from(value === null ? types[at][1] : types[at][2](value)));
  const dataOf = (page) => ({
    argumentCount: page.length,
    buffer: Buffer.concat(page.flatMap(cells)),
    attributes: page.length ? 0 : LAST_AND_CLOSED,
  });
  const connection = {
    // Like the driver's, it answers nothing once its socket is gone.
    fetchNext: ({ fetchSize }, reply) =>
      setImmediate(() => isOpen() && reply(null, { resultSets: [{ data: dataOf(take(rows, fetchSize)) }] })),
    closeResultSet: (_, reply) => reply(),
  };
  const metadata = answered.results ?? types.map(([dataType]) => ({ dataType }));
  return new ResultSet(connection, { metadata, data: dataOf(first) }, { ...options, useCesu8: true });
}

/** Takes the place of the driver's client. `answer(sql)` gives rows, with `results` where their types are asked for. */
export async function standIn(answer) {
  const open = new Set();
  const spy = vi.spyOn(hdb, 'createClient').mockImplementation(({ signal }) => {
    const client = Object.assign(new EventEmitter(), {
      connect: (reply) => reply(void open.add(client)),
      execute(sql, options, reply) {
        const answered = answer(sql);
        reply(null, /^\s*SELECT/.test(sql) ? resultSet(answered, options, () => open.has(client)) : undefined);
      },
      setAutoCommit: (isOn) => answer(`autocommit ${isOn}`),
      rollback: (reply) => reply(void answer('ROLLBACK')),
    });
    signal.addEventListener('abort', () => open.delete(client));
    return client;
  });
  onTestFinished(() => spy.mockRestore());
  const kill = () => {
    for (const client of open) client.emit('close');
  };
  return { url: 'hana://das:pw@127.0.0.1', kill, connections: () => open.size };
}
