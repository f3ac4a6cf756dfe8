import type { Observer } from './progress.ts';

/** Bytes, text, or a local file of any size, which is left as it is. */
export type Content = Uint8Array | string | { file: string };

export interface StoredObject {
  key: string;
  bytes: number;
  /** Milliseconds since 1970, by the store's clock. Some stores count whole seconds. */
  modified: number;
  /** Changes whenever the content does. */
  version: string;
}

export interface Listing {
  /** Only the keys that sort after this one. */
  after?: string;
  /** Only what lies in the folder itself, and not in its subfolders. */
  shallow?: boolean;
  /** Of all other objects only the key is wanted, which spares a folder a look at each file. */
  describes?(key: string): boolean;
}

/** A folder or a bucket. Keys are relative, with `/` between folders; the folder `''` is the whole store. */
export interface Store {
  /** The path or URL of a key, for messages. It holds no secret. */
  place(key: string): string;
  read(key: string): Promise<Buffer | undefined>;
  /** The bytes from `start` up to before `end`, of a key that exists and has them. */
  readRange(key: string, start: number, end: number): Promise<Buffer>;
  /** Writes the whole of it durably, or nothing. False if the key exists. */
  create(key: string, content: Content): Promise<boolean>;
  /** As `create`, but over what is there. A reader sees the old content or the new. */
  replace(key: string, content: Content): Promise<void>;
  /** Every key below a folder, in no particular order. */
  list(folder: string): Promise<string[]>;
  /** What is below a folder, in the order of the keys. */
  objects(folder: string, listing?: Listing): Promise<StoredObject[]>;
  /** The names of the folders right in a folder, in order. On a disk, one may be empty. */
  folders(folder: string): Promise<string[]>;
  remove(key: string): Promise<void>;
  /** For as long as `work` runs, each of the keys that exists is a file to read at its `localPath`. */
  withFiles<Result>(keys: readonly string[], work: (paths: string[]) => Promise<Result>): Promise<Result>;
  /** Where `withFiles` has a key. It ends with the key, and is the same until the store is closed. */
  localPath(key: string): string;
  /** Removes the local copies. */
  close(): Promise<void>;
}

/** Under dlt's names, such as `aws_access_key_id`. */
export type StoreCredentials = Record<string, string | null | undefined>;

export interface StoreAddress extends Observer {
  /** An absolute path, or an `s3://`, `az://` or `abfss://` URL. */
  url: string;
  credentials?: StoreCredentials | null;
  environment: Record<string, string | undefined>;
  /** Comes before each request that changes a bucket, a repeated one too. It stops the request by failing. */
  beforeChange?(): Promise<void>;
}

export interface StoreContext extends StoreAddress {
  /** What messages call the store, as in `the landing zone`. */
  role: string;
  /** Gives a function that takes these secrets out of text. */
  redactor(secrets: Iterable<string>): (text: string) => string;
}

export interface StoreAdapter {
  /** Contacts nothing. */
  open(context: StoreContext): Store | Promise<Store>;
}

const BUCKET_TYPES: Record<string, string> = { s3: 's3', s3a: 's3', az: 'azure', abfs: 'azure', abfss: 'azure' };

/** The connector for a URL, if it is that of a bucket. */
export function bucketType(url: string): string | undefined {
  return BUCKET_TYPES[/^(\w+):\/\//.exec(url)?.[1]?.toLowerCase() ?? ''];
}

/** How long a bucket may be silent before a request is given up. */
export function requestSeconds({ DAS_STORE_TIMEOUT: seconds }: StoreAddress['environment']): number {
  return Number(seconds) > 0 ? Math.min(Number(seconds), 3600) : 30;
}

export const byKey = (a: StoredObject, b: StoredObject) => (a.key < b.key ? -1 : Number(a.key > b.key));
