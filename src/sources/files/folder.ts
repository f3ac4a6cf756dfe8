import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readFileSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import picomatch from 'picomatch';
import { naturalOrder } from '../../model/names.ts';
import { DasError, failure, messageOf, stopIfAborted, systemCode } from '../../model/problem.ts';
import { kindOf } from './formats.ts';

/** Hidden files, and the lock files that Office keeps beside an open document. */
const IGNORED = /^(\.|~\$|node_modules$)/;

const READ_ME = /^(read[ _-]?me|licen[cs]e|changelog|notes?)\.txt$/i;
const WILDCARD = /[*?]|\[.+\]|\{.+(,|\.\.).+\}/;

export function isGlob(path: string): boolean {
  return WILDCARD.test(path);
}

/** Round brackets are common in names, and picomatch would take them for a group. */
export function matcher(glob: string): (name: string) => boolean {
  const escaped = glob.replace(/[()|"]/g, '[$&]');
  const matches = picomatch(escaped, { nocase: true, noextglob: true, nonegate: true, literalBrackets: false });
  // Given a second argument, as by `filter`, picomatch returns an object, which is always true.
  return (name) => matches(name);
}

/** The folders before the first wildcard, and the rest. */
function splitGlob(pattern: string): { base: string; glob: string } {
  const cut = pattern.lastIndexOf('/', pattern.search(WILDCARD)) + 1;
  return { base: pattern.slice(0, cut), glob: pattern.slice(cut) };
}

export interface Folder {
  path: string;
  /** The files that the endpoint stands for. An unknown extension counts only where it spells it out. */
  files(): string[];
  /** The others that lie there. */
  strangers(): string[];
  /** The endpoint names the files or their extension. */
  isExplicit: boolean;
}

/** An endpoint is a folder, a file or a glob. */
export function locateFolder(root: string, endpoint: string): Folder {
  const path = resolve(root, endpoint);
  const found = statSync(path, { throwIfNoEntry: false });
  const hasExtension = /\.[a-z]\w{1,7}$/i.test(endpoint);
  const isData = (name: string) => kindOf(name) !== undefined && !READ_ME.test(basename(name));
  const folderOf = (at: string, list: () => string[], isExplicit = false): Folder => ({
    path: at,
    isExplicit,
    files: () => list().filter((name) => isExplicit || isData(name)),
    strangers: () => list().filter((name) => !isExplicit && !isData(name)),
  });
  if (!found && isGlob(endpoint)) {
    const { base, glob } = splitGlob(endpoint.replaceAll(sep, '/'));
    return folderOf(resolve(root, base), () => findFiles(resolve(root, base), glob), hasExtension);
  }
  if (found ? found.isDirectory() : !hasExtension) return folderOf(path, () => listFiles(path));
  return folderOf(dirname(path), () => (found ? [basename(path)] : []), true);
}

export function requireFolder(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  throw failure('sourceFailed', `there is no folder ${path}`, {
    help: "check the source's endpoint; a relative path starts at das.yaml",
  });
}

/** Names below a folder, in natural order. A subfolder that cannot be read is an error, not an empty one. */
function listFiles(folder: string, start = '', depth = Number.POSITIVE_INFINITY): string[] {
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
  return walk(start, depth).sort(naturalOrder);
}

export function findFiles(folder: string, pattern: string): string[] {
  const { base, glob } = splitGlob(pattern);
  return listFiles(folder, base, glob.includes('**') ? undefined : glob.split('/').length).filter(matcher(pattern));
}

/** Changes whenever the file is written to. */
export function signature(path: string): { size: number; stamp: string } {
  const { size, mtimeNs, ctimeNs } = statSync(path, { bigint: true });
  return { size: Number(size), stamp: `${size} ${mtimeNs} ${ctimeNs}` };
}

/** What an export of no rows leaves: no byte, a byte-order mark, a line end, or those gzipped. */
export function holdsNothing(path: string, size: number): boolean {
  if (size > 200) return false;
  try {
    const bytes = readFileSync(path);
    const text = (/\.gz$/i.test(path) && size > 0 ? gunzipSync(bytes) : bytes).toString('latin1');
    return /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(\0?[\r\n]\0?)*$/.test(text);
  } catch {
    // Reading it properly tells what is wrong.
    return false;
  }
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

/** Turns the operating system's refusal into a failure of the source. */
export async function guarded<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DasError || !/^E[A-Z]+$/.test(systemCode(error) ?? '')) throw error;
    throw failure('sourceFailed', `cannot read the source: ${messageOf(error)}`, {}, error);
  }
}
