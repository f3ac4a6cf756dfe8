import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import { inLanes } from '../model/lanes.ts';
import { failure } from '../model/problem.ts';
import type { Content } from '../model/store.ts';
import { type Bucket, Refusal, type Write } from './bucket.ts';
import type { Patiently } from './patience.ts';

const BLOCK_BYTES = 8 * 1024 * 1024;
const MOST_BLOCKS = 10_000;
const BLOCKS_AT_ONCE = 4;

interface Bytes {
  size: number;
  slice(start: number, length: number): Promise<Uint8Array>;
}

/** Writes objects whole, in one request or in blocks. `testKey` is where it tries the server's conditional writes. */
export function objectWriter(bucket: Bucket, patiently: Patiently, testKey: string, place: string) {
  /** The write whose answer was lost may have happened, and then its repeat is refused as a rival's would be. */
  const settle = (key: string, write: Write, bytes: number, request: (signal: AbortSignal) => Promise<boolean>) =>
    patiently(async ({ signal, isRetry }) => {
      const isOurs = async () => isRetry && (await bucket.markOf(key, signal)) === write.mark;
      try {
        return (await request(signal)) || (await isOurs());
      } catch (error) {
        // Finishing an upload, ours or a rival's, discards the blocks.
        if (!(error instanceof Refusal && /^(NoSuchUpload|InvalidBlockList)$/.test(error.reason))) throw error;
        const mark = await bucket.markOf(key, signal);
        if (mark === write.mark || (mark !== undefined && write.onlyNew)) return mark === write.mark;
        throw error;
      }
    }, bytes);

  const inOne = async (key: string, { size, slice }: Bytes, write: Write) => {
    const bytes = await slice(0, size);
    return settle(key, write, size, (signal) => bucket.put(key, bytes, write, signal));
  };

  const inBlocks = async (key: string, { size, slice }: Bytes, write: Write) => {
    const length = Math.max(BLOCK_BYTES, Math.ceil(size / MOST_BLOCKS));
    const upload = await patiently(({ signal }) => bucket.upload(key, write, signal));
    let isWritten = false;
    try {
      await inLanes(BLOCKS_AT_ONCE, Array(Math.ceil(size / length)).keys(), async (index) => {
        const bytes = await slice(index * length, Math.min(length, size - index * length));
        await patiently(({ signal }) => upload.send(index, bytes, signal), bytes.length);
      });
      isWritten = await settle(key, write, length, upload.finish);
      return isWritten;
    } finally {
      // A server may hang up after a refusal, which fails the next request on that connection.
      const cancel = async () => void (isWritten || (await upload.cancel?.(AbortSignal.timeout(5000))));
      // The failure that matters is the first. Blocks that stay are seen by no reader.
      await cancel()
        .catch(cancel)
        .catch(() => undefined);
    }
  };

  /** A server may honour the condition on one way of writing and not on the other. */
  const tests = new Map<typeof inOne, Promise<void>>();
  const test = async (way: typeof inOne) => {
    const create = () => way(testKey, inMemory('das tests conditional writes here\n'), newWrite(true));
    if (!(await create()) || !(await create())) return;
    throw failure('unsupported', 'this server ignores If-None-Match, so two runs could overwrite each other', {
      place,
      help: 'upgrade it, or use a store that has conditional writes',
    });
  };

  return (key: string, content: Content, onlyNew: boolean): Promise<boolean> =>
    withBytes(content, async (bytes) => {
      const way = bytes.size > 2 * BLOCK_BYTES ? inBlocks : inOne;
      if (onlyNew && !tests.has(way)) tests.set(way, test(way));
      if (onlyNew) await tests.get(way);
      return way(key, bytes, newWrite(onlyNew));
    });
}

const newWrite = (onlyNew: boolean): Write => ({ mark: randomUUID(), onlyNew });

function inMemory(content: Uint8Array | string): Bytes {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { size: bytes.length, slice: async (start, length) => bytes.subarray(start, start + length) };
}

async function withBytes<Result>(content: Content, work: (bytes: Bytes) => Promise<Result>): Promise<Result> {
  if (typeof content === 'string' || !('file' in content)) return work(inMemory(content));
  const file = await open(content.file);
  const slice = async (start: number, length: number) => {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, start);
    if (bytesRead === length) return buffer;
    throw failure('fileFailed', 'a file shrank while it was being uploaded', { place: content.file });
  };
  try {
    return await work({ size: (await file.stat()).size, slice });
  } finally {
    await file.close();
  }
}
