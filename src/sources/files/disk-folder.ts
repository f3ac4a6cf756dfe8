import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { naturalOrder } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import {
  endpointFolder,
  type FileTree,
  type Folder,
  findFiles,
  hasExtension,
  IGNORED,
  isGlob,
  splitGlob,
} from './folder.ts';

/** An endpoint is a folder, a file or a glob. */
export function diskFolder(root: string, endpoint: string): Folder {
  const path = resolve(root, endpoint);
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found && isGlob(endpoint)) {
    const { base, glob } = splitGlob(endpoint.replaceAll(sep, '/'));
    const tree = diskTree(resolve(root, base));
    return endpointFolder(tree, () => findFiles(tree, glob), hasExtension(endpoint));
  }
  if (found ? found.isDirectory() : !hasExtension(endpoint))
    return endpointFolder(diskTree(path), () => listFiles(path), false);
  return endpointFolder(diskTree(dirname(path)), () => (found ? [basename(path)] : []), true);
}

function diskTree(place: string): FileTree {
  const pathOf = (name: string) => join(place, name);
  return {
    place,
    isRemote: false,
    require() {
      if (statSync(place, { throwIfNoEntry: false })?.isDirectory()) return;
      throw failure('sourceFailed', `there is no folder ${place}`, {
        help: "check the source's endpoint; a relative path starts at das.yaml",
      });
    },
    has: (name) => statSync(pathOf(name), { throwIfNoEntry: false })?.isFile() ?? false,
    list: (start, depth) => listFiles(place, start, depth),
    signature(name) {
      const { size, mtimeNs, ctimeNs } = statSync(pathOf(name), { bigint: true });
      return { size: Number(size), stamp: `${size} ${mtimeNs} ${ctimeNs}` };
    },
    pathOf,
    withFiles: (_, work) => work(),
  };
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
