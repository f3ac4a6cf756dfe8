import { MAX_RECORD_BYTES } from '../../model/load.ts';
import type { Batch } from '../../model/source.ts';
import { ByteBuffer, padded } from './byte-buffer.ts';

/** A batch is full at the first line that passes this size. */
const BATCH_BYTES = 512 * 1024;
const [HEAD, TAIL] = [padded(Buffer.from('{"_data":')), padded(Buffer.from(',"_pos":'))];

/** Landing lines, built as bytes. */
export class LineBuffer extends ByteBuffer {
  lastPosition = 0;
  readonly #emit: (batch: Batch) => Promise<void>;
  #rows = 0;

  constructor(emit: (batch: Batch) => Promise<void>) {
    super();
    this.#emit = emit;
  }

  get isFull(): boolean {
    return this.length >= BATCH_BYTES;
  }

  begin(): void {
    this.copyPadded(HEAD);
  }

  end(position: number): void {
    this.copyPadded(TAIL);
    this.integer(position);
    this.ascii('}\n');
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
    await this.#emit({ lines: this.written, rows: this.#rows, lastPosition: this.lastPosition, progress });
    this.length = this.#rows = 0;
  }
}
