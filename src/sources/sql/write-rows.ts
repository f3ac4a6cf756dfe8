import type { Batch } from '../../model/source.ts';
import type { FieldPlan } from '../delimited/line-writer.ts';
import { planField, transcode } from '../delimited/transcode.ts';
import { type Cell, RowWriter } from '../records/row-writer.ts';
import type { Field, Select, SqlColumn } from './engine.ts';

type Page = Iterable<readonly Cell[]>;

/** Lands rows of text, for a driver that gives them a page at a time. */
export async function writeRows(
  pages: AsyncIterable<Page> | Iterable<Page>,
  fields: Field[],
  emit: (batch: Batch) => Promise<void>,
): Promise<void> {
  const writer = new RowWriter(
    fields.map(({ column }) => column.name),
    fields.map(({ fate }) => fate),
    emit,
  );
  for await (const page of pages) for (const row of page) if (writer.add(row)) await writer.flush();
  await writer.flush();
}

/**
 * Lands CSV in which NULL is an empty field with no quotes, and gives the number of rows. No value becomes a string,
 * which makes this the faster way.
 */
export async function writeCsv<Column extends SqlColumn>(
  chunks: AsyncIterable<Uint8Array>,
  { fields, from }: Select<Column>,
  emit: (batch: Batch) => Promise<void>,
  render?: (column: Column) => FieldPlan['render'],
): Promise<number> {
  const planned = fields.map(({ column, fate }) => planField(column.name, fate, render?.(column)));
  const layout = {
    delimiter: 44,
    quote: 34,
    origin: 'database',
    fields: planned,
    padding: planned.length ? 0 : 1,
  } as const;
  const place = (row: number) => `${from.startsWith('(') ? 'the query' : from}, row ${row}`;
  return (await transcode(chunks, { layout, firstPosition: 1, place }, emit)) - 1;
}
