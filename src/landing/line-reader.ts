import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Part } from '../model/load.ts';

const LF = 10;
const PARTS_AHEAD = 2;
const [POSITION, PAGE] = [Buffer.from(',"_pos":'), Buffer.from(',"_page":')];

const onThread = promisify(gunzip);
/** gzip ends with the size. One output chunk keeps zlib on its thread from start to end. */
const inflate = (gzipped: Buffer) => onThread(gzipped, { chunkSize: gzipped.readUInt32LE(gzipped.length - 4) + 64 });

/** Where the member `name` begins, if it is a number that ends at `end`. */
function memberBefore(bytes: Buffer, end: number, name: Buffer): number | undefined {
  let at = end;
  while (((bytes[at - 1] as number) ^ 48) < 10) at--;
  at -= name.length;
  for (let index = 0; index < name.length; index++) if (bytes[at + index] !== name[index]) return undefined;
  return at;
}

/** Steps through the lines of some parts, while other threads unpack the next ones. */
export class LineReader {
  /** The slice that the line is from. */
  slice = 0;
  isDone = false;
  #bytes: Buffer = Buffer.alloc(0);
  #start = 0;
  /** The line's place in its slice begins here. */
  #recordEnd = 0;
  #end = 0;
  readonly #parts: Iterator<{ part: Part; slice: number }>;
  readonly #read: (part: Part) => Promise<Buffer | undefined>;
  readonly #coming: Promise<{ slice: number; bytes?: Buffer }>[] = [];

  constructor(slices: Part[][], read: (part: Part) => Promise<Buffer | undefined>) {
    this.#parts = slices.flatMap((parts, slice) => parts.map((part) => ({ part, slice }))).values();
    this.#read = read;
    for (let count = 0; count < PARTS_AHEAD; count++) this.#readAhead();
  }

  get needsPart(): boolean {
    return !this.isDone && this.#start >= this.#bytes.length;
  }

  /** False if the part is missing or damaged. */
  async takePart(): Promise<boolean> {
    const next = await this.#coming.shift();
    this.isDone = !next;
    if (!next?.bytes) return this.isDone;
    this.#readAhead();
    [this.slice, this.#bytes, this.#end] = [next.slice, next.bytes, 0];
    this.advance();
    return true;
  }

  advance(): void {
    const bytes = this.#bytes;
    this.#start = this.#end;
    this.#end = bytes.indexOf(LF, this.#start) + 1 || bytes.length;
    const position = memberBefore(bytes, this.#end - 2, POSITION);
    this.#recordEnd = position === undefined ? this.#end : (memberBefore(bytes, position, PAGE) ?? position);
  }

  hasRecordOf(other: LineReader): boolean {
    return this.#bytes.compare(other.#bytes, other.#start, other.#recordEnd, this.#start, this.#recordEnd) === 0;
  }

  /** The line up to its place, a character for each byte. */
  record(): string {
    return this.#bytes.toString('latin1', this.#start, this.#recordEnd);
  }

  /** The rest of the line. */
  place(): string {
    return this.#bytes.toString('latin1', this.#recordEnd, this.#end);
  }

  /** Waits until nothing is being read. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#coming);
  }

  #readAhead(): void {
    const { value, done } = this.#parts.next();
    if (done) return;
    const coming = this.#read(value.part).then(async (gzipped) => ({
      slice: value.slice,
      bytes: gzipped && (await inflate(gzipped)),
    }));
    // The failure is raised where the part is awaited.
    coming.catch(() => undefined);
    this.#coming.push(coming);
  }
}
