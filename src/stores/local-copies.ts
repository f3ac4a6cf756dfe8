import { mkdirSync, rmSync } from 'node:fs';
import { copyFile, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { inLanes } from '../model/lanes.ts';
import type { Content } from '../model/store.ts';
import { scratchFolder } from './scratch-folder.ts';

/** The most disk space for copies that nothing is reading. */
const SPARE_BYTES = 1024 ** 3;
const DOWNLOADS_AT_ONCE = 8;

interface Copy {
  readers: number;
  bytes: number;
  /** Whether the file is there. */
  filled?: Promise<boolean>;
}

/** Objects as local files, for DuckDB and the file formats. `download` gives false for a key that does not exist. */
export class LocalCopies {
  readonly #download: (key: string, path: string) => Promise<boolean>;
  readonly #spareBytes: number;
  /** The one that was used longest ago comes first. */
  readonly #copies = new Map<string, Copy>();
  #folder: ReturnType<typeof scratchFolder> | undefined;
  #bytes = 0;

  constructor(download: (key: string, path: string) => Promise<boolean>, spareBytes = SPARE_BYTES) {
    this.#download = download;
    this.#spareBytes = spareBytes;
  }

  path(key: string): string {
    this.#folder ??= scratchFolder();
    return join(this.#folder.path, 'objects', key);
  }

  has(key: string): boolean {
    return this.#copies.get(key)?.filled !== undefined;
  }

  async hold<Result>(keys: readonly string[], work: () => Promise<Result>, fill = this.#download): Promise<Result> {
    const held = keys.map((key) => {
      const copy = this.#copies.get(key) ?? { readers: 0, bytes: 0 };
      this.#copies.delete(key);
      this.#copies.set(key, copy);
      copy.readers++;
      return { key, copy };
    });
    try {
      await inLanes(DOWNLOADS_AT_ONCE, held, ({ key, copy }) => (copy.filled ??= this.#fill(key, copy, fill)));
      return await work();
    } finally {
      for (const { key, copy } of held) {
        const isThere = await copy.filled?.catch(() => false);
        if (--copy.readers === 0 && !isThere) this.forget(key);
      }
      for (const [key, { readers }] of this.#copies) {
        if (this.#bytes <= this.#spareBytes) break;
        if (readers === 0) this.forget(key);
      }
    }
  }

  /** Keeps what was just uploaded. With no room for it, it is downloaded when it is needed. */
  async keep(key: string, content: Content): Promise<void> {
    const fill = async (_: string, path: string) => {
      await (typeof content === 'object' && 'file' in content
        ? copyFile(content.file, path)
        : writeFile(path, content));
      return true;
    };
    await this.hold([key], async () => undefined, fill).catch(() => undefined);
  }

  /** A file that is being read stays until it is fetched anew, or the store is closed. */
  forget(key: string): void {
    const copy = this.#copies.get(key);
    if (!copy) return;
    this.#bytes -= copy.bytes;
    Object.assign(copy, { bytes: 0, filled: undefined });
    if (copy.readers > 0) return;
    this.#copies.delete(key);
    if (this.#folder) rmSync(this.path(key), { force: true });
  }

  close(): void {
    this.#folder?.remove();
    this.#folder = undefined;
    this.#copies.clear();
    this.#bytes = 0;
  }

  async #fill(key: string, copy: Copy, fill: (key: string, path: string) => Promise<boolean>): Promise<boolean> {
    const path = this.path(key);
    mkdirSync(dirname(path), { recursive: true });
    rmSync(path, { force: true });
    if (!(await fill(key, path))) return false;
    copy.bytes = (await stat(path)).size;
    this.#bytes += copy.bytes;
    return true;
  }
}
