import { findHeader } from '../grid/find-header.ts';
import { evened, type Grid, isFilled, SAMPLE_ROWS, sampleRow, type Table } from '../grid/grid.ts';
import { nameFields } from '../grid/name-fields.ts';
import type { Area } from './area.ts';
import { filledColumns, isTyped, type SheetRow } from './workbook.ts';

/** Where the table is among a sheet's rows. */
export interface Layout {
  table: Table;
  /** Where its fields stand. */
  columns: number[];
  /** Which of its fields mostly hold true numbers, dates or truth values. */
  typed: number[];
}

type Terms = Omit<Grid, 'rows'>;

export async function firstRows(batches: AsyncIterable<SheetRow[]>, fromLine = 0): Promise<SheetRow[]> {
  const sample: SheetRow[] = [];
  for await (const rows of batches) {
    sample.push(...rows.filter(({ line, cells }) => line >= fromLine && cells.some(isFilled)).slice(0, SAMPLE_ROWS));
    if (sample.length >= SAMPLE_ROWS) break;
  }
  return sample.slice(0, SAMPLE_ROWS);
}

/** `merges` count their columns as the rows do. */
export function findLayout(first: SheetRow[], merges: Area[], terms: Terms): Layout {
  nameByGroup(first, merges);
  const sample = first.filter(({ line }) => line >= (terms.pins.header_row ?? 0));
  // Margins, spacers and the covered parts of merged cells are no columns; but with no header, a place is a name.
  const usedBy = (rows: SheetRow[]) => {
    const used = [...new Set(rows.flatMap(filledColumns))].sort((a, b) => a - b);
    const [left = 0, right = -1] = [used[0], used.at(-1)];
    return terms.pins.header_row === 0 ? Array.from({ length: right - left + 1 }, (_, index) => left + index) : used;
  };
  const tableIn = (columns: number[]) => {
    const rows = sample.map(({ line, cells }) => sampleRow({ line, cells: columns.map((column) => cells[column]) }));
    return findHeader([evened(rows.filter(({ filled }) => filled > 0))], terms);
  };
  // A title may use columns that its table does not.
  const { header } = tableIn(usedBy(sample));
  const used = usedBy(sample.filter(({ line }) => line >= header.line));
  const table = tableIn(used);
  const columns = used.slice(0, nameFields(table).fields.length);
  const body = sample.filter(({ line }) => line > table.header.line);
  return { table, columns, typed: columns.flatMap((column, index) => (isTyped(column, body) ? index : [])) };
}

/** Under `2025` and `2026`, two columns `Amount` become `2025 Amount` and `2026 Amount`. */
function nameByGroup(sample: SheetRow[], merges: Area[]): void {
  const isAmongFirst = ({ bottom }: Area) => bottom < (sample.at(-1)?.line ?? 0);
  const groups = merges.filter((area) => area.right > area.left && isAmongFirst(area));
  for (const row of sample) {
    const { cells } = sampleRow(row);
    for (const { top, left, right } of groups.filter(({ bottom }) => bottom + 1 === row.line)) {
      const group = sample.find(({ line }) => line === top)?.cells[left]?.trim();
      const isOutside = (column: number) => column < left || column > right;
      cells.forEach((name, column) => {
        const isRepeated = cells.some((other, at) => other === name && isOutside(at));
        if (group && name && !isOutside(column) && isRepeated) row.cells[column] = `${group} ${name}`;
      });
    }
  }
}
