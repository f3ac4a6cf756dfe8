import { mostCommon } from '../grid/grid.ts';
import type { Drawing, Glyph } from './drawing.ts';
import { apply, type Matrix } from './matrix.ts';
import type { Page, Rule, Word } from './page.ts';

/** In points. A filled box that is no thicker is a rule, and rules that are no further apart are one. */
const RULE_WIDTH = 2.5;

/** Turns a page so that most of its text is level. Text at other angles, such as a watermark, is left out. */
export function upright({ glyphs, paths }: Drawing): Pick<Page, 'words' | 'across' | 'down'> {
  const angle = mostCommon(glyphs.map((glyph) => glyph.angle));
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  const turn: Matrix = [cos, sin, sin, -cos, 0, 0];

  const [across, down]: [Rule[], Rule[]] = [[], []];
  for (const { points, isStroked } of paths) {
    const turned = points.map((point) => apply(turn, ...point));
    for (const shape of isStroked ? turned.slice(1).map((_, index) => turned.slice(index, index + 2)) : [turned]) {
      if (shape.length < 2 || shape.length > 6) continue;
      const [xs, ys] = [shape.map(([x]) => x), shape.map(([, y]) => y)];
      const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
      if (bottom - top <= RULE_WIDTH) across.push({ at: (top + bottom) / 2, from: left, to: right });
      if (right - left <= RULE_WIDTH) down.push({ at: (left + right) / 2, from: top, to: bottom });
    }
  }
  const level = glyphs.filter((glyph) => glyph.angle === angle);
  return { words: wordsOf(level, turn), across: joined(across), down: joined(down) };
}

function wordsOf(glyphs: Glyph[], turn: Matrix): Word[] {
  const words: Word[] = [];
  let [spaces, reached, baseline] = [0, 0, 0];
  for (const { text, start, end, size, font } of glyphs) {
    const [[left, y], [right]] = [apply(turn, ...start), apply(turn, ...end)];
    const last = words.at(-1);
    const touches = left - reached < size * 0.15 && left - reached > -size * 0.3;
    reached = right;
    if (/^\s+$/.test(text)) {
      spaces += touches ? 1 : 2;
      continue;
    }
    const isLevel = Math.abs(baseline - y) < size * 0.1;
    const letters = text.replace(/[\ufb00-\ufb06]/g, (ligature) => ligature.normalize('NFKC')) || '\ufffd';
    if (last && isLevel && touches && spaces === 0) [last.text, last.right] = [last.text + letters, right];
    else {
      // A footnote's mark is raised, and belongs to the line of the word before it.
      const isMark = last && touches && size < last.size * 0.85 && Math.abs(last.y - y) < last.size * 0.6;
      const followsSpace = isLevel && touches && spaces === 1;
      words.push({ text: letters, left, right, y: isMark ? last.y : y, size, font, order: words.length, followsSpace });
    }
    [spaces, baseline] = [0, y];
  }
  return words;
}

/** Tables are often ruled cell by cell. */
function joined(pieces: Rule[]): Rule[] {
  const tracks: Rule[][] = [];
  for (const piece of pieces.sort((a, b) => a.at - b.at)) {
    const track = tracks.at(-1);
    if (track?.[0] && piece.at - track[0].at <= RULE_WIDTH) track.push(piece);
    else tracks.push([piece]);
  }
  const rules = tracks.flatMap((track) => {
    const whole: Rule[] = [];
    const at = track[0]?.at ?? 0;
    for (const { from, to } of track.sort((a, b) => a.from - b.from)) {
      const last = whole.at(-1);
      if (last && from <= last.to + RULE_WIDTH) last.to = Math.max(last.to, to);
      else whole.push({ at, from, to });
    }
    return whole;
  });
  return rules.filter(({ from, to }) => to - from > RULE_WIDTH * 2);
}
