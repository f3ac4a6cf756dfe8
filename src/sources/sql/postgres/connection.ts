import pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { DasError, stopIfAborted } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';
import { addressOf } from './address.ts';
import { connectFailure, dependsOnTls, moreTelling, readFailure } from './errors.ts';

/**
 * Text forms that lose nothing, whatever the server's or the role's own settings are. TimeZone stays as it is, because
 * it decides what `current_date` means in a view or a filter.
 */
const SESSION = `
  SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = 3;
  SET bytea_output = 'hex'; SET standard_conforming_strings = on; SET synchronize_seqscans = off;
  SET default_transaction_read_only = on`;

/** A connection for one query at a time. It is made when first needed, and made anew once it has broken. */
export class Connection {
  readonly origin: string;
  readonly #context: SourceContext;
  readonly #tries: pg.ClientConfig[];
  #client: pg.Client | undefined;
  #inSnapshot = false;

  constructor(context: SourceContext) {
    this.#context = context;
    ({ origin: this.origin, tries: this.#tries } = addressOf(context));
  }

  /** The extended protocol takes one statement only, so a contract's filter cannot carry a second. */
  rows<Shape>(text: string, values: unknown[] = []): Promise<Shape[]> {
    return this.#using(
      async (client) => (await client.query({ text, values, queryMode: 'extended' } as pg.QueryConfig)).rows,
    );
  }

  /** Streams a query as CSV. A slow consumer pauses the socket. */
  copy(query: string, consume: (chunks: AsyncIterable<Uint8Array>) => Promise<unknown>): Promise<number> {
    return this.#using(async (client) => {
      const stream = client.query(copyTo(`COPY (${query}) TO STDOUT (FORMAT csv)`, { highWaterMark: 1024 * 1024 }));
      // The library emits a server's error without ending the stream.
      stream.on('error', (error) => stream.destroy(error));
      try {
        await consume(stream);
      } catch (error) {
        this.#drop();
        throw error;
      }
      // The data ends before the server says that it is whole; in a failed transaction this query fails too.
      await client.query('SELECT 1');
      return stream.rowCount;
    });
  }

  async beginSnapshot(): Promise<void> {
    await this.rows('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    this.#inSnapshot = true;
  }

  async endSnapshot(): Promise<void> {
    this.#inSnapshot = false;
    await this.#client?.query('ROLLBACK').catch(() => this.#drop());
  }

  async close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.end();
  }

  #drop(): void {
    this.#client?.connection.stream.destroy();
    this.#client = undefined;
  }

  async #connect([config, ...others]: pg.ClientConfig[]): Promise<pg.Client> {
    stopIfAborted(this.#context.signal);
    const client = new pg.Client(config);
    const forget = () => {
      if (this.#client === client) this.#drop();
    };
    this.#client = client.on('error', forget).on('end', forget);
    try {
      await client.connect();
      await client.query(SESSION);
      return client;
    } catch (error) {
      this.#drop();
      if (others.length === 0 || !dependsOnTls(error)) throw error;
      return this.#connect(others).catch((second) => Promise.reject(moreTelling(error, second)));
    }
  }

  async #using<Result>(work: (client: pg.Client) => Promise<Result>): Promise<Result> {
    const { signal } = this.#context;
    let client = this.#client;
    const cut = () => this.#drop();
    signal?.addEventListener('abort', cut);
    try {
      // A new connection would see another moment than the rest of the load.
      if (!client && this.#inSnapshot) throw new Error('the connection was lost');
      client ??= await this.#connect(this.#tries);
      stopIfAborted(signal);
      return await work(client);
    } catch (error) {
      stopIfAborted(signal);
      if (error instanceof DasError) throw error;
      throw (client || this.#inSnapshot ? readFailure : connectFailure)(error, this.origin, this.#context);
    } finally {
      signal?.removeEventListener('abort', cut);
    }
  }
}
