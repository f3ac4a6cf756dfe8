import { createHash } from 'node:crypto';
import { failure } from '../model/problem.ts';
import type { Listing, StoreContext, StoredObject } from '../model/store.ts';

export interface Write {
  /** Stored with the object. After a lost answer it tells whose write that is. */
  mark: string;
  onlyNew: boolean;
}

/** An object on its way up in blocks. It does not exist before `finish`. */
export interface Upload {
  send(index: number, bytes: Uint8Array, signal: AbortSignal): Promise<void>;
  finish(signal: AbortSignal): Promise<boolean>;
  cancel?(signal: AbortSignal): Promise<unknown>;
}

export interface PageRequest extends Listing {
  prefix: string;
  token?: string;
}

export interface Page {
  objects: StoredObject[];
  /** In a shallow listing, the prefixes of the subfolders. */
  folders: string[];
  next?: string;
}

export type Range = [start: number, end: number];

/** What differs between services. Each call is one request, tried once. Keys start at the bucket's root. */
export interface Bucket {
  get(key: string, signal: AbortSignal, range?: Range): Promise<AsyncIterable<Uint8Array> | undefined>;
  /** Undefined if there is no such object, and empty if das did not write it. */
  markOf(key: string, signal: AbortSignal): Promise<string | undefined>;
  /** False if `onlyNew` and the key exists. */
  put(key: string, bytes: Uint8Array, write: Write, signal: AbortSignal): Promise<boolean>;
  upload(key: string, write: Write, signal: AbortSignal): Promise<Upload>;
  /** It may ignore `after`. */
  page(request: PageRequest, signal: AbortSignal): Promise<Page>;
  remove(key: string, signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
}

/** A server's answer that is no success. */
export class Refusal extends Error {
  readonly status: number;
  readonly reason: string;
  readonly help: string | undefined;

  constructor(status: number, reason: string, explanation = '', help?: string) {
    super([`${status} ${reason}`.trim(), explanation.split('\n', 1)[0]?.slice(0, 300)].filter(Boolean).join(': '));
    this.status = status;
    this.reason = reason;
    this.help = help;
  }
}

export const md5 = (bytes: Uint8Array) => createHash('md5').update(bytes).digest();

/** As for the services' own tools, the path is plain text, with no percent-encoding. */
export function splitBucketUrl({ url, role }: Pick<StoreContext, 'url' | 'role'>) {
  const [, scheme, bucket, host, path = ''] =
    /^(\w+):\/\/([\w.$-]+)(?:@([\w.-]+))?(?:\/([^?]*))?$/.exec(url)?.map((part) => part || undefined) ?? [];
  const folders = path.split('/').filter(Boolean);
  if (!bucket || (host && /^s3/i.test(url)) || folders.some((name) => /^\.\.?$/.test(name))) {
    throw failure('badSetting', `the URL of ${role} is not a bucket and a folder`, {
      help: 'write it like s3://bucket/folder, az://container/folder or abfss://container@account.dfs.core.windows.net/folder. Secrets and a server of your own go under credentials',
    });
  }
  const prefix = folders.map((name) => `${name}/`).join('');
  return { bucket, host, prefix, root: `${scheme}://${bucket}${host ? `@${host}` : ''}/` };
}

/** A secret that was pasted into a file or a vault often ends in a line break. */
export function given(values: Record<string, string | null | undefined> | null | undefined, ...names: string[]) {
  return names.map((name) => values?.[name]?.trim()).find(Boolean);
}
