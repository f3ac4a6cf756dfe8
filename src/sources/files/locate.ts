import { posix } from 'node:path';
import type { Contract } from '../../model/contract.ts';
import { type Folder, findFiles, isGlob, matcher } from './folder.ts';
import { withoutExtension } from './formats.ts';

export interface Located {
  names: string[];
  /** Given for a glob. */
  covers?(name: string): boolean;
}

/** A contract's files. A name that exists is taken as it is, even if it could be read as a glob. */
export function locate(folder: Folder, { specRef, physicalName }: Contract): Located {
  const path = specRef.path && posix.normalize(specRef.path.replaceAll('\\', '/'));
  if (path && folder.has(path)) return { names: [path] };
  // Bootstrap names a resource after its file, so a missing `a[1].csv` is not taken for a glob that `a1.csv` matches.
  if (path && isGlob(path) && !physicalName.startsWith(withoutExtension(path)))
    return { names: findFiles(folder, path), covers: matcher(path) };
  const wanted = (path ?? physicalName).toLowerCase();
  const names = folder
    .files()
    .filter((name) => [name, withoutExtension(name)].some((form) => form.toLowerCase() === wanted));
  // The workbook that a CSV was saved from often lies beside it.
  const plain = names.filter((name) => /\.[ct]sv$/i.test(name));
  return { names: plain.length ? plain : names };
}
