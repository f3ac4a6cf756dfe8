import { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { crc32 } from 'node:zlib';
import type pg from 'pg';
import type { Connection } from '../../sources/sql/postgres/connection.ts';

const BATCH_BYTES = 2 ** 18;

/** The CRC of what a COPY TO STDOUT sends. Taking the rows straight from the driver costs half of what a stream does. */
export async function crcOfCopy(connection: Connection, copy: string): Promise<number> {
  const batch = Buffer.allocUnsafe(BATCH_BYTES);
  let [crc, filled] = [0, 0];
  const flush = () => {
    if (filled > 0) crc = crc32(batch.subarray(0, filled), crc);
    filled = 0;
  };
  const done = new Writable();
  const handlers = {
    submit: (wire: pg.Connection) => wire.query(copy),
    handleCopyData({ chunk }: { chunk: Buffer }) {
      if (filled + chunk.length > BATCH_BYTES) flush();
      if (chunk.length > BATCH_BYTES) crc = crc32(chunk, crc);
      else {
        batch.set(chunk, filled);
        filled += chunk.length;
      }
    },
    handleCommandComplete: flush,
    handleReadyForQuery: () => done.end(),
    handleError: (error: Error) => done.destroy(error),
  };
  await finished(connection.stream(Object.assign(done, handlers)));
  return crc;
}
