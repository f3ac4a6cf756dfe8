import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { GeneratedFile } from '../../generators/generator.ts';
import { systemCode } from '../model/problem.ts';

export interface FileState {
  path: string;
  /** As it was found. `left_over` was generated once, and is no longer. */
  state: 'current' | 'missing' | 'stale' | 'left_over';
  /** Set where the file's present text is not das's: it was changed since, or never written by das. */
  owner?: 'edited' | 'foreign';
}

const digestOf = (text: string) => createHash('sha256').update(text).digest('hex');

export const isInside = (path: string) => path.split(/[\\/]/).every((part) => !['', '.', '..'].includes(part));

/** Git may have changed the line ends. */
function textAt(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return undefined;
    throw Object.assign(error as Error, { path });
  }
}

/** One generator's files in a folder that may hold others. A list of digests says which it wrote. */
export function generatedFolder(folder: string, generator: string, files: GeneratedFile[]) {
  const list = `.das-generate-${generator}`;
  const listed = textAt(join(folder, list)) ?? '';
  // After a merge, a path may have two lines.
  const lines = new Set(listed.split('\n'));
  const written = new Set(
    [...listed.matchAll(/^[\da-f]{64} {2}(.+)$/gm)].map(([, path = '']) => path).filter(isInside),
  );
  const wanted = new Map(files.map(({ path, text }) => [path, text]));
  const line = (path: string, text: string) => `${digestOf(text)}  ${path}`;

  const states = [...new Set([...wanted.keys(), ...written])].sort().flatMap((path): FileState | [] => {
    const found = textAt(join(folder, path));
    if (found === undefined) return wanted.has(path) ? { path, state: 'missing' } : [];
    if (found === wanted.get(path)?.replaceAll('\r\n', '\n')) return { path, state: 'current' };
    const owner = lines.has(line(path, found)) ? undefined : written.has(path) ? 'edited' : 'foreign';
    return { path, state: wanted.has(path) ? 'stale' : 'left_over', owner };
  });

  /** A full disk or a kill leaves no half file, which the next run would take for somebody's edit. */
  const put = (path: string, text: string) => {
    const draft = join(folder, `${list}.tmp`);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, join(folder, path));
  };
  const remove = (path: string) => {
    rmSync(join(folder, path));
    for (
      let above = dirname(path);
      above !== '.' && readdirSync(join(folder, above)).length === 0;
      above = dirname(above)
    )
      rmdirSync(join(folder, above));
  };
  const update = () => {
    const next = [...wanted].map(([path, text]) => `${line(path, text.replaceAll('\r\n', '\n'))}\n`).join('');
    if (next !== listed) put(list, `${listed}\n${next}`);
    for (const { path, state } of states) if (state === 'left_over') remove(path);
    for (const { path, state } of states)
      if (state === 'missing' || state === 'stale') put(path, wanted.get(path) ?? '');
    if (next !== listed) put(list, next);
  };
  return { states, update };
}
