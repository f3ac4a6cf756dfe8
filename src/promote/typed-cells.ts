import { TYPED_SPELLINGS } from '../model/cells.ts';
import { isDated, isNumeric } from '../model/column-type.ts';
import type { Column } from '../model/contract.ts';
import { typedValue } from './convert.ts';
import { matches } from './expression.ts';
import { landedColumn, typedCellColumn } from './landed-rows.ts';

/**
 * `typedValue`, where a cell may have a type of its own. A decimal mark or date format is about text, so a true number
 * or date is read without it. An error is no value of any type.
 */
export function cellValue(text: string, column: Column): string {
  const { type, reading } = column;
  const landed = landedColumn(column);
  const plain = { ...column, reading: { ...reading, decimalMark: undefined, formats: [] } };
  const whenSpelled = (spelling: string) =>
    `WHEN ${typedCellColumn(column)} AND ${matches(landed, spelling)} THEN ${typedValue(text, plain, 'text')}`;
  const branches = [
    type.kind === 'text' &&
      `WHEN prefix(${landed}, '#') AND ${typedCellColumn(column)} AND ${matches(landed, TYPED_SPELLINGS.error)} THEN NULL`,
    isNumeric(type) && reading.decimalMark === ',' && whenSpelled(TYPED_SPELLINGS.fraction),
    isDated(type) && reading.formats.length > 0 && whenSpelled(TYPED_SPELLINGS.date),
  ].filter(Boolean);
  const usual = typedValue(text, column, 'text');
  return branches.length ? `CASE ${branches.join(' ')} ELSE ${usual} END` : usual;
}
