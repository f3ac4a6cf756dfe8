import { isData, isValue } from './lines.ts';
import { type Line, overlaps } from './page.ts';

/** Lines that stand together on a page. A block that goes on from an earlier one may have no header. */
export interface Block {
  header: Line[];
  body: Line[];
  /** The lines since the block before, on the same page. */
  before: Line[];
}

const isSplit = ({ phrases }: Line) => phrases.length > 1;
const shareWall = (a: Line, b: Line) => a.walls.some((wall) => b.walls.includes(wall));

export function blocksOf(lines: Line[]): Block[] {
  const runs: Line[][] = [];
  for (const line of lines) {
    const run = runs.at(-1);
    if (run && !breaks(run, line)) run.push(line);
    else runs.push([line]);
  }
  let used = 0;
  return runs.flatMap((run) => {
    const { header, body } = divide(run);
    const [first, last] = [header[0] ?? body[0], body.at(-1) ?? header.at(-1)];
    if (!first || !last) return [];
    const before = lines.slice(used, lines.indexOf(first));
    used = lines.indexOf(last) + 1;
    return [{ header, body, before }];
  });
}

function breaks(run: Line[], line: Line): boolean {
  const last = run.at(-1) ?? line;
  if (shareWall(last, line)) return false;
  const rows = run.filter(isData);
  if (rows.length > 0 ? last.walls.length + line.walls.length > 0 : last.walls.length > 0 && run.length > 2)
    return true;
  const gap = line.y - last.y;
  const start = run.indexOf(rows[0] ?? last);
  const steps = run.slice(start).map((row, index) => row.y - (run[start + index - 1]?.y ?? row.y));
  const pitch = Math.max(line.size * 1.2, ...steps.slice(steps.length > 1 ? 1 : 0));
  if (gap > Math.max(line.size * 3.5, pitch * 1.6)) return true;
  if (rows.length === 0 || isData(line) || !isSplit(line)) return false;
  // The header of another table.
  const isWider = run.every(({ phrases }) => phrases.length < line.phrases.length);
  return isWider || (namesValues(line, rows) && (gap > pitch * 1.3 || !isSplit(last)));
}

/** Whether a line has words where rows have numbers and dates. */
function namesValues({ phrases }: Line, rows: Line[]): boolean {
  const cells = rows.flatMap((row) => row.phrases);
  return phrases.some((heading, index) => {
    const under = cells.filter((cell) => overlaps(cell, heading));
    // A heading on the left of its cell need not overlap numbers on the right.
    const gap = { left: heading.right, right: phrases[index + 1]?.left ?? Number.POSITIVE_INFINITY };
    const below = under.length ? under : cells.filter((cell) => overlaps(cell, gap));
    const isName = /\p{L}|^\d{4}/u.test(heading.text) && !/^n\/?a$/i.test(heading.text);
    return isName && below.filter(isValue).length * 2 > below.length;
  });
}

function divide(run: Line[]): Pick<Block, 'header' | 'body'> {
  const rows = run.filter(isData);
  const firstRow = run.findIndex(isData);
  let end = rows.length
    ? run.slice(0, firstRow).findLastIndex((line) => namesValues(line, rows)) + 1
    : run.findIndex((line) => isSplit(line) && !hasLabels(line)) + 1;
  // A header's last lines may hold only the end of one long name.
  for (let line = run[end]; end > 0 && line && !isData(line); line = run[++end]) {
    const [above = line, below] = [run[end - 1], run[end + 1]];
    const nextRule = run.findIndex((other, index) => index > end && other.rulesAbove.length > 0);
    const isAboveRule = nextRule > 0 && nextRule <= (rows.length ? firstRow : end + 2);
    const isNearer = below && (line.y - above.y) * 1.2 < below.y - line.y && line.size === above.size;
    if (line.rulesAbove.length > 0 || !(isAboveRule || (isNearer && line.y - above.y < line.size * 1.4))) break;
  }
  let start = end;
  while (start > 0 && belongsToHeader(run[start - 1], run.slice(start, end))) start--;

  const header = run.slice(start, end);
  const isRow = (line: Line) => isSplit(line) || line.walls.length > 0;
  let [top, bottom] = [header.length ? end : run.findIndex(isRow), run.findLastIndex(isRow) + 1];
  if (top < 0) return { header: [], body: [] };
  while (!header.length && isInColumn(run[top - 1], run.slice(top, bottom))) top--;
  while (isInColumn(run[bottom], run.slice(start, bottom).reverse())) bottom++;
  return { header, body: run.slice(top, bottom) };
}

const hasLabels = ({ phrases }: Line) => phrases.some(({ text }) => /:( |$)/.test(text));

function belongsToHeader(line: Line | undefined, below: Line[]): boolean {
  const [next] = below;
  if (!line || !next) return line !== undefined;
  if (next.walls.length > 0 && line.walls.length > 0) return shareWall(line, next);
  if (Math.abs(line.size - next.size) > next.size * 0.15 || next.y - line.y > next.size * 1.7) return false;
  if (hasLabels(line) || (next.walls.length > 0 && next.rulesAbove.length > 0 && !isSplit(line))) return false;
  const firstName = below.flatMap(({ phrases }) => phrases).reduce((a, b) => (a.left <= b.left ? a : b));
  return isSplit(line) || !below.some(isSplit) || (line.phrases[0]?.left ?? 0) > firstName.right;
}

/** Whether a line of one phrase stands in a column of the rows beside it, which are given from the nearest on. */
function isInColumn(line: Line | undefined, rows: Line[]): boolean {
  const [[phrase], [next, second]] = [line?.phrases ?? [], rows];
  if (!line || !next || !phrase) return false;
  const step = Math.max(line.size * 1.5, Math.abs(next.y - (second ?? next).y) * 1.1);
  const touched = rows.map(({ phrases }) => phrases.filter((other) => overlaps(other, phrase)));
  const isRuledOff = (line.y > next.y ? line : next).rulesAbove.length > 0 && !second?.rulesAbove.length;
  if (Math.abs(line.y - next.y) > step || isRuledOff || touched.some((cells) => cells.length > 1)) return false;
  return touched.flat().some(({ font, size }) => font === phrase.font && size === phrase.size);
}
