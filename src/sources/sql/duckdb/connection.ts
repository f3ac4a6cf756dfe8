import type { DuckDBConnection } from '@duckdb/node-api';
import { identifier, literal } from '../../../model/sql.ts';
import { openReader, type Reader } from '../../duckdb/open-reader.ts';
import { type DatabaseFile, requireFile } from '../database-file.ts';

/** A read-only file cannot be changed, but a SELECT could still write other files. */
const SEAL = ['enable_external_access = false', 'autoload_known_extensions = false', 'lock_configuration = true'];

/** A file attached for reading only. While it is, no program can write to it. */
export class Connection {
  readonly #reader: Reader;
  #work: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  private constructor(reader: Reader) {
    this.#reader = reader;
  }

  static async open(file: DatabaseFile): Promise<Connection> {
    requireFile(file);
    const connection = new Connection(await openReader());
    try {
      await connection.#attach(file.path);
      for (const setting of SEAL) await connection.texts(`SET GLOBAL ${setting}`);
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** Runs work that is built on this SQL, if that is one statement. The driver would run several. */
  using<Result>(sql: string, work: (driver: DuckDBConnection) => Promise<Result>): Promise<Result> {
    const { connection: driver } = this.#reader;
    const result = (async () => {
      this.#requireOpen();
      if ((await driver.extractStatements(sql)).count !== 1) throw new Error('das runs only one statement');
      const outcome = await work(driver);
      // An interrupted stream ends as if it were whole.
      this.#requireOpen();
      return outcome;
    })();
    this.#work = result.catch(() => undefined);
    return result;
  }

  async rows<Row>(sql: string): Promise<Row[]> {
    return (await this.using(sql, (driver) => driver.runAndReadAll(sql))).getRowObjectsJson() as Row[];
  }

  async texts(sql: string): Promise<(string | null)[][]> {
    return (await this.using(sql, (driver) => driver.runAndReadAll(sql))).getRowsJson() as (string | null)[][];
  }

  close(): Promise<void> {
    this.#closing ??= (async () => {
      // An interrupt that falls between a statement's steps is lost, so it is repeated.
      const repeat = setInterval(() => this.#reader.connection.interrupt(), 20);
      await this.#work;
      clearInterval(repeat);
      this.#reader.close();
    })();
    return this.#closing;
  }

  #requireOpen(): void {
    if (this.#closing) throw new Error('the file was closed');
  }

  /** Under the name that DuckDB gives it, which its views may use, unless a schema of that name would be ambiguous. */
  async #attach(path: string): Promise<void> {
    const attach = (alias = '') => this.texts(`ATTACH ${literal(path)} ${alias} (TYPE duckdb, READ_ONLY)`);
    await attach();
    const [[name, isAmbiguous] = []] = await this.texts(`
      SELECT database_name, bool_or(lower(schema_name) = lower(database_name))
      FROM duckdb_databases() JOIN duckdb_schemas() USING (database_name) WHERE path IS NOT NULL GROUP BY 1`);
    if (isAmbiguous) {
      await this.texts(`DETACH ${identifier(name ?? '')}`);
      await attach('AS das_source');
    }
    await this.texts(`USE ${isAmbiguous ? 'das_source' : identifier(name ?? '')}`);
  }
}
