// biome-ignore-all lint/style/noNonNullAssertion: the loops stay within one record
import { CR, type Dialect, LF, SPACE, TAB } from '../../delimited/split-record.ts';
import { LABEL_CELLS } from '../grid/totals.ts';
import { TOTAL_WORDS } from '../grid/wording.ts';

/** Of three bytes, in any ASCII case. */
function hashAt(bytes: Uint8Array, at: number): number {
  return Math.imul((bytes[at]! << 16) | (bytes[at + 1]! << 8) | bytes[at + 2]! | 0x202020, 0x9e3779b1) >>> 16;
}

/** 1 where the word of a total begins so, and 2 where it ends so. */
const EDGES = new Uint8Array(2 ** 16);
for (const word of TOTAL_WORDS) {
  for (const spelling of [word, word.toUpperCase(), word.replace(/^./, (first) => first.toUpperCase())]) {
    const bytes = Buffer.from(spelling);
    EDGES[hashAt(bytes, 0)]! |= 1;
    EDGES[hashAt(bytes, bytes.length - 3)]! |= 2;
  }
}

/**
 * A glance at the first cells of the record at `start`, which is true of every total and note, and of few other rows.
 * Only those are split into text and looked at properly.
 */
export function suspects({ delimiter, quote }: Dialect, anchors: number[]): (input: Buffer, start: number) => boolean {
  const cells = Math.max(LABEL_CELLS, (anchors.at(-1) ?? 0) + 1);
  const isAnchor = Array.from({ length: cells }, (_, cell) => anchors.includes(cell));
  const around = new Uint8Array(256);
  for (const byte of [SPACE, TAB, quote, 58, 0xc2, 0xa0]) around[byte] = 1;
  return (input, start) => {
    for (let cell = 0, at = start; cell < cells; cell++, at++) {
      let from = at;
      for (let byte = input[at], quoted = false; quoted || (byte !== delimiter && byte !== LF && byte !== CR); ) {
        if (byte === quote && input[from] === quote) quoted = !quoted;
        byte = input[++at];
      }
      let to = at;
      while (from < to && around[input[from]!]) from++;
      while (from < to && around[input[to - 1]!]) to--;
      if (from === to && isAnchor[cell]) return true;
      if (to - from >= 3 && (EDGES[hashAt(input, from)]! & 1 || EDGES[hashAt(input, to - 3)]! & 2)) return true;
      if (input[at] !== delimiter) break;
    }
    return false;
  };
}
