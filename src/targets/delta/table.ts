import { fingerprint } from '../../model/fingerprint.ts';
import { inLanes } from '../../model/lanes.ts';
import { failure } from '../../model/problem.ts';
import { identifier } from '../../model/sql.ts';
import type { TableDefinition } from '../../model/warehouse.ts';
import { fileName, rowsIn, type Snapshot } from './format/actions.ts';
import { Conflict, type Contents, commit, contentsOf, LAST_COMMIT, marked } from './format/commit.ts';
import { adoptFiles, type DataFile, writeRows } from './format/data-files.ts';
import { refuseUnwritable } from './format/features.ts';
import { losesRows, readLatest, readVersion } from './format/log.ts';
import { columnsOf, type StoredColumn, schemaStringOf } from './format/schema.ts';
import type { Site } from './format/site.ts';
import { DROPPED, isDasFile, removeTable } from './format/vacuum.ts';

// This is a stored format: see adrs/0010-lakes.md.
const FORMAT = 1;
const [ROWS, COLUMNS, FOLDER] = ['das.rows', 'das.columns', 'das.folder'];
const UPLOADS_AT_ONCE = 4;

const ownColumns = (site: Site, schemaString: string) =>
  fingerprint(columnsOf(site, schemaString).flatMap(({ isForeign, nullable, ...column }) => (isForeign ? [] : column)));

/** A copy or a clone has the properties of its original, but belongs to whoever made it. */
function unlessCopied({ folder }: Site, snapshot: Snapshot): Snapshot {
  const { metaData } = snapshot;
  if ((metaData.configuration[FOLDER] ?? folder).toLowerCase() === folder.toLowerCase()) return snapshot;
  const kept = Object.entries(metaData.configuration).filter(([key]) => !key.startsWith('das.'));
  return { ...snapshot, metaData: { ...metaData, configuration: Object.fromEntries(kept) } };
}

export interface Draft extends Contents {
  /** It no longer holds what das committed, as after another engine's DELETE, UPDATE or change of a column. */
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
  #counted: Snapshot | undefined;
  /** The keys of the files that are in the store for the next commit. */
  readonly #uploaded = new Set<string>();

  private constructor(site: Site, latest: Snapshot | undefined) {
    this.site = site;
    this.latest = latest;
    this.settle(latest);
  }

  static async open(site: Site): Promise<DeltaTable> {
    const latest = await readLatest(site);
    const format = Number(latest?.metaData.configuration['das.format']);
    if (!(format > FORMAT)) return new DeltaTable(site, latest && unlessCopied(site, latest));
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
    const columns = snapshot?.metaData.configuration[COLUMNS];
    const isLacking =
      snapshot &&
      (rowsIn(snapshot.files.values()) < (marked(snapshot, ROWS) ?? 0) ||
        (columns !== undefined && columns !== ownColumns(this.site, snapshot.metaData.schemaString)));
    this.#counted = snapshot;
    const exists = snapshot && !snapshot.metaData.configuration[DROPPED];
    this.settled = this.draft = exists ? { ...contentsOf(snapshot), isLacking } : undefined;
  }

  /** Notes if another engine has rewritten rows since das's last commit. Where it keeps a column, they may be as they were. */
  async audit(): Promise<void> {
    const last = marked(this.#counted, LAST_COMMIT);
    if (!this.settled || last === undefined || !(await losesRows(this.site, last, this.#counted?.version ?? last)))
      return;
    if (!this.columns.some(({ isForeign }) => isForeign)) this.settled.isLacking = true;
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
    const [{ site }, schemaString] = [this, schemaStringOf(columns)];
    const own = { 'das.format': String(FORMAT), [COLUMNS]: ownColumns(site, schemaString), [FOLDER]: site.folder };
    this.draft = { schemaString, properties: { ...properties, ...own }, files: [] };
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

  /** Puts the draft's new files in the store, where no reader sees them before the commit. */
  upload(): Promise<void> {
    const { store, folder } = this.site;
    return inLanes(UPLOADS_AT_ONCE, this.draft?.files ?? [], async ({ path, staged }) => {
      const key = `${folder}/${path}`;
      if (!staged || this.latest?.files.has(path) || this.#uploaded.has(key)) return;
      await store.create(key, { file: staged });
      this.#uploaded.add(key);
    });
  }

  /** Takes back the uploads for a commit that has lost its race. */
  async withdraw(): Promise<void> {
    for (const key of this.#uploaded) await this.site.store.remove(key);
    this.#uploaded.clear();
  }

  /** Commits the draft, which counts once the table is settled. */
  async commit(marks: Record<string, number> = {}): Promise<void> {
    if (!this.draft) return;
    this.refuseUnwritable();
    const rows = this.draft.isLacking ? Number.MAX_SAFE_INTEGER : rowsIn(this.draft.files) || 0;
    await this.upload();
    try {
      this.latest = await commit(this.site, this.latest, this.draft, { ...marks, [ROWS]: rows });
    } catch (error) {
      if (error instanceof Conflict) await this.withdraw();
      throw error;
    } finally {
      // After any other failure, the commit may stand all the same.
      this.#uploaded.clear();
    }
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
