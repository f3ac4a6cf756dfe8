// biome-ignore-all lint/style/noNonNullAssertion: the hot loop copies bytes within known bounds
import type { Batch } from '../../model/source.ts';

export const MAX_RECORD_BYTES = 32 * 1024 * 1024;
/** A batch is full at the first line that passes this size. */
const BATCH_BYTES = 512 * 1024;
/** Below this, a loop is faster than a call to copy. */
const SHORT_COPY = 48;
const [HEAD, TAIL] = [Buffer.from('{"_data":'), Buffer.from(',"_pos":')];

/** Landing lines, built as bytes. */
export class LineBuffer {
  lastPosition = 0;
  readonly #emit: (batch: Batch) => Promise<void>;
  #bytes = Buffer.allocUnsafe(16 * 1024);
  #length = 0;
  #rows = 0;

  constructor(emit: (batch: Batch) => Promise<void>) {
    this.#emit = emit;
  }

  get isFull(): boolean {
    return this.#length >= BATCH_BYTES;
  }

  begin(): void {
    this.copy(HEAD, 0, HEAD.length);
  }

  byte(byte: number): void {
    this.#reserve(1)[this.#length++] = byte;
  }

  copy(source: Buffer, start: number, end: number): void {
    const bytes = this.#reserve(end - start);
    if (end - start > SHORT_COPY)
      bytes.set(new Uint8Array(source.buffer, source.byteOffset + start, end - start), this.#length);
    else for (let from = start, to = this.#length; from < end; ) bytes[to++] = source[from++]!;
    this.#length += end - start;
  }

  text(text: string): void {
    this.#length += this.#reserve(3 * text.length).write(text, this.#length);
  }

  end(position: number): void {
    this.copy(TAIL, 0, TAIL.length);
    const digits = `${position}}\n`;
    const bytes = this.#reserve(digits.length);
    for (let index = 0; index < digits.length; index++) bytes[this.#length++] = digits.charCodeAt(index);
    this.#rows++;
    this.lastPosition = position;
  }

  reject(raw: string | null, error: string, position: number): void {
    const shown = raw && raw.length <= MAX_RECORD_BYTES ? raw : null;
    // Through UTF-8, half of a character becomes U+FFFD; as an escape it would make the whole part unreadable.
    const wellFormed = (text: string | null) => JSON.stringify(text && Buffer.from(text).toString());
    this.text(`{"_raw":${wellFormed(shown)},"_error":${wellFormed(error)}`);
    this.end(position);
  }

  async flush(progress?: number): Promise<void> {
    if (this.#rows === 0) return;
    const { lastPosition } = this;
    await this.#emit({ lines: this.#bytes.subarray(0, this.#length), rows: this.#rows, lastPosition, progress });
    this.#length = this.#rows = 0;
  }

  #reserve(bytes: number): Buffer {
    if (this.#length + bytes <= this.#bytes.length) return this.#bytes;
    const larger = Buffer.allocUnsafe(2 * (this.#length + bytes));
    this.#bytes.copy(larger, 0, 0, this.#length);
    return (this.#bytes = larger);
  }
}
