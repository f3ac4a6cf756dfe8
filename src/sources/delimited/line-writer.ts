// biome-ignore-all lint/style/noNonNullAssertion: the hot loops index typed arrays, and a sentinel bounds them
import { counted } from '../../model/names.ts';
import type { Batch } from '../../model/source.ts';
import {
  BACKSLASH,
  CR,
  type Dialect,
  EQUALS,
  isBlank,
  LF,
  QUOTE,
  SPACE,
  type SplitRecord,
  TAB,
} from './split-record.ts';

export interface FieldPlan {
  name: string;
  drop: boolean;
  /** Gives the value's JSON, where that is not simply the text as a string. */
  render?(text: string): string;
}

export interface Layout extends Dialect {
  fields: FieldPlan[];
  /** How many empty fields may follow the last one, as trailing separators leave them. */
  padding: number;
  /** A file skips blank rows and counts lines. A database's dump has NULLs, and counts rows. */
  origin: 'file' | 'database';
  /** The header's bytes with no line end. They come again where files were joined. */
  header?: Buffer;
  /** Whether a row may leave out its last fields. */
  padShortRows?: boolean;
  /** What each line carries beside its record. */
  context?: Record<string, string>;
  /** Whether a file's record needs a closer look although it is well formed. `starts` has one more than it has fields. */
  isUnusual?(input: Buffer, starts: Int32Array, line: number): boolean;
}

/** A batch ends with the first line that passes this size. */
const BATCH_BYTES = 512 * 1024;
const NULL_WORD = Buffer.from('null').readUInt32LE();
const ESCAPES = Array.from({ length: 128 }, (_, byte) =>
  Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);

/** 1 for a byte at a value's edge that may be part of a space or a no-break space. */
const MAY_PAD = Uint8Array.from({ length: 256 }, (_, byte) => Number([SPACE, 0xc2, 0xa0].includes(byte)));

const BOM = Buffer.from('\uFEFF');
const SHORT_ROWS = ' (if rows leave out empty fields at their end, set `short_rows: pad` in das.spec_ref)';

/** Why a record's values do not line up with the fields, if they do not. */
export function misfit(
  values: SplitRecord['fields'],
  { fields, padding, padShortRows }: Pick<Layout, 'padding' | 'padShortRows'> & { fields: unknown[] },
): string | undefined {
  if (values.length === fields.length) return undefined;
  const extra = values.slice(fields.length);
  const isShort = values.length < fields.length && !padShortRows;
  if (!isShort && extra.length <= padding && extra.every(isBlank)) return undefined;
  return `the row has ${counted(values.length, 'field')}, and the header has ${fields.length}${isShort ? SHORT_ROWS : ''}`;
}

/** A joined file brings its own byte-order mark and line end. */
function isHeader(header: Buffer, input: Buffer, start: number, end: number): boolean {
  const to = end - (input[end - 2] === CR ? 2 : 1);
  const from = to - header.length;
  const fits = from === start || (from === start + BOM.length && BOM.compare(input, start, from) === 0);
  return fits && header.compare(input, from, to) === 0;
}

/** Turns delimited records into landing lines, byte to byte: making a string of each value would take four times as long. */
export class LineWriter {
  rows = 0;
  /** The line or row that the next record starts on. */
  position: number;
  #lastPosition = 0;
  #out = Buffer.alloc(0);
  #length = 0;
  /** Less than a whole batch for a small file, since a large buffer for each of many keeps the garbage collector busy. */
  #fullAt = 1;
  readonly #layout: Layout;
  /** The most that one line takes besides its values. */
  readonly #overhead: number;
  /** Each field's `,"name":"`, in eight-byte words. */
  readonly #words: Float64Array;
  readonly #wordStarts: Int32Array;
  readonly #prefixLengths: Int32Array;
  /** 1 for the bytes that cannot simply be copied. */
  readonly #special = new Uint8Array(256).fill(1, 0, SPACE);
  readonly #hasRule: Uint8Array;
  readonly #padded: Uint8Array;
  readonly #starts: Int32Array;
  /** What stands between the last value and the position. */
  readonly #tail: Buffer;

  constructor(layout: Layout, position: number) {
    this.#layout = layout;
    this.position = position;
    const first = layout.fields.findIndex(({ drop }) => !drop);
    const prefixes = layout.fields.map(({ name }, index) =>
      Buffer.from(`${index === first ? '{"_data":{' : ','}${JSON.stringify(name)}:"`),
    );
    const padded = prefixes.map((prefix) => Buffer.concat([prefix], (prefix.length + 7) & ~7));
    const joined = Buffer.concat(padded);
    this.#words = Float64Array.from({ length: joined.length / 8 }, (_, word) => joined.readDoubleLE(word * 8));
    this.#wordStarts = new Int32Array(padded.length + 1);
    padded.forEach((prefix, index) => {
      this.#wordStarts[index + 1] = this.#wordStarts[index]! + prefix.length / 8;
    });
    this.#prefixLengths = Int32Array.from(prefixes, (prefix) => prefix.length);
    this.#hasRule = Uint8Array.from(layout.fields, ({ drop, render }) => Number(drop || render !== undefined));
    this.#starts = new Int32Array(layout.fields.length + 1);
    this.#padded = new Uint8Array(layout.fields.length);
    this.#tail = Buffer.from(`}${layout.context ? `,"_context":${JSON.stringify(layout.context)}` : ''},"_pos":`);
    this.#overhead = joined.length + 80 * prefixes.length + this.#tail.length + 256;
    for (const byte of [QUOTE, BACKSLASH, layout.delimiter, layout.quote]) this.#special[byte] = 1;
  }

  get isFull(): boolean {
    return this.#length >= this.#fullAt;
  }

  /** The lines so far. They are overwritten by the next write. */
  take(): Batch {
    const padded = this.#layout.fields.filter((_, index) => this.#padded[index]).map(({ name }) => name);
    const batch = {
      lines: this.#out.subarray(0, this.#length),
      rows: this.rows,
      lastPosition: this.#lastPosition,
      padded,
    };
    this.#length = this.rows = 0;
    return batch;
  }

  /** Makes room for any one record of an input this long. JSON spells a byte in at most six. */
  reserve(inputLength: number): void {
    this.#fullAt = Math.max(this.#fullAt, Math.min(BATCH_BYTES, 4 * inputLength));
    const needed = this.#fullAt + this.#overhead + 6 * inputLength;
    if (this.#out.length >= needed) return;
    const larger = Buffer.allocUnsafeSlow(needed * 1.25);
    this.#out.copy(larger, 0, 0, this.#length);
    this.#out = larger;
  }

  /**
   * Writes ordinary records from `start`, and gives where it stopped: at a full batch, or at a record that is cut off
   * or unusual, which is left for `writeRecord`. `input[end]` must be a line feed, as a sentinel.
   */
  writeOrdinary(input: Buffer, start: number, end: number): number {
    const { delimiter, quote, hasEscapes, fields, padding, origin, header, isUnusual } = this.#layout;
    const tail = this.#tail;
    const tailWord = tail.readDoubleLE();
    const starts = this.#starts;
    const out = this.#out;
    const view = new DataView(out.buffer, out.byteOffset);
    const words = this.#words;
    const wordStarts = this.#wordStarts;
    const prefixLengths = this.#prefixLengths;
    const special = this.#special;
    const hasRule = this.#hasRule;
    const padded = this.#padded;
    const isFile = origin === 'file';
    const lastField = fields.length - 1;
    let recordStart = start;

    while (recordStart < end && this.#length < this.#fullAt) {
      let from = recordStart;
      let to = this.#length;
      let lines = 1;
      let byte = 0;
      for (let field = 0; ; field++) {
        const fieldStart = to;
        starts[field] = from;
        for (let word = wordStarts[field]!, stop = wordStarts[field + 1]!, at = to; word < stop; word++, at += 8) {
          view.setFloat64(at, words[word]!, true);
        }
        to += prefixLengths[field]!;
        const valueStart = to;
        const quoted = input[from] === quote;
        if (quoted) from++;
        for (;;) {
          byte = input[from++]!;
          while (special[byte] === 0) {
            out[to++] = byte;
            byte = input[from++]!;
          }
          if (from > end) return recordStart;
          if (!quoted) {
            if (byte === delimiter || byte === LF || byte === CR) break;
            // After a space or `=` it may open a value; inside a word, as in 5" pipe, it is text.
            if (byte === quote && (input[from - 2] === SPACE || input[from - 2] === EQUALS)) return recordStart;
          } else if (byte === quote) {
            byte = input[from++]!;
            if (byte !== quote) break;
          } else if (byte === BACKSLASH && hasEscapes) {
            return recordStart;
          } else if (isFile && (byte === LF || (byte === CR && input[from] !== LF))) {
            lines++;
          }
          if (byte === TAB) padded[field] = 1;
          const escaped = ESCAPES[byte]!;
          for (let index = 0; index < escaped.length; index++) out[to++] = escaped[index]!;
        }
        if (to === valueStart && !quoted && !isFile) {
          view.setUint32(to - 1, NULL_WORD, true);
          to = fields[field]!.drop ? fieldStart : to + 3;
        } else {
          out[to] = QUOTE;
          padded[field]! |= MAY_PAD[out[valueStart]!]! | MAY_PAD[out[to - 1]!]!;
          to++;
          if (hasRule[field]) to = this.#applyRule(fields[field]!, fieldStart, valueStart - 1, to);
        }
        if (field === lastField) break;
        if (byte !== delimiter) return recordStart;
      }

      starts[lastField + 1] = from;
      for (let spare = padding; spare > 0 && byte === delimiter; spare--) byte = input[from++]!;
      if (byte === CR && input[from] === LF) from++;
      if (from > end || (byte !== LF && byte !== CR) || to === this.#length) return recordStart;
      if (isFile) {
        let at = recordStart;
        for (byte = input[at]!; byte === delimiter || byte === quote || byte === TAB || MAY_PAD[byte]; )
          byte = input[++at]!;
        if (byte === LF || byte === CR) return recordStart;
        const first = input[recordStart];
        if (header && (first === header[0] || first === BOM[0]) && isHeader(header, input, recordStart, from))
          return recordStart;
        if (isUnusual?.(input, starts, this.position)) return recordStart;
      }

      view.setFloat64(to, tailWord, true);
      for (let index = 8; index < tail.length; index++) out[to + index] = tail[index]!;
      to += tail.length;
      for (let rest = this.position; rest > 0; rest = Math.floor(rest / 10)) to++;
      for (let rest = this.position, at = to; rest > 0; rest = Math.floor(rest / 10)) out[--at] = 48 + (rest % 10);
      out[to++] = 125;
      out[to++] = LF;
      this.#endLine(to, lines);
      recordStart = from;
    }
    return recordStart;
  }

  /** Writes a record of any form: as data, as an `_error` line, or not at all where a file's row says nothing. */
  writeRecord({ fields: values, lines, fault }: SplitRecord, raw: Buffer): void {
    const { fields, origin, header } = this.#layout;
    const advance = origin === 'file' ? lines : 1;
    if (origin === 'file' && !fault && (values.every(isBlank) || (header && isHeader(header, raw, 0, raw.length)))) {
      this.position += advance;
      return;
    }
    const reason = fault ?? misfit(values, this.#layout);
    let body: string;
    if (reason === undefined) {
      const members = fields.flatMap(({ name, drop, render = JSON.stringify }, index) => {
        const value = values[index] ?? (origin === 'file' ? '' : null);
        if (value !== null && value !== value.trim()) this.#padded[index] = 1;
        return drop ? [] : `${JSON.stringify(name)}:${value === null ? 'null' : render(value)}`;
      });
      body = `"_data":{${members.join(',')}${this.#tail}`;
    } else {
      // With the fields out of step, no one can tell which text belongs to a dropped or masked one.
      const text = this.#hasRule.includes(1) ? null : raw.toString().replace(/\r?\n$|\r$/, '');
      body = `"_raw":${JSON.stringify(text)},"_error":${JSON.stringify(reason)},"_pos":`;
    }
    this.#endLine(this.#length + this.#out.write(`{${body}${this.position}}\n`, this.#length), advance);
  }

  #applyRule({ drop, render }: FieldPlan, fieldStart: number, valueStart: number, valueEnd: number): number {
    if (drop || !render) return fieldStart;
    return (
      valueStart + this.#out.write(render(JSON.parse(this.#out.toString('utf8', valueStart, valueEnd))), valueStart)
    );
  }

  #endLine(length: number, advance: number): void {
    this.#length = length;
    this.rows++;
    this.#lastPosition = this.position;
    this.position += advance;
  }
}
