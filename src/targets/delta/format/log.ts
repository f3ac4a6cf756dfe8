import { failure, messageOf } from '../../../model/problem.ts';
import { type Action, applied, parseAction, type Snapshot, takesRows } from './actions.ts';
import { readCheckpoint } from './checkpoint.ts';
import { refuseUnreadable, unsupported } from './features.ts';
import { commitKey, lastName, logFolder, numbered, pointerKey, type Site } from './site.ts';

const COMMIT = /^(\d{20})\.json$/;
const CHECKPOINT = /^(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet$/;
const V2_CHECKPOINT = /^\d{20}\.checkpoint\.[\da-f-]{36}\./;

function damaged(site: Site, reason: string, cause?: unknown) {
  const place = site.store.place(site.folder);
  const help = "restore the table's folder; or move it away and run `das rebuild`";
  return failure('targetFailed', `the Delta log is damaged: ${reason}`, { place, help }, cause);
}

/** The names in the log, from a version on. */
async function listLog(site: Site, from: number): Promise<string[]> {
  const after = `${logFolder(site)}/${numbered(from)}`;
  const names = (await site.store.objects(logFolder(site), { after, shallow: true })).map(({ key }) => lastName(key));
  if (names.some((name) => V2_CHECKPOINT.test(name))) throw unsupported(site, ['v2Checkpoint']);
  return names;
}

/** The newest one that has all its parts. */
function newestCheckpoint(names: string[], upTo: number): { version: number; parts: string[] } | undefined {
  const found = new Map<string, string[]>();
  for (const name of names.toReversed()) {
    const [, version, count] = CHECKPOINT.exec(name) ?? [];
    if (!version || Number(version) > upTo) continue;
    const parts = [...(found.get(`${version} ${count}`) ?? []), name];
    if (parts.length === Number(count ?? 1)) return { version: Number(version), parts };
    found.set(`${version} ${count}`, parts);
  }
  return undefined;
}

async function readCommit(site: Site, version: number): Promise<Action[]> {
  const text = (await site.store.read(commitKey(site, version)))?.toString();
  if (!text) throw damaged(site, `version ${version} is missing or empty`);
  try {
    return text.split('\n').flatMap((line) => (line.trim() ? parseAction(line) : []));
  } catch (error) {
    throw damaged(site, `version ${version} is not JSON: ${messageOf(error)}`, error);
  }
}

const newestCommit = (names: string[]) => Number(names.findLast((name) => COMMIT.test(name))?.slice(0, 20) ?? -1);

/** Goes on from a snapshot, or from a checkpoint where that is newer. */
async function replay(site: Site, names: string[], known: Snapshot | undefined, upTo = Infinity) {
  const checkpoint = newestCheckpoint(names, upTo);
  let start = known;
  if (checkpoint && checkpoint.version > (known?.version ?? -1)) {
    const keys = checkpoint.parts.map((name) => `${logFolder(site)}/${name}`);
    start = applied(undefined, await readCheckpoint(site, keys), checkpoint.version);
    if (!start) throw damaged(site, `checkpoint ${checkpoint.version} has no protocol or no metaData`);
    start.checkpoint = checkpoint.version;
  }
  const [first, last] = [(start?.version ?? -1) + 1, Math.min(upTo, newestCommit(names))];
  const versions = Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
  const commits = await Promise.all(versions.map((version) => readCommit(site, version)));
  const snapshot = commits.length > 0 ? applied(start, commits.flat(), last) : start;
  if (!snapshot && commits.length > 0) throw damaged(site, 'it has no protocol or no metaData');
  if (snapshot && snapshot !== known) refuseUnreadable(site, snapshot);
  return snapshot;
}

/** The newest version, or undefined if there is no table. With `known`, only what has come since is read. */
export async function readLatest(site: Site, known?: Snapshot): Promise<Snapshot | undefined> {
  const pointer = known ? undefined : await site.store.read(pointerKey(site));
  const from = known?.version ?? Number(/"version":\s*(\d+)/.exec(String(pointer))?.[1] ?? 0);
  const names = await listLog(site, from);
  // The pointer is only a hint, and a known table may have been removed.
  const isThere = known ? names.some((name) => name.startsWith(numbered(from))) : newestCheckpoint(names, Infinity);
  return isThere ? replay(site, names, known) : replay(site, from > 0 ? await listLog(site, 0) : names, undefined);
}

/** Whether a commit after one version and up to another took rows away, as far as the log still tells. */
export async function losesRows(site: Site, after: number, upTo: number): Promise<boolean> {
  if (after >= upTo) return false;
  const versions = (await listLog(site, after + 1)).flatMap((name) => COMMIT.exec(name)?.[1] ?? []).map(Number);
  const commits = versions.filter((version) => version <= upTo).map((version) => readCommit(site, version));
  return (await Promise.all(commits)).flat().some(takesRows);
}

/** Undefined if the log no longer reaches back to that version. */
export async function readVersion(site: Site, version: number): Promise<Snapshot | undefined> {
  const names = await listLog(site, 0);
  const next = (newestCheckpoint(names, version)?.version ?? -1) + 1;
  if (next <= version && !names.includes(`${numbered(next)}.json`)) return undefined;
  const snapshot = await replay(site, names, undefined, version);
  return snapshot?.version === version ? snapshot : undefined;
}
