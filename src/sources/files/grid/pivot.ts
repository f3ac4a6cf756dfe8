import { failure } from '../../../model/problem.ts';
import { type Grid, isValue, type SampleRow } from './grid.ts';
import { looksLikeData } from './headings.ts';
import { WORDS } from './wording.ts';

const MOST_LEVELS = 4;

/**
 * pandas writes a row for each level of a pivot's columns, and then a row with the names of its index alone.
 * None of them is the whole header, and the others would load as records.
 */
export function refusePivot(rows: SampleRow[], { place }: Pick<Grid, 'place'>): void {
  const at = rows.findIndex((row, index) => index > 1 && index <= MOST_LEVELS && namesIndex(rows, row, index));
  if (at < 0) return;
  throw failure('unreadable', "this line looks like the names of a pivot's index, under a header of several rows", {
    place: place(rows[at]?.line),
    help: "export it with one row of names, as pandas does after stack() and reset_index(); if the line is data, set `header_row` in the contract's das.spec_ref or the source's _source.yml",
  });
}

function namesIndex(rows: SampleRow[], names: SampleRow, at: number): boolean {
  const [levels, body, width] = [rows.slice(0, at), rows.slice(at + 1), names.span];
  const [top, lowest, first] = [levels[0], levels.at(-1), body[0]];
  if (!top?.cells[width] || !lowest || !first || names.line !== top.line + at) return false;
  const indexOf = ({ cells }: SampleRow) => cells.slice(0, width).filter(Boolean);
  const valuesOf = ({ cells }: SampleRow) => cells.slice(width, lowest.span);
  const isName = (cell: string, column: number) =>
    WORDS.test(cell.replace(/\d+$/, '')) && body.every(({ cells }) => cells[column] !== cell);
  const isLevel = (row: SampleRow) => indexOf(row).length <= 1 && !valuesOf(row).some((cell) => /\d[.,]\d/.test(cell));
  // The headings of groups of rows come again.
  if (!names.cells.slice(0, width).every(isName) || body.some(({ span }) => span <= width)) return false;
  if (!levels.every(isLevel) || !valuesOf(lowest).every(Boolean) || !valuesOf(first).some(isValue)) return false;
  // A name that spans columns is repeated in a CSV file, and merged in a sheet.
  const hasGroups = valuesOf(top).some((cell, index, all) => !cell || cell === all[index - 1]);
  return hasGroups || (indexOf(top).length === 0 && !looksLikeData(lowest));
}
