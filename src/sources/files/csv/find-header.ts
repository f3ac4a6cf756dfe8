import type { Column, SpecRef } from '../../../model/contract.ts';
import { matchFields } from '../../../model/fields.ts';
import { failure } from '../../../model/problem.ts';
import { type Dialect, isBlank, splitRecord } from '../../delimited/split-record.ts';

const DELIMITERS = [',', ';', '\t', '|'];
const SAMPLE_ROWS = 100;

interface SampleRow {
  cells: string[];
  line: number;
  nextLine: number;
  start: number;
  end: number;
  /** The number of cells up to the last one that is filled. */
  span: number;
  filled: number;
}

interface Candidate {
  dialect: Dialect;
  header: SampleRow;
  body: SampleRow[];
}

export interface Header extends Dialect {
  fields: string[];
  padding: number;
  line: number;
  nextLine: number;
  start: number;
  end: number;
}

/**
 * Finds the delimiter and the header in the start of a file. A contract's columns settle both; without them the
 * header is the first row that is as wide as the table.
 */
export function findHeader(
  sample: Buffer,
  final: boolean,
  name: string,
  pins: SpecRef,
  columns: readonly Column[],
): Header {
  const declared = /^"?sep=(.)"?[,;\t]*[\r\n]/i.exec(sample.toString('latin1', 0, 200))?.[1];
  const pinned = pins.delimiter ?? declared;
  const quote = (pins.quote ?? '"').codePointAt(0) ?? -1;
  const tables: { dialect: Dialect; rows: SampleRow[] }[] = [];
  let best: { score: number; candidate: Candidate } | undefined;

  for (const delimiter of pinned ? [pinned] : DELIMITERS) {
    const dialect = { delimiter: delimiter.charCodeAt(0), quote };
    const rows = sampleRows(sample, final, dialect, pins.header_row ?? (declared ? 2 : 1));
    tables.push({ dialect, rows });
    for (const [index, header] of rows.slice(0, columns.length === 0 ? 0 : pins.header_row ? 1 : undefined).entries()) {
      const candidate = { dialect, header, body: rows.slice(index + 1) };
      const matched = matchFields(columns, header.cells, true).filter((fields) => fields.length > 0).length;
      if (matched === columns.length && matched > 1) return describe(candidate);
      const score = matched + agreeing(candidate) / (SAMPLE_ROWS + 1);
      if (matched > 0 && score > (best?.score ?? 0)) best = { score, candidate };
    }
  }
  return describe(best?.candidate ?? byShape(tables, name, pins.header_row !== undefined));
}

function sampleRows(sample: Buffer, final: boolean, dialect: Dialect, fromLine: number): SampleRow[] {
  const rows: SampleRow[] = [];
  for (let start = 0, line = 1; start < sample.length && rows.length < SAMPLE_ROWS; ) {
    const record = splitRecord(sample, start, dialect, final);
    if (!record) break;
    const cells = record.fields.map((field) => field?.trim() ?? '');
    const filled = cells.filter(Boolean).length;
    const row = {
      cells,
      line,
      nextLine: line + record.lines,
      start,
      end: record.end,
      span: cells.findLastIndex(Boolean) + 1,
      filled,
    };
    if (filled > 0 && line >= fromLine && !record.fault) rows.push(row);
    [start, line] = [row.end, row.nextLine];
  }
  return rows;
}

function mostCommon(values: number[]): number {
  const tally = new Map<number, number>();
  for (const value of values) tally.set(value, (tally.get(value) ?? 0) + 1);
  return [...tally].sort(([a, timesA], [b, timesB]) => timesB - timesA || b - a)[0]?.[0] ?? 0;
}

function agreeing({ header, body }: Candidate): number {
  return body.filter((row) => row.cells.length >= header.span && row.span <= header.cells.length).length;
}

/** Years and months are common as headings; other numbers and dates are not. */
function looksLikeData({ cells, filled }: SampleRow): boolean {
  const isValue = (cell = '') => /^[+-]?\d[\d.,:/ T-]*$/.test(cell) && !/^(19|20)\d\d(-\d\d)?$/.test(cell);
  return isValue(cells[0]) || cells.filter(isValue).length * 2 >= filled;
}

function byShape(tables: { dialect: Dialect; rows: SampleRow[] }[], name: string, rowIsPinned: boolean): Candidate {
  const candidates = tables.flatMap(({ dialect, rows }) => {
    const split = rows.filter((row) => row.cells.length > 1);
    const width = mostCommon((split.length * 2 > rows.length ? split : rows).map((row) => row.cells.length));
    const span = mostCommon(rows.filter((row) => row.cells.length === width).map((row) => row.span));
    let index = rowIsPinned
      ? 0
      : rows.findIndex((row) => row.span >= span && row.filled * 2 > Math.min(span, width) - (span < 3 ? 0 : 1));
    const [above, found] = [rows[index - 1], rows[index]];
    // A header may be narrower than its rows. They are then reported, and none of them is taken for the header.
    if (above && found && looksLikeData(found) && !looksLikeData(above) && above.filled > 1) index--;
    const header = rows[index];
    return header ? [{ dialect, header, body: rows.slice(index + 1) }] : [];
  });
  const isTable = (candidate: Candidate) => candidate.header.cells.length > 1;
  const isHeaded = (candidate: Candidate) => rowIsPinned || !looksLikeData(candidate.header);
  const [chosen] = candidates.sort(
    (a, b) =>
      Number(isTable(b) && isHeaded(b)) - Number(isTable(a) && isHeaded(a)) ||
      agreeing(b) - agreeing(a) ||
      b.header.cells.length - a.header.cells.length,
  );
  if (!chosen) throw failure('unreadable', 'the file is empty: it has no header', { place: name });
  // A single column is only believed where no delimiter makes a table that starts at the same line.
  const headless = candidates.find(
    (other) =>
      isTable(other) &&
      !isHeaded(other) &&
      !isTable(chosen) &&
      other.header.line <= chosen.header.line + (other.header.span > 2 ? SAMPLE_ROWS : 0),
  );
  if (isHeaded(chosen) && !headless) return chosen;
  throw failure('unreadable', 'this line looks like data, and no header stands above it', {
    place: `${name}:${(headless ?? chosen).header.line}`,
    help: 'add a header row; or, if this is the header, write the contract by hand with `header_row` in das.spec_ref',
  });
}

function describe({ dialect, header, body }: Candidate): Header {
  const { cells, line, nextLine, start, end } = header;
  // An unnamed last column is real if most rows fill it. If few do, those rows have a stray delimiter.
  const width = Math.max(header.span, Math.min(cells.length, mostCommon(body.map((row) => row.span))));
  const trailing = body.length > 0 && body.every((row) => row.cells.length > width && isBlank(row.cells.at(-1)));
  const padded = Math.max(cells.length, trailing ? Math.min(...body.map((row) => row.cells.length)) : 0);
  const taken = new Set(cells);
  const fields = cells.slice(0, width).map((cell, index) => {
    if (cell && cells.indexOf(cell) === index) return cell;
    let field = `${cell || 'column'}_${cell ? cells.slice(0, index + 1).filter((other) => other === cell).length : index + 1}`;
    while (taken.has(field)) field += '_';
    taken.add(field);
    return field;
  });
  return { ...dialect, fields, padding: padded - width, line, nextLine, start, end };
}
