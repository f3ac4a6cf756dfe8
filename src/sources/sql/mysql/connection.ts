import { connect, type Socket } from 'node:net';
import mysql, { type FieldPacket, type RowDataPacket } from 'mysql2';
import { stopIfAborted, systemCode } from '../../../model/problem.ts';
import type { Address } from './address.ts';
import type { RowPackets } from './row-packets.ts';

const A_DAY = 86_400;
/**
 * A server's own limit on rows would cut a table short, and its timeouts would end a read that waits for the disk.
 * The time zone and sql_mode stay as they are, because they decide what a view or a filter means.
 */
const SESSION = [
  'SET NAMES utf8mb4',
  `SET SESSION sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0,
    net_write_timeout = ${A_DAY}, wait_timeout = ${A_DAY}`,
  'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY',
];

/** The step of the driver's query that takes one packet, and gives the step for the next. */
type Step = (packet: { buffer: Buffer; offset: number; end: number; isEOF(): boolean }, connection: unknown) => Step;

/** A connection for one statement at a time. The driver refuses a text that holds several. */
export class Connection {
  readonly #socket: Socket;
  readonly #driver: mysql.Connection;
  #isBusy = true;
  #fault: unknown;

  private constructor({ server, login, tls }: Address) {
    const host = 'host' in server ? server.host : 'localhost';
    this.#socket = connect({ ...server, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 });
    // The driver names no host to TLS where it is an IP address, and Node would then check for `localhost`.
    Object.assign(this.#socket, { _host: host });
    this.#driver = mysql.createConnection({
      ...login,
      host,
      stream: this.#socket,
      ssl: tls?.options,
      flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
      connectAttributes: { program_name: 'das' },
      disableEval: true,
    });
    this.#driver.on('error', (error) => (this.#fault ??= error));
  }

  static async open(address: Address, signal?: AbortSignal): Promise<Connection> {
    stopIfAborted(signal);
    const connection = new Connection(address);
    const cut = () => connection.close();
    signal?.addEventListener('abort', cut);
    try {
      for (const statement of SESSION) await connection.query(statement);
      return connection;
    } catch (error) {
      connection.#socket.destroy();
      if (systemCode(error) !== 'HANDSHAKE_NO_SSL_SUPPORT' || !address.tls?.isOptional) throw error;
      return Connection.open({ ...address, tls: undefined }, signal);
    } finally {
      signal?.removeEventListener('abort', cut);
    }
  }

  /** Each value is the bytes that the server sent. */
  query(sql: string): Promise<{ rows: (Buffer | null)[][]; fields: FieldPacket[] }> {
    return new Promise((resolve, reject) => {
      this.#send(sql, (error, rows, fields) => (error ? reject(error) : resolve({ rows: rows as never, fields })));
    });
  }

  /** Rows of the catalog, as text. */
  async rows<Row>(sql: string): Promise<Row[]> {
    const { rows, fields } = await this.query(sql);
    return rows.map((row) => Object.fromEntries(fields.map(({ name }, at) => [name, row[at]?.toString()])) as Row);
  }

  /** Streams a query as CSV. The socket is paused while the consumer works on a chunk. */
  async *csv(sql: string, packets: RowPackets): AsyncGenerator<Uint8Array> {
    let outcome: { error: unknown } | undefined;
    let wake = () => {};
    const query = this.#send(sql, (error) => {
      outcome = { error };
      wake();
    }) as unknown as { row: Step };
    // The driver has no way to give a row's bytes, and its parser would make a string of each value.
    const parse = query.row;
    query.row = (packet, connection) => {
      if (packet.isEOF()) return parse.call(query, packet, connection);
      if (packets.add(packet.buffer, packet.offset, packet.end)) {
        this.#driver.pause();
        wake();
      }
      return query.row;
    };
    while (!outcome) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        this.#driver.resume();
      });
      yield packets.take();
    }
    if (outcome.error) throw outcome.error;
  }

  /** Says goodbye where it can, or the server logs an aborted connection. */
  close(): void {
    if (this.#isBusy || this.#fault) this.#socket.destroy();
    else this.#driver.end(() => this.#socket.unref());
    this.#isBusy = true;
  }

  #send(sql: string, done: (error: unknown, rows: RowDataPacket[], fields: FieldPacket[]) => void): mysql.Query {
    // What ended an idle connection says more than the driver's refusal to use it.
    if (this.#fault) throw this.#fault;
    this.#isBusy = true;
    return this.#driver.query<RowDataPacket[]>({ sql, rowsAsArray: true, typeCast: false }, (error, rows, fields) => {
      this.#isBusy = Boolean(error?.fatal);
      done(error, rows, fields);
    });
  }
}
