import { fingerprint } from '../../model/fingerprint.ts';
import type { RunRecord } from '../../model/run-record.ts';
import type { Store } from '../../model/store.ts';
import { drop, get, namesIn, put } from './files.ts';

const MONTHS = 'months';
const YEAR_MS = 366 * 86_400_000;
/** Someone may ask, years later, when data was taken out. */
const KEPT_FOR_GOOD = /^[^.]+\.(erase|forget)\./;

/** What a record's name tells, so that a search need not read the records that it passes over. */
export interface Label {
  id: string;
  command: string;
  trigger: string;
  outcome: string;
  /** The same for all runs of the same resources. */
  selection: string;
  read(): Promise<RunRecord | undefined>;
}

export const selectionOf = ({ resources }: RunRecord) =>
  fingerprint(resources.map(({ resource }) => resource).sort()).slice(0, 12);

/** Keeps the record of a run that is over. False if another process has just done so. */
export async function archive(store: Store, record: RunRecord): Promise<boolean> {
  const month = record.startedAt.slice(0, 7);
  if (!(await get(store, MONTHS, month))) await put(store, MONTHS, month, {});
  const { id, command, trigger, outcome } = record;
  return put(store, month, [id, command, trigger, outcome, selectionOf(record)].join('.'), record);
}

/** Newest first. */
export async function labelsOf(store: Store, month: string): Promise<Label[]> {
  const labels = new Map<string, Label>();
  for (const name of (await namesIn(store, month)).reverse()) {
    const [id = '', command = '', trigger = '', outcome = '', selection = ''] = name.split('.');
    // A run on a machine that slept may be taken for killed, and still end by itself.
    if (outcome === 'killed' && labels.has(id)) continue;
    labels.set(id, { id, command, trigger, outcome, selection, read: () => get(store, month, name) });
  }
  return [...labels.values()];
}

/** Newest first. A month is listed only when the search gets there. */
export async function* archived(store: Store, since = ''): AsyncGenerator<Label> {
  for (const month of (await namesIn(store, MONTHS)).reverse()) {
    if (month < since.slice(0, 7)) return;
    yield* await labelsOf(store, month);
  }
}

/** Removes the records of the months that ended before a time, and more than a year ago. */
export async function pruneArchive(store: Store, before: number): Promise<void> {
  const firstKept = new Date(Math.max(0, Math.min(before, Date.now() - YEAR_MS))).toISOString().slice(0, 7);
  for (const month of (await namesIn(store, MONTHS)).filter((name) => name < firstKept)) {
    const names = await namesIn(store, month);
    const going = names.filter((name) => !KEPT_FOR_GOOD.test(name));
    await Promise.all(going.map((name) => drop(store, month, name)));
    if (going.length === names.length) await drop(store, MONTHS, month);
  }
}
