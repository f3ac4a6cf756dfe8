import { findHeader } from '../grid/find-header.ts';
import { type Grid, isFilled, SAMPLE_ROWS, type SampleRow, sampleRow, type Table } from '../grid/grid.ts';
import { looksLikeData } from '../grid/headings.ts';
import { nameFields } from '../grid/name-fields.ts';
import { evened } from '../grid/walk-grid.ts';
import type { Area } from './area.ts';
import { cut } from './visible-rows.ts';
import type { SheetRow } from './workbook.ts';

/** Where the table is among a sheet's rows. */
export interface Layout {
  table: Table;
  /** Its first column. */
  left: number;
  width: number;
  /** Its columns that mostly hold true numbers, dates or truth values. */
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

const kindOf = ({ cells, natives }: SheetRow, column: number) =>
  !natives[column] ? 'text' : /^\d{4}-/.test(cells[column] ?? '') ? 'date' : 'value';

/** `header_row`, where the types of the cells settle what their text would leave open. */
export function evidentHeaderRow(sample: SheetRow[]): number | undefined {
  const filledOf = ({ cells }: SheetRow) => cells.flatMap((cell, column) => (isFilled(cell) ? column : []));
  const index = sample.findIndex(({ natives }) => natives.includes(true));
  const [row, next] = sample.slice(Math.max(index, 0));
  if (!row || index < 0) return undefined;
  const filled = filledOf(row);
  const natives = filled.filter((column) => row.natives[column]);
  if (sample.slice(0, index).some((above) => filledOf(above).length * 2 > filled.length)) return undefined;
  const isOverNumbers = (column: number) => next && kindOf(row, column) === 'date' && kindOf(next, column) === 'value';
  if (natives.length > 1 && natives.every(isOverNumbers)) return row.line;
  const isLikeNext = filled.every((column) => !next || kindOf(row, column) === kindOf(next, column));
  const isData = row.hasError || looksLikeData(sampleRow(row));
  return index === 0 && natives.length === filled.length && isLikeNext && isData ? 0 : undefined;
}

/** `merges` count their columns as the sample does. */
export function findLayout(sample: SheetRow[], merges: Area[], terms: Terms): Layout {
  nameByGroup(sample, merges);
  let left = 0;
  const dropMargin = (rows: SheetRow[]) => {
    const margin = rows.length ? Math.min(...rows.map(({ cells }) => cells.findIndex(isFilled))) : 0;
    for (const row of sample) cut(row, margin, Number.POSITIVE_INFINITY);
    left += margin;
    return findHeader([evened(sample.map(sampleRow).filter(({ filled }) => filled > 0))], terms);
  };
  // A title may start further left than its table.
  const { header } = dropMargin(sample);
  const table = dropMargin(sample.filter(({ line }) => line >= header.line));
  const body = sample.filter(({ line }) => line > header.line);
  const width = nameFields(table).fields.length;
  const isTyped = (column: number) => body.filter(({ natives }) => natives[column]).length * 2 > body.length;
  return { table, left, width, typed: [...Array(width).keys()].filter(isTyped) };
}

/** Under `2025` and `2026`, two columns `Amount` become `2025 Amount` and `2026 Amount`. */
function nameByGroup(sample: SheetRow[], merges: Area[]): void {
  const isAmongFirst = ({ bottom }: Area) => bottom < (sample.at(-1)?.line ?? 0);
  const groups = merges.filter((area) => area.right > area.left && isAmongFirst(area));
  for (const row of sample) {
    const { cells }: SampleRow = sampleRow(row);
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
