import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { link, mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { failure, fileHelp, messageOf, systemCode } from '../model/problem.ts';
import type { Store } from '../model/store.ts';

/** The start of a file that is still being written. Readers of the zone ignore it. */
export const DRAFT_PREFIX = '.draft-';

export function storeFailure(error: unknown, action: string, path: string) {
  const help = fileHelp(error);
  return failure('storeFailed', `cannot ${action} the landing zone: ${messageOf(error)}`, { place: path, help }, error);
}

export function localStore(root: string): Store {
  const localPath = (key: string) => join(root, key);
  const unlessMissing = <Value>(key: string, read: (path: string) => Value): Value | undefined => {
    try {
      return read(localPath(key));
    } catch (error) {
      if (systemCode(error) === 'ENOENT') return undefined;
      throw storeFailure(error, 'read', localPath(key));
    }
  };
  const writing = <Value>(key: string, write: (path: string) => Promise<Value>) =>
    write(localPath(key)).catch((error) => Promise.reject(storeFailure(error, 'write to', dirname(localPath(key)))));

  return {
    localPath,
    read: async (key) => unlessMissing(key, (path) => readFileSync(path)),
    list: async (folder) =>
      (unlessMissing(folder, (path) => readdirSync(path, { recursive: true, withFileTypes: true })) ?? [])
        .filter((entry) => !entry.isDirectory())
        .map(
          (entry) => folder + join(entry.parentPath, entry.name).slice(localPath(folder).length).split(sep).join('/'),
        ),
    create: (key, content) => writing(key, (path) => createFile(path, content)),
    remove: (key) => writing(key, (path) => rm(path, { force: true })),
  };
}

async function createFile(path: string, content: Uint8Array | string): Promise<boolean> {
  const folder = dirname(path);
  const firstMade = await mkdir(folder, { recursive: true });
  const draft = join(folder, DRAFT_PREFIX + randomUUID());
  try {
    const file = await open(draft, 'wx');
    try {
      await file.writeFile(content);
      await file.datasync();
    } finally {
      await file.close();
    }
    if (!(await publish(draft, path))) return false;
  } finally {
    await rm(draft, { force: true });
  }
  for (let changed = folder; ; changed = dirname(changed)) {
    await syncFolder(changed);
    if (firstMade === undefined || changed.length < firstMade.length) return true;
  }
}

/** A hard link appears whole, and fails if the name is taken. */
async function publish(draft: string, path: string): Promise<boolean> {
  try {
    await link(draft, path);
  } catch (error) {
    if (existsSync(path)) return false;
    // Some network shares have no hard links. There the zone's lock is what keeps writers apart.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR'].includes(systemCode(error) ?? '')) throw error;
    await rename(draft, path);
  }
  return true;
}

/** Without it, a power cut could keep a manifest and lose the name of one of its parts. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  try {
    await handle.sync();
  } catch (error) {
    if (!['EINVAL', 'ENOTSUP'].includes(systemCode(error) ?? '')) throw error;
  } finally {
    await handle.close();
  }
}
