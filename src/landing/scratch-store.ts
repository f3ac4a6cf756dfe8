import type { Store } from '../model/store.ts';

/** Reads `base` as it is, and sends every change to `scratch`. A dry run uses it to keep nothing. */
export function scratchStore(base: Store, scratch: Store): Store {
  const written = new Set<string>();
  const removed = new Set<string>();
  const holder = (key: string) => (written.has(key) || removed.has(key) ? scratch : base);
  return {
    read: (key) => holder(key).read(key),
    localPath: (key) => holder(key).localPath(key),
    async create(key, content) {
      if (await holder(key).read(key)) return false;
      written.add(key);
      return scratch.create(key, content);
    },
    async list(folder) {
      const kept = (await base.list(folder)).filter((key) => holder(key) === base);
      return [...kept, ...(await scratch.list(folder))];
    },
    remove(key) {
      removed.add(key);
      return scratch.remove(key);
    },
  };
}
