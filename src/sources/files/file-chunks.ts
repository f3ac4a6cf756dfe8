import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { failure, messageOf, stopIfAborted, systemCode } from '../../model/problem.ts';
import type { DataFile } from './format.ts';

const CHUNK_BYTES = 1024 * 1024;
/** Tables shrink to between a third and a hundredth. Only one byte over and over comes near gzip's own 1,032. */
const MAX_EXPANSION = 500;
const EXPANDS_FREELY = 256 * 1024 * 1024;

/**
 * A file's bytes, unpacked if it is gzipped. A chunk is overwritten by the next but one, since a new buffer for each
 * keeps the garbage collector busy. `onProgress` hears what share of the file has been read.
 */
export async function* fileChunks(file: DataFile, onProgress?: (share: number) => void): AsyncGenerator<Buffer> {
  const length = Math.min(file.size + 4, CHUNK_BYTES);
  const descriptor = openSync(file.path, 'r');
  try {
    let [buffer, spare] = [Buffer.allocUnsafe(length), Buffer.allocUnsafe(length)];
    for (let done = 0, bytes = 0; (bytes = readSync(descriptor, buffer)) > 0; [buffer, spare] = [spare, buffer]) {
      if (done === 0 && bytes > 1 && buffer.readUInt16BE() === 0x1f8b) return yield* unpacked(file, onProgress);
      done += bytes;
      onProgress?.(Math.min(1, done / file.size));
      yield buffer.subarray(0, bytes);
      if (bytes === length) await nextTurn();
      stopIfAborted(file.signal);
    }
  } finally {
    closeSync(descriptor);
  }
}

async function* unpacked({ path, name, size, signal }: DataFile, onProgress?: (share: number) => void) {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES / 4 });
  let done = 0;
  try {
    // An error of either stream reaches the loop.
    for await (const chunk of pipeline(createReadStream(path), gunzip, () => undefined)) {
      done += chunk.length;
      if (done > EXPANDS_FREELY && done > gunzip.bytesWritten * MAX_EXPANSION) {
        throw failure('unreadable', `it unpacks to more than the limit of ${MAX_EXPANSION} times its size`, {
          place: name,
          help: 'if it really is a table, unpack it first',
        });
      }
      onProgress?.(Math.min(1, gunzip.bytesWritten / size));
      yield chunk as Buffer;
      stopIfAborted(signal);
    }
  } catch (error) {
    if (!systemCode(error)?.startsWith('Z_')) throw error;
    const help = 'copy or export it again';
    throw failure(
      'unreadable',
      `the gzip file is cut off or damaged: ${messageOf(error)}`,
      { place: name, help },
      error,
    );
  }
}
