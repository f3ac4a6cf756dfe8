import type { ColumnType } from './column-type.ts';
import type { Contract } from './contract.ts';
import type { HttpContext, HttpSettings } from './http-settings.ts';
import type { Receipt, Scope, Slice, SliceFacts } from './load.ts';
import type { Problem } from './problem.ts';
import type { FileDialect, SpecRef } from './spec-ref.ts';
import type { Store, StoreCredentials } from './store.ts';

export const SOURCE_TYPES = ['odata', 'openapi', 'sql', 'filesystem', 'mongo'] as const;

/** `_source.yml`, with its variables filled in. */
export interface SourceSettings extends FileDialect, HttpSettings {
  type: string;
  endpoint: string;
  credentials?: StoreCredentials | null;
  max_connections?: number;
  rows_per_second?: number;
  bootstrap?: { include?: string[]; exclude?: string[]; xpath?: string };
}

export interface SourceContext extends HttpContext {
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

/** What it takes to reach a database, as a source or to publish to it. */
export interface ServerContext extends Pick<SourceContext, 'name' | 'root' | 'redact' | 'signal'> {
  settings: Pick<SourceSettings, 'endpoint' | 'max_connections'>;
}

export interface FieldFacts {
  name: string;
  type: ColumnType;
  required?: boolean;
  /** What people call it. */
  label?: string;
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
  /** What people call it. */
  label?: string;
  description?: string;
  fields: FieldFacts[];
  key: string[];
  rows?: number;
  bytes?: number;
  references: { fields: string[]; resource: string; targetFields: string[] }[];
  /** Fields that look as if they grow with every change. */
  cursorCandidates: string[];
  /** Members of nested values that are named like a secret, as `das.exclude` takes them. */
  nestedSecrets?: string[];
  /** What whoever bootstraps it should know. */
  notices?: string[];
}

export interface DiscoverOptions {
  /** The path of a saved `$metadata` or OpenAPI file, to read in place of the service's. */
  spec?: string;
  xpath?: string;
  /** The globs of `--include`. A source that cannot list its resources takes them for names. */
  include?: string[];
  exclude?: string[];
  /** Tells whoever bootstraps of something that is no resource, and why. */
  onSkipped?(name: string, reason: string): void;
  /** Tells them something about the source as a whole. */
  onNotice?(notice: string): void;
}

/** Naming a resource is cheap; describing it may read it, and may fail for this one alone. */
export interface Discovered {
  name: string;
  file?: string;
  /** The name of another resource, whose contract this one needs. */
  needs?: string;
  /** Whether a contract already reads it. */
  isReadBy(contract: Contract): boolean;
  /** With `brief`, names, key and size are enough, so a source need not look at values. `as` is the contract whose pins say how to read it. */
  describe(options?: { brief?: boolean; as?: Contract }): Promise<ResourceFacts>;
}

/** What happens to one of the source's fields on its way to the landing zone. */
export type FieldFate = 'keep' | 'drop' | Rewrite;

export interface Rewrite {
  (value: string): string | null;
  /** It only takes members out of JSON, and gives JSON back. */
  prunes?: boolean;
}

export interface Fates {
  /** Where records differ, `inRecord` are those of the fields that the record in hand has. */
  (fields: readonly string[], typedByPeople: boolean, inRecord?: readonly string[]): FieldFate[];
  /** The contract keeps something from landing, which the text of an unreadable record could show. */
  hidesSome?: boolean;
}

export interface ReadRequest {
  contract: Contract;
  /** Where the cursor stood after the last good load. Absent for a complete read. */
  watermark?: string;
  /** The slices of a recent load that was cut off, and asked the same. To offer the very same ones resumes it. */
  unfinished?: Slice[];
  /** For files in a bucket: the digests that earlier runs found, which `plan` brings up to date. */
  digests?: Map<string, string>;
  fates: Fates;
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
  /** Whether the source's slice is still what this receipt's checksum says. */
  holds?(receipt: Receipt): Promise<boolean>;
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
  /** What a read would bring, as far as the source can tell with no row read. With `startsAfresh`, it would not resume. */
  estimate?(request: ReadRequest): Promise<{ rows?: number; bytes?: number; slices?: number; startsAfresh?: boolean }>;
  plan(request: ReadRequest): Promise<Extraction>;
  /** Whether a load that failed in this way is worth planning again. */
  mayRetry?(error: unknown): boolean;
  close(): Promise<void>;
}

export interface SourceAdapter {
  /** Contacts nothing. `openStore` gives a folder in a bucket, with the source's credentials. */
  open(context: SourceContext, openStore: (url: string) => Promise<Store>): Source | Promise<Source>;
  /** What this kind of source cannot do with a contract. Needs no connection. */
  check?(contract: Contract): Problem[];
}
