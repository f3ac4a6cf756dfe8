import type { Block } from './blocks.ts';
import { isData } from './lines.ts';
import { isAligned, type Line, overlaps, textOf } from './page.ts';

/** A header and the lines under it, up to the next header. */
export type Stretch = Pick<Block, 'header' | 'body'>;

const LIST_MARK = /^(\w{1,2}[.)]|[^\p{L}\p{N}#%])$/u;
const ROWS_COMPARED = 50;

/** Blocks with the same header are one table, and so are those that go on without one. `strays` are in none. */
export function joinBlocks(blocks: Block[]): { tables: Stretch[][]; strays: Line[] } {
  const tables = new Map<string, Stretch[]>();
  const strays: Line[] = [];
  let [last, lastKey]: [Stretch?, string?] = [];
  for (const block of withoutRunningHeads(blocks)) {
    const { header, body, before } = block;
    const lines = [...header, ...body];
    let key = wordsOf(header).join(' ');
    if (last && !tables.has(key) && goesOn(last, block)) {
      const isSamePage = lines[0]?.page === last.body.at(-1)?.page;
      last.body.push(...(isSamePage ? before : []), ...lines);
    } else if (tables.has(key) || isTable(block)) {
      if (last && lastKey && !tables.has(key) && isHeaderWithMore(last, block)) key = lastKey;
      [last, lastKey] = [{ header, body }, key];
      tables.set(key, [...(tables.get(key) ?? []), last]);
    } else strays.push(...lines);
    strays.push(...before.filter((line) => isData(line) && !last?.body.includes(line)));
  }
  return { tables: [...tables.values()], strays };
}

/** How many columns a table has, and whether a line's phrases all stand as its cells do. */
export function shapeOf({ header, body }: Stretch) {
  const lines = [...header, ...body.slice(-ROWS_COMPARED)];
  const cells = lines.flatMap(({ phrases }) => phrases);
  const width = Math.max(...lines.map(({ phrases }) => phrases.length));
  const fits = ({ phrases }: Line) =>
    phrases.every((phrase) =>
      cells.some((cell) => overlaps(cell, phrase) && isAligned(cell, phrase) && cell.font === phrase.font),
    );
  const isRow = (line: Line) => isData(line) && line.phrases.length > Math.max(2, width / 2) && fits(line);
  return { width, fits, isRow };
}

/** Sorted, as names wrap in other places where columns have other widths. */
function wordsOf(header: Line[]): string[] {
  return header.flatMap((line) => textOf(line).toLowerCase().split(' ')).sort();
}

/** A few lines with no header that stand at the same height on several pages, with the same words. */
function withoutRunningHeads(blocks: Block[]): Block[] {
  const keyOf = ({ header, body }: Block) =>
    header.length === 0 && body.length <= 3 ? body.map((line) => `${Math.round(line.y)} ${textOf(line)}`).join() : '';
  const times = new Map<string, number>();
  for (const block of blocks) times.set(keyOf(block), (times.get(keyOf(block)) ?? 0) + 1);
  return blocks.filter((block) => keyOf(block) === '' || times.get(keyOf(block)) === 1);
}

function isTable({ header, body }: Block): boolean {
  if (!header.some(({ phrases }) => phrases.length > 1)) return false;
  if (body.some(isData) || header.some(({ walls }) => walls.length > 0)) return true;
  // With neither values nor rules, it may be a list, or prose in columns.
  const phrases = [...header, ...body].flatMap((line) => line.phrases);
  const isProse = phrases.filter(({ text }) => text.split(' ').length > 5).length * 2 > phrases.length;
  const isList = body.every(({ phrases: [first, second] }) => !second || LIST_MARK.test(first?.text ?? ''));
  return body.length > 1 && !isProse && !isList;
}

/** Whether a block is more rows of the table before it. */
function goesOn(table: Stretch, { header, body }: Block): boolean {
  const { width, fits, isRow } = shapeOf(table);
  if (header.length === 0)
    return body.some((line) => line.phrases.length * 2 > width && (isData(line) || fits(line))) || body.every(fits);
  // What passed for a header may be the heading of a group of rows, or a row of text.
  const names = header.flatMap(({ phrases }) => phrases).length;
  if (body.some(isData)) return body.some((line) => isRow(line) && line.phrases.length > names);
  const isSetOff = body.length > 0 && header[0]?.phrases[0]?.font !== body[0]?.phrases[0]?.font;
  return [...header, ...body].every(fits) && !isSetOff;
}

/** A line next to a repeated header may have been taken for part of it. That must not start another table. */
function isHeaderWithMore(table: Stretch, { header, body }: Block): boolean {
  const [old, now] = [wordsOf(table.header), wordsOf(header)];
  const isWithin = (some: string[], all: string[]) => some.every((word) => all.includes(word));
  return (isWithin(old, now) || isWithin(now, old)) && body.some(shapeOf(table).isRow);
}
