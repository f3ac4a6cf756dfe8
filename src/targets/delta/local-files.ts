import { existsSync } from 'node:fs';
import { inLanes } from '../../model/lanes.ts';
import { failure } from '../../model/problem.ts';
import { bucketType, type Store } from '../../model/store.ts';
import type { Engine } from '../../model/warehouse.ts';
import { fileName } from './format/actions.ts';
import type { DataFile } from './format/data-files.ts';
import { columnsRead, PartialFile } from './partial-file.ts';
import type { DeltaTable } from './table.ts';

/** A smaller file comes sooner whole than in several requests. */
const LEAST_PARTIAL_BYTES = 2 ** 21;
const FILES_AT_ONCE = 6;

const keyOf = ({ site }: DeltaTable, file: DataFile) => `${site.folder}/${fileName(file)}`;

/** Tables' files on the local disk, from when they are first asked for until `release`. */
export class LocalFiles {
  readonly #store: Store;
  readonly #engine: Engine;
  /** By key. */
  readonly #partial = new Map<string, PartialFile>();
  readonly #paths = new Map<string, string>();
  readonly #holds: { end(): void; ended: Promise<void> }[] = [];

  constructor(engine: Engine, store: Store) {
    this.#engine = engine;
    this.#store = store;
  }

  get all(): string[] {
    return [...this.#paths.values()];
  }

  /** Whole files. */
  async of(table: DeltaTable, files = table.draft?.files ?? []): Promise<string[]> {
    await inLanes(FILES_AT_ONCE, files, async (file) => this.#partial.get(keyOf(table, file))?.fill());
    return this.#pathsOf(table, files);
  }

  /** Files that a statement may only read after `fillFor`. */
  async forViewOf(table: DeltaTable): Promise<string[]> {
    const files = table.draft?.files ?? [];
    const isWorthIt = (file: DataFile) =>
      !file.staged && file.size >= LEAST_PARTIAL_BYTES && !this.#paths.has(keyOf(table, file));
    await inLanes(FILES_AT_ONCE, bucketType(this.#store.place('')) ? files.filter(isWorthIt) : [], async (file) => {
      const partial = await PartialFile.open(table.site, keyOf(table, file), file.size);
      this.#partial.set(keyOf(table, file), partial);
      this.#paths.set(keyOf(table, file), partial.path);
    });
    return this.#pathsOf(table, files);
  }

  async fillFor(sql: string): Promise<void> {
    const holed = [...this.#partial.values()].filter(({ isWhole }) => !isWhole);
    if (holed.length === 0) return;
    const isRead = await columnsRead(this.#engine, sql);
    await inLanes(FILES_AT_ONCE, holed, (file) => file.fill(isRead));
  }

  async release(): Promise<void> {
    for (const { end, ended } of this.#holds.splice(0)) {
      end();
      await ended;
    }
  }

  async #pathsOf(table: DeltaTable, files: readonly DataFile[]): Promise<string[]> {
    for (const file of files) if (file.staged) this.#paths.set(keyOf(table, file), file.staged);
    const keys = files.map((file) => keyOf(table, file));
    const wanted = keys.filter((key) => !this.#paths.has(key));
    if (wanted.length > 0) await this.#hold(wanted);
    const lost = wanted.find((key) => !existsSync(this.#paths.get(key) ?? ''));
    if (lost) {
      throw failure('targetFailed', 'a file of the Delta table is gone', {
        place: this.#store.place(lost),
        help: "if another engine has just vacuumed it, run the same command again. If not, restore the file; or move the table's folder away and run `das rebuild`",
      });
    }
    return keys.map((key) => this.#paths.get(key) ?? '');
  }

  #hold(keys: string[]): Promise<void> {
    return new Promise((ready, fail) => {
      const ended: Promise<void> = this.#store
        .withFiles(keys, async (paths) => {
          for (const [index, key] of keys.entries()) this.#paths.set(key, paths[index] ?? '');
          await new Promise<void>((end) => {
            this.#holds.push({ end, ended: Promise.resolve().then(() => ended) });
            ready();
          });
        })
        .catch(fail);
    });
  }
}
