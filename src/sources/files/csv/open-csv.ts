import { isUtf8 } from 'node:buffer';
import type { Column } from '../../../model/contract.ts';
import { failure } from '../../../model/problem.ts';
import { misfit } from '../../delimited/line-writer.ts';
import { type Dialect, isBlank, LF, splitRecord, withLineEnd } from '../../delimited/split-record.ts';
import { splitRecords } from '../../delimited/split-records.ts';
import type { DataFile } from '../format.ts';
import { findHeader, matched } from '../grid/find-header.ts';
import { type Grid, isValue, SAMPLE_ROWS, type SampleRow, sampleRow } from '../grid/grid.ts';
import { nameFields } from '../grid/name-fields.ts';
import { refusePivot } from '../grid/pivot.ts';
import { ENCODING_HELP, textChunks } from './text-chunks.ts';

/** The header must end within this much of the file. */
const SAMPLE_BYTES = 1024 * 1024;
const FEW_ROWS = 10;
/** On a tie the comma loses, as it is the likeliest to be part of a value. */
const DELIMITERS = ['\t', ';', '|', ','];
const SINGLE_QUOTED = /^'[^'\r\n]*'[,;\t|]'[^'\r\n]*'[,;\t|\r\n]/;

interface CsvRow extends SampleRow {
  start: number;
  end: number;
  nextLine: number;
}

/** Reads a file's start from `chunks`, and settles how to read the rest. */
export async function openCsv(file: DataFile & { columns?: readonly Column[] }, chunks: AsyncIterator<Uint8Array>) {
  const { name, pins, columns = [] } = file;
  const place = (line?: number) => (line ? `${name}:${line}` : name);
  const { sample, final } = await readSample(chunks, name);
  const start = sample.toString('latin1', 0, 400);
  const [sepLine, declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(start) ?? [];
  const delimiter = pins.delimiter ?? declared;
  const quote = (pins.quote ?? (SINGLE_QUOTED.test(start) ? "'" : '"')).codePointAt(0) ?? -1;
  const hasEscapes = pins.escape === 'backslash';
  const all = (delimiter ? [delimiter] : DELIMITERS).map((mark) => ({
    delimiter: mark.charCodeAt(0),
    quote,
    hasEscapes,
  }));
  const rowsOf = (dialect: Dialect, most: number) =>
    sampleRows(sample, final, dialect, pins.header_row || (declared ? 2 : 1), most);
  // Most files start with a header that names every column, and then no other delimiter needs weighing.
  const evident = all.find((dialect) =>
    rowsOf(dialect, 1).some(
      (header) =>
        columns.length > 1 && header.span >= columns.length && matched({ header }, columns) === columns.length,
    ),
  );
  const dialects = evident ? [evident] : all;
  const [names, first] = evident ? rowsOf(evident, 2) : [];
  // With every field named and values right below, a few rows tell all that the rest would.
  const isPlain = names?.cells.every(Boolean) && first?.cells.some(isValue);
  const samples = dialects.map((dialect) => rowsOf(dialect, isPlain ? FEW_ROWS : SAMPLE_ROWS));
  if (pins.header_row === undefined) for (const rows of samples) refusePivot(rows, { place });
  const table = findHeader(samples, { place, pins, columns });
  const chosen = samples.findIndex((rows) => rows.some((row) => row === table.header || row === table.body[0]));
  const header = samples[chosen]?.find((row) => row === table.header);
  const headerBytes = sample.subarray(header?.start ?? 0, header?.end ?? 0);
  if (!isUtf8(headerBytes))
    throw failure('unreadable', 'the text is not valid UTF-8', { place: place(header?.line), help: ENCODING_HELP });

  const { fields, padding } = nameFields(table);
  const shape = { ...(dialects[chosen] as Dialect), fields, padding, padShortRows: pins.short_rows === 'pad' };
  const body = { start: header?.end ?? sepLine?.length ?? 0, line: header?.nextLine ?? (declared ? 2 : 1) };
  async function* rows() {
    const job = { dialect: shape, place, encodingHelp: ENCODING_HELP };
    for await (const records of splitRecords(final ? [sample] : textChunks(file), job)) {
      yield records
        .filter(({ fields: cells, line }) => line >= body.line && !cells.every(isBlank))
        .map(({ fields: cells, line, fault }) => ({ cells, line, fault: fault ?? misfit(cells, shape) }));
    }
  }
  const grid: Grid = { place, pins, columns, table, rows };
  return { grid, table, shape, headerBytes, firstLine: body.line, firstBytes: sample.subarray(body.start) };
}

async function readSample(chunks: AsyncIterator<Uint8Array>, name: string) {
  let sample: Buffer = Buffer.alloc(0);
  let final = false;
  while (!final && sample.length < SAMPLE_BYTES) {
    const next = await chunks.next();
    if (next.done) final = true;
    else sample = Buffer.concat([sample, next.value]);
  }
  if (final) sample = withLineEnd(sample);
  if (sample.subarray(0, sample.indexOf(LF) + 1 || 200).includes(0)) {
    throw failure('unreadable', 'this is not CSV text: it is a binary file, or UTF-16 with no byte-order mark', {
      place: name,
      help: 'save it as CSV in UTF-8, or set `encoding: utf-16le`',
    });
  }
  return { sample, final };
}

/** The first rows from `fromLine` on that can be read and are not blank. */
function sampleRows(sample: Buffer, final: boolean, dialect: Dialect, fromLine: number, most: number): CsvRow[] {
  const rows: CsvRow[] = [];
  for (let start = 0, line = 1; start < sample.length && rows.length < most; ) {
    const record = splitRecord(sample, start, dialect, final);
    if (!record) break;
    const { end, lines, fields, fault } = record;
    const row = Object.assign(sampleRow({ cells: fields, line }), { start, end, nextLine: line + lines });
    if (row.filled > 0 && line >= fromLine && !fault) rows.push(row);
    [start, line] = [end, line + lines];
  }
  return rows;
}
