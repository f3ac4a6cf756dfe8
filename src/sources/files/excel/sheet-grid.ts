import type { Column } from '../../../model/contract.ts';
import { abridged } from '../../../model/names.ts';
import type { DataFile } from '../format.ts';
import { skippedNotices } from '../grid/asides.ts';
import { type Grid, isFilled } from '../grid/grid.ts';
import { columnLetters } from './area.ts';
import { evidentHeaderRow, findLayout, firstRows } from './layout.ts';
import { TableEnd } from './table-end.ts';
import { cut, rangeOf, visibleRows } from './visible-rows.ts';
import type { Sheet, SheetRow } from './workbook.ts';

export interface SheetGrid extends Grid<SheetRow> {
  /** As `C7`. */
  address(line: number, column: number): string;
  /** What the last reading has come to. */
  state: { progress: number; notes: number[]; notices(): string[] };
}

/** The table of a sheet. Without a contract's `columns`, the cells' types may settle where its header is. */
export async function sheetGrid(file: DataFile, sheet: Sheet, columns?: readonly Column[]): Promise<SheetGrid> {
  const place = (line?: number) => `${file.name}[${sheet.name}]${line ? `:${line}` : ''}`;
  const range = rangeOf(file.pins.range, file.name);
  // The sheet is searched in the background, while its shared strings are read.
  const [merges] = await Promise.all([sheet.merges(), firstRows(visibleRows(sheet, [], range))]);
  const sample = await firstRows(visibleRows(sheet, merges, range), file.pins.header_row);
  const header_row = file.pins.header_row ?? (columns ? undefined : evidentHeaderRow(sample));
  const terms = { place, pins: { ...file.pins, header_row }, columns };
  const layout = findLayout(
    sample.filter(({ line }) => line >= (header_row ?? 0)),
    merges.map((area) => ({ ...area, left: area.left - range.left, right: area.right - range.left })),
    terms,
  );
  const { table, left, width } = layout;
  const address = (line: number, column: number) => columnLetters(range.left + left + column) + line;

  const beside = new Set<number>();
  let beyond: number | undefined;
  const state: SheetGrid['state'] = {
    progress: 0,
    notes: [],
    notices: () => [
      ...skippedNotices(state.notes.map((line) => ({ kind: 'footnotes', line }))),
      ...(beside.size
        ? [`what stands apart from the table, in row ${abridged([...beside].map(String))}, is not read`]
        : []),
      ...(beyond ? [`row ${beyond} has values right under the range ${file.pins.range}, and is not read`] : []),
    ],
  };

  /** A value that touches the table may belong to a row that has slipped, so that one is kept for the walk to refuse. */
  const dropMargins = (row: SheetRow) => {
    const { cells } = row;
    if (left === 0 && cells.length <= width) return;
    const touches = isFilled(cells[left + width]);
    const hasMargin = cells.some((cell, column) => (column < left || column > left + width) && isFilled(cell));
    if (isFilled(cells[left - 1])) row.fault = "the row has a value to the left of the header's fields";
    else if (hasMargin && !touches) beside.add(row.line);
    cut(row, left, left + width);
  };

  async function* rows() {
    const end = new TableEnd(layout, terms);
    const watchers = {
      onProgress: (share: number) => (state.progress = share),
      onBeyond: (line: number) => (beyond = line),
    };
    for await (const batch of visibleRows(sheet, merges, range, watchers)) {
      const body = batch.filter(({ line }) => line > table.header.line);
      body.forEach(dropMargins);
      yield end.pass(body);
    }
    const { records, notes } = end.finish();
    state.notes = notes;
    yield records;
  }
  return { ...terms, table, rows, address, state };
}
