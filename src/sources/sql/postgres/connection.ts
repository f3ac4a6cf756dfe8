import type { Readable, Writable } from 'node:stream';
import pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { stopIfAborted } from '../../../model/problem.ts';
import { dependsOnTls, inPlainWords, moreTelling } from './errors.ts';

/**
 * Text forms that lose nothing, whatever the server's or the role's own settings are. TimeZone stays as it is, because
 * it decides what `current_date` means in a view or a filter.
 */
const SESSION = `
  SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = 3;
  SET bytea_output = 'hex'; SET standard_conforming_strings = on; SET synchronize_seqscans = off;
  SET default_transaction_read_only = on; SET idle_in_transaction_session_timeout = 0`;

export class Connection {
  readonly #client: pg.Client;
  /** Why the server hung up, which the driver tells only once. */
  #fault: unknown;

  private constructor(config: pg.ClientConfig) {
    this.#client = new pg.Client(config).on('error', (error) => {
      this.#fault ??= error;
    });
  }

  static async open([config = {}, ...others]: pg.ClientConfig[], signal?: AbortSignal): Promise<Connection> {
    stopIfAborted(signal);
    const connection = new Connection(config);
    const cut = () => connection.#client.connection.stream.destroy();
    signal?.addEventListener('abort', cut);
    try {
      await connection.#client.connect();
      await connection.run(SESSION);
      return connection;
    } catch (error) {
      cut();
      if (others.length === 0 || !dependsOnTls(error)) throw inPlainWords(error);
      return Connection.open(others, signal).catch((second) => Promise.reject(moreTelling(error, second)));
    } finally {
      signal?.removeEventListener('abort', cut);
    }
  }

  /** Several statements, with no user's SQL among them. */
  async run(statements: string): Promise<void> {
    await this.#live.query(statements);
  }

  /** The extended protocol takes one statement only, so a contract's filter or query cannot carry a second. */
  query(text: string, options: object = {}): Promise<pg.QueryResult> {
    return this.#live.query({ text, ...options, queryMode: 'extended' } as pg.QueryConfig);
  }

  async rows<Shape>(text: string, values: unknown[] = []): Promise<Shape[]> {
    return (await this.query(text, { values })).rows;
  }

  /** Values as the server spells them. The driver would make numbers and dates of them. */
  async texts(text: string): Promise<(string | null)[][]> {
    return (await this.query(text, { rowMode: 'array', types: { getTypeParser: () => String } })).rows;
  }

  /** Streams a query as CSV, and gives how many rows were sent. A slow consumer pauses the socket. */
  async copy(query: string, consume: (chunks: AsyncIterable<Uint8Array>) => Promise<unknown>): Promise<number> {
    const stream = this.stream(copyTo(`COPY (${query}) TO STDOUT (FORMAT csv)`, { highWaterMark: 1024 * 1024 }));
    await consume(stream);
    // The data ends before the server says that it is whole; in a failed transaction this query fails too.
    await this.run('SELECT 1');
    return stream.rowCount;
  }

  /** Starts a COPY, in either direction. */
  stream<Copy extends pg.Submittable & (Readable | Writable)>(copy: Copy): Copy {
    // The library emits a server's error without ending the stream.
    (copy as Readable).on('error', (error) => copy.destroy(error));
    return this.#live.query(copy);
  }

  /** The driver cuts a connection that is busy, and says goodbye on an idle one. */
  async close(): Promise<void> {
    const ended = this.#client.end();
    // On a dead link no answer comes.
    const socket = this.#client.connection.stream;
    socket.end(() => socket.destroy());
    await ended;
  }

  get #live(): pg.Client {
    if (this.#fault) throw this.#fault;
    return this.#client;
  }
}
