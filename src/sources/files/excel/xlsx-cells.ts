import { NOT_CALCULATED } from '../../../model/cells.ts';
import { damaged } from './archive.ts';
import { columnLetters, MAX_COLUMNS } from './area.ts';
import { type NumberStyle, timeText, withLeadingZeros } from './number-style.ts';
import { storedNumberText } from './number-text.ts';
import type { StringTable } from './string-table.ts';
import { unescaped } from './strings.ts';
import { putNative, type SheetRow } from './workbook.ts';

/** What a workbook's cells refer to. */
export interface Lookups {
  strings: StringTable;
  styles: NumberStyle[];
  from1904: boolean;
  /** The program that wrote it asks Excel to calculate every formula on opening. */
  awaitsCalculation: boolean;
  /** Numbers come as they are stored, and not as Excel shows them. */
  isExact?: boolean;
}

/** A `<c>` element, as it is stored. */
export interface StoredCell {
  column: number;
  type: string;
  style: number;
  /** Empty where it is shared with another cell. */
  formula: string | undefined;
  value: string | undefined;
}

const SUBTOTAL = /^\+?SUBTOTAL\((9|109),/;
const TRUTH = new Map(Object.entries({ 1: 'TRUE', true: 'TRUE', 0: 'FALSE', false: 'FALSE' }));

/** Gives the function that puts a sheet's stored cells into its rows. */
export function cellReader(place: string, lookups: Lookups): (row: SheetRow, cell: StoredCell) => void {
  const { strings, styles, from1904 } = lookups;
  // Such a program stores 0 for each result, unless it was given the real ones.
  let distrustsZero = lookups.awaitsCalculation;

  const nativeText = (type: string, value: string, style: NumberStyle) => {
    if (type === 'n') {
      const time = style && timeText(Number(value), style, from1904);
      const digits = time ? undefined : lookups.isExact ? value : storedNumberText(value);
      return time || (digits && withLeadingZeros(digits, style));
    }
    if (type === 'b') return TRUTH.get(value);
    if (type === 'e') return /^#[A-Z]/.test(value) ? value : '#VALUE!';
    return type === 'd' ? isoText(value, style) : undefined;
  };

  return (row, { column, type, style, formula, value }) => {
    if (!(column >= 0 && column < MAX_COLUMNS)) throw damaged(`${place}:${row.line}`, 'a cell has no valid address');
    const isText = type === 'str' || type === 'inlineStr';
    if (formula !== undefined) {
      if (SUBTOTAL.test(formula)) row.hasSubtotal = true;
      if (value === undefined || (value === '' && !isText) || (value === '0' && distrustsZero))
        return putNative(row, column, NOT_CALCULATED);
      distrustsZero = false;
    }
    if (!value) return;
    if (isText || type === 's') {
      const text = isText ? unescaped(value) : strings.get(Number(value));
      if (text === undefined)
        throw damaged(`${place}:${row.line}`, `the text of column ${columnLetters(column)} is missing`);
      if (text) row.cells[column] = text;
      return;
    }
    const isPadded = value.charCodeAt(0) <= 32 || value.charCodeAt(value.length - 1) <= 32;
    const stored = isPadded ? value.trim() : value;
    const native = stored && nativeText(type, stored, styles[style]);
    if (native) putNative(row, column, native);
    // Some programs leave the type off their text.
    else if (stored) row.cells[column] = unescaped(value);
  };
}

/** Strict workbooks store a date in ISO form. Excel shows its clock time, whatever a `Z` may say. */
function isoText(value: string, style: NumberStyle): string {
  const text = value.replace(/^T|(\.0+)?Z?$/g, '').replace('T', ' ');
  if (style === 'time') return text.replace(/^1899-12-3[01] /, '');
  return style === 'datetime' ? text : text.replace(/ 00:00:00$/, '');
}
