import type { Store } from '../../model/store.ts';
import { fileName } from './format/actions.ts';
import type { DataFile } from './format/data-files.ts';
import type { DeltaTable } from './table.ts';

/** Tables' files on the local disk, from when they are first asked for until `release`. */
export class LocalFiles {
  readonly #store: Store;
  /** By key. */
  readonly #paths = new Map<string, string>();
  readonly #holds: { end(): void; ended: Promise<void> }[] = [];

  constructor(store: Store) {
    this.#store = store;
  }

  get all(): string[] {
    return [...this.#paths.values()];
  }

  async of({ site, draft }: DeltaTable, files: readonly DataFile[] = draft?.files ?? []): Promise<string[]> {
    const keyOf = (file: DataFile) => `${site.folder}/${fileName(file)}`;
    for (const file of files) if (file.staged) this.#paths.set(keyOf(file), file.staged);
    const keys = files.map(keyOf);
    const wanted = keys.filter((key) => !this.#paths.has(key));
    if (wanted.length > 0) await this.#hold(wanted);
    return keys.map((key) => this.#paths.get(key) ?? '');
  }

  async release(): Promise<void> {
    for (const { end, ended } of this.#holds.splice(0)) {
      end();
      await ended;
    }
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
