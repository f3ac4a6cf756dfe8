import { snakeCase } from '../../../model/names.ts';
import { isValue, type SampleRow, type Table } from './grid.ts';

const HEADING_WORDS = [
  'id key no nr number code sku ref name title label text description comment note remark type kind class group',
  'category status state value item product article part account customer client supplier vendor company employee',
  'person user owner manager contact role team department unit currency language country region city town address',
  'street site location store branch email mail phone url date day month year time first last from to source target',
  'field column color colour size brand model tag term word question answer',
  'author book movie film artist album song genre subject topic message task project action level priority option',
  'setting variable parameter attribute property file path link plant material partner school capital',
  'nummer bezeichnung kunde artikel land ort stadt nom pays ville libellé nombre país ciudad nome naam namn navn',
].flatMap((words) => words.split(' '));
const HEADING = new RegExp(`(^|_)(${HEADING_WORDS.join('|')})s?(_|\\d|$)|(name|nummer|code)$`);

/** Years and months are common as headings; other numbers and dates are not. */
export function looksLikeData({ cells }: SampleRow): boolean {
  return cells.some((cell) => isValue(cell) && !/^(19|20)\d\d(-\d\d)?$/.test(cell));
}

/** `Aa` for a name, `A9` for a code, `@` for a mail or web address. */
function spelling(cell: string): string {
  if (/^\S+@\S+\.\S+$|^https?:\/\//.test(cell)) return '@';
  if (isValue(cell)) return '9';
  const capitals = /^\P{L}*\p{Lu}/u.test(cell) ? 'A' : '';
  return `${capitals}${/\p{Ll}/u.test(cell) ? 'a' : ''}${/\d/.test(cell) ? '9' : ''}`;
}

/** Whether one column is enough to show that its first cell is not one of its values. */
function standsOut({ cell, below }: { cell: string; below: string[] }): boolean {
  const differsIn = (trait: (text: string) => unknown) => below.every((other) => trait(other) !== trait(cell));
  if (differsIn((text) => /^\W{0,2}\d|@/.test(text))) return true;
  const isCategory = new Set(below).size * 4 <= below.length && !below.includes(cell);
  return below.length >= 10 && (isCategory || differsIn(spelling) || differsIn((text) => text.includes(' ')));
}

/** Whether nothing sets a first row of text apart from the rows below it, so that it may well be one of them. */
export function readsLikeItsRows({ header, body }: Table): boolean {
  const others = body.filter(({ cells }) => cells.some((cell, index) => cell !== header.cells[index]));
  const columns = header.cells
    .map((cell, index) => ({ cell, below: others.flatMap(({ cells }) => cells[index] || []) }))
    .filter(({ cell, below }) => cell && below.length > 0);
  if (columns.some(standsOut)) return false;
  const unlike = columns.filter(({ cell, below }) => !below.some((other) => spelling(other) === spelling(cell)));
  if (unlike.length * 2 > columns.length) return false;
  if (columns.some(({ cell }) => spelling(cell) === '@')) return true;
  if (columns.some(({ cell }) => HEADING.test(snakeCase(cell)))) return false;
  if (columns.some(({ cell, below }) => below.includes(cell))) return true;
  const begins = (letter: string) => columns.some(({ cell }) => cell.length > 1 && spelling(cell).startsWith(letter));
  // Headings are often in small letters, so those pass for data only if all values are spelled just like them.
  const isAlike = ({ cell, below }: (typeof columns)[number]) =>
    below.every((other) => spelling(other) === spelling(cell)) && (!cell.includes('_') || below.join().includes('_'));
  return others.length > 1 && (begins('A') || (begins('a') && columns.every(isAlike)));
}
