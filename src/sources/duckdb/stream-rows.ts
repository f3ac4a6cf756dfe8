import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import type { Batch, FieldFate } from '../../model/source.ts';
import { literal } from '../../model/sql.ts';
import type { DuckColumn } from './columns.ts';
import { exactText } from './exact-text.ts';
import { stringRuns } from './string-runs.ts';

export interface RowQuery {
  /** What follows FROM. */
  from: string;
  columns: readonly DuckColumn[];
  /** One for each column. */
  fates: readonly FieldFate[];
  /** Joined by AND. */
  conditions?: readonly string[];
  context?: Record<string, string>;
  /** How many rows to expect, for the progress bar. */
  rows?: number;
}

const BATCH_BYTES = 1024 * 1024;
const START = '{"_data":{';

/** Lands a query's rows in the `sql` encoding. DuckDB writes the lines; only masked values pass through JavaScript. */
export async function streamRows(
  connection: DuckDBConnection,
  { from, columns, fates, conditions = [], context, rows: expected }: RowQuery,
  emit: (batch: Batch) => Promise<void>,
): Promise<void> {
  const kept = columns.filter((_, index) => fates[index] === 'keep');
  const masked = columns.flatMap((column, index) => {
    const mask = fates[index];
    return typeof mask === 'function' ? { ...column, mask } : [];
  });
  const members = kept.map(({ name, sql, type }) => `${literal(name)}, ${exactText(sql, type)}`);
  const end = `${context ? `,"_context":${JSON.stringify(context)}` : ''},"_pos":`;
  const selected = [
    `concat('{"_data":', json_object(${members.join(', ')})::VARCHAR, ${literal(end)}, row_number() OVER (), '}' || chr(10))`,
    ...masked.map(({ sql, type }) => exactText(sql, type)),
  ];
  const where = conditions.length ? ` WHERE ${conditions.join(' AND ')}` : '';
  const result = await connection.stream(`SELECT ${selected.join(', ')} FROM ${from}${where}`);

  const withMasks = (chunk: DuckDBDataChunk) =>
    chunk.getRows().map(([line, ...values]) => {
      const hidden = masked.map(({ name, mask }, index) => {
        const value = values[index];
        return `${JSON.stringify(name)}:${JSON.stringify(typeof value === 'string' ? mask(value) : null)}`;
      });
      return Buffer.from(`${START}${hidden.join(',')}${kept.length ? ',' : ''}${String(line).slice(START.length)}`);
    });

  let position = 0;
  for await (const chunk of result) {
    const runs = masked.length ? withMasks(chunk).map((bytes) => ({ bytes, rows: 1 })) : stringRuns(chunk, BATCH_BYTES);
    for (const { bytes, rows } of runs) {
      position += rows;
      await emit({ lines: bytes, rows, lastPosition: position, progress: expected && position / expected });
    }
    // The garbage collector does not know how much a chunk holds, and would let many pile up.
    chunk.reset();
  }
}
