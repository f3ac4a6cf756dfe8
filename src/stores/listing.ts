import { byKey, type Listing } from '../model/store.ts';
import type { Bucket, Page } from './bucket.ts';
import type { Patiently } from './patience.ts';

/** Every page of a folder, with keys that start at `root`. Consoles make a folder as an object whose key ends in `/`. */
export async function listAll(
  bucket: Bucket,
  patiently: Patiently,
  root: string,
  folder: string,
  { after = '', shallow }: Listing = {},
): Promise<Page> {
  const prefix = root + folder.replace(/(?<=[^/])$/, '/');
  const pages: Page[] = [];
  do {
    const request = { prefix, after: after ? root + after : undefined, shallow, token: pages.at(-1)?.next };
    pages.push(await patiently(({ signal }) => bucket.page(request, signal)));
  } while (pages.at(-1)?.next);
  const objects = pages
    .flatMap((page) => page.objects.map((object) => ({ ...object, key: object.key.slice(root.length) })))
    .filter(({ key }) => key > after && !key.endsWith('/'));
  const folders = pages.flatMap((page) => page.folders.map((name) => name.slice(prefix.length, -1)));
  return { objects: objects.sort(byKey), folders: folders.sort() };
}
