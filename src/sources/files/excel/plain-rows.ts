import { emptyRow, type SheetRow } from './workbook.ts';
import type { StoredCell } from './xlsx-cells.ts';

const ATTRIBUTES = '(?: [\\w:]+="[^"<>]*")*';
const FORMULA = `<f${ATTRIBUTES}(?:/>|>[^<]*</f>)`;
const VALUE = '<v>[^<&\\r]*</v>|<is><t(?: xml:space="preserve")?>[^<&\\r]*</t></is>';
const CELL = `<c r="[A-Z]{1,3}\\d+"(?: s="\\d{1,6}")?(?: t="\\w+")?(?: ?/>|>(?:${FORMULA})?(?:${VALUE})?</c>)`;
/** A row as Excel and most libraries write it. Once it matches, each part is known by a character or two. */
const PLAIN_ROW = new RegExp(`\\s*<row r="\\d{1,9}"${ATTRIBUTES}>(?:${CELL}){0,16384}</row>`, 'y');

const [QUOTE, SLASH, LESS, GREATER, ZERO, A, C, F, I, S, T, V] = [34, 47, 60, 62, 48, 65, 99, 102, 105, 115, 116, 118];

/** Reads the plain rows from `start` on, and gives where the first other thing begins. */
export function readPlainRows(
  text: string,
  start: number,
  put: (row: SheetRow, cell: StoredCell) => void,
  finish: (row: SheetRow) => void,
): number {
  const cell: StoredCell = { column: 0, style: 0, type: 'n', formula: undefined, value: undefined };
  let done = start;
  for (PLAIN_ROW.lastIndex = done; PLAIN_ROW.test(text); done = PLAIN_ROW.lastIndex) {
    let at = find(text, QUOTE, done) + 1;
    const row = emptyRow(numberAt(text, at));
    for (at = text.indexOf('>', at) + 1; text.charCodeAt(at + 1) === C; put(row, cell)) at = readCell(text, at, cell);
    finish(row);
  }
  return done;
}

function readCell(text: string, start: number, cell: StoredCell): number {
  let at = start + '<c r="'.length;
  let column = 0;
  for (; text.charCodeAt(at) >= A; at++) column = column * 26 + text.charCodeAt(at) - A + 1;
  at = find(text, QUOTE, at) + 1;
  cell.column = column - 1;
  cell.style = 0;
  cell.type = 'n';
  cell.formula = undefined;
  cell.value = undefined;
  if (text.charCodeAt(at + 1) === S) {
    cell.style = numberAt(text, at + ' s="'.length);
    at = find(text, QUOTE, at + ' s="'.length) + 1;
  }
  if (text.charCodeAt(at + 1) === T) {
    const from = at + ' t="'.length;
    at = find(text, QUOTE, from) + 1;
    cell.type = text.slice(from, at - 1);
  }
  if (text.charCodeAt(at++) !== GREATER) return find(text, GREATER, at) + 1;
  if (text.charCodeAt(at + 1) === F) {
    at = find(text, GREATER, at) + 1;
    const isEmpty = text.charCodeAt(at - 2) === SLASH;
    cell.formula = isEmpty ? '' : text.slice(at, find(text, LESS, at));
    if (!isEmpty) at += cell.formula.length + '</f>'.length;
  }
  const element = text.charCodeAt(at + 1);
  if (element === V || element === I) {
    const from = element === V ? at + '<v>'.length : find(text, GREATER, at + '<is>'.length) + 1;
    at = find(text, LESS, from);
    cell.value = text.slice(from, at);
    at += element === V ? '</v>'.length : '</t></is>'.length;
  }
  return at + '</c>'.length;
}

/** Over a few characters, this is faster than `indexOf`. */
function find(text: string, code: number, from: number): number {
  let at = from;
  while (text.charCodeAt(at) !== code) at++;
  return at;
}

function numberAt(text: string, from: number): number {
  let number = 0;
  for (let at = from; text.charCodeAt(at) !== QUOTE; at++) number = number * 10 + text.charCodeAt(at) - ZERO;
  return number;
}
