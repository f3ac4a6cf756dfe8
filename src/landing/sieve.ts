import { randomUUID } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { KeyFinder, Marks } from '../model/erasure.ts';
import type { Part, Receipt, Slice } from '../model/load.ts';
import { failure } from '../model/problem.ts';
import type { PutPart } from './part-writer.ts';

const POSITION = /"_pos":(\d+)/g;
const NEWLINE = 0x0a;

/** A part without its erased lines, and without the text of unparsed ones. All other lines keep their bytes. */
export async function withoutMarked(gzipped: Uint8Array, { rows }: Part, { erased, unparsed }: Marks) {
  const lines = await promisify(gunzip)(gzipped, { chunkSize: 2 ** 20 });
  const kept: Buffer[] = [];
  let done = 0;
  for (const { 1: digits, index } of lines.toString('latin1').matchAll(POSITION)) {
    if (index < done || !(erased.has(Number(digits)) || unparsed.has(Number(digits)))) continue;
    const [start, end] = [lines.lastIndexOf(NEWLINE, index) + 1, lines.indexOf(NEWLINE, index) + 1 || lines.length];
    // A record may have a field named _pos, so only parsing settles it.
    const parsed = JSON.parse(lines.toString('utf8', start, end));
    if (parsed._pos !== Number(digits)) continue;
    kept.push(lines.subarray(done, start));
    done = end;
    if (erased.has(parsed._pos)) rows--;
    else kept.push(Buffer.from(`${JSON.stringify({ ...parsed, _raw: null })}\n`));
  }
  const rest = Buffer.concat([...kept, lines.subarray(done)]);
  return { gzipped: await promisify(gzip)(rest, { level: 1, chunkSize: 2 ** 20 }), rows };
}

/** A receipt for what is left of its parts. Without its cursor, the next read is complete. */
export async function withParts(receipt: Receipt, parts: Part[], finder: KeyFinder): Promise<Receipt> {
  const rows = parts.reduce((sum, part) => sum + part.rows, 0);
  const cursor = (await finder.isNamedIn(receipt.cursor)) ? undefined : receipt.cursor;
  return { ...receipt, parts, rows, cursor, erased: (receipt.erased ?? 0) + receipt.rows - rows || undefined };
}

export const withoutBounds = <Some extends Slice>(slice: Some): Some => ({
  ...slice,
  bounds: undefined,
  sourceChecksum: undefined,
});

/**
 * Keeps erased keys from landing. Only a slice's receipt says how to read its keys, so its parts wait in a local
 * folder until it has been read to its end.
 */
export class Sieve {
  readonly #finder: KeyFinder;
  readonly #folder: string;

  constructor(finder: KeyFinder, folder: string) {
    this.#finder = finder;
    this.#folder = folder;
  }

  readonly hold: PutPart = async (_index, gzipped, rows) => {
    const key = join(this.#folder, `${randomUUID()}.jsonl.gz`);
    await writeFile(key, gzipped);
    return { key, sha256: '', bytes: gzipped.length, rows };
  };

  /** Stores the parts that `hold` took, less the erased rows, and gives the receipt for them. */
  async sift(receipt: Receipt, put: PutPart): Promise<Receipt> {
    const field = this.#finder.missingField(receipt);
    if (field !== undefined) {
      const message = `${receipt.name} has no field ${field}, by which erased keys are known; nothing was landed`;
      throw failure('missingField', message, {
        help: "if it was renamed, give the column both names, with das.aliases. If it is gone, run `das erase` again by today's key, and delete the earlier file in _erasures",
      });
    }
    const marked = await this.#finder.marks([receipt], ({ key }) => key);
    const parts: Part[] = [];
    for (const part of receipt.parts) {
      const [held, marks] = [await readFile(part.key), marked.get(part)];
      const { gzipped, rows } = marks ? await withoutMarked(held, part, marks) : { gzipped: held, rows: part.rows };
      if (rows > 0) parts.push(await put(parts.length, gzipped, rows));
      await rm(part.key);
    }
    return withParts(receipt, parts, this.#finder);
  }

  /** The slices as they may be stored, if an erased key is among their bounds. Such a load does not resume. */
  async withoutErasedBounds(slices: Slice[]): Promise<Slice[] | undefined> {
    return (await this.#finder.isNamedIn(slices.map(({ bounds }) => bounds))) ? slices.map(withoutBounds) : undefined;
  }
}
