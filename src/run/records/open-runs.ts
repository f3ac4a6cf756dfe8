import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { fingerprint } from '../../model/fingerprint.ts';
import { problem, systemCode } from '../../model/problem.ts';
import type { RunRecord } from '../../model/run-record.ts';
import type { Store } from '../../model/store.ts';
import { drop, getEach, namesIn, putOver } from './files.ts';

const OPEN = 'open';
const BEAT_MS = 30_000;
/** Long enough for a few lost beats, and for clocks that differ. */
const SILENCE_MS = 5 * 60_000;

interface Beat {
  record: RunRecord;
  processTable: string;
}

/** Names the processes among which a PID means something. Containers may share a host's name, and not its PIDs. */
function processTable(): string {
  try {
    return fingerprint([readFileSync('/proc/sys/kernel/random/boot_id', 'utf8'), readlinkSync('/proc/self/ns/pid')]);
  } catch {
    return fingerprint([hostname()]);
  }
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
}

/** Says that a run is alive. */
export function beat(store: Store, record: RunRecord): Promise<void> {
  const alive = { ...record, endedAt: new Date().toISOString() };
  return putOver(store, OPEN, record.id, { record: alive, processTable: processTable() } satisfies Beat);
}

/** Calls `once` now and at each beat, until the function that it gives is called. */
export async function keepBeating(once: () => Promise<void>): Promise<() => Promise<void>> {
  let beating = once();
  await beating;
  const timer = setInterval(() => (beating = beating.then(once)), BEAT_MS).unref();
  return () => {
    clearInterval(timer);
    return beating;
  };
}

export const closeRun = (store: Store, { id }: RunRecord) => drop(store, OPEN, id);

/** The runs that have begun and not ended, oldest first. Each is `running` or `killed`. */
export async function openRuns(store: Store): Promise<RunRecord[]> {
  const beats = await getEach<Beat>(store, OPEN, await namesIn(store, OPEN));
  return beats
    .filter((found) => found !== undefined)
    .map(({ record, processTable: table }) => {
      const isSilent = Date.now() - Date.parse(record.endedAt) > SILENCE_MS;
      return isSilent || (table === processTable() && isGone(record.pid)) ? asKilled(record) : record;
    });
}

function asKilled(record: RunRecord): RunRecord {
  const help = 'look for a restart, a time limit or a lack of memory; the next run finishes its work';
  const problems = [problem('interrupted', 'the run was killed', { help })];
  const resources = record.resources.map((resource) => ({ ...resource, outcome: 'killed' as const, problems }));
  return { ...record, outcome: 'killed', resources, problems: resources.length ? [] : problems };
}
