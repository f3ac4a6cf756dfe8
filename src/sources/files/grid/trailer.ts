import { isValue, type Table } from './grid.ts';
import { SURE_TRAILER, TRAILER } from './wording.ts';

const follows = (cell = '', earlier = '', steps = 1) => isValue(earlier) && Number(cell) === Number(earlier) + steps;

/** Whether a row has the label of a trailer record, which the records do not use, and what may be their count. */
export function mayBeTrailer(cells: string[], line: number, { body }: Table): boolean {
  const label = cells[0] ?? '';
  if (!TRAILER.test(label)) return false;
  const [rest, lines] = [cells.slice(1), line - (body[0]?.line ?? 0)];
  if (!rest.some((cell) => Number(cell) * 10 > lines && Number(cell) <= lines + 2)) return false;
  const words = rest.filter((cell) => cell && !isValue(cell)).length;
  if (SURE_TRAILER.test(label)) return words <= 1;
  const isUsed = body.some((row) => row.line !== line && row.cells[0] === label);
  return words === 0 && !isUsed && !follows(label, body[0]?.cells[0], lines);
}

/** What stands above a row. */
export interface Above {
  rows: number;
  last: string[];
  /** All records begin with the same mark, such as `D`. */
  isOneType: boolean;
  /** The row leaves a column empty that they all fill, or holds one's sum. */
  isUnlike: boolean;
}

/** Any number may equal the count by chance, so a trailer must also differ from the records in form. */
export function countsRecords(cells: string[], { rows, last, isOneType, isUnlike }: Above): boolean {
  const [label = ''] = cells;
  // F and T are truth values.
  const changesType = isOneType && rows > 1 && !/^f$/i.test(last[0] ?? '');
  return cells.some((cell, index) => {
    // It may count the header and itself too.
    if (index === 0 || !cell || ![0, 1, 2].includes(Number(cell) - rows)) return false;
    if (follows(cell, last[index])) return isUnlike && (changesType || SURE_TRAILER.test(label));
    const changesKind = [0, index].some((at) => last[at] && isValue(last[at]) !== isValue(cells[at] ?? ''));
    return isUnlike || changesType || changesKind;
  });
}
