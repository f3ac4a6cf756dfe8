import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { failure } from '../model/problem.ts';
import { storeFailure } from './local-store.ts';

/**
 * Locks a landing zone in a folder: the whole of it, or for a shard just its resources. The operating system frees
 * these locks when their process dies, so there is never a stale one to clear.
 */
export async function lockLanding(folder: string, resources?: readonly string[]): Promise<() => void> {
  const { tryLock } = await import('fs-native-extensions');
  const files: number[] = [];
  const unlock = () => {
    for (const file of files.splice(0)) closeSync(file);
  };
  const lock = (path: string, what: string, shared = false) => {
    const file = openLock(path);
    files.push(file);
    // A byte far past the content, because Windows lets no one read a locked range.
    if (tryLock(file, 1024, 1, { shared })) return sign(file);
    const holder = readFileSync(path, 'utf8').trim();
    throw failure('busy', `another das run${holder && ` (${holder})`} is using ${what}`, {
      help: 'run the same command when it has finished',
    });
  };
  try {
    lock(join(folder, '.lock'), 'this workspace', resources !== undefined);
    for (const id of resources?.toSorted() ?? []) lock(join(folder, '.locks', id), id);
    return unlock;
  } catch (error) {
    unlock();
    throw error;
  }
}

function openLock(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'a+');
  } catch (error) {
    throw storeFailure(error, 'write to', dirname(path));
  }
}

function sign(file: number): void {
  try {
    ftruncateSync(file);
    writeSync(file, `PID ${process.pid}\n`);
  } catch {
    // The holder's name is a courtesy. On a full disk the lock still holds, and the first real write says why.
  }
}
