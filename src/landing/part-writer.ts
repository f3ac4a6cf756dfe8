import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { gzip, gzipSync, type ZlibOptions } from 'node:zlib';
import type { Part, Receipt } from '../model/load.ts';
import type { Batch } from '../model/source.ts';

/** About 2 MB once gzipped: small enough that every core has parts to pack, and later to read. */
const PART_BYTES = 8 * 1024 * 1024;
const PARTS_IN_FLIGHT = Math.min(availableParallelism() + 1, 4);

/** Below this, the trip to another thread costs more than the work. */
const SMALL_BYTES = 64 * 1024;

const onThread = promisify(gzip);
const compress = async (bytes: Buffer, options: ZlibOptions) =>
  bytes.length < SMALL_BYTES ? gzipSync(bytes, options) : onThread(bytes, options);
/** Shared by all slices: a new buffer for each of many small files would keep the garbage collector busy. */
const spareBuffers: Buffer[] = [];

export type PutPart = (index: number, gzipped: Uint8Array, rows: number) => Promise<Part>;

/** Gathers a slice's batches into parts, which are gzipped and stored on other threads while the source reads on. */
export class PartWriter {
  rows = 0;
  readonly #put: PutPart;
  readonly #parts: Promise<Part>[] = [];
  #buffer: Buffer | undefined;
  #length = 0;
  #bufferedRows = 0;
  #lastPosition = 0;
  #lineBound = 0;
  #padded: string[] | undefined;

  constructor(put: PutPart) {
    this.#put = put;
  }

  /** Resolves when there is room for more, which is what pauses a fast source. */
  async write({ lines, rows, lastPosition, padded }: Batch): Promise<void> {
    if (rows === 0) return;
    if (this.#buffer && this.#length + lines.length > this.#buffer.length) {
      this.#flush();
      await this.#parts.at(-PARTS_IN_FLIGHT);
    }
    this.#buffer ??=
      lines.length > PART_BYTES
        ? Buffer.allocUnsafe(lines.length)
        : (spareBuffers.pop() ?? Buffer.allocUnsafe(PART_BYTES));
    this.#buffer.set(lines, this.#length);
    this.#length += lines.length;
    this.#bufferedRows += rows;
    this.rows += rows;
    this.#lastPosition = lastPosition;
    this.#padded = padded;
    this.#lineBound = Math.max(this.#lineBound, lines.length);
  }

  async finish(): Promise<Pick<Receipt, 'parts' | 'rows' | 'lastPosition' | 'lineBound' | 'padded'>> {
    this.#flush();
    const parts = await Promise.all(this.#parts);
    return {
      parts,
      rows: this.rows,
      lastPosition: this.#lastPosition,
      lineBound: this.#lineBound,
      padded: this.#padded,
    };
  }

  /** Waits until nothing is being written, whatever the outcome, so that a clean-up finds every file. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#parts);
  }

  #flush(): void {
    const [buffer, rows, index] = [this.#buffer, this.#bufferedRows, this.#parts.length];
    if (!buffer) return;
    // One output chunk keeps zlib on its thread from start to end; each further one would wait for the busy main thread.
    const chunkSize = Math.ceil(this.#length / 3) + 1024;
    const part = compress(buffer.subarray(0, this.#length), { level: 1, chunkSize }).then((gzipped) => {
      if (buffer.length === PART_BYTES) spareBuffers.push(buffer);
      return this.#put(index, gzipped, rows);
    });
    // The failure is raised where the part is awaited.
    part.catch(() => undefined);
    this.#parts.push(part);
    this.#buffer = undefined;
    this.#length = this.#bufferedRows = 0;
  }
}
