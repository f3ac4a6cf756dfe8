import { byKey, type Store } from '../model/store.ts';

/** Reads `base` as it is, and sends every change to `scratch`, a folder. A dry run uses it to keep nothing. */
export function scratchStore(base: Store, scratch: Store): Store {
  const changed = new Set<string>();
  const isKept = (key: string) => !changed.has(key);
  const holder = (key: string) => (isKept(key) ? base : scratch);
  const localPath = (key: string) => holder(key).localPath(key);
  return {
    localPath,
    place: (key) => holder(key).place(key),
    read: (key) => holder(key).read(key),
    readRange: (key, start, end) => holder(key).readRange(key, start, end),
    folders: async (folder) =>
      [...new Set([...(await base.folders(folder)), ...(await scratch.folders(folder))])].sort(),
    async create(key, content) {
      if (await holder(key).read(key)) return false;
      changed.add(key);
      return scratch.create(key, content);
    },
    replace(key, content) {
      changed.add(key);
      return scratch.replace(key, content);
    },
    list: async (folder) => [...(await base.list(folder)).filter(isKept), ...(await scratch.list(folder))],
    async objects(folder, listing) {
      const kept = (await base.objects(folder, listing)).filter(({ key }) => isKept(key));
      return [...kept, ...(await scratch.objects(folder, listing))].sort(byKey);
    },
    remove(key) {
      changed.add(key);
      return scratch.remove(key);
    },
    withFiles: (keys, work) => base.withFiles(keys.filter(isKept), () => work(keys.map(localPath))),
    close: () => scratch.close(),
  };
}
