import { join } from 'node:path';
import { typeName } from '../model/column-type.ts';
import { literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { fieldsOf, folderToRead, folderToWrite, forSpark, fromSpark, viewing, writing } from './parquet.ts';
import { type Session, startSession } from './session.ts';
import type { SparkOptions } from './settings.ts';
import { LINE_FIELDS, pathsOf } from './sql/landed-lines.ts';
import type { Field, Relation } from './sql/scope.ts';
import { BIGINT, named, quoted, TEXT } from './sql/term.ts';
import { ZONE_YEARS } from './sql/times.ts';
import type { Expression } from './sql/tree.ts';
import { type Shelf, WorkFolder } from './work-folder.ts';
import type { Site } from './work-tables.ts';

export interface Written {
  folder: string;
  files: string[];
  rows: number;
  /** The query that reads them in DuckDB. */
  query: string;
}

/** A Spark session beside a target. Nothing starts until a statement needs it. */
export class Cluster implements Site {
  readonly #target: Warehouse;
  readonly #options: SparkOptions;
  readonly #stored = new Map<string, Relation>();
  readonly #zones = new Map<string, number[]>();
  #work: WorkFolder | undefined;
  #session: Session | undefined;
  /** Views that are made with the next statement. */
  #pending: string[] = [];
  #views = 0;

  constructor(target: Warehouse, options: SparkOptions) {
    this.#target = target;
    this.#options = options;
  }

  async write(query: Relation, fields = query.fields, shelf?: Shelf): Promise<Written> {
    const work = await this.#folder();
    const folder = work.next(shelf);
    const statements = [...this.#pending.splice(0), writing(query, fields, folderToWrite(folder))];
    this.#session ??= startSession(this.#options, work.path);
    await this.#session.execute(statements);
    const files = await work.parquetFilesIn(folder);
    const written = fromSpark(files, fields);
    const [counted] = await this.#target.rows(`SELECT count(*) AS rows FROM (${written})`);
    return { folder, files, rows: Number(counted?.rows), query: written };
  }

  async keep(name: string, query: Relation) {
    const { folder, rows } = await this.write(query);
    return { ...this.#view(named(name), query.fields, folder), rows };
  }

  async landed(call: Expression): Promise<Relation> {
    const folder = await (await this.#folder()).gather(pathsOf(call), (index) => `file_index=${index}/part.jsonl.gz`);
    return this.#view(`landed_${++this.#views}`, LINE_FIELDS, folder, 'text');
  }

  async stored(table: string): Promise<Relation> {
    const view = this.#stored.get(table) ?? (await this.lend(table));
    this.#stored.set(table, view);
    return view;
  }

  /** Gives Spark a table or a subquery of the target: its own files if it has such, and else a copy. */
  async lend(relation: string): Promise<Relation> {
    const work = await this.#folder();
    const fields = await fieldsOf(this.#target, relation);
    // A lake keeps a hugeint as text.
    const hasHugeint = fields.some(({ type = TEXT }) => typeName(type).includes('hugeint'));
    const files = hasHugeint ? undefined : await this.#target.parquetFiles?.(relation);
    const folder = await work.gather(files ?? [], (index) => `${index}.parquet`);
    if (!files)
      await this.#target.run(`COPY (${forSpark(relation, fields)}) TO ${literal(join(folder, 'all.parquet'))}`);
    return this.#view(`stored_${++this.#views}`, fields, folder);
  }

  /** Each engine has its own copy of the time zone database, of its own age. They are compared twice a day. */
  async unlikeYears(zone: string): Promise<number[]> {
    const known = this.#zones.get(zone);
    if (known) return known;
    const [first, last] = ZONE_YEARS;
    const clocks = await this.lend(`(SELECT utc, timezone(${literal(zone)}, utc::TIMESTAMPTZ) AS wall
      FROM range(TIMESTAMP '${first}-01-01', TIMESTAMP '${last}-12-31', INTERVAL 11 HOURS) AS moments(utc))`);
    const { query } = await this.write({
      sql: `SELECT DISTINCT year(wall) FROM ${clocks.sql} WHERE convert_timezone('UTC', ${quoted(zone)}, utc) <> wall`,
      fields: [{ name: 'year', type: BIGINT }],
    });
    const years = (await this.#target.rows(`${query} ORDER BY 1`)).map(({ year }) => Number(year));
    this.#zones.set(zone, years);
    return years;
  }

  /** After a write to the target. */
  forgetStored(): void {
    this.#stored.clear();
  }

  async clear(shelves: Shelf[]): Promise<void> {
    this.forgetStored();
    this.#pending = [];
    this.#views = 0;
    for (const shelf of shelves) await this.#work?.clear(shelf);
  }

  async stop(): Promise<void> {
    await this.#session?.stop();
    await this.#work?.remove();
  }

  async #folder(): Promise<WorkFolder> {
    this.#work ??= await WorkFolder.create(this.#options.workDir);
    return this.#work;
  }

  #view(name: string, fields: Field[], folder: string, format?: string): Relation {
    this.#pending.push(viewing(name, fields, folderToRead(folder), format));
    return { sql: name, fields };
  }
}
