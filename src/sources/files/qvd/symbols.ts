import { isUtf8 } from 'node:buffer';
import type { QvdField } from './header.ts';
import type { QvdFile } from './qvd-file.ts';

/** One of a field's distinct values. A dual has both a number and a text. */
export interface QvdSymbol {
  number: number | undefined;
  text: string | undefined;
}

/** A symbol's first byte says which of these follow it. */
const [INTEGER, DOUBLE, TEXT] = [1, 2, 4];
const WINDOW_BYTES = 64 * 1024;
const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const NOT_ASCII = /[\x80-\xff]/;

/** Reads a field's symbols in order, a window at a time. */
export class SymbolReader {
  readonly #qvd: QvdFile;
  readonly #field: QvdField;
  #bytes: Buffer = Buffer.alloc(0);
  /** The window with a character for each byte. To slice it is much faster than to decode each text. */
  #characters = '';
  #windowStart = 0;
  #at = 0;
  #count = 0;

  constructor(qvd: QvdFile, field: QvdField) {
    this.#qvd = qvd;
    this.#field = field;
  }

  next(): QvdSymbol {
    const bytes = this.#bytes;
    const kind = bytes[this.#at] ?? TEXT;
    if (kind === 0 || kind > (TEXT | DOUBLE) || kind === (INTEGER | DOUBLE)) throw this.#damaged('is of no known kind');
    const numberAt = this.#at + 1;
    const textAt = numberAt + (kind & INTEGER ? 4 : kind & DOUBLE ? 8 : 0);
    const end = kind & TEXT ? this.#characters.indexOf('\0', textAt) + 1 : textAt;
    if (end === 0 || end > bytes.length) {
      this.#slide();
      return this.next();
    }
    let text = kind & TEXT ? this.#characters.slice(textAt, end - 1) : undefined;
    if (text !== undefined && NOT_ASCII.test(text)) {
      text = bytes.toString('utf8', textAt, end - 1);
      if (text.includes('\ufffd') && !isUtf8(bytes.subarray(textAt, end))) throw this.#damaged('is not UTF-8');
    }
    if (this.#count + 1 === this.#field.symbols && this.#windowStart + end !== this.#field.length)
      throw this.#damaged('ends before its table does');
    this.#at = end;
    this.#count++;
    return {
      number: kind & INTEGER ? bytes.readInt32LE(numberAt) : kind & DOUBLE ? bytes.readDoubleLE(numberAt) : undefined,
      text,
    };
  }

  #slide(): void {
    const { start, length } = this.#field;
    const unread = this.#bytes.length - this.#at;
    this.#windowStart += this.#at;
    if (this.#windowStart + unread === length) throw this.#damaged('runs past the end of its table');
    if (unread >= MAX_TEXT_BYTES) throw this.#damaged('is longer than the limit of 64 MB');
    const wanted = Math.min(Math.max(WINDOW_BYTES, unread * 2), length - this.#windowStart);
    this.#bytes = this.#qvd.read(start + this.#windowStart, wanted);
    this.#characters = this.#bytes.toString('latin1');
    this.#at = 0;
  }

  #damaged(fault: string) {
    return this.#qvd.damaged(`value ${this.#count + 1} of the field ${this.#field.name} ${fault}`);
  }
}
