import { columnIndex } from './area.ts';

/** Lands in place of a formula that was saved without its result, and counts as an error cell. */
export const NOT_CALCULATED = '#NOT_CALCULATED!';

const COLUMN_SUM = /^\+?(?:SUM\(|SUBTOTAL\(\d+,\s*)(?:\$?([A-Z]{1,3})\$?\d+:\$?\1\$?(\d+)\)$|(\w*\[[^@#\]]+\])\)$)/i;

/** Whether a formula adds up its own column, as AutoSum and a table's total row do. */
export function sumsAbove(formula: string, column: number, line: number): boolean {
  const [, letters, lastLine, tableColumn] = COLUMN_SUM.exec(formula) ?? [];
  if (tableColumn) return /^subtotal/i.test(formula);
  return letters !== undefined && columnIndex(letters) === column && Number(lastLine) < line;
}
