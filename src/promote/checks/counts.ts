import type { Measure, Subject } from '../../model/check.ts';
import { isDated, isNumeric } from '../../model/column-type.ts';
import { identifier, literal, literals } from '../../model/sql.ts';
import { compared } from '../bounds.ts';
import { anyOf } from '../expression.ts';
import { contains } from '../limits.ts';
import { countWhere } from '../promotion.ts';

export type Counted = Extract<
  Measure,
  { metric: 'rowCount' | 'nullValues' | 'missingValues' | 'invalidValues' | 'duplicateValues' }
>;

export const isCounted = (measure: Measure): measure is Counted =>
  !['sql', 'relationship', 'latency', 'none'].includes(measure.metric);

/** The SQL for a subject's value, and the rows that have it: those of the table, or the items of a list in them. */
export function reach({ steps: [column, ...steps] }: Subject, rows: string): { value: string; from: string } {
  let [value, from] = [identifier(column), rows];
  for (const step of steps) {
    if (step === '[]') [value, from] = ['"#item"', `(SELECT unnest(${value}) AS "#item" FROM ${from})`];
    else value = `struct_extract(${value}, ${literal(step)})`;
  }
  return { value, from };
}

/** One of the library's metrics, as an aggregate. Those with the same `from` share a scan. */
export function countOf(measure: Counted, rows: string): { count: string; from: string } {
  if (measure.metric === 'rowCount') return { count: 'count(*)', from: rows };
  if (measure.metric === 'duplicateValues') {
    const reached = measure.subjects.map((subject) => reach(subject, rows));
    const values = reached.map(({ value }) => value);
    // As in a UNIQUE constraint, NULL equals nothing; but rows that are alike in some NULLs are still twins.
    const some = anyOf(values.map((value) => `${value} IS NOT NULL`));
    const one = values.length > 1 ? `CASE WHEN ${some} THEN row(${values.join(', ')}) END` : values[0];
    return { count: `count(${one}) - count(DISTINCT ${one})`, from: reached[0]?.from ?? rows };
  }
  const { value, from } = reach(measure.subject, rows);
  const among = (texts: string[]) => isAmong(value, texts, measure.subject);
  if (measure.metric === 'nullValues') return { count: countWhere(`${value} IS NULL`), from };
  if (measure.metric === 'missingValues')
    return { count: countWhere(`${value} IS NULL OR ${among(measure.values)}`), from };
  const faults = [
    ...(measure.values ? [`NOT ${among(measure.values)}`] : []),
    ...(measure.pattern === undefined ? [] : [`NOT ${contains(`${value}::VARCHAR`, measure.pattern)}`]),
  ];
  return { count: countWhere(`${value} IS NOT NULL AND ${anyOf(faults)}`), from };
}

function isAmong(value: string, texts: string[], { column }: Subject): string {
  const { type } = column;
  if (texts.length === 0) return 'false';
  if (type.kind === 'text') return `${value} IN (${literals(texts)})`;
  if (!isNumeric(type) && !isDated(type) && type.kind !== 'time')
    return `lower(${value}::VARCHAR) IN (${literals(texts.map((text) => text.toLowerCase()))})`;
  return anyOf(
    texts.map((text) => `NOT (${compared(value, '<', text, column)} OR ${compared(value, '>', text, column)})`),
  );
}
