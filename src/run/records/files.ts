import { fingerprint } from '../../model/fingerprint.ts';
import { RUN_FORMAT } from '../../model/run-record.ts';
import type { Store } from '../../model/store.ts';

/** No source's name starts with an underscore. */
export const RUNS = '_runs';

/** The names in one of the folders, oldest first, less any file that is still being written. */
export async function namesIn(store: Store, folder: string): Promise<string[]> {
  const keys = await store.list(`${RUNS}/${folder}`);
  return keys.flatMap((key) => /\/(\d[^/]*)\.json$/.exec(key)?.[1] ?? []).sort();
}

const keyOf = (folder: string, name: string) => `${RUNS}/${folder}/${name}.json`;
const fileOf = (content: object) =>
  `${JSON.stringify({ format: RUN_FORMAT, content, checksum: fingerprint(content) })}\n`;

/** False if the name is taken. */
export function put(store: Store, folder: string, name: string, content: object): Promise<boolean> {
  return store.create(keyOf(folder, name), fileOf(content));
}

export function putOver(store: Store, folder: string, name: string, content: object): Promise<void> {
  return store.replace(keyOf(folder, name), fileOf(content));
}

export function drop(store: Store, folder: string, name: string): Promise<void> {
  return store.remove(keyOf(folder, name));
}

/** A damaged file counts as absent: no table depends on these, so it must not stop a night. */
export async function get<Content>(store: Store, folder: string, name: string): Promise<Content | undefined> {
  const bytes = await store.read(keyOf(folder, name));
  try {
    const { format, content, checksum } = JSON.parse(String(bytes));
    return format === RUN_FORMAT && checksum === fingerprint(content) ? content : undefined;
  } catch {
    return undefined;
  }
}

export function getEach<Content>(store: Store, folder: string, names: string[]): Promise<(Content | undefined)[]> {
  return Promise.all(names.map((name) => get<Content>(store, folder, name)));
}
