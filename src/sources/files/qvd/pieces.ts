/** Pieces are copied eight bytes at a time, as doubles; no eight bytes of UTF-8 are a NaN, whose bits could change. */
const STRIDE = 8;

/** Texts with no line break, each between the same two others, side by side as UTF-8. */
export class Pieces {
  readonly view: DataView;
  /** Where each begins. A line feed follows it. */
  readonly starts: Int32Array;

  constructor(texts: readonly string[], before = '', after = '') {
    const joined = `${before}${texts.join(`${after}\n${before}`)}${after}${'\n'.repeat(STRIDE)}`;
    const bytes = Buffer.from(joined);
    const isAscii = bytes.length === joined.length;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.starts = new Int32Array(texts.length + 1);
    for (let index = 0, at = 0; index < texts.length; index++) {
      at += before.length + (texts[index]?.length ?? 0) + after.length;
      if (!isAscii) while (bytes[at] !== 10) at++;
      this.starts[index + 1] = ++at;
    }
  }

  has(index: number): boolean {
    return (this.starts[index + 1] ?? 0) - (this.starts[index] ?? 0) > 1;
  }
}

/** Lines that are put together from pieces. */
export class PieceWriter {
  length = 0;
  #bytes = new Uint8Array(64 * 1024);
  #view = new DataView(this.#bytes.buffer);

  copy({ view, starts }: Pieces, index: number): void {
    const start = starts[index] ?? 0;
    const count = (starts[index + 1] ?? 0) - start - 1;
    this.#reserve(count);
    const target = this.#view;
    const at = this.length;
    for (let done = 0; done < count; done += STRIDE)
      target.setFloat64(at + done, view.getFloat64(start + done, true), true);
    this.length += count;
  }

  /** Takes back the comma that follows an object's last member. */
  dropComma(): void {
    if (this.#bytes[this.length - 1] === 44) this.length--;
  }

  ascii(text: string): void {
    this.#reserve(text.length);
    for (let index = 0; index < text.length; index++) this.#bytes[this.length++] = text.charCodeAt(index);
  }

  /** The bytes are valid until more is written. */
  take(): Uint8Array {
    const lines = this.#bytes.subarray(0, this.length);
    this.length = 0;
    return lines;
  }

  #reserve(count: number): void {
    if (this.length + count + STRIDE <= this.#bytes.length) return;
    const larger = new Uint8Array((this.length + count) * 2);
    larger.set(this.#bytes);
    this.#bytes = larger;
    this.#view = new DataView(larger.buffer);
  }
}
