import type { ColumnType } from './column-type.ts';
import type { Contract } from './contract.ts';
import type { HttpSettings } from './http-settings.ts';
import type { Scope, Slice, SliceFacts } from './load.ts';
import type { Problem } from './problem.ts';
import type { FileDialect, SpecRef } from './spec-ref.ts';

export const SOURCE_TYPES = ['odata', 'openapi', 'sql', 'filesystem', 'mongo'] as const;

/** `_source.yml`, with its variables filled in. */
export interface SourceSettings extends FileDialect, HttpSettings {
  type: string;
  endpoint: string;
  max_connections?: number;
  rows_per_second?: number;
  bootstrap?: { include?: string[]; exclude?: string[]; xpath?: string };
}

export interface SourceContext {
  name: string;
  settings: SourceSettings;
  /** The folder of das.yaml. */
  root: string;
  /** Takes secrets out of text that a driver or server wrote. */
  redact(text: string): string;
  /** All of the source's contracts that can be read, selected or not. */
  contracts(): Contract[];
  signal?: AbortSignal;
}

export interface FieldFacts {
  name: string;
  type: ColumnType;
  required?: boolean;
  description?: string;
  /** `das.*` properties for the column. */
  properties?: Record<string, unknown>;
  /** Becomes a comment above the column. */
  remark?: string;
}

export interface ResourceFacts {
  specRef?: SpecRef;
  /** Other `das.*` properties for the contract. */
  properties?: Record<string, unknown>;
  kind: 'table' | 'view' | 'file';
  description?: string;
  fields: FieldFacts[];
  key: string[];
  rows?: number;
  bytes?: number;
  references: { fields: string[]; resource: string; targetFields: string[] }[];
  /** Fields that look as if they grow with every change. */
  cursorCandidates: string[];
  /** What whoever bootstraps it should know. */
  notices?: string[];
}

export interface DiscoverOptions {
  /** The path of a saved `$metadata` or OpenAPI file, to read in place of the service's. */
  spec?: string;
  xpath?: string;
  /** Tells whoever bootstraps of something that is no resource, and why. */
  onSkipped?(name: string, reason: string): void;
  /** Tells them something about the source as a whole. */
  onNotice?(notice: string): void;
}

/** Naming a resource is cheap; describing it may read it, and may fail for this one alone. */
export interface Discovered {
  name: string;
  file?: string;
  /** Whether a contract already reads it. */
  isReadBy(contract: Contract): boolean;
  /** With `brief`, names, key and size are enough, so a source need not look at values. */
  describe(options?: { brief?: boolean }): Promise<ResourceFacts>;
}

/** What happens to one of the source's fields on its way to the landing zone. */
export type FieldFate = 'keep' | 'drop' | ((value: string) => string | null);

export interface ReadRequest {
  contract: Contract;
  /** Where the cursor stood after the last good load. Absent for a complete read. */
  watermark?: string;
  /** The slices of a recent load that was cut off, and asked the same. To offer the very same ones resumes it. */
  unfinished?: Slice[];
  fates(fields: readonly string[], typedByPeople: boolean): FieldFate[];
}

/** Either one read of a live system, or the files that are there now, of which landing picks what is new. */
export interface Offer {
  scope: Extract<Scope, 'complete' | 'changes'> | 'files';
  slices: Slice[];
  /** For files under a glob: whether a name belongs to the resource, also when that file is gone. */
  covers?(name: string): boolean;
  notices?: string[];
}

/** Whole lines of landing JSONL. The bytes are only valid until the next batch is asked for. */
export interface Batch {
  lines: Uint8Array;
  rows: number;
  lastPosition: number;
  /** The fields that may have had spaces around a value, in the slice so far. Absent where the source did not look. */
  padded?: string[];
  /** The share of the slice read so far, where that is known. */
  progress?: number;
}

/** One resource being read. Its slices come from one snapshot, where the source has such a thing. */
export interface Extraction extends Offer {
  read(slice: Slice, emit: (batch: Batch) => Promise<void>): Promise<SliceFacts>;
  /** How many slices may be read at the same time. The default is one. */
  atOnce?: number;
  /** Whether a slice that failed in this way is worth reading again from its start. */
  mayRetry?(error: unknown): boolean;
  close?(): Promise<void>;
}

export interface Source {
  /** Where the data comes from, with no credentials. */
  origin: string;
  /** What a contract asks of the source, as plain data. When it changes, the next read is complete. */
  asks(contract: Contract): object;
  /** Fails if the source cannot be reached at all. */
  reach?(): Promise<unknown>;
  discover(options?: DiscoverOptions): Promise<Discovered[]>;
  /** What to tell after a run about the source as a whole, such as a file that no contract reads. */
  notices?(): Promise<string[]>;
  plan(request: ReadRequest): Promise<Extraction>;
  close(): Promise<void>;
}

export interface SourceAdapter {
  /** Contacts nothing. */
  open(context: SourceContext): Source;
  /** What this kind of source cannot do with a contract. Needs no connection. */
  check?(contract: Contract): Problem[];
}
