import { closeSync, mkdtempSync, openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { tryLock } from 'fs-native-extensions';

const PREFIX = 'das-copies-';
const OWNER = 'owner';

const removeAll = (folder: string) => rmSync(folder, { recursive: true, force: true });

/** A private temporary folder. Its owner holds a lock in it, so the next process can tell and remove a killed one's. */
export function scratchFolder(): { path: string; remove(): void } {
  for (const name of readdirSync(tmpdir())) if (name.startsWith(PREFIX)) removeIfOrphaned(join(tmpdir(), name));
  const path = mkdtempSync(join(tmpdir(), PREFIX));
  const lock = openSync(join(path, 'new'), 'w');
  if (tryLock(lock)) renameSync(join(path, 'new'), join(path, OWNER));
  const remove = () => {
    closeSync(lock);
    removeAll(path);
  };
  return { path, remove };
}

function removeIfOrphaned(folder: string): void {
  try {
    const lock = openSync(join(folder, OWNER), 'r+');
    const isOrphaned = tryLock(lock);
    closeSync(lock);
    if (isOrphaned) removeAll(folder);
  } catch {
    // It is another user's, or is just being made or removed.
  }
}
