import { userInfo } from 'node:os';
import pg from 'pg';
import { to as copyTo } from 'pg-copy-streams';
import { DasError, failure, messageOf, stopIfAborted, systemCode } from '../../../model/problem.ts';
import type { SourceContext } from '../../../model/source.ts';

const CONNECT_TIMEOUT_MS = 30_000;

/** Text forms that lose nothing, whatever the server's or the role's own settings are. */
const SESSION = `
  SET client_encoding = 'UTF8'; SET DateStyle = 'ISO'; SET IntervalStyle = 'iso_8601'; SET extra_float_digits = 3;
  SET bytea_output = 'hex'; SET standard_conforming_strings = on; SET synchronize_seqscans = off;
  SET default_transaction_read_only = on`;

/** A connection that is made when first needed, and made anew once it has broken. */
export class Connection {
  readonly origin: string;
  readonly #context: SourceContext;
  readonly #config: pg.ClientConfig;
  #client: Promise<pg.Client> | undefined;
  #inSnapshot = false;

  constructor(context: SourceContext) {
    this.#context = context;
    const url = context.settings.endpoint.replace(/^[^:]+/, 'postgres').replace('://:@', '://');
    // sslmode means what it means to psql and SQLAlchemy, where users copy their URLs from.
    const connectionString =
      /[?&]sslmode=/.test(url) && !url.includes('uselibpqcompat') ? `${url}&uselibpqcompat=true` : url;
    this.#config = {
      connectionString,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      fallback_application_name: 'das',
    };
    // The driver looks only at $USER, which cron and containers do not set.
    pg.defaults.user ??= systemUser();
    try {
      const { host, port, database } = new pg.Client(this.#config);
      this.origin = `postgres://${host.toLowerCase()}:${port}/${database}`;
    } catch (error) {
      throw failure('badSetting', `${context.name}: cannot use the endpoint: ${context.redact(messageOf(error))}`, {
        help: 'write it like postgres://host:5432/database, with the login in .env',
      });
    }
  }

  /** The extended protocol takes one statement only, so a contract's filter cannot carry a second. */
  rows<Shape>(text: string, values: unknown[] = []): Promise<Shape[]> {
    return this.#using(
      async (client) => (await client.query({ text, values, queryMode: 'extended' } as pg.QueryConfig)).rows,
    );
  }

  /** Streams a query as CSV. A slow consumer pauses the socket. */
  copy(query: string, consume: (chunks: AsyncIterable<Uint8Array>) => Promise<void>): Promise<number> {
    return this.#using(async (client) => {
      const stream = client.query(copyTo(`COPY (${query}) TO STDOUT (FORMAT csv)`, { highWaterMark: 1024 * 1024 }));
      // The library emits a server's error without ending the stream.
      stream.on('error', (error) => stream.destroy(error));
      try {
        await consume(stream);
      } catch (error) {
        this.#drop(client);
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
    const client = await this.#client;
    await client?.query('ROLLBACK').catch(() => this.#drop(client));
  }

  async close(): Promise<void> {
    const client = await this.#client?.catch(() => undefined);
    this.#client = undefined;
    await client?.end();
  }

  #drop(client: pg.Client): void {
    this.#client = undefined;
    client.connection.stream.destroy();
  }

  async #connect(): Promise<pg.Client> {
    // A new connection would see another moment than the rest of the load.
    if (this.#inSnapshot) throw new Error('the connection was lost');
    const client = new pg.Client(this.#config);
    const connecting = (async () => {
      await client.connect();
      await client.query(SESSION);
      return client;
    })();
    const forget = () => {
      if (this.#client === connecting) this.#client = undefined;
    };
    client.on('error', forget).on('end', forget);
    this.#client = connecting;
    return connecting;
  }

  async #using<Result>(work: (client: pg.Client) => Promise<Result>): Promise<Result> {
    const { signal, redact } = this.#context;
    let client: pg.Client | undefined;
    const cut = () => client && this.#drop(client);
    signal?.addEventListener('abort', cut);
    try {
      client = await (this.#client ?? this.#connect());
      stopIfAborted(signal);
      return await work(client);
    } catch (error) {
      stopIfAborted(signal);
      if (error instanceof DasError) throw error;
      const message = `${client ? 'reading from' : 'connecting to'} ${this.origin} failed: ${redact(messageOf(error))}`;
      throw failure('sourceFailed', message, { help: helpFor(error, client !== undefined) }, error);
    } finally {
      signal?.removeEventListener('abort', cut);
    }
  }
}

function helpFor(error: unknown, connected: boolean): string {
  const code = systemCode(error) ?? '';
  if (code.startsWith('28') || /password/i.test(messageOf(error)))
    return "check the source's user name and password in .env";
  if (code === '42501') return 'grant SELECT to the user, or leave the field out with das.exclude';
  if (/^(42|22)/.test(code))
    return "check the contract's das.filter, das.cursor and das.initial; they use the source's own names";
  return connected
    ? 'nothing of this read was kept; run the same command again'
    : "check the source's endpoint, and that the server is up";
}

function systemUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
