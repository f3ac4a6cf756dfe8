import { type GridRow, isFilled } from './grid.ts';
import { AMOUNT, NAMED_TOTAL, NO_RESULT, SURE_TOTAL, TOTAL, TOTAL_WORD, UNIT, WEAK_TOTAL } from './wording.ts';

/** A label stands in one of a row's first cells, or is its first filled one. */
export const LABEL_CELLS = 3;

/** How much a row says of itself that it is a total. */
export type Label = 'sure' | 'plain' | 'named' | 'none';

/** False for nearly every record, at little cost. */
export function mayBeAside(cells: GridRow['cells'], anchors: number[]): boolean {
  for (const index of anchors) {
    if (!isFilled(cells[index]) || (index >= LABEL_CELLS && TOTAL_WORD.test(cells[index] ?? ''))) return true;
  }
  for (let index = 0; index < LABEL_CELLS; index++) if (TOTAL_WORD.test(cells[index] ?? '')) return true;
  return false;
}

export const isAmount = (cell: string) => AMOUNT.test(cell) || NO_RESULT.test(cell);

/** Undefined for a row that cannot be a total. `anchors` are the first columns that records fill. */
export function labelOf(cells: string[], anchors: number[]): Label | undefined {
  if (!mayBeAside(cells, anchors)) return undefined;
  const isLabel = (cell: string, index: number) =>
    (index < LABEL_CELLS || index === cells.findIndex(Boolean)) && NAMED_TOTAL.test(cell);
  const at = cells.findIndex(
    (cell, index) => isLabel(cell, index) || (index === 0 && (TOTAL.test(cell) || WEAK_TOTAL.test(cell))),
  );
  const isWhole = anchors.every((index) => cells[index]);
  if (at < 0 && isWhole) return undefined;
  const others = cells.filter((cell, index) => cell && index !== at);
  const texts = others.filter((cell) => !isAmount(cell) && !UNIT.test(cell)).length;
  if (texts > 1 || !others.some(isAmount)) return undefined;
  // A row that starts with a whole number or a date has its key.
  if (at < 0) return /^\d+$/.test(cells[0] ?? '') || (texts > 0 && /^\d/.test(cells[0] ?? '')) ? undefined : 'none';
  // `1999,Total assets` is an account in a chart of accounts.
  if (at > 0 && isWhole && !TOTAL.test(cells[at] ?? '') && !cells[at]?.includes(cells[0] ?? '')) return undefined;
  const label = texts === 0 && at === cells.findIndex(Boolean) ? (cells[at] ?? '') : '';
  return SURE_TOTAL.test(label) ? 'sure' : TOTAL.test(label) ? 'plain' : 'named';
}
