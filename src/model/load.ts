import type { CellFacts } from './cells.ts';
import type { Problem } from './problem.ts';

/** The stored records of the landing zone. A change here is a change of format: see adrs/0001-landing-format.md. */
export const LANDING_FORMAT = 1;

/** The largest record of any source. */
export const MAX_RECORD_BYTES = 32 * 1024 * 1024;

/**
 * What a load says about its resource.
 * - `complete`: it is the whole resource.
 * - `changes`: it adds to its `base`; a keys slice, if it has one, lists every key that exists.
 * - `parts`: it adds, replaces or withdraws files, and the resource is every file still standing.
 * - `late`: a snapshot older than one already landed. It is kept, and never promoted.
 */
export type Scope = 'complete' | 'changes' | 'parts' | 'late';

/**
 * How values are spelled.
 * - `text`: as people type them. Empty means NULL, spaces around a value do not count, and nor does a name's spelling.
 * - `sql`: a database's exact text, or null.
 * - `xml`: as `text`, but a record may leave a field out, and elements that repeat or nest are a JSON list.
 * - `json`: any JSON value, as the source sent it. A record may leave a field out.
 * - `odata`: as `json`, but the ticks of `/Date(0+0060)/` are local time, and its offset counts minutes.
 * - `bson`: as `json`, with the wrappers of MongoDB's Extended JSON.
 */
export type Encoding = 'text' | 'xml' | 'sql' | 'json' | 'odata' | 'bson';

export function isTypedByPeople(encoding: Encoding | undefined): boolean {
  return encoding === 'text' || encoding === 'xml';
}

export function holdsJson(encoding: Encoding): boolean {
  return !isTypedByPeople(encoding) && encoding !== 'sql';
}

export interface Slice {
  name: string;
  /** A digest of the content, where the source can tell it without being read. */
  digest?: string;
  keysOnly?: boolean;
  /** What a live source needs to read this slice in a later run, as plain data. Only such slices resume. */
  bounds?: object;
}

export interface Plan {
  id: number;
  /** Tells this load from one with the same number in another landing zone. */
  uid: string;
  extractedAt: string;
  origin: string;
  request: string;
  scope: Scope;
  base?: number;
  slices: Slice[];
  withdrawn?: string[];
  /** `das landing forget` made this load, so its withdrawals are meant and last. */
  byUser?: boolean;
  renamed?: { from: string; to: string }[];
}

export interface Part {
  /** Relative to the resource's folder. */
  key: string;
  sha256: string;
  bytes: number;
  rows: number;
}

/** What a source knows once it has read a slice. */
export interface SliceFacts extends CellFacts {
  fields: string[];
  encoding: Encoding;
  /** What `_pos` counts: lines of a file, or rows read. */
  positions: 'line' | 'row';
  cursor?: { from?: string; watermark?: string };
  /** Those of the fields that are in a line's `_context`, and not in its `_data`. */
  context?: string[];
  /** The fields whose text some line gives in `_exact`, which then counts in place of the value in `_data`. */
  exact?: string[];
  /** Some line has in `_shown` the text that a number is shown as, which a text column reads in place of the number. */
  shown?: boolean;
  /** The fields in which some record has an object or a list. */
  nested?: string[];
  /** Every line is an `_error`, so no field has shown. */
  allUnreadable?: boolean;
  /** The fields that some of the records have, and others leave out. */
  leftOut?: string[];
  /** The source's own checksum of the slice. */
  sourceChecksum?: string;
  /** Each line has its `_page`. On a shared key, the later page wins. */
  paged?: boolean;
  /** The read may have missed rows, so a key that is absent is not taken for deleted. */
  unconfirmed?: boolean;
}

export interface Receipt extends Slice, SliceFacts {
  parts: Part[];
  rows: number;
  lastPosition: number;
  /** When the read began and ended, in milliseconds since 1970. */
  readAt?: [from: number, to: number];
  /** No line is longer than this many bytes. */
  lineBound: number;
  /** If given, no other field has spaces around a value, which spares promote from looking. */
  padded?: string[];
  /** The rows of erased keys, which are not among `rows`. */
  erased?: number;
}

export interface Manifest extends Omit<Plan, 'slices'> {
  complete: boolean;
  slices: Receipt[];
}

/** `deleted` and `restored` (an earlier file's row that shows again) are versions of rows that this load did not bring. */
export const COUNTS = [
  'landed',
  'new',
  'changed',
  'deleted',
  'unchanged',
  'duplicate',
  'filtered',
  'rejected',
  'restored',
] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

export type Ruling =
  | {
      verdict: 'promoted';
      counts: Counts;
      openRejects: number;
      seconds?: number;
      /** The source holds keys that the cursor did not bring, so the next read must be complete. */
      missedKeys?: number;
      /** The members of typed objects that no earlier load has shown, as `lines.discount`. */
      newMembers?: string[];
    }
  | { verdict: 'failed'; problem: Problem; contract: string; damagedParts?: string[] }
  | { verdict: 'approved' }
  | { verdict: 'set_aside'; reason: string }
  | { verdict: 'forgotten'; keepOut?: boolean }
  /** The load's parts are removed, or about to be. It keeps its state. */
  | { verdict: 'pruned' };

export type Verdict = Ruling & { at: string };

export interface Load {
  id: number;
  /** Absent where a load was killed, or its record is lost. */
  manifest?: Manifest;
  verdicts: Verdict[];
}

export type LandedLoad = Load & { manifest: Manifest };

/** A landed slice, under its present name. */
export interface Delivery {
  name: string;
  receipt: Receipt;
  load: Manifest;
}

export function isLanded(load: Load): load is LandedLoad {
  return load.manifest !== undefined;
}

export function isFile({ digest }: Slice): boolean {
  return digest !== undefined;
}

export function lastVerdict<Kind extends Verdict['verdict']>(load: Load, kind: Kind) {
  return load.verdicts.findLast((entry): entry is Extract<Verdict, { verdict: Kind }> => entry.verdict === kind);
}

export function stateOf(load: Load): Exclude<Verdict['verdict'], 'approved' | 'pruned'> | 'waiting' {
  const states = ['forgotten', 'promoted', 'set_aside', 'failed'] as const;
  return states.find((kind) => lastVerdict(load, kind)) ?? 'waiting';
}

export function isPruned(load: Load): boolean {
  return lastVerdict(load, 'pruned') !== undefined;
}

export function rowsOf({ slices }: Manifest): number {
  return slices.reduce((sum, { keysOnly, rows }) => sum + (keysOnly ? 0 : rows), 0);
}

export function erasedRowsOf({ slices }: Manifest): number {
  return slices.reduce((sum, { keysOnly, erased = 0 }) => sum + (keysOnly ? 0 : erased), 0);
}

export function sumCounts(all: Partial<Counts>[]): Counts {
  const total = (name: keyof Counts) => all.reduce((sum, counts) => sum + (counts[name] ?? 0), 0);
  return Object.fromEntries(COUNTS.map((name) => [name, total(name)])) as Counts;
}

/** One resource's loads, as promote sees them. */
export interface LoadHistory {
  /** Every load that has a manifest or a verdict, oldest first. */
  readonly loads: readonly Load[];
  rule(id: number, ruling: Ruling): Promise<void>;
  /** For as long as `work` runs, each of the parts is a file at its `localPath`. */
  withParts<Result>(parts: readonly Part[], work: () => Promise<Result>): Promise<Result>;
  localPath(part: Part): string;
  /** Where a part is stored, for messages. */
  place(part: Part): string;
  isIntact(part: Part): Promise<boolean>;
}
