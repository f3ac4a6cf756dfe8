import { inLanes } from '../../model/lanes.ts';
import { failure } from '../../model/problem.ts';
import { identifier, literal } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';
import { describe } from '../duckdb/describe.ts';
import { readRows } from './format/data-files.ts';
import type { StoredColumn } from './format/schema.ts';
import { removeReplaced } from './format/vacuum.ts';
import { type Lake, LEDGER } from './lake.ts';
import type { LocalFiles } from './local-files.ts';
import { namesIn, writtenIn } from './mentions.ts';
import { ENTRIES, type LakeResource, OWNER } from './resource.ts';

/** Its rows tell of runs, also of those that were rolled back, so it does not wait for the parent. */
export const CHECKS = 'checks';

/** The engine's own `_das` tables, each filled from the lake by the first statement that names it. */
export class LedgerRows {
  /** It is replaced and never changed, so that a rollback can put it back. */
  state: ReadonlyMap<string, 'read' | 'written'> = new Map();
  /** Those whose rows are filled in, of which the first may be written. Unset means all, to read. */
  resources: LakeResource[] | undefined;
  readonly #engine: Engine;
  readonly #lake: Lake;
  readonly #files: LocalFiles;

  constructor(engine: Engine, lake: Lake, files: LocalFiles) {
    this.#engine = engine;
    this.#lake = lake;
    this.#files = files;
  }

  get written(): string[] {
    return [...this.state.keys()].filter((name) => this.state.get(name) === 'written');
  }

  async fillFor(sql: string): Promise<void> {
    for (const name of namesIn(sql, LEDGER)) await this.fill(name.toLowerCase());
    for (const name of writtenIn(sql, this.#engine.qualify(LEDGER))) {
      if (!this.resources) throw failure('bug', `_das.${name} is written for no resource`);
      this.state = new Map(this.state).set(name, 'written');
    }
  }

  async fill(name: string): Promise<void> {
    if (name === 'format' || this.state.has(name)) return;
    const { run, qualify } = this.#engine;
    const resources = this.resources ?? (await this.#everyResource());
    const table = qualify(LEDGER, name);
    if (name === 'tables') {
      const entries = resources.flatMap(({ parent }) => JSON.parse(parent?.property(ENTRIES) ?? '[]'));
      const rows = entries.map((entry) => `(${Object.values<string>(entry).map(literal)})`);
      if (rows.length > 0)
        await run(`INSERT INTO ${table} (${Object.keys(entries[0]).map(identifier)}) VALUES ${rows}`);
    } else {
      const paths = [];
      let columns: StoredColumn[] | undefined;
      for (const resource of resources) {
        const stored = await resource.ledgerTable(name);
        paths.push(...(await this.#files.of(stored)));
        if (stored.draft) columns = stored.columns.filter(({ isForeign }) => !isForeign);
      }
      if (columns) {
        await run(`CREATE TABLE IF NOT EXISTS ${table} AS ${readRows(columns, [], false)};
          INSERT INTO ${table} BY NAME ${readRows(columns, paths, false)}`);
      }
    }
    this.state = new Map(this.state).set(name, 'read');
  }

  /** The first resource's rows of a table. */
  ownRows(name: string): string {
    const { source, resource } = JSON.parse(this.resources?.[0]?.id ?? '{}');
    return `FROM ${this.#engine.qualify(LEDGER, name)} WHERE source = ${literal(source)} AND resource = ${literal(resource)}`;
  }

  /** Makes the resource's rows the draft of its stored table. Gives what is to be done once that is committed. */
  async draft(resource: LakeResource, name: string): Promise<() => Promise<void>> {
    await this.fill(name);
    const table = await resource.ledgerTable(name);
    const { latest, settled } = table;
    table.define(await describe(this.#engine, this.ownRows(name)), name === CHECKS ? {} : { [OWNER]: resource.id });
    if ((await table.append(this.ownRows(name))) === 0 && !settled) table.draft = undefined;
    return () => removeReplaced(table.site, latest, table.latest);
  }

  async clear(): Promise<void> {
    if (this.state.size === 0) return;
    const tables = await this.#engine.rows<{ name: string }>(
      `SELECT table_name AS name FROM duckdb_tables() WHERE schema_name = '${LEDGER}'`,
    );
    const filled = tables.filter(({ name }) => this.state.has(name));
    if (filled.length > 0)
      await this.#engine.run(filled.map(({ name }) => `DELETE FROM ${this.#engine.qualify(LEDGER, name)}`).join(';'));
  }

  async #everyResource(): Promise<LakeResource[]> {
    const resources: LakeResource[] = [];
    await inLanes(8, await this.#lake.owners(), async (owner) => resources.push(await this.#lake.resource(owner)));
    return resources;
  }
}
