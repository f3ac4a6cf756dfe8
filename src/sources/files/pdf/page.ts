/** Text that stands together on one baseline. Positions are in points, with `y` growing down the page. */
export interface Phrase extends Span {
  text: string;
  y: number;
  size: number;
  font: string;
  /** When it was drawn. Most programs finish one row before they begin the next. */
  order: number;
}

export interface Word extends Phrase {
  /** One typed space, and nothing wider, parts it from the word drawn before. */
  followsSpace: boolean;
}

export interface Span {
  left: number;
  right: number;
}

/** A drawn line: at one `y` from left to right, or at one `x` from top to bottom. */
export interface Rule {
  at: number;
  from: number;
  to: number;
}

export interface Page {
  number: number;
  words: Word[];
  across: Rule[];
  down: Rule[];
  /** The share of the page that pictures cover. */
  pictured: number;
}

export interface Line {
  page: number;
  y: number;
  size: number;
  phrases: Phrase[];
  /** The upright rules that cross it, where they are those of a table. */
  walls: Rule[];
  /** The level rules between it and the line above. */
  rulesAbove: Rule[];
}

export function overlaps(a: Span, b: Span): boolean {
  return a.left < b.right && b.left < a.right;
}

/** On the left, on the right or in the middle. */
export function isAligned(a: Span, b: Span): boolean {
  const [left, right] = [a.left - b.left, a.right - b.right];
  return [left, right, (left + right) / 2].some((offset) => Math.abs(offset) < 2);
}

export function textOf({ phrases }: Pick<Line, 'phrases'>): string {
  return phrases.map(({ text }) => text).join(' ');
}
