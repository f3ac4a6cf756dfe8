import { randomUUID } from 'node:crypto';
import { fingerprint } from '../../../model/fingerprint.ts';
import { DasError, problem } from '../../../model/problem.ts';
import { type Action, applied, fileName, type Metadata, type Snapshot } from './actions.ts';
import { writeCheckpoint } from './checkpoint.ts';
import { type DataFile, namePrefix } from './data-files.ts';
import { protocolFor } from './features.ts';
import { losesRows, readLatest } from './log.ts';
import { commitKey, lastName, type Site } from './site.ts';

/** What a table holds, or is to hold. */
export interface Contents {
  schemaString: string;
  /** Its `das.*` properties. All others are left as they are. */
  properties: Record<string, string>;
  files: readonly DataFile[];
}

/** The transaction whose version is that of das's last commit. It outlasts checkpoints, as `commitInfo` does not. */
export const LAST_COMMIT = 'das';
const CHECKPOINT_INTERVAL = 10;

/** Another writer has committed, so what was worked out from the table as it stood no longer holds. */
export class Conflict extends DasError {
  constructor({ store, folder }: Site) {
    const help = 'let it finish, then run the same command again';
    super([problem('busy', 'another writer keeps changing the Delta table', { place: store.place(folder), help })]);
  }
}

export function marked(snapshot: Snapshot | undefined, appId: string): number | undefined {
  const txn = snapshot?.transactions.get(appId);
  return txn && Number(txn.version);
}

const propertiesOf = (metaData: Metadata | undefined, own: boolean) =>
  Object.fromEntries(Object.entries(metaData?.configuration ?? {}).filter(([key]) => key.startsWith('das.') === own));

export function contentsOf({ metaData, files }: Snapshot): Contents {
  return { schemaString: metaData.schemaString, properties: propertiesOf(metaData, true), files: [...files.values()] };
}

const definitionOf = ({ schemaString, properties }: Contents) =>
  JSON.stringify([schemaString, Object.entries(properties).sort()]);

function changesFrom(base: Snapshot | undefined, contents: Contents): Action[] {
  const { schemaString, properties, files } = contents;
  const now = Date.now();
  const protocol = protocolFor(schemaString, base?.protocol);
  const metaData = {
    ...(base?.metaData ?? { id: randomUUID(), format: { provider: 'parquet', options: {} }, createdTime: now }),
    schemaString,
    partitionColumns: [],
    configuration: { ...propertiesOf(base?.metaData, false), ...properties },
  };
  const kept = new Set(files.map(fileName));
  const removal = { deletionTimestamp: now, dataChange: true, extendedFileMetadata: true, partitionValues: {} };
  return [
    ...(protocol === base?.protocol ? [] : [{ protocol }]),
    ...(base && definitionOf(contentsOf(base)) === definitionOf(contents) ? [] : [{ metaData }]),
    ...[...(base?.files ?? [])].flatMap(([name, { path, size }]) =>
      kept.has(name) ? [] : { remove: { path, size, ...removal } },
    ),
    ...files.flatMap(({ staged, ...add }) =>
      base?.files.has(fileName(add)) ? [] : { add: { ...add, dataChange: true } },
    ),
  ];
}

/**
 * Makes the table hold `contents`, whose files are uploaded, in one version, along with some transactions' new versions.
 * It goes on top of other engines' commits since `base` that change no file, as a VACUUM's. An append also goes on top of
 * their appends and compactions. All else that races is a `Conflict`.
 */
export async function commit(
  site: Site,
  base: Snapshot | undefined,
  contents: Contents,
  marks: Record<string, number> = {},
): Promise<Snapshot> {
  const { store } = site;
  const changes = changesFrom(base, contents);
  const removes = changes.some(({ remove }) => remove);
  const isAppend = changes.every(({ add }) => add);

  const footing = (at?: Snapshot) => {
    const files = isAppend ? [] : [...(at?.files.keys() ?? [])].sort();
    // A checkpoint spells the same records with nulls and in another order.
    return fingerprint(
      JSON.parse(JSON.stringify([marked(at, LAST_COMMIT), at?.protocol, at?.metaData, files], withoutNulls)),
    );
  };
  for (let latest = base; ; ) {
    // Without this look, a version that a log clean-up has removed in the meantime would be free to take again.
    latest = await readLatest(site, latest);
    if (latest?.version !== base?.version && footing(latest) !== footing(base)) throw new Conflict(site);
    if (base && latest && (await losesRows(site, base.version, latest.version))) throw new Conflict(site);
    const [version, timestamp] = [(latest?.version ?? -1) + 1, Date.now()];
    const actions = [
      ...changes,
      ...Object.entries({ ...marks, [LAST_COMMIT]: version }).map(([appId, at]) => ({ txn: { appId, version: at } })),
    ];
    const operationParameters = { mode: removes ? 'Overwrite' : 'Append' };
    const commitInfo = { timestamp, operation: 'WRITE', operationParameters, engineInfo: 'das', txnId: randomUUID() };
    const text = [{ commitInfo }, ...actions].map((action) => `${JSON.stringify(action, withoutNulls)}\n`).join('');
    const key = commitKey(site, version);
    // A request that was sent again may have met its own first try.
    if (!(await store.create(key, text)) && String(await store.read(key)) !== text) continue;
    const snapshot = applied(latest, actions, version) as Snapshot;
    // The commit stands whatever becomes of this, and the next one makes up for it.
    await tidy(site, base, snapshot).catch(() => undefined);
    return snapshot;
  }
}

const withoutNulls = (_: string, value: unknown) => value ?? undefined;

/** Removes the files of das's writers that were killed or lost the race to this commit, and checkpoints in turn. */
async function tidy(site: Site, base: Snapshot | undefined, snapshot: Snapshot): Promise<void> {
  const { store, folder } = site;
  const { version, files, tombstones, checkpoint, metaData } = snapshot;
  const [from, to] = [namePrefix((marked(base, LAST_COMMIT) ?? base?.version ?? -1) + 1), namePrefix(version + 1)];
  for (const { key } of await store.objects(folder, { after: `${folder}/${from}`, shallow: true })) {
    const name = lastName(key);
    if (name < to && !files.has(name) && !tombstones.has(name)) await store.remove(key);
  }
  const interval = Number(metaData.configuration['delta.checkpointInterval']) || CHECKPOINT_INTERVAL;
  if (version - Math.max(0, checkpoint) >= interval) await writeCheckpoint(site, snapshot);
}
