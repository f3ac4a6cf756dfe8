import type { Column } from '../../../model/contract.ts';
import { matchFields } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import { type Grid, isValue, mostCommon, SAMPLE_ROWS, type SampleRow, type Table } from './grid.ts';
import { looksLikeData, readsLikeItsRows } from './headings.ts';

const MAX_FIELDS = 20_000;
const WHERE = "in the contract's das.spec_ref or the source's _source.yml";

/**
 * Finds the header among a grid's first rows, which start at `header_row` if that is pinned. Where they can be split
 * in several ways, it chooses among those too. A contract's columns settle both; without them the rows' shape does.
 */
export function findHeader(samples: SampleRow[][], { place, pins, columns = [] }: Omit<Grid, 'rows'>): Table {
  const rowIsPinned = pins.header_row !== undefined;
  const readings = samples.map((rows): Table[] => {
    if (pins.header_row === 0) return rows.length ? [{ above: [], header: blankHeader(rows), body: rows }] : [];
    return (rowIsPinned ? rows.slice(0, 1) : rows).map((header, index) => ({
      above: rows.slice(0, index),
      header,
      body: rows.slice(index + 1),
    }));
  });

  const table = byColumns(readings.flat(), columns) ?? byShape(readings);
  if (!table) {
    const from = pins.header_row ? ` from line ${pins.header_row} on` : '';
    throw failure('unreadable', `there is no header: the file is empty${from}, or has no readable row`, {
      place: place(),
      help: 'export it again, or take it out of the folder; a file with no rows still needs its header',
    });
  }
  const refuse = (row: SampleRow, message: string, help?: string) =>
    failure('unreadable', message, { place: place(row.line), help });
  const { header } = table;
  if (header.span > MAX_FIELDS) throw refuse(header, `the header has more than the limit of ${MAX_FIELDS} fields`);
  if (!rowIsPinned && matched(table, columns) === 0 && (looksLikeData(header) || readsLikeItsRows(table))) {
    const help = `set \`header_row: 0\` if there is no header, or \`header_row: ${header.line}\` if this is it, ${WHERE}`;
    throw refuse(header, 'this line looks like data, and no header stands above it', help);
  }
  // Sorting a file moves its header down, and the rows above it would pass for a title.
  const stray = table.above.find((row) => table.body.some((other) => shapeOf(other) === shapeOf(row)));
  if (stray && (stray.filled > 1 || header.span === 1)) {
    const message = `this line looks like data, and stands above the header on line ${header.line}`;
    const help = `move the header up; or, to leave out what is above it, set \`header_row: ${header.line}\` ${WHERE}`;
    throw refuse(stray, message, help);
  }
  return table;
}

function blankHeader(rows: SampleRow[]): SampleRow {
  const span = mostCommon(rows.map(({ cells }) => cells.length));
  return { cells: Array(span).fill(''), line: 0, span, filled: span };
}

export function matched({ header }: Pick<Table, 'header'>, columns: readonly Column[]): number {
  return matchFields(columns, header.cells, true).filter((fields) => fields.length > 0).length;
}

/** The rows that have room for the header's names, and no value beyond its last cell. */
function agreeing({ header, body }: Table): number {
  return body.filter((row) => row.cells.length >= header.span && row.span <= header.cells.length).length;
}

/** The first row that names the most columns. */
function byColumns(tables: Table[], columns: readonly Column[]): Table | undefined {
  let best: { table: Table; score: number } | undefined;
  for (const table of columns.length ? tables : []) {
    const names = matched(table, columns);
    if (names === columns.length && names > 1) return table;
    const score = names + agreeing(table) / SAMPLE_ROWS;
    if (names > 0 && score > (best?.score ?? 0)) best = { table, score };
  }
  return best?.table;
}

function shapeOf({ cells }: SampleRow): string {
  return cells.map((cell) => cell && (isValue(cell) ? 'value' : 'text')).join();
}

/** Of the tables that each delimiter makes, the one that the most rows agree with. */
function byShape(readings: Table[][]): Table | undefined {
  const tables = readings.flatMap((reading) => firstFullRow(reading) ?? []);
  const isWide = ({ header }: Table) => header.cells.length > 1;
  // Under a one-word header, `1,5` is a decimal comma. With more commas in a row, the header is missing.
  const isTable = (table: Table) =>
    isWide(table) && !(table.above.length === 1 && table.header.span === 2 && looksLikeData(table.header));
  const [best] = tables.sort(
    (a, b) =>
      Number(isTable(b)) - Number(isTable(a)) ||
      agreeing(b) - agreeing(a) ||
      b.header.cells.length - a.header.cells.length,
  );
  return best;
}

/** Titles and export details are not as wide as the table, and a row of group names has gaps. */
function firstFullRow(reading: Table[]): Table | undefined {
  const rows = reading.map(({ header }) => header);
  const split = rows.filter((row) => row.cells.length > 1);
  const width = mostCommon((split.length * 2 > rows.length ? split : rows).map((row) => row.cells.length));
  const span = mostCommon(rows.filter((row) => row.cells.length === width).map((row) => row.span));
  const index = rows.findIndex((row, at) => {
    const [next, third] = rows.slice(at + 1, at + 3);
    const isAboveNames = next?.filled === span && !looksLikeData(next) && third && looksLikeData(third);
    if (row.span > width && looksLikeData(row)) return false;
    return row.span >= span && (row.filled >= span || (row.filled * 2 >= span && !isAboveNames));
  });
  const [above, found] = [rows[index - 1], rows[index]];
  // A header may be narrower than its rows. They are then reported, and none of them is taken for the header.
  const isNarrowHeader = above && found && above.filled > 1 && looksLikeData(found) && !looksLikeData(above);
  return reading[isNarrowHeader ? index - 1 : index];
}
