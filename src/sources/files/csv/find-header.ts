import type { Column } from '../../../model/contract.ts';
import { matchFields } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import type { SpecRef } from '../../../model/spec-ref.ts';
import type { Dialect } from '../../delimited/split-record.ts';
import { isValue, mostCommon, SAMPLE_ROWS, type SampleRow, sampleRows } from './sample-rows.ts';

/** On a tie the comma loses, as it is the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', '|', ','];
const PIN_THE_ROW = "set `header_row` to its line, in the contract's das.spec_ref or the source's _source.yml";

/** One way to read the start of a file. */
export interface Table {
  dialect: Dialect;
  above: SampleRow[];
  header: SampleRow;
  body: SampleRow[];
}

/** Finds the delimiter and the header. A contract's columns settle both; without them the rows' shape does. */
export function findHeader(
  sample: Buffer,
  final: boolean,
  name: string,
  pins: SpecRef,
  columns: readonly Column[],
): Table {
  const declared = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(sample.toString('latin1', 0, 200))?.[1];
  const delimiter = pins.delimiter ?? declared;
  const rowIsPinned = pins.header_row !== undefined;
  const quote = (pins.quote ?? '"').codePointAt(0) ?? -1;
  const dialects = (delimiter ? [delimiter] : DELIMITERS).map((mark) => ({ delimiter: mark.charCodeAt(0), quote }));
  const rowsOf = (dialect: Dialect, most?: number) =>
    sampleRows(sample, final, dialect, pins.header_row ?? (declared ? 2 : 1), most);
  // Most files start with a header that names every column, and then no other delimiter needs weighing.
  const evident = dialects.find((dialect) =>
    rowsOf(dialect, 1).some((header) => columns.length > 1 && matched({ header }, columns) === columns.length),
  );
  const readings = (evident ? [evident] : dialects).map((dialect) => {
    const rows = rowsOf(dialect);
    return (rowIsPinned ? rows.slice(0, 1) : rows).map((header, index) => ({
      dialect,
      above: rows.slice(0, index),
      header,
      body: rows.slice(index + 1),
    }));
  });

  const table = byColumns(readings.flat(), columns) ?? byShape(readings);
  if (!table) {
    const from = rowIsPinned ? ` from line ${pins.header_row} on` : '';
    throw failure('unreadable', `there is no header: the file is empty${from}, or has no readable row`, {
      place: name,
      help: 'export it again, or take it out of the folder; a file with no rows still needs its header',
    });
  }
  const refuse = (row: SampleRow, message: string, help: string) =>
    failure('unreadable', message, { place: `${name}:${row.line}`, help });
  if (!rowIsPinned && looksLikeData(table.header) && matched(table, columns) === 0) {
    const help = `add a header row; or, if there is one, ${PIN_THE_ROW}`;
    throw refuse(table.header, 'this line looks like data, and no header stands above it', help);
  }
  // Sorting a file moves its header down, and the rows above it would pass for a title.
  const stray = table.above.find((row) => table.body.some((other) => shapeOf(other) === shapeOf(row)));
  if (stray && (stray.filled > 1 || table.header.span === 1)) {
    const message = `this line looks like data, and stands above the header on line ${table.header.line}`;
    throw refuse(stray, message, `move the header up; or, to leave out what is above it, ${PIN_THE_ROW}`);
  }
  return table;
}

function matched({ header }: Pick<Table, 'header'>, columns: readonly Column[]): number {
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

/** Years and months are common as headings; other numbers and dates are not. */
function looksLikeData({ cells }: SampleRow): boolean {
  return cells.some((cell) => isValue(cell) && !/^(19|20)\d\d(-\d\d)?$/.test(cell));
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
