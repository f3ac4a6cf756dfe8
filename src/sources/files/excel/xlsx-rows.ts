import type { XmlHandler } from '../xml/xml-parser.ts';
import { damaged, type Part } from './archive.ts';
import { columnIndex } from './area.ts';
import { CellText, PLAIN_TEXT } from './strings.ts';
import { emptyRow, type SheetRow } from './workbook.ts';
import { cellReader, type Lookups, type StoredCell } from './xlsx-cells.ts';
import { scanPart } from './xml-part.ts';

const ATTRIBUTES = '(?: [\\w:]+="[^"<]*")*';
const PLAIN_ROW = new RegExp(`\\s*<row r="(\\d+)"${ATTRIBUTES}>`, 'y');
const PLAIN_CELL = new RegExp(
  `<c r="([A-Z]+)\\d+"(?: s="(\\d+)")?(?: t="(\\w+)")?(?: ?/>|>(?:(<f)${ATTRIBUTES}(?:/>|>[^<]*</f>))?` +
    `(?:<v>([^<&\\r]*)</v>|<is>${PLAIN_TEXT}</is>)?</c>)`,
  'y',
);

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

  const take = (text: string, start: number) => {
    for (let done = start; ; ) {
      PLAIN_ROW.lastIndex = done;
      const opening = PLAIN_ROW.exec(text);
      if (!opening) return done;
      const row = emptyRow(Number(opening[1]));
      let at = (PLAIN_CELL.lastIndex = PLAIN_ROW.lastIndex);
      for (let cell = PLAIN_CELL.exec(text); cell; cell = PLAIN_CELL.exec(text)) {
        at = PLAIN_CELL.lastIndex;
        put(row, {
          column: columnIndex(cell[1] ?? ''),
          style: cell[2],
          type: cell[3],
          hasFormula: cell[4] !== undefined,
          value: cell[5] ?? cell[6],
        });
      }
      if (!text.startsWith('</row>', at)) return done;
      finish(row);
      done = at + '</row>'.length;
    }
  };

  const gathered = new CellText(place);
  let row: SheetRow | undefined;
  let cell: StoredCell | undefined;
  let isInData = false;
  const handler: XmlHandler = {
    open(name, { r: address, t: type, s: style }) {
      isInData ||= name === 'sheetData';
      if (name === 'row' && isInData) [row, cell] = [emptyRow(address ? Number(address) : lastLine + 1), undefined];
      if (!row) return;
      if (name === 'c') {
        const column = address ? columnIndex(address.replace(/[$\d]/g, '')) : (cell?.column ?? -1) + 1;
        cell = { column, type, style, hasFormula: false, value: undefined };
      }
      if (name === 'f' && cell) cell.hasFormula = true;
      gathered.open(name);
    },
    text: (text) => gathered.text(text),
    close(name) {
      isInData &&= name !== 'sheetData';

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
