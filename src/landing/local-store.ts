import { randomUUID } from 'node:crypto';
import {
  closeSync,
  createReadStream,
  existsSync,
  fdatasync,
  fsync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { copyFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { failure, fileHelp, messageOf, systemCode } from '../model/problem.ts';
import { byKey, type Content, type Store } from '../model/store.ts';

/** The start of a file that is still being written. Readers of the zone ignore it. */
export const DRAFT_PREFIX = '.draft-';

const [syncData, syncAll] = [promisify(fdatasync), promisify(fsync)];

export function storeFailure(error: unknown, action: string, path: string, role = 'the landing zone') {
  const help = fileHelp(error);
  return failure('storeFailed', `cannot ${action} ${role}: ${messageOf(error)}`, { place: path, help }, error);
}

export function localStore(root: string, role?: string): Store {
  const localPath = (key: string) => join(root, key);
  const unlessMissing = <Value>(key: string, read: (path: string) => Value): Value | undefined => {
    try {
      return read(localPath(key));
    } catch (error) {
      if (systemCode(error) === 'ENOENT') return undefined;
      throw storeFailure(error, 'read', localPath(key), role);
    }
  };
  const writing = <Value>(key: string, write: (path: string) => Promise<Value>) =>
    write(localPath(key)).catch((error) =>
      Promise.reject(storeFailure(error, 'write to', dirname(localPath(key)), role)),
    );

  const list = (folder: string, recursive: boolean): string[] =>
    (unlessMissing(folder, (path) => readdirSync(path, { withFileTypes: true })) ?? []).flatMap((entry) => {
      const key = folder ? `${folder}/${entry.name}` : entry.name;
      return entry.isDirectory() ? (recursive ? list(key, true) : []) : key;
    });

  return {
    localPath,
    place: localPath,
    read: async (key) => unlessMissing(key, (path) => readFileSync(path)),
    readRange: (key, start, end) =>
      buffer(createReadStream(localPath(key), { start, end: end - 1, highWaterMark: 1024 * 1024 })).catch((error) =>
        Promise.reject(storeFailure(error, 'read', localPath(key), role)),
      ),
    folders: async (folder) =>
      (unlessMissing(folder, (path) => readdirSync(path, { withFileTypes: true })) ?? [])
        .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
        .sort(),
    list: async (folder) => list(folder, true),
    objects: async (folder, { after = '', shallow = false, describes } = {}) =>
      list(folder, !shallow)
        .filter((key) => key > after)
        .flatMap((key) => {
          if (describes && !describes(key)) return { key, bytes: 0, modified: 0, version: '' };
          const file = unlessMissing(key, (path) => statSync(path));
          if (!file) return [];
          const version = `${file.ino} ${file.size} ${file.ctimeMs}`;
          return { key, bytes: file.size, modified: Math.floor(file.mtimeMs), version };
        })
        .sort(byKey),
    create: (key, content) => writing(key, (path) => writeWhole(path, content, publish)),
    replace: async (key, content) => void (await writing(key, (path) => writeWhole(path, content, overwrite))),
    remove: (key) => writing(key, (path) => rm(path, { force: true })),
    withFiles: (keys, work) => work(keys.map(localPath)),
    close: async () => undefined,
  };
}

/** Only the waits for the disk go to other threads. For the other calls, the trip there costs more than the call. */
async function writeWhole(path: string, content: Content, reveal: typeof publish): Promise<boolean> {
  const folder = dirname(path);
  const firstMade = mkdirSync(folder, { recursive: true });
  const draft = join(folder, DRAFT_PREFIX + randomUUID());
  const file = openSync(draft, 'wx');
  let renamed = false;
  try {
    try {
      if (typeof content === 'object' && 'file' in content) await copyFile(content.file, draft);
      else writeFileSync(file, content);
      await syncData(file);
    } finally {
      closeSync(file);
    }
    const outcome = reveal(draft, path);
    renamed = outcome === 'renamed';
    if (outcome === 'taken') return false;
  } finally {
    if (!renamed) unlinkSync(draft);
  }
  for (let changed = folder; ; changed = dirname(changed)) {
    await syncFolder(changed);
    if (firstMade === undefined || changed.length < firstMade.length) return true;
  }
}

/** A hard link appears whole, and fails if the name is taken. */
function publish(draft: string, path: string): 'linked' | 'renamed' | 'taken' {
  try {
    linkSync(draft, path);
    return 'linked';
  } catch (error) {
    if (existsSync(path)) return 'taken';
    // Some network shares have no hard links. There the zone's lock is what keeps writers apart.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR'].includes(systemCode(error) ?? '')) throw error;
    return overwrite(draft, path);
  }
}

function overwrite(draft: string, path: string): 'renamed' {
  renameSync(draft, path);
  return 'renamed';
}

/** By folder, the sync that has not begun yet. It serves every name that is made until it does. */
const comingSyncs = new Map<string, Promise<void>>();

/** Without it, a power cut could keep a manifest and lose the name of one of its parts. */
async function syncFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const sync = async () => {
    await nextTurn();
    comingSyncs.delete(folder);
    const descriptor = openSync(folder, 'r');
    try {
      await syncAll(descriptor);
    } catch (error) {
      if (!['EINVAL', 'ENOTSUP'].includes(systemCode(error) ?? '')) throw error;
    } finally {
      closeSync(descriptor);
    }
  };
  if (!comingSyncs.has(folder)) comingSyncs.set(folder, sync());
  await comingSyncs.get(folder);
}
