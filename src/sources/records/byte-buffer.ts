// biome-ignore-all lint/style/noNonNullAssertion: the hot loop copies bytes within known bounds

/** Below this, a loop is faster than a call to copy. */
const SHORT_COPY = 48;

/** Bytes that grow as they are written. */
export class ByteBuffer {
  length = 0;
  #bytes = Buffer.allocUnsafe(16 * 1024);

  /** Valid until the next write. */
  get written(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  byte(byte: number): void {
    this.#reserve(1)[this.length++] = byte;
  }

  copy(source: Buffer, start = 0, end = source.length): void {
    const bytes = this.#reserve(end - start);
    if (end - start > SHORT_COPY)
      bytes.set(new Uint8Array(source.buffer, source.byteOffset + start, end - start), this.length);
    else for (let from = start, to = this.length; from < end; ) bytes[to++] = source[from++]!;
    this.length += end - start;
  }

  text(text: string): void {
    const written = this.#reserve(3 * text.length).write(text, this.length);
    this.length += written;
  }

  /** For short text that is surely ASCII. */
  ascii(text: string): void {
    const bytes = this.#reserve(text.length);
    for (let index = 0, to = this.length; index < text.length; ) bytes[to++] = text.charCodeAt(index++);
    this.length += text.length;
  }

  #reserve(bytes: number): Buffer {
    if (this.length + bytes <= this.#bytes.length) return this.#bytes;
    const larger = Buffer.allocUnsafe(2 * (this.length + bytes));
    this.#bytes.copy(larger, 0, 0, this.length);
    return (this.#bytes = larger);
  }
}
