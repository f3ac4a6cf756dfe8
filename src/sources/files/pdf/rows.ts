import { type Column, coveredBy, type Doubt, isTotal } from './columns.ts';
import { isValue } from './lines.ts';
import type { Line, Phrase } from './page.ts';

export interface PdfRow {
  /** The first of its lines. */
  line: Line;
  cells: string[];
  /** The columns whose cell begins in a row above. */
  carried: number[];
  hasValue: boolean;
}

interface PlacedLine extends Line {
  cells: Phrase[][];
  /** It has a number or date where such things stand, so it is no mere continuation. */
  hasValue: boolean;
}

// Private-use and control characters come from fonts that do not say which letters they draw.
const UNKNOWN_LETTER = /[\p{Co}\p{Cc}\ufffd]/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;

/** Gathers a table's lines into rows. A cell's text may run over several lines. */
export function rowsOf(body: Line[], columns: Column[], doubt: Doubt): PdfRow[] {
  const placed = body.map((line) => ({ ...line, cells: place(line, columns, doubt), hasValue: false }));
  const holdsValues = columns.map((_, index) => {
    const phrases = placed.flatMap(({ cells }) => cells[index] ?? []);
    return phrases.filter(isValue).length * 2 > phrases.length;
  });
  const bands: PlacedLine[][] = [];
  for (const line of placed) {
    line.hasValue = line.cells.some((cell, index) => holdsValues[index] && cell.some(isValue));
    const band = bands.at(-1);
    if (band?.[0]?.page === line.page && line.rulesAbove.length === 0) band.push(line);
    else bands.push([line]);
  }
  const isRuled = bands.filter((band) => band[0]?.rulesAbove.length && isOneRow(band)).length * 2 > bands.length;
  const isRuledByRow = isRuled && (bands.length > 2 || holdsValues.includes(true));
  const rows = bands.flatMap((band) => (isRuledByRow && isOneRow(band) ? [band] : byLines(band, holdsValues, doubt)));
  return rows.flatMap((lines, index) => {
    const [line] = lines;
    const spans = columns.map((column) => (isRuledByRow ? spanned(rows, index, column) : lines));
    const cells = spans.map((span, at) => joined(span.flatMap(({ cells }) => cells[at] ?? []).map(({ text }) => text)));
    const carried = spans.flatMap((span, at) => (span[0] === line ? [] : at));
    return line ? { line, cells, carried, hasValue: lines.some(({ hasValue }) => hasValue) } : [];
  });
}

function place(line: Line, columns: Column[], doubt: Doubt): Phrase[][] {
  const cells = columns.map((): Phrase[] => []);
  for (const phrase of line.phrases) {
    const { text, left, right } = phrase;
    if (UNKNOWN_LETTER.test(text)) doubt(line, 'its font does not say which letters it draws');
    if (RIGHT_TO_LEFT.test(text)) doubt(line, 'right-to-left text cannot be put in order');
    const covered = coveredBy(phrase, columns);
    const isLabel = !isValue(phrase) && (isTotal(line) || line.phrases.length === 1 || line.walls.length > 0);
    const index = covered[0] ?? (isLabel ? columns.findLastIndex((column) => column.left < left) : -1);
    const [cell, crossesWall] = [cells[index], line.walls.some(({ at }) => left + 1 < at && at < right - 1)];
    if (!cell || crossesWall || (covered.length > 1 && !isLabel)) doubt(line, 'a value stands in no one column');
    const [other] = cell.slice(-1);
    const isFar = other && (isValue(other) || isValue(phrase) || left - other.right > phrase.size);
    if (other && (left < other.right || (isFar && line.walls.length === 0)))
      doubt(line, 'two values stand in one column');
    cell.push(phrase);
  }
  return cells;
}

/** Between two rules, lines with values in the same columns are rows of their own. */
function isOneRow(band: PlacedLine[]): boolean {
  const valued = band.filter(({ hasValue }) => hasValue);
  const stacked = (band[0]?.cells ?? []).filter((_, at) => valued.filter(({ cells }) => cells[at]?.length).length > 1);
  return stacked.length < 2;
}

/** Where no rule parts the rows, a line with no value of its own must be joined to the row above or below. */
function byLines(band: PlacedLine[], holdsValues: boolean[], doubt: Doubt): PlacedLine[][] {
  const isRow = ({ hasValue, cells, phrases }: PlacedLine) =>
    hasValue ||
    cells.some((cell, index) => cell.length > 0 && (holdsValues[index] || (index === 0 && phrases.length > 1)));
  const isTight = (line: PlacedLine, index: number) => {
    const [above, below] = [band[index - 1], band[index + 1]];
    const wider = Math.max(below ? below.y - line.y : 0, (above?.y ?? 0) - (band[index - 2]?.y ?? above?.y ?? 0));
    return above && !line.hasValue && line.y - above.y < line.size * 1.35 && (line.y - above.y) * 1.2 < wider;
  };
  const rows = new Map(
    band.filter((line, index) => isRow(line) && !isTight(line, index)).map((line) => [line, [line]]),
  );
  const heads = [...rows.keys()];
  band.forEach((line, index) => {
    if (rows.has(line)) return;
    const [above, below] = [heads.findLast(({ y }) => y < line.y), heads.find(({ y }) => y > line.y)];
    const order = line.phrases[0]?.order ?? 0;
    const drawnInAbove = above?.phrases.some((phrase) => phrase.order > order);
    const drawnInBelow = below?.phrases.some((phrase) => phrase.order < order);
    const [up, down] = [widestStep(band, above, line), widestStep(band, line, below)];
    let owner: PlacedLine | undefined;
    if (Boolean(drawnInAbove) !== Boolean(drawnInBelow)) owner = drawnInAbove ? above : below;
    else if (Math.min(up, down) > line.size * 1.5) owner = line;
    else if (above && below && Math.max(up, down) > Math.min(up, down) * 1.2) owner = up < down ? above : below;
    else if (line.cells[0]?.length === 0) owner = above ?? below;
    else if (!below && band[index - 1] && hasWiderSteps(heads, up)) owner = above;
    if (!owner) doubt(line, 'it could be a row of its own, or part of another');
    rows.set(
      owner,
      [...(rows.get(owner) ?? []), line].sort((a, b) => a.y - b.y),
    );
  });
  return band.flatMap((line) => (rows.has(line) ? [rows.get(line) ?? []] : []));
}

function widestStep(band: Line[], from: Line | undefined, to: Line | undefined): number {
  if (!from || !to) return Number.POSITIVE_INFINITY;
  const lines = band.slice(band.indexOf(from), band.indexOf(to) + 1);
  return Math.max(...lines.map(({ y }, index) => y - (lines[index - 1]?.y ?? y)));
}

function hasWiderSteps(rows: Line[], step: number): boolean {
  return rows.length > 1 && rows.slice(1).every(({ y }, index) => y - (rows[index]?.y ?? y) > step * 1.2);
}

/** The lines of a row, with those of the rows that share its cell in this column, as no rule parts them there. */
function spanned(rows: PlacedLine[][], index: number, { left, right }: Column): PlacedLine[] {
  const joinsAbove = ([line]: PlacedLine[] = [], [above]: PlacedLine[] = []) =>
    line?.walls.length &&
    line.page === above?.page &&
    line.rulesAbove.length > 0 &&
    !line.rulesAbove.some(({ from, to }) => from < right - 3 && to > left + 3);
  let [first, last] = [index, index];
  while (joinsAbove(rows[first], rows[first - 1])) first--;
  while (joinsAbove(rows[last + 1], rows[last])) last++;
  return rows.slice(first, last + 1).flat();
}

/** Two numbers in one cell must not pass for one with a space between its thousands. */
export function joined(texts: string[]): string {
  return texts.join(texts.every((text) => /^[\d.,]+$/.test(text)) ? '\n' : ' ');
}
