import { statSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import Database from 'libsql';
import { failure, systemCode } from '../../../model/problem.ts';
import { type DatabaseFile, requireFile } from '../database-file.ts';

const WAIT_SECONDS = 30;

const isBusy = (error: unknown) => /^SQLITE_(BUSY|LOCKED)/.test(systemCode(error) ?? '');

/**
 * A file opened for reading only. Text always leaves SQLite as bytes: the driver cuts a text short at a NUL, and
 * aborts the process on one that is not UTF-8.
 */
export class Connection {
  readonly #database: Database.Database;
  readonly #waitSeconds: number;
  #encoding = 'UTF-8';
  #streaming: Iterable<unknown> | undefined;

  private constructor({ path, parameters }: DatabaseFile) {
    const immutable = /^(1|true|yes|on)$/i.test(parameters.get('immutable') ?? '') ? '&immutable=1' : '';
    if (immutable && statSync(`${path}-wal`, { throwIfNoEntry: false })?.size) {
      throw failure('sourceFailed', `${path}-wal may hold rows, which immutable=1 would leave out`, {
        help: 'take immutable=1 out of the endpoint',
      });
    }
    this.#database = new Database(`${pathToFileURL(path)}?mode=ro${immutable}`);
    this.#waitSeconds = Number(parameters.get('timeout')) || WAIT_SECONDS;
  }

  static async open(file: DatabaseFile, signal?: AbortSignal): Promise<Connection> {
    requireFile(file);
    const connection = new Connection(file);
    const cut = () => connection.close();
    signal?.addEventListener('abort', cut);
    try {
      const [[encoding] = []] = await connection.values('SELECT encoding FROM pragma_encoding, sqlite_schema LIMIT 1');
      connection.#encoding = String(encoding ?? 'UTF-8');
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    } finally {
      signal?.removeEventListener('abort', cut);
    }
  }

  prepare(sql: string): Database.Statement {
    if (!this.#database.open) throw new Error('the file was closed');
    return this.#database.prepare(sql);
  }

  /** For numbers, bytes, and SQLite's own words. */
  values(sql: string): Promise<unknown[][]> {
    return this.#patiently(() => this.prepare(sql).raw().safeIntegers().all() as unknown[][]);
  }

  /** The names and declared types of a statement's fields. It is not run. */
  fields(sql: string): Promise<{ name: string; type: string | null }[]> {
    return this.#patiently(() => this.prepare(sql).columns());
  }

  async texts(sql: string): Promise<(string | null)[][]> {
    const names = (await this.fields(sql)).map((_, index) => `field_${index}`);
    const rows = await this.values(
      `WITH das_texts(${names}) AS (${sql}) SELECT ${names.map((name) => `CAST(${name} AS BLOB)`)} FROM das_texts`,
    );
    return (rows as (Buffer | null)[][]).map((row) => row.map((bytes) => bytes && this.asUtf8(bytes).toString()));
  }

  /** How SQLite would run a query, step by step. */
  plan(sql: string): string[] {
    const statement = this.prepare(`EXPLAIN QUERY PLAN ${sql}`).raw();
    const steps = statement.all() as unknown[][];
    // An EXPLAIN keeps the file locked until it is reset, which only `get` does.
    statement.get();
    return steps.map((step) => String(step.at(-1)));
  }

  /** The first field of each row, which must be ASCII. */
  *stream(sql: string): Generator<string> {
    this.#streaming = this.prepare(sql).raw().iterate();
    for (const [value] of this.#streaming as Iterable<[string]>) yield value;
    this.#streaming = undefined;
  }

  asUtf8(stored: Buffer): Buffer {
    return this.#encoding === 'UTF-8' ? stored : Buffer.from(new TextDecoder(this.#encoding).decode(stored));
  }

  /** BEGIN alone takes no snapshot; the first read does. */
  async begin(): Promise<void> {
    this.prepare('BEGIN').run();
    await this.values('SELECT count(*) FROM sqlite_schema');
  }

  end(): void {
    if (this.#database.open && this.#database.inTransaction) this.#database.exec('ROLLBACK');
  }

  /** The driver works on this thread, so timers, signals and other reads get their turn only here. */
  async breathe(): Promise<void> {
    await nextTurn();
    if (!this.#database.open) throw new Error('the file was closed');
  }

  close(): void {
    if (!this.#database.open) return;
    // The driver keeps the file open until its statements are collected, so the lock is given up first.
    this.#stopStream();
    this.end();
    this.#database.close();
  }

  /** A statement that is left halfway holds its lock until it meets an error. */
  #stopStream(): void {
    if (!this.#streaming) return;
    (this.#database as unknown as { interrupt(): void }).interrupt();
    try {
      Array.from(this.#streaming);
    } catch {
      this.#streaming = undefined;
    }
  }

  /** SQLite's own wait for a writer would block the thread. */
  async #patiently<Result>(work: () => Result): Promise<Result> {
    for (const deadline = performance.now() + 1000 * this.#waitSeconds; ; await sleep(20)) {
      try {
        return work();
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      }
    }
  }
}
