import { type Dialect, splitRecord } from '../../delimited/split-record.ts';

export const SAMPLE_ROWS = 100;

export interface SampleRow {
  /** Trimmed. */
  cells: string[];
  line: number;
  nextLine: number;
  start: number;
  end: number;
  /** The number of cells up to the last one that is filled. */
  span: number;
  filled: number;
}

/** The first rows from `fromLine` on that can be read and are not blank. */
export function sampleRows(
  sample: Buffer,
  final: boolean,
  dialect: Dialect,
  fromLine: number,
  most = SAMPLE_ROWS,
): SampleRow[] {
  const rows: SampleRow[] = [];
  for (let start = 0, line = 1; start < sample.length && rows.length < most; ) {
    const record = splitRecord(sample, start, dialect, final);
    if (!record) break;
    const { end, lines, fields, fault } = record;
    const cells = fields.map((field) => field?.trim() ?? '');
    const [span, filled] = [cells.findLastIndex(Boolean) + 1, cells.filter(Boolean).length];
    if (filled > 0 && line >= fromLine && !fault)
      rows.push({ cells, line, nextLine: line + lines, start, end, span, filled });
    [start, line] = [end, line + lines];
  }
  return rows;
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
