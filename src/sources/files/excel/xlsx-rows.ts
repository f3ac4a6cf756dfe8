import type { XmlHandler } from '../xml/xml-parser.ts';
import { damaged, type Part } from './archive.ts';
import { columnIndex } from './area.ts';
import { readPlainRows } from './plain-rows.ts';
import { CellText } from './strings.ts';
import { emptyRow, type SheetRow } from './workbook.ts';
import { cellReader, type Lookups, type StoredCell } from './xlsx-cells.ts';
import { scanPart } from './xml-part.ts';

/** The rows of a worksheet part that hold something, in batches. */
export async function* xlsxRows(part: Part, place: string, lookups: Lookups, onProgress?: (share: number) => void) {
  const put = cellReader(place, lookups);
  let batch: SheetRow[] = [];
  let lastLine = 0;
  const finish = (row: SheetRow) => {
    if (!(Number.isSafeInteger(row.line) && row.line > lastLine))
      throw damaged(place, `the rows after row ${lastLine} are out of order`);
    lastLine = row.line;
    if (row.cells.length > 0) batch.push(row);
  };

  const take = (text: string, start: number) => readPlainRows(text, start, put, finish);

  const gathered = new CellText(place);
  let row: SheetRow | undefined;
  let cell: StoredCell | undefined;
  let isInData = false;
  let isInFormula = false;
  const handler: XmlHandler = {
    open(name, { r: address, t: type = 'n', s: style = '0' }) {
      isInData ||= name === 'sheetData';
      if (name === 'row' && isInData) [row, cell] = [emptyRow(address ? Number(address) : lastLine + 1), undefined];
      if (!row) return;
      if (name === 'c') {
        const column = address ? columnIndex(address.replace(/[$\d]/g, '')) : (cell?.column ?? -1) + 1;
        cell = { column, type, style: Number(style), formula: undefined, value: undefined };
      }
      isInFormula = name === 'f';
      if (isInFormula && cell) cell.formula = '';
      gathered.open(name);
    },
    text(text) {
      if (isInFormula && cell) cell.formula += text;
      gathered.text(text);
    },
    close(name) {
      isInData &&= name !== 'sheetData';
      isInFormula = false;
      gathered.close(name);
      if (name === 'c' && row && cell) put(row, { ...cell, value: gathered.take() });
      if (name !== 'row' || !row) return;
      finish(row);
      row = undefined;
    },
  };

  for await (const share of scanPart(part, handler, { element: 'row', take })) {
    onProgress?.(share);
    if (batch.length > 0) yield batch;
    batch = [];
  }
}
