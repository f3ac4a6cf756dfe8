import { apply, compose, IDENTITY, type Matrix, moved, type Point } from './matrix.ts';

export interface Glyph {
  text: string;
  start: Point;
  end: Point;
  /** In degrees, from the page's x axis. */
  angle: number;
  size: number;
  font: string;
}

export interface Drawing {
  glyphs: Glyph[];
  /** Characters that are drawn with no ink, as text recognition lays them over a scan. */
  unseen: number;
  paths: { points: Point[]; isStroked: boolean }[];
  pictureArea: number;
}

// biome-ignore lint/suspicious/noExplicitAny: each operator of pdf.js has operands of its own
export type Operation = [name: string, operands: any];

/** The number of coordinates after each of pdf.js's path steps: move, line, two kinds of curve, and close. */
const COORDINATES = [2, 2, 6, 4, 0];
const [LINE_TO, CLOSE] = [1, 4];

/**
 * Follows a page's operators to place each glyph and line. The text that pdf.js extracts will not do: it joins the
 * values of neighbouring cells.
 */
export function draw(operations: Iterable<Operation>, glyphUnit: (font: string) => number): Drawing {
  const drawing: Drawing = { glyphs: [], unseen: 0, paths: [], pictureArea: 0 };
  let state = { ctm: IDENTITY, font: '', size: 0, letterGap: 0, wordGap: 0, stretch: 1, leading: 0, rise: 0, mode: 0 };
  const saved: (typeof state)[] = [];
  let [lineStart, advance] = [IDENTITY, 0];
  const startLine = (matrix: Matrix) => ([lineStart, advance] = [matrix, 0]);

  const showText = (items: (number | { unicode: string; width: number; isSpace: boolean })[]) => {
    const { font, size, stretch, rise } = state;
    const matrix = compose(state.ctm, lineStart);
    const angle = Math.round((Math.atan2(matrix[1], matrix[0]) * 180) / Math.PI + 360) % 360;
    const [height, unit] = [Math.abs(size) * Math.hypot(matrix[2], matrix[3]), glyphUnit(font)];
    for (const item of items) {
      if (typeof item === 'number') {
        advance -= (item / 1000) * size * stretch;
        continue;
      }
      const width = item.width * unit * size * stretch;
      const [start, end] = [apply(matrix, advance, rise), apply(matrix, advance + width, rise)];
      if (state.mode === 3) drawing.unseen += item.unicode.length;
      else drawing.glyphs.push({ text: item.unicode, start, end, angle, size: height, font });
      advance += width + (state.letterGap + (item.isSpace ? state.wordGap : 0)) * stretch;
    }
  };

  const addPaths = (paint: string, steps: ArrayLike<number>) => {
    let points: Point[] = [];
    for (let at = 0, step = steps[0]; step !== undefined; step = steps[at]) {
      at += 1 + (COORDINATES[step] ?? 0);
      if (step !== LINE_TO && step !== CLOSE)
        drawing.paths.push({ points: (points = []), isStroked: /stroke/i.test(paint) });
      if (step !== CLOSE) points.push(apply(state.ctm, steps[at - 2] ?? 0, steps[at - 1] ?? 0));
      else if (points[0]) points.push(points[0]);
    }
  };

  for (const [name, operands] of operations) {
    const [first, second] = operands ?? [];
    if (name === 'save' || name === 'paintFormXObjectBegin') saved.push({ ...state });
    if (name === 'restore' || name === 'paintFormXObjectEnd') state = saved.pop() ?? state;
    else if (name === 'transform') state.ctm = compose(state.ctm, operands);
    else if (name === 'paintFormXObjectBegin') state.ctm = compose(state.ctm, first ?? IDENTITY);
    else if (name === 'beginText') startLine(IDENTITY);
    else if (name === 'setTextMatrix') startLine(first);
    else if (name === 'moveText' || name === 'setLeadingMoveText') startLine(moved(lineStart, first, second));
    else if (name === 'nextLine') startLine(moved(lineStart, 0, -state.leading));
    else if (name === 'setFont') [state.font, state.size] = [first, second];
    else if (name === 'setCharSpacing') state.letterGap = first;
    else if (name === 'setWordSpacing') state.wordGap = first;
    else if (name === 'setHScale') state.stretch = first / 100;
    else if (name === 'setLeading') state.leading = first;
    else if (name === 'setTextRise') state.rise = first;
    else if (name === 'setTextRenderingMode') state.mode = first;
    else if (name === 'showText') showText(first);
    else if (name === 'constructPath' && first !== 'endPath') addPaths(first, second?.[0] ?? []);
    else if (/^paint.*Image/.test(name))
      drawing.pictureArea += Math.abs(state.ctm[0] * state.ctm[3] - state.ctm[1] * state.ctm[2]);
    if (name === 'setLeadingMoveText') state.leading = -second;
  }
  return drawing;
}
