import type { Snapshot } from './actions.ts';
import { writeCheckpoint } from './checkpoint.ts';
import { commit, contentsOf } from './commit.ts';
import { refuseUnwritable } from './features.ts';
import { readLatest } from './log.ts';
import { logFolder, numbered, pointerKey, type Site } from './site.ts';

/** The property of a table that is being removed, and so no longer counts. */
export const DROPPED = 'das.dropped';

/** One of das's data files, or a file that a store is still writing. */
export const isDasFile = (key: string) => /(^|\/)(das-\d{20}-|\.draft-)[^/]*$/.test(key);

/** Leaves only what the table holds now: no earlier file, and no earlier commit, whose statistics are values too. */
export async function forgetHistory(site: Site, known?: Snapshot): Promise<void> {
  const { store, folder } = site;
  const stored = (await store.list(folder)).sort();
  const snapshot = await readLatest(site, known);
  if (snapshot) await writeCheckpoint(site, { ...snapshot, tombstones: new Map() });
  const isKept = (key: string) =>
    !snapshot
      ? !isDasFile(key)
      : key === pointerKey(site) ||
        key === `${logFolder(site)}/${numbered(snapshot.version)}.json` ||
        key === `${logFolder(site)}/${numbered(snapshot.version)}.checkpoint.parquet` ||
        snapshot.files.has(key.slice(folder.length + 1));
  for (const key of stored) if (!isKept(key)) await store.remove(key);
}

/** At every step, what is left is a sound log of an empty table that does not count. */
export async function removeTable(site: Site, base: Snapshot | undefined): Promise<void> {
  if (!base) return forgetHistory(site);
  refuseUnwritable(site, base, true);
  const emptied = await commit(site, base, { ...contentsOf(base), files: [], properties: { [DROPPED]: 'true' } });
  await forgetHistory(site, emptied);
  for (const key of (await site.store.list(site.folder)).sort().reverse()) await site.store.remove(key);
}

/** Removes the files that the last overwrite before `base` replaced. One who is still reading `base` is not disturbed. */
export async function removeReplaced({ store, folder }: Site, base: Snapshot | undefined, now: Snapshot | undefined) {
  const tombstones = [...(base?.tombstones ?? [])];
  const last = tombstones.reduce((newest, [, { deletionTimestamp }]) => Math.max(newest, deletionTimestamp ?? 0), 0);
  for (const [name, { deletionTimestamp }] of tombstones)
    if (deletionTimestamp === last && !now?.files.has(name)) await store.remove(`${folder}/${name}`);
}
