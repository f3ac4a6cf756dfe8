import { createWriteStream, existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { DasError, failure, fileHelp, messageOf, stopIfAborted } from '../model/problem.ts';
import type { Content, Listing, Store, StoreContext } from '../model/store.ts';
import { type Bucket, type Range, Refusal, splitBucketUrl } from './bucket.ts';
import { listAll } from './listing.ts';
import { LocalCopies } from './local-copies.ts';
import { objectWriter } from './object-writer.ts';
import { isLocalFault, patience } from './patience.ts';

const TEST_KEY = '.das-write-test';
/** What DuckDB is likely to read later in the same run. */
const DATA_FILE = /\.(jsonl\.gz|parquet)$/;
/** In a URL or a path, these would name another object than the key does. */
const LEAVES_ITS_FOLDER = /(^|[/\\])\.\.?([/\\]|$)/;

/** All that stores in buckets have in common. */
export function bucketStore(bucket: Bucket, context: StoreContext, redact: (text: string) => string): Store {
  const { root, prefix } = splitBucketUrl(context);
  const place = (key: string) => root + prefix + key;
  const { reading, changing } = patience(context);
  const writeObject = objectWriter(bucket, changing, prefix + TEST_KEY, place(''));

  const requireInside = (key: string) => {
    if (!LEAVES_ITS_FOLDER.test(key)) return;
    throw failure('storeFailed', `a key in ${context.role} has . or .. for a name`, { place: place(key) });
  };
  const explained = async <Result>(action: string, key: string, work: () => Promise<Result>): Promise<Result> => {
    try {
      requireInside(key);
      return await work();
    } catch (error) {
      if (error instanceof DasError) throw error;
      // The cause is left out, as --debug would print its request, signature and all.
      const message = `cannot ${action} ${context.role}: ${redact(messageOf(error))}`;
      throw failure('storeFailed', message, { place: place(key), help: helpFor(error) });
    }
  };

  const receive = <Result>(key: string, take: (chunks: AsyncIterable<Uint8Array>) => Promise<Result>, range?: Range) =>
    reading(async ({ signal, gotOn }) => {
      async function* watched(chunks: AsyncIterable<Uint8Array>) {
        for await (const chunk of chunks) {
          gotOn();
          yield chunk;
        }
      }
      const chunks = await bucket.get(prefix + key, signal, range);
      return chunks && take(watched(chunks));
    });
  const copies = new LocalCopies((key, path) =>
    explained('read', key, async () => {
      const { signal } = context;
      const save = (chunks: AsyncIterable<Uint8Array>) =>
        pipeline(chunks, createWriteStream(path), { signal }).finally(() => stopIfAborted(signal));
      return (await receive(key, (chunks) => save(chunks).then(() => true))) ?? false;
    }),
  );
  const readCopy = async (path: string) => (existsSync(path) ? readFile(path) : undefined);

  const write = (key: string, content: Content, onlyNew: boolean) =>
    explained('write to', key, async () => {
      const isWritten = await writeObject(prefix + key, content, onlyNew);
      if (isWritten) copies.forget(key);
      if (isWritten && DATA_FILE.test(key)) await copies.keep(key, content);
      return isWritten;
    });

  const listing = (folder: string, options?: Listing) =>
    explained('read', folder, () => listAll(bucket, reading, prefix, folder, options));
  const objects: Store['objects'] = async (folder, options) =>
    (await listing(folder, options)).objects.filter(({ key }) => key !== TEST_KEY);

  return {
    place,
    objects,
    list: async (folder) => (await objects(folder)).map(({ key }) => key),
    read: (key) =>
      copies.has(key)
        ? copies.hold([key], () => readCopy(copies.path(key)))
        : explained('read', key, () => receive(key, gather)),
    readRange: (key, start, end) =>
      explained('read', key, async () => {
        const bytes = await receive(key, gather, [start, end]);
        if (bytes?.length === end - start) return bytes;
        throw failure('storeFailed', `a file of ${context.role} is missing or cut short`, { place: place(key) });
      }),
    folders: async (folder) => (await listing(folder, { shallow: true })).folders,
    create: (key, content) => write(key, content, true),
    replace: async (key, content) => void (await write(key, content, false)),
    async remove(key) {
      await explained('write to', key, () => changing(({ signal }) => bucket.remove(prefix + key, signal)));
      copies.forget(key);
    },
    async withFiles(keys, work) {
      for (const key of keys) requireInside(key);
      return copies.hold(keys, () => work(keys.map((key) => copies.path(key))));
    },
    localPath: (key) => copies.path(key),
    async close() {
      copies.close();
      await bucket.close();
    },
  };
}

async function gather(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

function helpFor(error: unknown): string {
  if (isLocalFault(error)) return `local copies go to TMPDIR: ${fileHelp(error)}`;
  if (!(error instanceof Refusal)) return 'check the endpoint and the network, then run the same command again';
  if (error.help) return error.help;
  if (/Skewed/.test(error.reason)) return "set this machine's clock";
  if (error.status === 404) return 'check the name of the bucket or container; das does not make one';
  if (error.status >= 500 || error.status === 429) return 'run the same command again when the service is back';
  return 'check the credentials, and that they may list, read, write and delete here';
}
