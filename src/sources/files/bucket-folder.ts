import { posix } from 'node:path';
import { naturalOrder } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { Store } from '../../model/store.ts';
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

/** The folder that an endpoint in a bucket starts at, and the glob or the name that follows. */
export function splitEndpoint(endpoint: string): { base: string; rest: string } {
  const [, bucket = '', path = ''] = /^(\w+:\/\/[^/]*)(.*)$/s.exec(endpoint) ?? [];
  const { base, glob } = isGlob(path)
    ? splitGlob(path)
    : hasExtension(path)
      ? { base: posix.dirname(path), glob: posix.basename(path) }
      : { base: path, glob: '' };
  return { base: bucket + base.replace(/\/+$/, ''), rest: glob };
}

/** One listing serves the whole run. */
export async function bucketFolder(store: Store, rest: string): Promise<Folder> {
  const objects = await store.objects('');
  const listed = new Map(objects.map((object) => [object.key, object]));
  const visible = [...listed.keys()].filter((key) => !key.split('/').some((name) => IGNORED.test(name)));
  const place = store.place('');
  const tree: FileTree = {
    place,
    isRemote: true,
    // A bucket has no empty folders, so one whose files are all archived is not missing.
    require: () => undefined,
    has: (name) => listed.has(name),
    list: (start = '', depth = Number.POSITIVE_INFINITY) =>
      visible
        .filter((key) => key.startsWith(start) && key.slice(start.length).split('/').length <= depth)
        .sort(naturalOrder),
    signature(name) {
      const { bytes = 0, version } = listed.get(name) ?? {};
      return { size: bytes, stamp: `${place}${name} ${bytes} ${version}` };
    },
    pathOf: store.localPath,
    withFiles: (names, work) => store.withFiles(names, () => work()),
  };
  if (!rest) return endpointFolder(tree, () => tree.list(), false);
  if (tree.has(rest)) return endpointFolder(tree, () => [rest], true);
  if (isGlob(rest)) return endpointFolder(tree, () => findFiles(tree, rest), hasExtension(rest));
  if (tree.list(`${rest}/`).length === 0) return endpointFolder(tree, () => [], true);
  throw failure('badSetting', `${place}${rest} is a folder, and its name looks like a file's`, {
    help: "end the source's endpoint with /",
  });
}
