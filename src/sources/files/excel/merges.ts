import { grouped } from '../../../model/names.ts';
import { MIB, type Part, tooLarge } from './archive.ts';
import { type Area, parseArea } from './area.ts';
import type { SheetRow } from './workbook.ts';

const MAX_MERGES = 2_000_000;
const MERGE = /<(?:\w+:)?mergeCell\s+ref\s*=\s*["']([^"']+:[^"']+)["']/g;
/** Longer than any such tag. */
const OVERLAP = 100;
/** Large, so that unpacking goes on in its own thread while this one is busy. */
const CHUNK_BYTES = 4 * MIB;

/** Merges are stored after the rows that they bear on, so the part is unpacked once just to find them. */
export async function findMerges(part: Part): Promise<Area[]> {
  const merges: Area[] = [];
  let rest = '';
  for await (const chunk of part.chunks(CHUNK_BYTES)) {
    if (!(rest + chunk.toString('latin1', 0, OVERLAP)).includes('mergeCell') && !chunk.includes('mergeCell')) {
      rest = (rest + chunk.toString('latin1', Math.max(0, chunk.length - OVERLAP))).slice(-OVERLAP);
      continue;
    }
    const text = rest + chunk.toString('latin1');
    let end = 0;
    for (const match of text.matchAll(MERGE)) {
      const area = parseArea(match[1] ?? '');
      if (area) merges.push(area);
      end = match.index + match[0].length;
    }
    rest = text.slice(Math.max(end, text.length - OVERLAP));
    if (merges.length > MAX_MERGES)
      throw tooLarge(part.place, `the sheet has more than ${grouped(MAX_MERGES)} merged areas`);
  }
  return merges;
}

/**
 * Gives a function to call on each row, from the top. A merged value belongs to every row that it spans, in its first
 * column. What other programs leave in the covered cells is not shown, and so is not read.
 */
export function mergeFiller(merges: Area[]): (row: SheetRow) => void {
  const waiting = merges.toSorted((a, b) => b.top - a.top);
  let open: (Area & { text?: string; isNative?: boolean })[] = [];
  return (row) => {
    const { line, cells, natives } = row;
    for (let next = waiting.at(-1); next && next.top <= line; next = waiting.at(-1)) {
      open.push(next.top === line ? { ...next, text: cells[next.left], isNative: natives[next.left] } : next);
      waiting.pop();
    }
    if (open.length === 0) return;
    open = open.filter(({ bottom }) => bottom >= line);
    for (const { top, left, right, text, isNative = false } of open) {
      cells.fill(undefined, left, right + 1);
      natives.fill(false, left, right + 1);
      if (text === undefined) continue;
      [cells[left], natives[left]] = [text, isNative];
      if (top < line) (row.carried ??= []).push(left);
      row.hasError ||= isNative && text.startsWith('#');
    }
  };
}
