import { chmodSync, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { failure } from '../model/problem.ts';

/** A contract that a kill or a full disk cut short would be kept for good, and could pass for one with fewer columns. */
export function writeWhole(path: string, content: string | Buffer, { replaces = false } = {}): void {
  const isThere = replaces && existsSync(path);
  const target = isThere ? realpathSync(path) : path;
  const draft = `${target}.draft`;
  try {
    writeFileSync(draft, content);
    if (isThere) chmodSync(draft, statSync(target).mode);
    else if (existsSync(path)) throw failure('alreadyExists', `${path} already exists`);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
