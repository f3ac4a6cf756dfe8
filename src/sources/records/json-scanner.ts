// biome-ignore-all lint/style/noNonNullAssertion: the hot loops index bytes, and reading past the end fails every test

export const MAX_DEPTH = 200;
export const [QUOTE, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [34, 44, 58, 91, 93, 123, 125];
export const BACKSLASH = 92;
const [MINUS, POINT, ZERO, NINE] = [45, 46, 48, 57];
const WORDS = new Map(['true', 'false', 'null'].map((word) => [word.charCodeAt(0), Buffer.from(word)]));
const ESCAPE = /^\\(?:["\\/bfnrt]|(ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|(ud[89a-f][\da-f]{2})|u[\da-f]{4})/i;
const SHORT_ESCAPES = Buffer.from('"\\/bfnrt');
const LONGEST_ESCAPE = 12;

export class JsonError extends Error {
  /** Of the byte at fault. */
  readonly offset: number;
  /** More bytes might have mended it. */
  readonly isCutOff: boolean;

  constructor(message: string, offset: number, isCutOff = false) {
    super(message);
    this.offset = offset;
    this.isCutOff = isCutOff;
  }
}

/** Walks JSON by RFC 8259 without making values of it. Each method takes a start, and gives the offset after. */
export class JsonScanner {
  /** Set on passing a line break, which cannot stand in a landing line. */
  sawLineBreak = false;
  /** Set on passing a number that would come back from a double with other digits. */
  sawFragileNumber = false;
  /** Set on passing an escape for half of a character, which no UTF-8 can hold. */
  sawLoneSurrogate = false;
  readonly bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  fail(expected: string, at: number): never {
    if (at >= this.bytes.length) throw new JsonError('the JSON is cut off', at, true);
    const [word] = /^(NaN|Infinity)\b/.exec(this.bytes.toString('latin1', at, at + 9)) ?? [];
    const cause = word ? `it has no ${word}, so export null in its place` : `expected ${expected}`;
    throw new JsonError(`the JSON is not valid: ${cause}`, at);
  }

  space(start: number): number {
    const { bytes } = this;
    if (bytes[start]! > 32) return start;
    let at = start;
    for (let byte = bytes[at]; byte === 32 || byte === 10 || byte === 13 || byte === 9; byte = bytes[++at]) {
      if (byte === 10 || byte === 13) this.sawLineBreak = true;
    }
    return at;
  }

  /** Passes one byte, which must be this one, and the space after it. */
  past(byte: number, at: number): number {
    if (this.bytes[at] !== byte) this.fail(String.fromCharCode(byte), at);
    return this.space(at + 1);
  }

  /** Fails unless only space is left. */
  end(start: number): void {
    const at = this.space(start);
    if (at < this.bytes.length) this.fail('the end', at);
  }

  string(start: number): number {
    const { bytes } = this;
    if (bytes[start] !== QUOTE) this.fail('a name in double quotes', start);
    for (let at = start + 1; ; ) {
      const byte = bytes[at]!;
      if (byte > QUOTE && byte !== BACKSLASH) at++;
      else if (byte === QUOTE) return at + 1;
      else if (byte === BACKSLASH) at = this.#escape(at);
      else if (byte >= 32) at++;
      else this.fail('a closing quote', at);
    }
  }

  value(start: number, depth = 0): number {
    const first = this.bytes[start]!;
    if (first === QUOTE) return this.string(start);
    if (first <= NINE) return this.#number(start);
    if (first === OPEN_OBJECT || first === OPEN_LIST) return this.#nested(start, depth + 1);
    const word = WORDS.get(first) ?? this.fail('a value', start);
    for (let index = 1; index < word.length; index++) {
      if (this.bytes[start + index] !== word[index]) this.fail('a value', start + index);
    }
    return start + word.length;
  }

  /** Calls `visit` with each member's name and the start of its value. `visit` gives the value's end. */
  members(start: number, visit: (name: string, valueStart: number) => number): number {
    return this.items(start, (at) => {
      const nameEnd = this.string(at);
      return visit(this.text(at, nameEnd) ?? '', this.past(COLON, this.space(nameEnd)));
    });
  }

  /** Calls `visit` with the start of each item of a list, or member of an object. `visit` gives its end. */
  items(start: number, visit: (itemStart: number) => number): number {
    const close = this.bytes[start]! + 2;
    let at = this.space(start + 1);
    if (this.bytes[at] === close) return at + 1;
    for (; ; at = this.past(COMMA, at)) {
      at = this.space(visit(at));
      if (this.bytes[at] === close) return at + 1;
    }
  }

  /** A string's content, null for null, and any other value as it is spelled. */
  text(start: number, end: number): string | null {
    const json = this.bytes.toString('utf8', start, end);
    if (this.bytes[start] === QUOTE) return json.includes('\\') ? JSON.parse(json) : json.slice(1, -1);
    return json === 'null' ? null : json;
  }

  /** Whether a string is this text. Only one with an escape or a character beyond ASCII is decoded. */
  spells(text: string, start: number, end: number): boolean {
    for (let at = start + 1; at < end - 1; at++) {
      const byte = this.bytes[at]!;
      if (byte === BACKSLASH || byte > 127) return this.text(start, end) === text;
      if (byte !== text.charCodeAt(at - start - 1)) return false;
    }
    return end - start - 2 === text.length;
  }

  #nested(start: number, depth: number): number {
    if (depth > MAX_DEPTH) throw new JsonError(`the JSON is nested deeper than the limit of ${MAX_DEPTH}`, start);
    const close = this.bytes[start]! + 2;
    let at = this.space(start + 1);
    if (this.bytes[at] === close) return at + 1;
    for (; ; at = this.past(COMMA, at)) {
      if (close === CLOSE_OBJECT) at = this.past(COLON, this.space(this.string(at)));
      at = this.space(this.value(at, depth));
      if (this.bytes[at] === close) return at + 1;
    }
  }

  #escape(start: number): number {
    if (SHORT_ESCAPES.includes(this.bytes[start + 1] ?? 0)) return start + 2;
    const ahead = this.bytes.toString('latin1', start, start + LONGEST_ESCAPE);
    const [whole = '', , half] = (!ahead.includes('\\U') && ESCAPE.exec(ahead)) || ESCAPE.exec(ahead.slice(0, 6)) || [];
    if (ahead[1] !== 'u' || !whole) this.fail('an escape', ahead.length < 6 ? this.bytes.length : start);
    this.sawLoneSurrogate ||= half !== undefined;
    return start + whole.length;
  }

  #digits(start: number): number {
    const { bytes } = this;
    let at = start;
    for (let byte = bytes[at]!; byte >= ZERO && byte <= NINE; byte = bytes[++at]!);
    return at > start ? at : this.fail('a value', at);
  }

  #number(start: number): number {
    const { bytes } = this;
    const first = bytes[start] === MINUS ? start + 1 : start;
    const isSmall = bytes[first] === ZERO;
    const point = isSmall ? first + 1 : this.#digits(first);
    let end = point;
    if (bytes[point] === POINT) {
      end = this.#digits(point + 1);
      const isPadded = bytes[end - 1] === ZERO && end > point + 2;
      const isTiny = isSmall && end > point + 4 && bytes.readUInt32LE(point + 1) === 0x30303030;
      if (end - first > 16 || isPadded || isTiny) this.sawFragileNumber = true;
    } else if (end - first > 18 || (isSmall && first > start)) {
      this.sawFragileNumber = true;
    }
    if ((bytes[end]! | 32) !== 101) return end;
    this.sawFragileNumber = true;
    return this.#digits(bytes[end + 1] === MINUS || bytes[end + 1] === 43 ? end + 2 : end + 1);
  }
}
