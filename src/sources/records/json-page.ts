import { isUtf8 } from 'node:buffer';
import { parseExact } from '../../model/json.ts';
import { COLON, COMMA, JsonError, JsonScanner, OPEN_LIST, OPEN_OBJECT, QUOTE } from './json-scanner.ts';

const BOM = Buffer.from('\uFEFF');

/** The records of one JSON body, found but not parsed. The constructor throws a `JsonError`. */
export class JsonPage {
  readonly bytes: Buffer;
  /** What stands at the path. An object is one record, and null is none. */
  readonly found: 'list' | 'object' | 'null' | 'other' | 'missing' = 'missing';
  /** The start and the end of each record. */
  readonly spans: number[] = [];
  readonly #scanner: JsonScanner;
  readonly #list: [start: number, end: number] | undefined;
  readonly #start: number;

  /** The records are at the first of the paths that the body has. The empty path is the body itself. */
  constructor(body: Uint8Array, ...paths: (readonly string[])[]) {
    const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
    if (!isUtf8(bytes)) throw new JsonError('the text is not valid UTF-8', 0);
    const scanner = new JsonScanner(bytes);
    this.bytes = bytes;
    this.#scanner = scanner;
    this.#start = scanner.space(BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0);

    const hits = new Map<readonly string[], { start: number; end: number; spans: number[] }>();
    const walk = (start: number, depth: number, open: (readonly string[])[]): number => {
      const [here, deeper] = [open.find(({ length }) => length === depth), open.filter(({ length }) => length > depth)];
      const below = (step: string, at: number) =>
        walk(
          at,
          depth + 1,
          deeper.filter((path) => path[depth] === step),
        );
      const spans: number[] = [];
      let end: number;
      if (bytes[start] === OPEN_OBJECT && deeper.length > 0) {
        end = scanner.members(start, below);
      } else if (bytes[start] === OPEN_LIST && open.length > 0) {
        end = scanner.items(start, (at) => {
          const itemEnd = deeper.length > 0 ? below(String(spans.length / 2), at) : scanner.value(at);
          spans.push(at, itemEnd);
          return itemEnd;
        });
      } else {
        end = scanner.value(start);
      }
      if (here && hits.has(here)) throw new JsonError(`the JSON has ${here.join('.')} twice`, start);
      if (here) hits.set(here, { start, end, spans });
      return end;
    };
    scanner.end(walk(this.#start, 0, paths));

    const hit = paths.map((path) => hits.get(path)).find(Boolean);
    if (!hit) return;
    const first = String.fromCharCode(bytes[hit.start] ?? 0);
    this.found = first === '[' ? 'list' : first === '{' ? 'object' : first === 'n' ? 'null' : 'other';
    this.spans = this.found === 'object' ? [hit.start, hit.end] : hit.spans;
    if (this.found === 'list') this.#list = [hit.start, hit.end];
  }

  get count(): number {
    return this.spans.length / 2;
  }

  /** The body with its list of records emptied: next links, totals, errors. See `parseExact` for its numbers. */
  envelope(): unknown {
    const { bytes } = this;
    if (!this.#list) return parseExact(bytes.toString('utf8', this.#start));
    return parseExact(
      `${bytes.toString('utf8', this.#start, this.#list[0])}[]${bytes.toString('utf8', this.#list[1])}`,
    );
  }

  /** One record's JSON. */
  record(index: number): Buffer {
    return this.bytes.subarray(this.spans[2 * index], this.spans[2 * index + 1]);
  }

  /** A field of one record, as `JsonScanner.text` gives it; undefined if the record has none. */
  field(index: number, name: string): string | null | undefined {
    const start = this.spans[2 * index] ?? -1;
    const scanner = this.#scanner;
    if (this.bytes[start] !== OPEN_OBJECT) return undefined;
    for (let at = scanner.space(start + 1); this.bytes[at] === QUOTE; ) {
      const nameEnd = scanner.string(at);
      const valueStart = scanner.past(COLON, scanner.space(nameEnd));
      const end = scanner.value(valueStart);
      if (scanner.spells(name, at, nameEnd)) return scanner.text(valueStart, end);
      at = scanner.space(end);
      if (this.bytes[at] === COMMA) at = scanner.space(at + 1);
    }
    return undefined;
  }

  /** Leaves out records at the start, such as those that an overlapping page repeats. */
  skip(records: number): this {
    this.spans.splice(0, 2 * records);
    return this;
  }
}
