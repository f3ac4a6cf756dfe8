import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import picomatch from 'picomatch';
import { naturalOrder } from '../../model/names.ts';
import { failure, stopIfAborted } from '../../model/problem.ts';

/** Hidden files, and the lock files that Office keeps beside an open document. */
const IGNORED = /^(\.|~\$|node_modules$)/;

export function isGlob(path: string): boolean {
  return picomatch.scan(path).isGlob;
}

export function matcher(glob: string): (name: string) => boolean {
  return picomatch(glob, { nocase: true, noextglob: true, literalBrackets: false });
}

export interface Folder {
  path: string;
  /** Which of its files the endpoint stands for. */
  admits(name: string): boolean;
}

/** An endpoint is a folder, a file or a glob. */
export function locateFolder(root: string, endpoint: string): Folder {
  const path = resolve(root, endpoint);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) return { path, admits: () => true };
  if (!found && isGlob(endpoint)) {
    const { base, glob } = picomatch.scan(endpoint);
    return { path: resolve(root, base), admits: matcher(glob) };
  }
  const isFile = found !== undefined || /\.[a-z]\w{1,7}$/i.test(endpoint);
  return isFile ? { path: dirname(path), admits: (name) => name === basename(path) } : { path, admits: () => true };
}

export function requireFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  throw failure('sourceFailed', `there is no folder ${path}`, {
    help: "check the source's endpoint; a relative path starts at das.yaml",
  });
}

/** Names below a folder, in natural order. A subfolder that cannot be read is an error, not an empty one. */
export function listFiles(folder: string, start = '', depth = Number.POSITIVE_INFINITY): string[] {
  const visited = new Set<string>();
  const walk = (prefix: string, levels: number): string[] => {
    const path = join(folder, prefix);
    if (levels === 0 || !statSync(path, { throwIfNoEntry: false })?.isDirectory() || visited.has(realpathSync(path)))
      return [];
    visited.add(realpathSync(path));
    return readdirSync(path, { withFileTypes: true })
      .filter(({ name }) => !IGNORED.test(name))
      .flatMap((entry) => {
        const kind = entry.isSymbolicLink() ? statSync(join(path, entry.name), { throwIfNoEntry: false }) : entry;
        return kind?.isFile() ? prefix + entry.name : walk(`${prefix}${entry.name}/`, levels - 1);
      });
  };
  return walk(start && `${start}/`, depth).sort(naturalOrder);
}

export function findFiles(folder: string, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern, { unescape: true });
  return listFiles(folder, base, glob.includes('**') ? undefined : glob.split('/').length).filter(matcher(pattern));
}

/** Changes whenever the file is written to. */
export function signature(path: string): { size: number; stamp: string } {
  const { size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return { size: Number(size), stamp: `${size} ${mtimeNs} ${ctimeNs}` };
}

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** Content decides whether a file has changed: copies and restores keep the old modified time. */
export async function digestFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  const file = openSync(path, 'r');
  try {
    for (let reads = 1, length = 0; (length = readSync(file, scratch)) > 0; reads++) {
      hash.update(scratch.subarray(0, length));
      if (reads % 256 === 0) await nextTurn();
      stopIfAborted(signal);
    }
  } finally {
    closeSync(file);
  }
  return hash.digest('hex');
}
