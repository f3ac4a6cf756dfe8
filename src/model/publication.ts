import type { Problem } from './problem.ts';
import type { StoreCredentials } from './store.ts';

export const FILE_FORMATS = ['csv', 'json', 'jsonl', 'parquet', 'xlsx'] as const;
export type PublisherType = 'postgres' | 'mongo' | 'duckdb' | 'delta' | (typeof FILE_FORMATS)[number];

/** In the workspace. It holds the keys of published rows, and may be deleted at any time. */
export const CACHE_FOLDER = '.das-cache';

export type PublishMode = 'replace' | 'append' | 'upsert';

/** An item of an entry's `tables`, with the entry's settings filled in. */
export interface TableSetting {
  /** A resource, a model, a table or view of the warehouse, or a glob over resources and models. */
  table: string;
  mode: PublishMode;
  key?: string[];
  name?: string;
  schema?: string;
  /** By the name of a parent in the target, the columns that hold its key. */
  references: Record<string, string[]>;
  place: string;
}

/** An entry of `publish:` in das.yaml. */
export interface Publication {
  /** Its `name`, or else where it leads, with no secret. */
  name: string;
  type: PublisherType;
  /** A URL or an absolute path. */
  to: string;
  /** `to` with no login, which tells one target from another. */
  address: string;
  credentials?: StoreCredentials | null;
  tables: TableSetting[];
  /** Take over tables and files that das did not make. */
  adopt: boolean;
  onError: 'fail' | 'dead_letter';
  maxErrors: number;
  foreignKeys: 'enforce' | 'defer';
  indexes: 'keep' | 'rebuild';
  formulas: 'refuse' | 'escape' | 'keep';
  expect: { name: string; sql: string; place: string }[];
  place: string;
  secrets: string[];
  /** Its variables that are not set. They stop only this entry. */
  unset: Problem[];
  warnings: Problem[];
}

export interface PublishCounts {
  /** In the target, afterwards. */
  rows: number;
  new: number;
  changed: number;
  deleted: number;
  rejected: number;
}

export interface RejectedRow {
  /** Null without a key, and where the table has a classified column. */
  key: string | null;
  reason: string;
}

/** The name of a published table in progress, messages, run records and alerts. */
export const subjectOf = ({ table, target }: PublishedTable) => `${table} to ${target}`;

export const rejectText = ({ key, reason }: RejectedRow) => `${key === null ? 'a row' : `key ${key}`}: ${reason}`;

export interface PublishedTable {
  /** The entry's name. */
  target: string;
  table: string;
  /** What the target calls it. */
  name: string;
  mode: PublishMode;
  outcome: 'published' | 'unchanged' | 'skipped' | 'failed';
  counts: Partial<PublishCounts>;
  /** Of all its rows in the target, whatever their order. Compare only those of one version of das. */
  checksum?: string;
  rejects: RejectedRow[];
  seconds: number;
  notices: string[];
  problems: Problem[];
}
