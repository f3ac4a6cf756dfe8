import { readFile } from 'node:fs/promises';
import * as XLSX from '@e965/xlsx';
import { failure, messageOf } from '../../../model/problem.ts';
import type { DataFile } from '../format.ts';
import { damaged, MIB, tooLarge } from './archive.ts';
import { BUILT_IN, styleOf, TIME_STYLES, timeText, withLeadingZeros } from './number-style.ts';
import { numberText } from './number-text.ts';
import { emptyRow, putNative, type Sheet, type SheetRow, type Workbook } from './workbook.ts';

/** The whole workbook is held in memory. */
const MAX_BYTES = 256 * MIB;
const BATCH_ROWS = 1000;

type Cell = XLSX.CellObject;

// SheetJS gives no format code for the built-in East Asian dates, which would then pass for numbers.
const CODES = { date: 'yyyy-mm-dd', datetime: 'yyyy-mm-dd hh:mm', time: 'hh:mm', duration: '[h]:mm' };
for (const style of TIME_STYLES) for (const id of BUILT_IN[style]) if (id > 22) XLSX.SSF.load(CODES[style], id);

export async function openXls(file: DataFile): Promise<Workbook> {
  if (file.size > MAX_BYTES) throw tooLarge(file.name, `the .xls file is larger than ${MAX_BYTES / MIB} MiB`);
  const book = parse(await readFile(file.path), file.name);
  const from1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const sheets = book.SheetNames.flatMap((name, index): Sheet[] => {
    const sheet = book.Sheets[name];
    if (!sheet) throw damaged(file.name, `the sheet ${name} is missing`);
    if ((sheet['!type'] ?? 'sheet') !== 'sheet') return [];
    const merges = (sheet['!merges'] ?? []).map(({ s, e }) => ({
      top: s.r + 1,
      bottom: e.r + 1,
      left: s.c,
      right: e.c,
    }));
    const hidden = Boolean(book.Workbook?.Sheets?.[index]?.Hidden);
    return [{ name, hidden, merges: async () => merges, rows: () => rowsOf(sheet['!data'] ?? [], from1904) }];
  });
  return { sheets, close: () => undefined };
}

function parse(bytes: Buffer, place: string): XLSX.WorkBook {
  try {
    return XLSX.read(bytes, { dense: true, cellNF: true, cellFormula: false, cellText: false, cellHTML: false });
  } catch (error) {
    if (!/password|encrypt/i.test(messageOf(error))) throw damaged(place, messageOf(error), error);
    const help = 'open it in Excel, and save a copy without the password or sensitivity label';
    throw failure('unreadable', 'the workbook is encrypted', { place, help }, error);
  }
}

const ERRORS: Record<number, string> = {
  0: '#NULL!',
  7: '#DIV/0!',
  23: '#REF!',
  29: '#NAME?',
  36: '#NUM!',
  42: '#N/A',
};

function* rowsOf(data: (Cell[] | undefined)[], from1904: boolean): Generator<SheetRow[]> {
  const styles = new Map<unknown, ReturnType<typeof styleOf>>();
  const put = (row: SheetRow, column: number, { t: type, v: value, z: format }: Cell) => {
    if (type === 's' && value) row.cells[column] = String(value);
    if (type === 'b') putNative(row, column, value ? 'TRUE' : 'FALSE');
    if (type === 'e') putNative(row, column, ERRORS[Number(value)] ?? '#VALUE!');
    if (type !== 'n' || typeof value !== 'number') return;
    if (!styles.has(format)) styles.set(format, styleOf(String(format ?? '')));
    const style = styles.get(format);
    putNative(row, column, timeText(value, style, from1904) ?? withLeadingZeros(numberText(value), style));
  };
  for (let start = 0; start < data.length; start += BATCH_ROWS) {
    yield data.slice(start, start + BATCH_ROWS).flatMap((cells, index) => {
      const row = emptyRow(start + index + 1);
      cells?.forEach((cell, column) => {
        put(row, column, cell);
      });
      return row.cells.length > 0 ? [row] : [];
    });
  }
}
