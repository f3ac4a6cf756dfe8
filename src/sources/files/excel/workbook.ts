import { isFilled } from '../grid/grid.ts';
import type { Area } from './area.ts';

/** A row that holds something. Its arrays are indexed by column, from A as 0, and have holes for empty cells. */
export interface SheetRow {
  line: number;
  cells: (string | undefined)[];
  /** True where a cell is a number, date, truth value or error, and not text. */
  natives: boolean[];
  hasError: boolean;
  hasSubtotal?: boolean;
  /** The sheet's columns whose value comes from a merged cell that begins above. */
  carried?: number[];
  fault?: string;
}

export interface Sheet {
  name: string;
  hidden: boolean;
  merges(): Promise<Area[]>;
  rows(onProgress?: (share: number) => void): AsyncIterable<SheetRow[]> | Iterable<SheetRow[]>;
}

/** The sheets that have cells, in the order of their tabs. Chart sheets are not among them. */
export interface Workbook {
  sheets: Sheet[];
  close(): void;
}

export function emptyRow(line: number): SheetRow {
  return { line, cells: [], natives: [], hasError: false };
}

export function putNative(row: SheetRow, column: number, text: string): void {
  row.cells[column] = text;
  row.natives[column] = true;
  row.hasError ||= text[0] === '#';
}

export function isError({ cells, natives }: Pick<SheetRow, 'cells' | 'natives'>, column: number): boolean {
  return natives[column] === true && cells[column]?.startsWith('#') === true;
}

export function filledColumns({ cells }: SheetRow): number[] {
  return cells.flatMap((cell, column) => (isFilled(cell) ? column : []));
}

export function isTyped(column: number, rows: SheetRow[]): boolean {
  return rows.filter(({ natives }) => natives[column]).length * 2 > rows.length;
}
