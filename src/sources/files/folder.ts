import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import picomatch from 'picomatch';
import { DasError, failure, messageOf, systemCode } from '../../model/problem.ts';
import { kindOf } from './formats.ts';

/** Hidden files, and the lock files that Office keeps beside an open document. */
export const IGNORED = /^(\.|~\$|node_modules$)/;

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
export function splitGlob(pattern: string): { base: string; glob: string } {
  const cut = pattern.lastIndexOf('/', pattern.search(WILDCARD)) + 1;
  return { base: pattern.slice(0, cut), glob: pattern.slice(cut) };
}

/** Where files lie: on a disk, or in a bucket. Names start at its top, with `/` between folders. */
export interface FileTree {
  /** Its path or URL. */
  place: string;
  isRemote: boolean;
  /** Fails if there is no such folder. */
  require(): void;
  has(name: string): boolean;
  /** The names that begin with `start`, which is a folder, in natural order. */
  list(start?: string, depth?: number): string[];
  /** The stamp changes whenever the file is written to. */
  signature(name: string): { size: number; stamp: string };
  /** Where a file can be read, while `withFiles` has it. */
  pathOf(name: string): string;
  withFiles<Result>(names: readonly string[], work: () => Promise<Result>): Promise<Result>;
}

export interface Folder extends FileTree {
  /** The files that the endpoint stands for. An unknown extension counts only where it spells it out. */
  files(): string[];
  /** The others that lie there. */
  strangers(): string[];
  /** The endpoint names the files or their extension. */
  isExplicit: boolean;
}

export const hasExtension = (endpoint: string) => /\.[a-z]\w{1,7}$/i.test(endpoint);

export function endpointFolder(tree: FileTree, list: () => string[], isExplicit: boolean): Folder {
  const isData = (name: string) => kindOf(name) !== undefined && !READ_ME.test(basename(name));
  return {
    ...tree,
    isExplicit,
    files: () => list().filter((name) => isExplicit || isData(name)),
    strangers: () => list().filter((name) => !isExplicit && !isData(name)),
  };
}

export function findFiles(tree: FileTree, pattern: string): string[] {
  const { base, glob } = splitGlob(pattern);
  return tree.list(base, glob.includes('**') ? undefined : glob.split('/').length).filter(matcher(pattern));
}

export const mayHoldNothing = (size: number) => size <= 200;

/** What an export of no rows leaves: no byte, a byte-order mark, a line end, or those gzipped. */
export function holdsNothing(path: string, size: number): boolean {
  if (!mayHoldNothing(size)) return false;
  try {
    const bytes = readFileSync(path);
    const text = (/\.gz$/i.test(path) && size > 0 ? gunzipSync(bytes) : bytes).toString('latin1');
    return /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(\0?[\r\n]\0?)*$/.test(text);
  } catch {
    // Reading it properly tells what is wrong.
    return false;
  }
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
