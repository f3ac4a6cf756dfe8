import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import yauzl from 'yauzl';
import { grouped } from '../../../model/names.ts';
import { DasError, failure, messageOf, stopIfAborted } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';

export const MIB = 1024 * 1024;
const MAX_PARTS = 50_000;
/** Real sheets expand less than 50 times. */
const MAX_EXPANSION = 200;
const ANY_EXPANSION_UP_TO = 32 * MIB;
const CHUNK_BYTES = 256 * 1024;

export interface Part {
  /** As messages show it. */
  place: string;
  size: number;
  chunks(chunkBytes?: number): AsyncIterable<Buffer>;
}

export interface Archive {
  /** `limit` is in bytes, unpacked. */
  part(name: string, limit: number): Part | undefined;
  close(): void;
}

export function damaged(place: string, cause: string, error?: unknown): DasError {
  const help = 'it may be cut short or still being copied; fetch or save it again';
  return failure('unreadable', `the workbook is damaged: ${cause}`, { place, help }, error);
}

export function tooLarge(place: string, excess: string): DasError {
  return failure('unreadable', excess, { place, help: 'if the workbook is real, split it, or export it as CSV' });
}

const partKey = (name: string) => name.replace(/^\//, '').toLowerCase();

export async function openArchive(file: DataFile): Promise<Archive> {
  const refuse = (error: unknown): never => {
    const isExplained = error instanceof DasError || (error instanceof Error && 'syscall' in error);
    throw isExplained ? error : damaged(file.name, messageOf(error).replace(/\..*/s, '').toLowerCase(), error);
  };
  const zip = await yauzl.openPromise(file.path, { autoClose: false }).catch(refuse);
  const entries = new Map<string, yauzl.Entry>();
  try {
    if (zip.entryCount > MAX_PARTS) throw tooLarge(file.name, `the workbook has more than ${grouped(MAX_PARTS)} parts`);
    for await (const entry of zip.eachEntry()) entries.set(partKey(entry.fileName), entry);
  } catch (error) {
    zip.close();
    refuse(error);
  }

  // yauzl's own stream comes in pieces of 16 KiB, and does not check the checksum.
  async function* unpack(entry: yauzl.Entry, chunkBytes = CHUNK_BYTES): AsyncGenerator<Buffer> {
    try {
      if (!entry.canDecodeFileData()) throw new Error('it is zipped with a password, or by an unknown method');
      // After one reading has failed, another may still begin, and yauzl would close the file a second time.
      if (entry.uncompressedSize === 0 || !zip.isOpen) return;
      const { fileDataStart: start } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      const packed = createReadStream(file.path, { start, end: start + entry.compressedSize - 1, highWaterMark: MIB });
      const chunkSize = Math.min(chunkBytes, entry.uncompressedSize + 64);
      const inflate = () => pipeline(packed, createInflateRaw({ chunkSize }), () => undefined);
      let [size, checksum] = [0, 0];
      for await (const chunk of entry.compressionMethod === 0 ? packed : inflate()) {
        stopIfAborted(file.signal);
        if (!zip.isOpen) return;
        if ((size += chunk.length) > entry.uncompressedSize) throw new Error('a part is larger than it declares');
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error('a part does not match its checksum');
    } catch (error) {
      refuse(error);
    }
  }

  return {
    part(name, limit) {
      const entry = entries.get(partKey(name));
      if (!entry) return undefined;
      const { uncompressedSize: size, compressedSize } = entry;
      if (size > limit) throw tooLarge(file.name, `${name} unpacks to more than ${grouped(limit / MIB)} MiB`);
      if (size > ANY_EXPANSION_UP_TO && size > compressedSize * MAX_EXPANSION)
        throw tooLarge(file.name, `${name} unpacks to more than ${MAX_EXPANSION} times its size`);
      return { place: `${file.name}/${entry.fileName}`, size, chunks: (chunkBytes) => unpack(entry, chunkBytes) };
    },
    close: () => zip.close(),
  };
}
