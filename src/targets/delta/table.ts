import { failure } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import type { TableDefinition } from '../../model/warehouse.ts';
import { fileName, rowsIn, type Snapshot } from './format/actions.ts';
import { type Contents, commit, contentsOf, LAST_COMMIT, marked } from './format/commit.ts';
import { adoptFiles, type DataFile, writeRows } from './format/data-files.ts';
import { refuseUnwritable } from './format/features.ts';
import { readLatest, readVersion } from './format/log.ts';
import { columnsOf, type StoredColumn, schemaStringOf } from './format/schema.ts';
import type { Site } from './format/site.ts';
import { DROPPED, isDasFile, removeTable } from './format/vacuum.ts';

// This is a stored format: see adrs/0010-lakes.md.
const FORMAT = 1;
const ROWS = 'das.rows';

export interface Draft extends Contents {
  /** It holds less than das committed, as after another engine's DELETE or RESTORE. */
  isLacking?: boolean;
}

/** One Delta table, and the changes to it that are not committed yet. */
export class DeltaTable {
  readonly site: Site;
  /** The newest version in the log, which need not count. */
  latest: Snapshot | undefined;
  /** What counts as committed, and what the open transaction sees. Undefined: there is no such table. */
  settled: Draft | undefined;
  draft: Draft | undefined;

  private constructor(site: Site, latest: Snapshot | undefined) {
    this.site = site;
    this.latest = latest;
    this.settle(latest);
  }

  static async open(site: Site): Promise<DeltaTable> {
    const latest = await readLatest(site);
    const format = Number(latest?.metaData.configuration['das.format']);
    if (!(format > FORMAT)) return new DeltaTable(site, latest);
    throw failure('newerFormat', `the Delta table has format ${format}, and this das reads up to ${FORMAT}`, {
      place: site.store.place(site.folder),
      help: 'upgrade das',
    });
  }

  get columns(): StoredColumn[] {
    return this.draft ? columnsOf(this.site, this.draft.schemaString) : [];
  }

  get isChanged(): boolean {
    return this.draft !== this.settled;
  }

  /** One of das's properties, as the newest version has it. */
  property(name: string): string | undefined {
    return this.latest?.metaData.configuration[name];
  }

  /** Whether its folder holds no table, but other files that a table's upkeep would take for its own. */
  async isOccupied(): Promise<boolean> {
    return !this.latest && (await this.site.store.list(this.site.folder)).some((key) => !isDasFile(key));
  }

  settle(snapshot: Snapshot | undefined): void {
    const isLacking = snapshot && rowsIn(snapshot.files.values()) < (marked(snapshot, ROWS) ?? 0);
    const exists = snapshot && !snapshot.metaData.configuration[DROPPED];
    this.settled = this.draft = exists ? { ...contentsOf(snapshot), isLacking } : undefined;
  }

  /** Leaves out das's commits after that version. If the table can no longer be read without them, it does not exist. */
  async settleAt(version: number): Promise<void> {
    const lastOf = (snapshot?: Snapshot) => marked(snapshot, LAST_COMMIT) ?? -1;
    // It may have been read just before a writer committed it and its parent.
    if (lastOf(this.latest) < version) this.latest = await readLatest(this.site, this.latest);
    let counted = this.latest;
    while (lastOf(counted) > version) counted = await readVersion(this.site, lastOf(counted) - 1);
    const { store, folder } = this.site;
    const stored = counted === this.latest ? undefined : new Set(await store.list(folder));
    const isWhole = !stored || [...(counted?.files.keys() ?? [])].every((name) => stored.has(`${folder}/${name}`));
    this.settle(isWhole && lastOf(counted) === version ? counted : undefined);
  }

  /** Starts the table anew, with no rows. */
  define(columns: TableDefinition['columns'], properties: Record<string, string> = {}): void {
    this.draft = {
      schemaString: schemaStringOf(columns),
      properties: { ...properties, 'das.format': String(FORMAT) },
      files: [],
    };
  }

  /** Adds a query's rows, matching columns by position, and gives their number. */
  async append(query: string): Promise<number> {
    const columns = this.columns.filter(({ isForeign }) => !isForeign);
    return this.#add(await writeRows(this.site, this.#nextVersion, columns, query));
  }

  async adopt(paths: string[]): Promise<boolean> {
    const files = await adoptFiles(this.site, this.#nextVersion, this.columns, paths);
    if (files) this.#add(files);
    return files !== undefined;
  }

  /** Puts the rows of a query, which has every column, in the place of one file. */
  async rewrite(file: DataFile, query: string): Promise<void> {
    const names = this.columns.map(({ name }) => identifier(name));
    this.#add(await writeRows(this.site, this.#nextVersion, this.columns, `SELECT ${names} FROM (${query})`), file);
  }

  /** Fails as its commit would, if that is for a feature of the table. */
  refuseUnwritable(): void {
    if (!this.latest || !this.draft) return;
    const kept = new Set(this.draft.files.map(fileName));
    refuseUnwritable(
      this.site,
      this.latest,
      [...this.latest.files.keys()].some((name) => !kept.has(name)),
    );
  }

  /** Commits the draft, which counts once the table is settled. */
  async commit(marks: Record<string, number> = {}): Promise<void> {
    if (!this.draft) return;
    this.refuseUnwritable();
    const rows = this.draft.isLacking ? Number.MAX_SAFE_INTEGER : rowsIn(this.draft.files) || 0;
    this.latest = await commit(this.site, this.latest, this.draft, { ...marks, [ROWS]: rows });
  }

  async remove(): Promise<void> {
    await removeTable(this.site, this.latest);
    this.latest = this.settled = this.draft = undefined;
  }

  get #nextVersion(): number {
    return (this.latest?.version ?? -1) + 1;
  }

  #add(files: DataFile[], replaced?: DataFile): number {
    if (!this.draft) throw failure('bug', `there is no table ${this.site.folder} to write to`);
    const kept = this.draft.files.filter((file) => !replaced || fileName(file) !== fileName(replaced));
    if (files.length > 0 || replaced) this.draft = { ...this.draft, files: [...kept, ...files] };
    return rowsIn(files);
  }
}
