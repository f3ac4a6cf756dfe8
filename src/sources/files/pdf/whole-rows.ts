import { AMOUNT } from '../grid/wording.ts';
import type { Doubt } from './columns.ts';
import { joined, type PdfRow } from './rows.ts';

const isAmount = (cell: string) => AMOUNT.test(cell);
/** Only text, in the first of several columns. */
const isLone = ({ cells, hasValue }: PdfRow) => !hasValue && cells.length > 2 && !cells.slice(1).some(Boolean);

/** Where the headings of groups are among the rows. Below the last record, such text is a note. */
export function headingsOf(rows: PdfRow[]): number[] {
  const lastRecord = rows.findLastIndex(({ hasValue }) => hasValue);
  return rows.flatMap((row, index) => (index < lastRecord && isLone(row) ? index : []));
}

/** Joins the halves of each row that a page break splits: the second has no first cell, and one has no amount. */
export function wholeRows(rows: PdfRow[], doubt: Doubt): PdfRow[] {
  if (!rows.some(({ hasValue }) => hasValue)) return rows;
  const opensPage = (index: number) => rows[index]?.line.page !== rows[index - 1]?.line.page;
  const allHaveFirst = rows.every(({ cells, hasValue }, index) => cells[0] || !hasValue || opensPage(index));
  const headings = headingsOf(rows);
  const hasSureHeading = headings.some((index) => index === 0 || !opensPage(index));
  const whole: PdfRow[] = [];
  for (const [index, row] of rows.entries()) {
    const above = opensPage(index) ? whole.at(-1) : undefined;
    if (above && !row.cells[0] && (!row.hasValue || (allHaveFirst && !above.cells.slice(1).some(isAmount)))) {
      above.cells = above.cells.map((cell, at) => joined([cell, row.cells[at] ?? ''].filter(Boolean)));
      above.hasValue ||= row.hasValue;
      continue;
    }
    const isLikeAbove = above && row.line.phrases[0]?.font === above.line.phrases[0]?.font;
    if (isLikeAbove && !hasSureHeading && headings.includes(index))
      doubt(row.line, 'it could be a heading, or the rest of the last row on the page before');
    whole.push({ ...row });
  }
  return whole;
}
