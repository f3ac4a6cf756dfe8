import { abridged } from '../../../model/names.ts';
import { type DasError, failure } from '../../../model/problem.ts';
import { bodyRows } from './body-rows.ts';
import { followsGap, type Grid, type GridRow, isValue, type SampleRow, type Table, trimmedCells } from './grid.ts';
import { isAmount, labelOf, mayBeAside } from './total-label.ts';
import { Totals } from './totals.ts';
import { mayBeTrailer } from './trailer.ts';
import { AMOUNT, NOTE, SENTENCE, TRAILER, UNIT } from './wording.ts';

/** Rows that people put in a table and that are not data, by the setting that says what to do with each. */
const KINDS = {
  units_row: 'a row of units',
  subtotals: 'a subtotal',
  totals_row: 'a totals row',
  footnotes: 'a footnote',
  group_headings: 'the heading of a group',
};

export interface Aside {
  kind: keyof typeof KINDS;
  line: number;
  /** It has the label of a total, and nothing else of one. */
  isDoubtful?: boolean;
}

export function skippedNotices(skipped: Aside[]): string[] {
  return Object.entries(KINDS).flatMap(([kind, what]) => {
    const lines = skipped.filter((aside) => aside.kind === kind).map(({ line }) => String(line));
    if (lines.length === 0) return [];
    const subject = lines.length > 1 ? `each of lines ${abridged(lines)}` : `line ${lines[0]}`;
    return `${subject} is ${what}, and is left out (${kind}: skip)`;
  });
}

export function undecided(kind: Aside['kind'], place: string): DasError {
  const pin = kind === 'subtotals' ? 'totals_row' : kind;
  return failure('unreadable', `this line looks like ${KINDS[kind]}, not data; nothing was landed`, {
    place,
    help: `in the contract's das.spec_ref, set \`${pin}: skip\` to leave it out, or \`${pin}: keep\` if it is data`,
  });
}

/** Decides which rows under a header are left out. Most grids have no such row, and are read only once. */
export class Asides {
  readonly skipped: Aside[] = [];
  /** The first two columns that records fill. A total with no label, or a note, leaves one of them empty. */
  readonly anchors: number[];
  /** From this line on, nothing is data. */
  footerLine = Number.POSITIVE_INFINITY;
  isAudited = false;
  readonly #grid: Grid;
  readonly #table: Table;
  readonly #width: number;
  #lines = new Set<number>();

  constructor(grid: Grid, table: Table, width: number) {
    this.#grid = grid;
    this.#table = table;
    this.#width = width;
    const isUsual = (index: number) => table.body.filter(({ cells }) => cells[index]).length * 2 >= table.body.length;
    this.anchors = [...Array(width).keys()].filter(isUsual).slice(0, 2);
    const units = findUnits(table);
    if (units) this.#decide({ kind: 'units_row', line: units.line });
    for (const line of grid.headings ?? []) this.#decide({ kind: 'group_headings', line });
  }

  /** If so, `audit` must be awaited before `leavesOut` is asked about the row. */
  needsAudit({ cells, line }: GridRow): boolean {
    if (this.isAudited || this.#width <= 1) return false;
    if (TRAILER.test(cells[0]?.trim() ?? '') && mayBeTrailer(trimmedCells(cells), line, this.#table)) return true;
    return mayBeAside(cells, this.anchors) && this.#isSuspect(trimmedCells(cells));
  }

  leavesOut(line: number): boolean {
    return line >= this.footerLine || (this.#lines.size > 0 && this.#lines.has(line));
  }

  async audit(): Promise<void> {
    this.isAudited = true;
    const totals = new Totals(this.#width, this.#table.body);
    let notes: number[] = [];
    let lastLine = 0;
    let above: GridRow = { cells: [], line: 0 };
    let isRunning = false;
    for await (const rows of bodyRows(this.#grid.rows(), this.#table)) {
      for (const row of rows.filter(({ line }) => !this.#lines.has(line))) {
        const { line, hasSubtotal = false } = row;
        const cells = trimmedCells(row.cells);
        const only = onlyCell(cells);
        const written = labelOf(cells, this.anchors);
        // The formula says as much as the word, unless the records have one too, as a running total.
        const label = written === 'none' && hasSubtotal && !isRunning ? 'plain' : written;
        if (!written) isRunning = hasSubtotal;
        if (only === undefined || label) totals.observe(cells, line, label, mayBeTrailer(cells, line, this.#table));
        if (only === undefined || (label && isAmount(only) && notes.length === 0)) [lastLine, notes] = [line, []];
        else if (NOTE.test(only) || (lastLine > 0 && followsGap(row, above) && this.#isSentence(only)))
          notes.push(line);
        above = row;
      }
    }
    const lines = totals.settle(lastLine);
    const last = totals.claims.find(({ line }) => line === lastLine);
    const isDoubtful = last?.label === 'plain' && !lines.has(lastLine);
    for (const line of lines) this.#decide({ kind: line === lastLine ? 'totals_row' : 'subtotals', line });
    if (isDoubtful) this.#decide({ kind: 'totals_row', line: lastLine, isDoubtful });
    for (const line of notes) this.#decide({ kind: 'footnotes', line });
    // Lines of one cell go with the footer that they follow.
    const footer = [lastLine, ...notes];
    this.footerLine = footer[footer.findLastIndex((line) => !this.#lines.has(line)) + 1] ?? this.footerLine;
  }

  #isSuspect(cells: string[]): boolean {
    const only = onlyCell(cells) ?? '';
    return labelOf(cells, this.anchors) !== undefined || NOTE.test(only) || this.#isSentence(only);
  }

  /** In a narrow table, a record may well fill one cell alone. */
  #isSentence(text: string): boolean {
    return this.#width > 2 && SENTENCE.test(text);
  }

  #decide(aside: Aside): void {
    const { kind, line } = aside;
    const { pins, place } = this.#grid;
    const decision = pins[kind] ?? (kind === 'subtotals' ? pins.totals_row : undefined);
    if (decision === 'keep') return;
    if (decision === undefined) throw undecided(kind, place(line));
    this.skipped.push(aside);
    this.#lines.add(line);
  }
}

function onlyCell(cells: string[]): string | undefined {
  const first = cells.findIndex(Boolean);
  return first === cells.findLastIndex(Boolean) ? cells[first] : undefined;
}

/** The row under the header, if it has no value, and a unit above a column of values; or only dashes. */
function findUnits({ body: [first, ...rest] }: Table): SampleRow | undefined {
  const isAboveValues = (index: number) => {
    const below = rest.flatMap((row) => row.cells[index] || []);
    return below.filter(isValue).length * 2 > below.length;
  };
  const hasUnit = first?.cells.some((cell, index) => UNIT.test(cell) && !AMOUNT.test(cell) && isAboveValues(index));
  const isDashes = first && first.cells.length > 1 && first.cells.every((cell) => /^-*$/.test(cell));
  return isDashes || (hasUnit && !first?.cells.some(isValue)) ? first : undefined;
}
