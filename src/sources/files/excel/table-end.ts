import { failure } from '../../../model/problem.ts';
import { undecided } from '../grid/asides.ts';
import { type Grid, isFilled, isValue } from '../grid/grid.ts';
import { WORDS } from '../grid/wording.ts';
import type { Layout } from './layout.ts';
import type { SheetRow } from './workbook.ts';

/** More rows of loose text than this are taken for data. */
const MAX_NOTES = 100;

/** Watches the rows under a header for what is no longer the table: notes at the end, or another table. */
export class TableEnd {
  readonly #layout: Layout;
  readonly #grid: Omit<Grid, 'rows'>;
  #held: SheetRow[] = [];
  #lastRecord: number;
  /** A row of names after a gap. It is a header if values follow. */
  #names: SheetRow | undefined;

  constructor(layout: Layout, grid: Omit<Grid, 'rows'>) {
    this.#layout = layout;
    this.#grid = grid;
    this.#lastRecord = layout.table.header.line;
  }

  /** Holds back the rows that are notes unless a record follows them. */
  pass(rows: SheetRow[]): SheetRow[] {
    const { typed, columns, table } = this.#layout;
    if (typed.length === 0) return rows;
    const passed: SheetRow[] = [];
    for (const row of rows) {
      if (row.natives.includes(true)) {
        if (this.#names) throw this.#anotherTable(this.#names);
      } else {
        const filled = row.cells.filter(isFilled).length;
        if (filled === 0 && !row.fault) continue;
        const isRepeat = table.header.cells.every((name, column) => name === (row.cells[column]?.trim() ?? ''));
        const isAfterGap = row.line > this.#lastRecord + 1 && this.#lastRecord > table.header.line;
        const namesTyped = typed.some((column) => WORDS.test(row.cells[column] ?? ''));
        const isNames = isAfterGap && filled > 1 && namesTyped && !isRepeat && !this.#grid.pins.range;
        this.#names = isNames && !row.cells.some((cell) => isValue(cell ?? '')) ? row : undefined;
        if (filled * 2 <= columns.length && this.#held.length < MAX_NOTES) {
          this.#held.push(row);
          continue;
        }
      }
      if (this.#held.length > 0) passed.push(...this.#held.splice(0));
      passed.push(row);
      this.#lastRecord = row.line;
    }
    return passed;
  }

  /** The last rows of loose text are notes if a gap sets them off, or if they stray into columns of numbers. */
  finish(): { records: SheetRow[]; notes: number[] } {
    const { pins, place } = this.#grid;
    const held = this.#held;
    const strays = ({ cells }: SheetRow) => this.#layout.typed.some((column) => WORDS.test(cells[column] ?? ''));
    const hasNoValue = ({ cells }: SheetRow) =>
      this.#layout.typed.every((column) => !/^\W*\d/.test(cells[column] ?? ''));
    const gap = held.findIndex(({ line }, index) => line > (held[index - 1]?.line ?? this.#lastRecord) + 1);
    const start = gap < 0 && held.length > 1 && held.some(strays) ? 0 : gap;
    const notes = start < 0 || pins.footnotes === 'keep' ? [] : held.slice(start);
    if (!notes[0] || !notes.every(hasNoValue)) return { records: held, notes: [] };
    if (pins.footnotes === 'skip') return { records: held.slice(0, start), notes: notes.map(({ line }) => line) };
    throw undecided('footnotes', place(notes[0].line));
  }

  #anotherTable({ line }: SheetRow) {
    return failure('unreadable', 'this row looks like the header of another table; nothing was landed', {
      place: this.#grid.place(line),
      help: 'give each table a sheet of its own, or a contract with its `range` in das.spec_ref; if the row is data, set an open range, such as A1:Z',
    });
  }
}
