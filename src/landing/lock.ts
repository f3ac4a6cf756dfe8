import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { failure } from '../model/problem.ts';
import { storeFailure } from './local-store.ts';

/** The operating system frees this lock when its process dies, so there is never a stale one to clear. */
export async function lockLanding(folder: string): Promise<() => void> {
  const { tryLock } = await import('fs-native-extensions');
  const path = join(folder, '.lock');
  let file: number;
  try {
    mkdirSync(folder, { recursive: true });
    file = openSync(path, 'a+');
  } catch (error) {
    throw storeFailure(error, 'write to', folder);
  }
  // A byte far past the content, because Windows lets no one read a locked range.
  if (!tryLock(file, 1024, 1)) {
    closeSync(file);
    const holder = readFileSync(path, 'utf8').trim();
    throw failure('busy', `another das run${holder && ` (${holder})`} is using this workspace`, {
      help: 'run the same command when it has finished',
    });
  }
  try {
    ftruncateSync(file);
    writeSync(file, `PID ${process.pid}\n`);
  } catch {
    // The holder's name is a courtesy. On a full disk the lock still holds, and the first real write says why.
  }
  return () => closeSync(file);
}
