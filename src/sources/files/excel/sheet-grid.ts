import type { Column } from '../../../model/contract.ts';
import { abridged } from '../../../model/names.ts';
import type { DataFile } from '../format.ts';
import { skippedNotices } from '../grid/asides.ts';
import { evened, type Grid, sampleRow } from '../grid/grid.ts';
import { MergedNumbers } from '../grid/merged-numbers.ts';
import { nameFields } from '../grid/name-fields.ts';
import { refusePivot } from '../grid/pivot.ts';
import { columnLetters } from './area.ts';
import { evidentHeaderRow } from './header-row.ts';
import { findLayout, firstRows } from './layout.ts';
import { requireOneTable } from './side-by-side.ts';
import { TableEnd } from './table-end.ts';
import { rangeOf, visibleRows } from './visible-rows.ts';
import { filledColumns, type Sheet, type SheetRow } from './workbook.ts';

/** The names of groups of columns may stand this far above the header. */
const GROUP_ROWS = 3;

export interface SheetGrid extends Grid<SheetRow> {
  /** As `C7`. */
  address(line: number, field: number): string;
  merged: MergedNumbers;
  /** What the last reading has come to. */
  state: { progress: number; notes: number[]; notices(): string[] };
}

/** The table of a sheet. Without a contract's `columns`, the cells' types may settle where its header is. */
export async function sheetGrid(file: DataFile, sheet: Sheet, columns?: readonly Column[]): Promise<SheetGrid> {
  const place = (line?: number) => `${file.name}[${sheet.name}]${line ? `:${line}` : ''}`;
  const range = rangeOf(file.pins.range, file.name);
  // The sheet is searched in the background, while its shared strings are read.
  const [merges] = await Promise.all([sheet.merges(), firstRows(visibleRows(sheet, [], range))]);
  const sample = await firstRows(visibleRows(sheet, merges, range), (file.pins.header_row ?? 0) - GROUP_ROWS);
  if (file.pins.header_row === undefined) refusePivot(evened(sample.map(sampleRow)), { place });
  const header_row = file.pins.header_row ?? (columns?.length ? undefined : evidentHeaderRow(sample));
  const terms = { place, pins: { ...file.pins, header_row }, columns };
  const layout = findLayout(
    sample,
    merges.map((area) => ({ ...area, left: area.left - range.left, right: area.right - range.left })),
    terms,
  );
  const { table } = layout;
  if (!columns) requireOneTable(layout, sample, place());
  const address = (line: number, field: number) => columnLetters(range.left + (layout.columns[field] ?? 0)) + line;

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

  const [left = 0, right = 0, width] = [layout.columns[0], layout.columns.at(-1), layout.columns.length];
  const keepFields = (row: SheetRow) => {
    if (right === width - 1 && row.cells.length <= width) return;
    for (const column of filledColumns(row).filter((filled) => !layout.columns.includes(filled))) {
      // A value that touches the table may belong to a row that has slipped.
      if (column < left - 1 || column > right + 1) beside.add(row.line);
      else
        row.fault ??= `${columnLetters(range.left + column)}${row.line} is under no heading; \`range\` can leave its column out`;
    }
    row.cells = layout.columns.map((column) => row.cells[column]);
    row.natives = layout.columns.map((column) => row.natives[column] ?? false);
  };

  const merged = new MergedNumbers(nameFields(table).fields, terms);
  const settleMerged = ({ carried, cells, natives, line }: SheetRow) => {
    for (const column of carried ?? []) {
      const field = layout.columns.indexOf(column - range.left);
      if (field >= 0 && !merged.repeats(cells[field] ?? '', field, line))
        [cells[field], natives[field]] = [undefined, false];
    }
  };

  async function* rows() {
    const end = new TableEnd(layout, terms);
    const watchers = {
      onProgress: (share: number) => (state.progress = share),
      onBeyond: (line: number) => (beyond = line),
    };
    for await (const batch of visibleRows(sheet, merges, range, watchers)) {
      const body = batch.filter(({ line }) => line > table.header.line);
      body.forEach(keepFields);
      body.forEach(settleMerged);
      yield end.pass(body);
    }
    const { records, notes } = end.finish();
    state.notes = notes;
    yield records;
  }
  return { ...terms, table, rows, address, merged, state };
}
