import { isData, isValue } from './lines.ts';
import { isAligned, type Line, overlaps, type Phrase, type Span, textOf } from './page.ts';

export interface Column extends Span {
  name: string;
}

/** Ends the reading of a table that could be read in more than one way. */
export type Doubt = (line: Line, cause: string) => never;

/** A table's columns: those that its rules draw, or else those that blank strips part from top to bottom. */
export function columnsOf(header: Line[], body: Line[], doubt: (...doubted: Parameters<Doubt>) => void): Column[] {
  const ruled = betweenWalls(header, body);
  const spans = ruled ?? betweenBlanks(header, body);
  const names = spans.map((): string[] => []);
  const groups = spans.map((): string[] => []);
  for (const line of header) {
    const named = new Set<number>();
    for (const phrase of line.phrases) {
      const covered = coveredBy(ruled ? cellAround(phrase, line) : reachOf(phrase, header), spans);
      for (const index of covered) (covered.length > 1 ? groups : names)[index]?.push(phrase.text);
      const [only = -1] = covered.length === 1 ? covered : [];
      if (named.has(only) && !ruled) doubt(line, `"${phrase.text}" and the heading before it stand over one column`);
      if (only >= 0) named.add(only);
    }
  }
  const own = names.map((words) => words.join(' '));
  return spans.map((span, index) => {
    const name = own[index] ?? '';
    const stray = body.find(({ phrases }) => phrases.some((phrase) => overlaps(phrase, span)));
    if (!name && !ruled && stray && (index > 0 || groups[0]?.length))
      doubt(stray, 'a value stands under no heading of its own');
    const isRepeated = own.indexOf(name) !== own.lastIndexOf(name);
    return { ...span, name: isRepeated ? [...(groups[index]?.slice(-1) ?? []), name].join(' ').trim() : name };
  });
}

/** A total's label often runs across columns. */
export const isTotal = (line: Line) =>
  /^((grand |sub ?-?)?total|sum|summe|gesamt)\b/i.test(textOf(line)) && isData(line);

export function coveredBy(phrase: Span, columns: Span[]): number[] {
  const inner = { left: phrase.left + 0.5, right: phrase.right - 0.5 };
  return columns.flatMap((column, index) => (overlaps(inner, column) ? index : []));
}

/** A name that is out of line with those under it is centred over a group, and may fall short of its columns. */
function reachOf(heading: Phrase, header: Line[]): Span {
  const under = header.flatMap(({ y, phrases }) => (y > heading.y + heading.size / 2 ? phrases : []));
  const touched = under.filter((other) => overlaps(other, heading));
  const isGroup = touched.length > 0 && !touched.some((other) => isAligned(other, heading));
  return isGroup ? { left: heading.left - heading.size * 1.5, right: heading.right + heading.size * 1.5 } : heading;
}

function cellAround(phrase: Phrase, { walls }: Line): Span {
  const middle = (phrase.left + phrase.right) / 2;
  return {
    left: walls.findLast(({ at }) => at < middle)?.at ?? phrase.left,
    right: walls.find(({ at }) => at > middle)?.at ?? phrase.right,
  };
}

function betweenWalls(header: Line[], body: Line[]): Span[] | undefined {
  const lines = [...header, ...body];
  const { walls = [] } = lines.toSorted((a, b) => b.walls.length - a.walls.length)[0] ?? {};
  const edges = [Number.NEGATIVE_INFINITY, ...walls.map(({ at }) => at), Number.POSITIVE_INFINITY];
  const spans = edges.slice(1).map((right, index) => ({ left: edges[index] ?? right, right }));
  const within = (span: Span, { phrases }: Line) => phrases.filter((phrase) => overlaps(phrase, span));
  // Rules around groups of columns do not tell where each column is.
  const isGroup = (span: Span) =>
    header.some((line) => within(span, line).length > 1 && line.phrases.length > 3) ||
    body.some((line) => within(span, line).length > 1 && within(span, line).some(isValue));
  if (walls.length === 0 || spans.some(isGroup)) return undefined;
  return spans.filter((span) => lines.some((line) => within(span, line).length > 0));
}

function strips(lines: Line[]): Span[] {
  const spans: Span[] = [];
  for (const { left, right } of lines.flatMap(({ phrases }) => phrases).sort((a, b) => a.left - b.left)) {
    const last = spans.at(-1);
    if (last && left < last.right) last.right = Math.max(last.right, right);
    else spans.push({ left, right });
  }
  return spans;
}

/** A heading over no value is an empty column, unless it stands beside values that have no heading. */
function betweenBlanks(header: Line[], body: Line[]): Span[] {
  const rows = body.filter((line) => line.phrases.length > 1 && !isTotal(line));
  const filled = strips(rows);
  const headings = header.flatMap(({ phrases }) => phrases);
  const isGroupName = (phrase: Phrase) =>
    headings.every((other) => other === phrase || other.y > phrase.y) && header.length > 1;
  const bare = strips(
    header.map((line) => ({
      ...line,
      phrases: line.phrases.filter((phrase) => coveredBy(phrase, filled).length === 0 && !isGroupName(phrase)),
    })),
  );
  const spans = [...filled, ...bare].sort((a, b) => a.left - b.left);
  for (const span of filled.filter((candidate) => !headings.some((heading) => overlaps(heading, candidate)))) {
    const index = spans.indexOf(span);
    const [heading, rival] = [spans[index - 1], spans[index + 1]].filter((other) => other && bare.includes(other));
    // Only numbers stand on the right of their cell, beyond a heading on its left.
    const cells = rows.flatMap(({ phrases }) => phrases.filter((phrase) => overlaps(phrase, span)));
    const areNumbers = cells.every((cell) => isValue(cell) && span.right - cell.right < cell.size);
    if (!heading || (rival && !areNumbers)) continue;
    [span.left, span.right] = [Math.min(span.left, heading.left), Math.max(span.right, heading.right)];
    spans.splice(spans.indexOf(heading), 1);
  }
  return spans;
}
