import { promisify } from 'node:util';
import type hdb from 'hdb';
import type { Lob, ResultColumn, ResultSet } from 'hdb';
import { type Dial, fault, type Wire } from '../paged/link.ts';
import type { Address } from './address.ts';
import { baseOf } from './types.ts';

export type Driver = typeof hdb;

export interface HanaWire extends Wire {
  /** The columns of a statement that gives no rows. */
  results(sql: string): Promise<ResultColumn[]>;
  begin(): Promise<void>;
  end(): Promise<void>;
}

export function dial({ createClient, iconv }: Driver, { options, seconds }: Address): Dial<HanaWire> {
  // Otherwise the driver drops U+FEFF from the start of every text.
  iconv.getCodec('cesu8').bomAware = false;

  async function readLobs(rows: unknown[][], results: ResultSet): Promise<void> {
    for (const index of results.getLobColumnIndexes().map(Number)) {
      const isBytes = baseOf(results.metadata[index]) === 'BLOB';
      for (const row of rows) {
        const lob = row[index] as Lob | null;
        const bytes = lob && (await promisify(lob.read).call(lob));
        row[index] = bytes && !isBytes ? iconv.decode(bytes, 'cesu8') : bytes;
      }
    }
  }

  return async (life) => {
    // The driver hands its options to the socket, and the signal cuts that at any stage.
    const client = createClient({ ...options, signal: life.signal, initializationTimeout: 1000 * seconds })
      .on('error', (error) => life.abort(error))
      .on('close', () => life.abort(fault('EHDBCLOSE', 'the server closed the connection')));
    await promisify(client.connect).call(client);
    const execute = (sql: string) => promisify(client.execute).call(client, sql, { rowsAsArray: true });
    const close = (results: ResultSet) => promisify(results.close).call(results);
    return {
      async *pages(sql, size) {
        const results = await execute(sql);
        if (!results) return;
        for await (const rows of results.setFetchSize(size).createArrayStream(size)) {
          await readLobs(rows, results);
          yield rows;
        }
        await close(results);
      },
      async results(sql) {
        const results = await execute(sql);
        if (results) await close(results);
        return results?.metadata ?? [];
      },
      // Between reads each statement commits, so that an idle connection holds no old snapshot.
      begin: async () => client.setAutoCommit(false),
      async end() {
        await promisify(client.rollback).call(client);
        client.setAutoCommit(true);
      },
    };
  };
}
