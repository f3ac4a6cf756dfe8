import type { Column } from '../../../model/contract.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import { countLineBreaks } from '../../delimited/split-record.ts';
import type { Cell } from '../../records/row-writer.ts';

export interface GridRow {
  cells: readonly Cell[];
  line: number;
  /** Marks a sheet's true numbers and dates, spelled `1234.5` and as in ISO 8601, which no setting bears on. */
  natives?: readonly boolean[];
  /** A formula in it adds up the rows that a filter leaves visible. */
  hasSubtotal?: boolean;
  /** Why it cannot be read as a record. */
  fault?: string;
}

/** Rows of cells as people lay them out: a CSV file, a sheet, a table on paper. */
export interface Grid<Row extends GridRow = GridRow> {
  /** Names the grid, or one of its lines, in an error. */
  place(line?: number): string;
  pins: SpecRef;
  /** The contract's, where there is one. */
  columns?: readonly Column[];
  /** Its start, where the format had to find the header to split the rows. */
  table?: Table;
  /** The lines that the format has found to be headings of groups of rows. */
  headings?: number[];
  /** In batches, from the top. Where a row may be a total or a note, a second reading runs during the first. */
  rows(): AsyncIterable<Row[]> | Iterable<Row[]>;
}

/** The header is looked for among this many rows that are not blank. */
export const SAMPLE_ROWS = 100;

export interface SampleRow {
  /** Trimmed. */
  cells: string[];
  line: number;
  /** The number of cells up to the last one that is filled. */
  span: number;
  filled: number;
}

/** One way to read the start of a grid. */
export interface Table<Row extends SampleRow = SampleRow> {
  above: Row[];
  /** Its line is 0 where the grid has none. */
  header: SampleRow;
  body: Row[];
}

export function sampleRow({ cells: raw, line }: GridRow): SampleRow {
  const cells = trimmedCells(raw);
  return { cells, line, span: cells.findLastIndex(Boolean) + 1, filled: cells.filter(Boolean).length };
}

/** A sheet's rows end at their last filled cell, which says nothing of the table's width. */
export function evened(rows: SampleRow[]): SampleRow[] {
  const length = Math.max(0, ...rows.map(({ span }) => span));
  return rows.map((row) => ({ ...row, cells: Array.from({ length }, (_, index) => row.cells[index] ?? '') }));
}

export function trimmedCells(cells: GridRow['cells']): string[] {
  const texts = [];
  for (const cell of cells) texts.push(cell ? cell.trim() : '');
  return texts;
}

/** Whether a blank line parts a row from the one above, whose cells may run over several lines. */
export function followsGap({ line }: GridRow, above: GridRow): boolean {
  return line > above.line + 1 && line > above.line + 1 + countLineBreaks(above.cells.join());
}

export function isFilled(cell: Cell): boolean {
  return !!cell && cell.trim() !== '';
}

/** A number, date or time. */
export function isValue(cell: string): boolean {
  return /^[+-]?\d[\d.,:/ \u00a0T-]*$/.test(cell);
}

/** On a tie, the largest. */
export function mostCommon(values: number[]): number {
  const tally = new Map<number, number>();
  for (const value of values) tally.set(value, (tally.get(value) ?? 0) + 1);
  return [...tally].sort(([a, timesA], [b, timesB]) => timesB - timesA || b - a)[0]?.[0] ?? 0;
}
