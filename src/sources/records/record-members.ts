import { CLOSE_OBJECT, COLON, COMMA, type JsonScanner } from './json-scanner.ts';
import type { RecordField, RecordFields } from './record-fields.ts';

/** The members of one JSON object after another, in arrays that are used again. */
export class RecordMembers {
  /** Counts the objects. */
  record = 0;
  count = 0;
  /** A name that the object has twice. */
  repeated: string | undefined;
  readonly fields: RecordField[] = [];
  /** Where each value is. */
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  /** Whether the value holds a number that a double would respell. */
  readonly fragile: boolean[] = [];
  readonly #known: RecordFields;
  readonly #byHash = new Map<number, RecordField>();

  constructor(known: RecordFields) {
    this.#known = known;
  }

  /** Gives the object's end. A name is nearly always the one that came next last time. */
  read(scanner: JsonScanner, start: number): number {
    const { bytes } = scanner;
    const record = ++this.record;
    let count = 0;
    this.repeated = undefined;
    scanner.sawLineBreak = scanner.sawLoneSurrogate = false;
    let at = scanner.space(start + 1);
    for (let previous = this.#known.start; count > 0 || bytes[at] !== CLOSE_OBJECT; at = scanner.past(COMMA, at)) {
      let field = previous.next;
      if (!field || !startsWith(bytes, at, field.spelling)) {
        const nameEnd = scanner.string(at);
        field = previous.next = this.#named(scanner, at, nameEnd);
        if (scanner.sawLoneSurrogate) previous.next = undefined;
        else if (!startsWith(bytes, at, field.spelling)) field.spelling = Buffer.from(bytes.subarray(at, nameEnd));
        at = nameEnd;
      } else {
        at += field.spelling.length;
      }
      if (!this.#known.meet(field, record)) this.repeated = field.name;
      scanner.sawFragileNumber = false;
      this.starts[count] = at = scanner.past(COLON, scanner.space(at));
      this.ends[count] = at = scanner.value(at, 1);
      this.fragile[count] = scanner.sawFragileNumber;
      previous = this.fields[count++] = field;
      at = scanner.space(at);
      if (bytes[at] === CLOSE_OBJECT) break;
    }
    this.count = count;
    return at + 1;
  }

  /** Where records leave out many fields, the next is hard to foresee, and to decode each name would be slow. */
  #named(scanner: JsonScanner, start: number, end: number): RecordField {
    const { bytes } = scanner;
    let hash = 0;
    for (let at = start; at < end; at++) hash = (hash * 31 + (bytes[at] ?? 0)) & 0xffff;
    const field = this.#byHash.get(hash);
    if (field && startsWith(bytes, start, field.spelling)) return field;
    const named = this.#known.named(scanner.text(start, end) ?? '');
    this.#byHash.set(hash, named);
    return named;
  }
}

function startsWith(bytes: Buffer, at: number, prefix: Buffer): boolean {
  for (let index = 0; index < prefix.length; index++) if (bytes[at + index] !== prefix[index]) return false;
  return true;
}
