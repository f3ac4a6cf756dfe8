import type { Line, Page, Phrase, Rule, Word } from './page.ts';

const AMOUNT = /^[(+−-]?(\p{Sc} ?|[A-Z]{3} )?[(+−-]?\.?\d([\d.,:/'’ -]*\d)?( ?[%)-]| ?\p{Sc}| [A-Z]{2,3})?$/u;
const SPELLED_DATE = /^(\d\d?[ .-]+\p{L}{3,9}\.?[ -]|\p{L}{3,9}\.? \d\d?, )\d{2,4}$/u;
const YEAR_OR_MONTH = /^(19|20)\d\d([-/]\d\d)?$/;
const PAGE_NUMBER = /(^|\W|\d)(page|seite|p[aá]gina|sida|side)\W*\d+((of|von|de|di|sur|av|\/)\d+)?$|^-\d+-$/i;

/** A number, amount or date. */
export function isValue({ text }: Pick<Phrase, 'text'>): boolean {
  return AMOUNT.test(text) || SPELLED_DATE.test(text);
}

/** Years and months are common as headings; other values are not. */
export function isData({ phrases }: Line): boolean {
  return phrases.length > 1 && phrases.some((phrase) => isValue(phrase) && !YEAR_OR_MONTH.test(phrase.text));
}

/** A page's lines from the top, without those that number it. */
export function linesOf({ number, words, across, down }: Page): Line[] {
  const levels: Word[][] = [];
  for (const word of words.toSorted((a, b) => a.y - b.y)) {
    const level = levels.at(-1);
    if (level?.[0] && word.y - level[0].y < Math.min(word.size, level[0].size) * 0.35) level.push(word);
    else levels.push([word]);
  }
  let above = Number.NEGATIVE_INFINITY;
  const lines = levels.map((level): Line => {
    const { y, size } = level.reduce((largest, word) => (word.size > largest.size ? word : largest));
    const middle = y - size / 3;
    const crossing = down.filter(({ from, to }) => from < middle && middle < to);
    const phrases = phrasesOf(level, crossing);
    const rulesAbove = across.filter(({ at }) => above < at && at <= middle);
    above = middle;
    const partsPhrases = ({ at }: Rule) => (phrases[0]?.right ?? 0) < at && at < (phrases.at(-1)?.left ?? 0);
    // Two rules alone may be a frame around the page.
    const walls = crossing.length > 2 || crossing.some(partsPhrases) ? crossing : [];
    return { page: number, y, size, phrases, walls, rulesAbove };
  });
  return lines.filter((line, index) => {
    const neighbour = index === 0 ? lines[1] : index === lines.length - 1 ? lines[index - 1] : line;
    const standsApart = !neighbour || Math.abs(neighbour.y - line.y) > line.size * 2.5;
    return !(standsApart && line.walls.length === 0 && numbersPage(line));
  });
}

function numbersPage({ phrases }: Line): boolean {
  const texts = phrases.map(({ text }) => text.replace(/(?<=\b\w) (?=\w\b)|(?<=\d) | (?=\W|\d)/g, ''));
  return texts.some((text) => PAGE_NUMBER.test(text)) || (texts.length === 1 && /^\d+(\/\d+)?$/.test(texts[0] ?? ''));
}

function phrasesOf(words: Word[], walls: Rule[]): Phrase[] {
  const phrases: Phrase[] = [];
  let previous: Word | undefined;
  for (const word of words.sort((a, b) => a.left - b.left)) {
    // Some programs make text bold by printing it twice.
    if (previous?.text === word.text && word.left - previous.left < word.size * 0.1) continue;
    const last = phrases.at(-1);
    if (last && previous && continues(previous, word, walls)) {
      [last.text, last.right] = [`${last.text} ${word.text}`, Math.max(last.right, word.right)];
    } else phrases.push({ ...word });
    previous = word;
  }
  return phrases;
}

function continues(before: Word, word: Word, walls: Rule[]): boolean {
  const gap = (word.left - before.right) / Math.max(word.size, before.size);
  if (gap < -0.3 || walls.some(({ at }) => before.right - 1 < at && at < word.left + 1)) return false;
  // An accountant's layout keeps the currency sign at the far left of its cell.
  if (/^[$£¥]$/.test(before.text) && !before.followsSpace && isValue(word)) return true;
  if (word.followsSpace) return gap < 1;
  return gap < 0.4 && !(isValue(before) && isValue(word) && gap > 0.3);
}
