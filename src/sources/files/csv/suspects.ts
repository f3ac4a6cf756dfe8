// biome-ignore-all lint/style/noNonNullAssertion: the loops stay within one record
import { LABEL_CELLS } from '../grid/total-label.ts';
import { TOTAL_WORDS, TRAILER_WORDS, WEAK_WORDS } from '../grid/wording.ts';

/** Of three bytes, in any ASCII case. */
function hashAt(bytes: Uint8Array, at: number): number {
  return Math.imul((bytes[at]! << 16) | (bytes[at + 1]! << 8) | bytes[at + 2]! | 0x202020, 0x9e3779b1) >>> 16;
}

const spellings = (words: string[]) =>
  words
    .flatMap((word) => [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())])
    .map((spelling) => Buffer.from(spelling));

/** 1 where the word of a total begins so, and 2 where it ends so. */
const EDGES = new Uint8Array(2 ** 16);
for (const bytes of spellings([...TOTAL_WORDS, ...WEAK_WORDS])) {
  EDGES[hashAt(bytes, 0)]! |= 1;
  EDGES[hashAt(bytes, bytes.length - 3)]! |= 2;
}

/** Of a cell's first two bytes and its last. */
const markOf = (bytes: Uint8Array, from: number, to: number) =>
  ((bytes[from]! & 31) << 10) | ((bytes[Math.min(from + 1, to - 1)]! & 31) << 5) | (bytes[to - 1]! & 31);
const TRAILERS = new Uint8Array(2 ** 15);
for (const bytes of spellings(TRAILER_WORDS)) TRAILERS[markOf(bytes, 0, bytes.length)] = 1;

/**
 * A glance at the first cells of a record, which is true of every total, trailer and note, and of few other rows.
 * Only those are split into text and looked at properly.
 */
export function suspects(quote: number, anchors: number[]): (input: Buffer, starts: Int32Array) => boolean {
  const cells = Math.max(LABEL_CELLS, (anchors.at(-1) ?? 0) + 1);
  const isAnchor = Array.from({ length: cells }, (_, cell) => anchors.includes(cell));
  const around = new Uint8Array(256);
  for (const byte of [...Buffer.from(' \t:\u00a0'), quote]) around[byte] = 1;
  return (input, starts) => {
    for (let cell = 0; cell < cells && cell + 1 < starts.length; cell++) {
      let from = starts[cell]!;
      let to = starts[cell + 1]! - 1;
      while (from < to && around[input[from]!]) from++;
      while (from < to && around[input[to - 1]!]) to--;
      if (from === to && isAnchor[cell]) return true;
      if (cell === 0 && from < to && TRAILERS[markOf(input, from, to)]) return true;
      if (to - from >= 3 && (EDGES[hashAt(input, from)]! & 1 || EDGES[hashAt(input, to - 3)]! & 2)) return true;
    }
    return false;
  };
}
