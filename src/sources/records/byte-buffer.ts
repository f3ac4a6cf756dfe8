// biome-ignore-all lint/style/noNonNullAssertion: the hot loop copies bytes within known bounds

/** Below this, a loop is faster than a call to copy. */
const SHORT_COPY = 48;
const SHORT_STRING = 200;
const [QUOTE, ZERO, BACKSLASH] = [34, 48, 92];
const LONE_SURROGATE = /\p{Surrogate}/u;

/** A `Padded` is copied eight bytes at a time, as doubles. No eight bytes of UTF-8 are a NaN, whose bits could change. */
const STRIDE = 8;

/** UTF-8 that a stride of zeros follows. */
export interface Padded {
  view: DataView;
  length: number;
}

export function padded(text: Uint8Array): Padded {
  const bytes = Buffer.concat([text], text.length + STRIDE);
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), length: text.length };
}

/** Bytes that grow as they are written. */
export class ByteBuffer {
  length = 0;
  #bytes = Buffer.allocUnsafeSlow(16 * 1024);
  #view = new DataView(this.#bytes.buffer);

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

  /** For short pieces that are copied again and again. */
  copyPadded(source: Padded, start = 0, end = source.length): void {
    this.#reserve(end - start + STRIDE);
    const view = this.#view;
    for (let from = start, to = this.length; from < end; from += STRIDE, to += STRIDE)
      view.setFloat64(to, source.view.getFloat64(from, true), true);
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

  /** Writes a safe integer. Making a string of each would fill V8's cache of them, and keep its collector busy. */
  integer(value: number): void {
    if (value < 0 || value >= 2 ** 31) {
      this.ascii(String(value));
      return;
    }
    let digits = 1;
    for (let power = 10; power <= value; power *= 10) digits++;
    const bytes = this.#reserve(digits);
    const start = this.length;
    this.length += digits;
    for (let rest = value | 0, at = this.length; at > start; rest = (rest / 10) | 0) bytes[--at] = ZERO + (rest % 10);
  }

  /** Writes a JSON string. Gives false, and writes nothing, for text that holds half of a Unicode character. */
  string(text: string): boolean {
    if (text.length > SHORT_STRING) return this.#anyString(text);
    const bytes = this.#reserve(2 * text.length + 2);
    let to = this.length;
    bytes[to++] = QUOTE;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 32 || code >= 0x800) return this.#anyString(text);
      if (code >= 0x80) bytes[to++] = 0xc0 | (code >> 6);
      else if (code === QUOTE || code === BACKSLASH) bytes[to++] = BACKSLASH;
      bytes[to++] = code >= 0x80 ? 0x80 | (code & 0x3f) : code;
    }
    bytes[to++] = QUOTE;
    this.length = to;
    return true;
  }

  #anyString(text: string): boolean {
    if (LONE_SURROGATE.test(text)) return false;
    this.text(JSON.stringify(text));
    return true;
  }

  #reserve(bytes: number): Buffer {
    if (this.length + bytes <= this.#bytes.length) return this.#bytes;
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + bytes));
    this.#view = new DataView(larger.buffer);
    this.#bytes.copy(larger, 0, 0, this.length);
    return (this.#bytes = larger);
  }
}
