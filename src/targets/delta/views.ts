import { folderName } from '../../model/folder-name.ts';
import { VIEW_SUFFIXES } from '../../model/names.ts';
import { isFailure } from '../../model/problem.ts';
import { META_TYPES, views } from '../../model/table-layout.ts';
import type { Engine, TableName } from '../../model/warehouse.ts';
import { readRows } from './format/data-files.ts';
import { isDasFile } from './format/vacuum.ts';
import { type Lake, LEDGER, nameOfFolder } from './lake.ts';
import type { LocalFiles } from './local-files.ts';
import { namesIn } from './mentions.ts';
import type { DeltaTable, Draft } from './table.ts';

/** The property that lists the key of a table of versions. */
export const KEY = 'das.key';

/** The queries of a table's views. They are written anew at each reading, so no SQL is taken from the lake. */
function viewsOf({ draft, columns }: DeltaTable, table: string): Record<string, string> {
  const key: string[] | undefined = JSON.parse(draft?.properties[KEY] ?? 'null') ?? undefined;
  const own = columns.filter(({ name, isForeign }) => !isForeign && !Object.hasOwn(META_TYPES, name));
  return key ? views({ table, columns: own, key: key.map((name) => ({ name })) }) : {};
}

/** Other engines' tables may lie in the lake too. */
const unlessUnsupported = (error: unknown) => (isFailure(error, 'unsupported') ? undefined : Promise.reject(error));

export interface Shown extends TableName {
  source: DeltaTable;
  suffix: string;
  /** What the view was made from. */
  draft?: Draft;
}

/** Shows a lake's tables as views over their files, each from the first statement that names it. */
export class Views {
  /** By their names in lower case. It is replaced and never changed, so that a rollback can put it back. */
  shown: ReadonlyMap<string, Shown> = new Map();
  readonly #engine: Engine;
  readonly #lake: Lake;
  readonly #files: LocalFiles;
  /** What stands before each schema's name in the engine. */
  readonly #prefix: string;

  constructor(engine: Engine, lake: Lake, files: LocalFiles, prefix = '') {
    this.#engine = engine;
    this.#lake = lake;
    this.#files = files;
    this.#prefix = prefix;
  }

  async showFor(sql: string): Promise<void> {
    for (const view of this.shown.values()) await this.#show(view);
    for (const schema of await this.#schemas()) {
      for (const name of namesIn(sql, this.#prefix + schema)) {
        const named = await this.#lake.table({ schema, table: name });
        const suffix = named.draft ? '' : VIEW_SUFFIXES.find((ending) => name.toLowerCase().endsWith(ending));
        if (suffix === undefined) continue;
        const table = name.slice(0, name.length - suffix.length);
        const source = await this.#lake.table({ schema, table });
        for (const each of new Set(['', suffix])) await this.#show({ schema, table, source, suffix: each });
      }
    }
  }

  /** Gives the tables that are not shown a view with their columns, for a query of the catalog. It reads no data. */
  async outlineAll(): Promise<void> {
    for (const schema of await this.#schemas()) {
      for (const table of (await this.#lake.folders(folderName(schema))).map(nameOfFolder)) {
        const source = await this.#lake.table({ schema, table }).catch(unlessUnsupported);
        if (!source) continue;
        const outline = `${readRows(source.columns, [], false)} UNION ALL SELECT ${source.columns.map(() => 'NULL')}
          WHERE error('name the table as schema.table in the text of the query')`;
        for (const suffix of ['', ...Object.keys(viewsOf(source, table))])
          await this.#show({ schema, table, source, suffix }, outline);
      }
    }
  }

  async clear(): Promise<void> {
    const drops = [...this.shown.values()].map((view) => `DROP VIEW IF EXISTS ${this.#nameOf(view)}`);
    if (drops.length > 0) await this.#engine.run(drops.join(';'));
  }

  async #schemas(): Promise<string[]> {
    const drafted = this.#lake.opened.map(({ site }) => site.folder.slice(0, site.folder.indexOf('/')));
    const folders = new Set([...(await this.#lake.folders('')), ...drafted]);
    return [...folders].filter((folder) => folder !== LEDGER).map(nameOfFolder);
  }

  #nameOf({ schema, table, suffix }: Shown): string {
    return this.#engine.qualify(this.#prefix + schema, table + suffix);
  }

  async #show(view: Shown, rows?: string): Promise<void> {
    const { source, suffix, schema } = view;
    const { draft } = source;
    const name = this.#nameOf(view);
    const before = this.shown.get(name.toLowerCase())?.draft;
    if (suffix ? before?.properties === draft?.properties : before === draft) return;
    const query = draft && (suffix ? viewsOf(source, view.table)[suffix] : (rows ?? (await this.#rowsOf(source))));
    if (query) {
      await this.#engine.run(
        `CREATE SCHEMA IF NOT EXISTS ${this.#engine.qualify(this.#prefix + schema)}; CREATE OR REPLACE VIEW ${name} AS ${query}`,
      );
    } else await this.#engine.run(`DROP VIEW IF EXISTS ${name}`);
    this.shown = new Map(this.shown).set(name.toLowerCase(), { ...view, draft });
  }

  async #rowsOf(table: DeltaTable): Promise<string> {
    const columns = table.columns.filter(({ isForeign }) => !isForeign);
    // Another engine may leave a column out of its files, and a table of its own may have gained one since.
    const { files = [], properties = {} } = table.draft ?? {};
    const mayLack = !properties['das.format'] || files.some(({ path }) => !isDasFile(path));
    return readRows(columns, await this.#files.forViewOf(table), mayLack);
  }
}
