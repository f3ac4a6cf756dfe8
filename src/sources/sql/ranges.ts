import type { SqlColumn } from './engine.ts';
import type { Rows } from './rows.ts';

/** A value for each of the columns that a table is cut by. */
export type Cut = string[];

/** From one cut up to the next, or else the rows that have a NULL and so fall in no range. */
export interface Range {
  from?: Cut;
  to?: Cut;
  nulls?: boolean;
}

/** The first and the last are open-ended, so together they hold every row that there is or will be. */
export function rangesBetween(cuts: Cut[], mayBeNull: boolean): Range[] {
  const ranges = [...cuts, undefined].map((to, index) => ({ from: cuts[index - 1], to }));
  return cuts.length > 0 && mayBeNull ? [...ranges, { nulls: true }] : ranges;
}

export function within(rows: Rows, by: SqlColumn[], { from, to, nulls }: Range): Rows {
  if (nulls) return rows.where(`(${by.map((column) => rows.isNull(column)).join(' OR ')})`);
  if (!from && !to) return rows;
  // Where both cuts start alike, as under one SAP client, saying so lets the index bound the next column.
  const differsAt = by.findIndex((_, index) => from?.[index] !== to?.[index]);
  const alike = Math.max(differsAt, 0);
  const side = (cut: Cut | undefined, last: '>=' | '<') => cut && beyond(rows, by.slice(alike), cut.slice(alike), last);
  return rows.where(
    ...by.slice(0, alike).map((column, index) => rows.compare(column, '=', from?.[index] ?? '')),
    side(from, '>='),
    side(to, '<'),
    ...by.slice(1).map((column) => `${rows.operand(column)} IS NOT NULL`),
  );
}

/** `(a, b) >= (x, y)` spelled out, as few engines compare rows, and fewer use an index for it. */
function beyond(rows: Rows, [column, ...others]: SqlColumn[], [value = '', ...rest]: Cut, last: '>=' | '<'): string {
  if (!column) throw new Error('a cut has no column');
  if (others.length === 0) return rows.compare(column, last, value);
  const [loose, strict] = last === '<' ? (['<=', '<'] as const) : (['>=', '>'] as const);
  const past = rows.compare(column, strict, value);
  return `${rows.compare(column, loose, value)} AND (${past} OR ${beyond(rows, others, rest, last)})`;
}
