import { randomUUID } from 'node:crypto';
import { copyFile, link, mkdir, readdir, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fingerprint } from '../model/fingerprint.ts';
import { systemCode } from '../model/problem.ts';

/** Work tables last for a load. The files that a target has taken last for a resource, as it reads them to commit. */
export type Shelf = 'load' | 'resource';

const PREFIX = `das-spark-${fingerprint([hostname(), process.getuid?.()]).slice(0, 12)}-`;

/** A killed run leaves its rows behind. */
function isLeftOver(name: string): boolean {
  if (!name.startsWith(PREFIX)) return false;
  try {
    return !process.kill(Number.parseInt(name.slice(PREFIX.length), 10), 0);
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
}

/** The one folder that Spark's workers must see. All that they read is linked into it, and all that they write is in it. */
export class WorkFolder {
  readonly path: string;
  #count = 0;

  private constructor(path: string) {
    this.path = path;
  }

  /** In a folder that the user names, workers may run as others, so there the umask alone decides who gets in. */
  static async create(shared?: string): Promise<WorkFolder> {
    const parent = shared ?? tmpdir();
    await mkdir(parent, { recursive: true });
    for (const name of (await readdir(parent)).filter(isLeftOver))
      await rm(join(parent, name), { recursive: true, force: true });
    const path = join(parent, `${PREFIX}${process.pid}-${randomUUID()}`);
    await mkdir(path, { mode: shared ? 0o777 : 0o700 });
    return new WorkFolder(path);
  }

  /** A path that is not taken, and that lasts until its shelf is cleared. */
  next(shelf: Shelf = 'load'): string {
    return join(this.path, shelf, String(++this.#count));
  }

  /** A new folder with these files, under the names that `nameOf` gives. */
  async gather(files: readonly string[], nameOf: (index: number) => string): Promise<string> {
    const folder = this.next();
    await mkdir(folder, { recursive: true });
    for (const [index, file] of files.entries()) {
      const path = join(folder, nameOf(index));
      await mkdir(dirname(path), { recursive: true });
      await link(file, path).catch(() => copyFile(file, path));
    }
    return folder;
  }

  async parquetFilesIn(folder: string): Promise<string[]> {
    const names = await readdir(folder);
    return names
      .filter((name) => name.endsWith('.parquet'))
      .sort()
      .map((name) => join(folder, name));
  }

  clear(shelf: Shelf): Promise<void> {
    return rm(join(this.path, shelf), { recursive: true, force: true });
  }

  remove(): Promise<void> {
    return rm(this.path, { recursive: true, force: true, maxRetries: 3 });
  }
}
