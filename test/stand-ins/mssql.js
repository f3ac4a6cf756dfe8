import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { listen } from './listen.js';

const [BATCH, REPLY, LOGIN, PRELOGIN] = [1, 4, 16, 18];
const PACKET_BYTES = 4000;

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const short = (number) => [number & 255, number >> 8];
const wide = (text) => Buffer.from(text, 'utf16le');
const sized = (body) => bytes(short(body.length), body);
const done = (status = 0) => bytes([0xfd, status, 0, 0, 0], Buffer.alloc(8));
const failed = ({ number, message }) =>
  bytes([0xaa], sized(bytes(short(number), [0, 0, 1, 16], short(message.length), wide(message), Buffer.alloc(6))));

const [NO_TLS, WITH_TLS] = [2, 1].map((offer) => bytes([1, 0, 6, 0, 1, 255, offer]));
const LOGGED_IN = bytes([0xad], sized(bytes([1, 0x74, 0, 0, 4, 0, 16, 0, 0, 0])), done());

/** By the kind of a column's values: its type on the wire, NULL, and a value. */
const TYPES = {
  string: [[0xe7, 0x40, 0x1f, 9, 4, 0xd0, 0, 0x34], [255, 255], (value) => sized(wide(value))],
  object: [[0xa5, 0x40, 0x1f], [255, 255], sized],
  number: [[0x6d, 8], [0], (value) => bytes([8], new Float64Array([value]).buffer)],
  boolean: [[0x68, 1], [0], (value) => [1, Number(value)]],
};

function* tokensOf(rows) {
  let types;
  for (const row of rows) {
    if (!types) {
      types = row.map((value) => TYPES[typeof (value ?? '')]);
      yield bytes([0x81], short(row.length), ...types.map(([type]) => bytes([0, 0, 0, 0, 1, 0], type, [0])));
    }
    yield bytes([0xd1], ...row.map((value, at) => (value === null ? types[at][1] : types[at][2](value))));
  }
}

async function send(socket, body, isLast = true) {
  for (let start = 0; start < body.length; start += PACKET_BYTES) {
    const part = body.subarray(start, start + PACKET_BYTES);
    const status = Number(isLast && start + PACKET_BYTES >= body.length);
    const header = [REPLY, status, ...short(part.length + 8).reverse(), 0, 0, 0, 0];
    if (!socket.write(bytes(header, part))) await once(socket, 'drain');
  }
}

async function* messagesOf(socket) {
  let [unread, body] = [bytes(), bytes()];
  for await (const chunk of socket) {
    unread = bytes(unread, chunk);
    while (unread.length >= 8 && unread.length >= unread.readUInt16BE(2)) {
      const [type, status] = unread;
      body = bytes(body, unread.subarray(8, unread.readUInt16BE(2)));
      unread = unread.subarray(unread.readUInt16BE(2));
      if (!(status & 1)) continue;
      yield { type, body };
      body = bytes();
    }
  }
}

/** The handshake travels inside TDS packets, and after it TDS travels inside TLS. */
async function secured(socket, pem) {
  await once(socket, 'data');
  await send(socket, WITH_TLS);
  let isBare = false;
  const inner = new Duplex({
    read() {},
    write: (chunk, _, written) => (isBare ? socket.write(chunk, written) : send(socket, chunk).then(written, written)),
  });
  socket.on('data', (chunk) => {
    isBare ||= chunk[0] !== PRELOGIN;
    inner.push(isBare ? chunk : chunk.subarray(8));
  });
  socket.on('close', () => inner.destroy());
  return new TLSSocket(inner, { isServer: true, key: pem, cert: pem });
}

/** Enough of TDS for the real driver to talk to, with TLS if given a `pem`. `answer(sql)` gives rows, or throws. */
export async function standIn(answer, pem) {
  const logins = [];
  const server = await listen(async (plain) => {
    const socket = pem ? await secured(plain, pem) : plain;
    for await (const { type, body } of messagesOf(socket)) {
      if (type === PRELOGIN) await send(socket, NO_TLS);
      if (type === LOGIN) await send(socket, logins.push(body) && LOGGED_IN);
      if (type !== BATCH) continue;
      try {
        const sql = body.subarray(body.readUInt32LE(0)).toString('utf16le');
        for (const token of tokensOf(answer(sql))) await send(socket, token, false);
        await send(socket, done());
      } catch (error) {
        await send(socket, bytes(failed({ number: error.code, message: error.message }), done(2)));
      }
    }
  });
  return { ...server, logins, url: `mssql://das:pw@127.0.0.1:${server.port}/erp?Encrypt=no` };
}
