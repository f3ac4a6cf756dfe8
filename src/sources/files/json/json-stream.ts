import { isUtf8 } from 'node:buffer';
import { MAX_RECORD_BYTES } from '../../../model/load.ts';
import { failure } from '../../../model/problem.ts';
import { COLON, COMMA, JsonError, JsonScanner, MAX_DEPTH, OPEN_LIST, OPEN_OBJECT } from '../../records/json-scanner.ts';
import { ENCODING_HELP } from '../csv/text-chunks.ts';

export const LF = 10;
/** A window ends after one of these, and so never inside a number, an escape or a character. */
const BOUNDARIES = [LF, COMMA, 93, 125];

/** Gives the end of what it has read from a start. If it throws that the JSON is cut off, it is run again on more. */
export type Step = (scanner: JsonScanner, start: number) => number;

/** A window that moves over JSON text of any length. */
export class JsonStream {
  scanner = new JsonScanner(Buffer.alloc(0));
  at = 0;
  isAtEnd = false;
  readonly #chunks: AsyncIterator<Uint8Array>;
  readonly #name: string;
  #buffer = Buffer.alloc(0);
  #length = 0;
  #linesPassed = 0;

  constructor(chunks: AsyncIterator<Uint8Array>, name: string) {
    this.#chunks = chunks;
    this.#name = name;
  }

  /** Drops what has been read, and takes in more. What is left is at least doubled, which keeps the work linear. */
  async fill(): Promise<void> {
    this.#linesPassed = this.#lineAt(this.at) - 1;
    const left = this.scanner.bytes.length - this.at;
    this.#buffer.copyWithin(0, this.at, this.#length);
    this.#length -= this.at;
    this.at = 0;
    let end = 0;
    while (!this.isAtEnd && end <= 2 * left) {
      if (this.#length > 2 * MAX_RECORD_BYTES)
        this.refuse(`a value is larger than the limit of ${MAX_RECORD_BYTES >> 20} MiB`, 0);
      const { done = false, value = Buffer.alloc(0) } = await this.#chunks.next();
      if (this.#length + value.length > this.#buffer.length)
        this.#buffer = Buffer.concat([this.#buffer], 2 * (this.#length + value.length));
      this.#buffer.set(value, this.#length);
      const boundary = (value as Uint8Array).findLastIndex((byte) => BOUNDARIES.includes(byte));
      if (done || boundary >= 0) end = this.#length + boundary + 1;
      this.#length += value.length;
      this.isAtEnd = done;
    }
    const bytes = this.#buffer.subarray(0, end);
    this.scanner = new JsonScanner(bytes);
    if (isUtf8(bytes)) return;
    this.refuse(
      'the text is not valid UTF-8',
      Buffer.from(bytes.toString()).findIndex((byte, index) => byte !== bytes[index]),
      ENCODING_HELP,
    );
  }

  /** The next byte that is no space; undefined at the end. */
  async peek(): Promise<number | undefined> {
    while ((this.at = this.scanner.space(this.at)) === this.scanner.bytes.length && !this.isAtEnd) await this.fill();
    return this.scanner.bytes[this.at];
  }

  /** False if the step needs more than the window holds. */
  tryStep(step: Step): boolean {
    try {
      this.at = step(this.scanner, this.at);
      return true;
    } catch (error) {
      if (!(error instanceof JsonError)) throw error;
      if (error.isCutOff && !this.isAtEnd) return false;
      return this.refuse(error.message, error.offset);
    }
  }

  async step(step: Step): Promise<void> {
    await this.peek();
    while (!this.tryStep(step)) await this.fill();
  }

  /** Goes through the list or object that starts here. `visit` reads each value, and in an object gets its name. */
  async enter(visit: (name: string | undefined) => Promise<void>): Promise<void> {
    const isObject = (await this.peek()) === OPEN_OBJECT;
    const close = (isObject ? OPEN_OBJECT : OPEN_LIST) + 2;
    this.at++;
    for (let isFirst = true; (await this.peek()) !== close; isFirst = false) {
      if (!isFirst) await this.step((scanner, at) => scanner.past(COMMA, at));
      let name: string | undefined;
      if (isObject) {
        await this.step((scanner, at) => {
          const end = scanner.string(at);
          name = scanner.text(at, end) ?? '';
          return scanner.past(COLON, scanner.space(end));
        });
      }
      await visit(name);
    }
    this.at++;
  }

  /** Passes one value of any size. */
  async skip(depth = 0): Promise<void> {
    const first = await this.peek();
    const whole: Step = (scanner, at) => scanner.value(at, depth);
    if (this.tryStep(whole)) return;
    const isNested = first === OPEN_OBJECT || first === OPEN_LIST;
    await (isNested && depth < MAX_DEPTH ? this.enter(() => this.skip(depth + 1)) : this.step(whole));
  }

  refuse(message: string, offset = this.at, help?: string): never {
    throw failure('unreadable', message, { place: `${this.#name}:${this.#lineAt(offset)}`, help });
  }

  #lineAt(offset: number): number {
    const before = this.scanner.bytes.subarray(0, offset);
    let line = this.#linesPassed + 1;
    for (let at = before.indexOf(LF); at >= 0; at = before.indexOf(LF, at + 1)) line++;
    return line;
  }
}
