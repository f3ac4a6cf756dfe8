import type { Column, Contract } from '../model/contract.ts';
import { type Encoding, isFile } from '../model/load.ts';
import { condition, identifier } from '../model/sql.ts';
import { textOf, typedValue } from './convert.ts';
import { elementRules, xmlText } from './elements.ts';
import { anyOf, type Conversion, list, pick } from './expression.ts';
import { hasTypedCells, type Landing, landedColumn, landedRows } from './landed-rows.ts';
import { holdsParts } from './nested-syntax.ts';
import { nestedRules, readColumn, readNested, withSteps } from './nested-value.ts';
import { rowHash } from './row-hash.ts';
import { type Rule, rulesOf } from './rules.ts';
import { cellValue } from './typed-cells.ts';

/**
 * The landed rows of some slices, typed by a contract. Beside the contract's columns, `sql` gives:
 * `#input` (which slice), `#page`, `#seq`, `#hash`, `#bad`, `#filtered`, `#error`, `#raw`, and each column's text.
 */
export interface Projection {
  sql: string;
  /** As `sql`, but a value in a rare spelling makes its row bad. It is worth a try where planning is most of the work. */
  quickSql?: string;
  rules: Rule[];
  /** `#seq` is a row's position in its slice plus that slice's offset. */
  offsets: number[];
  lastSeq: number;
  isPaged: boolean;
}

export interface Projecting extends Landing {
  contract: Contract;
  mayBeAbsent?: ReadonlySet<Column>;
}

const [FEW_PARTS, FEW_ROWS, VECTOR_ROWS] = [8, 10_000, 1000];

const converting = (column: Column, usualOnly: boolean) => ({ ...column, reading: { ...column.reading, usualOnly } });

export const textColumn = (column: Column) => identifier(`#text ${column.name}`);

export function project(job: Projecting): Projection {
  const { contract, columns, inputs } = job;
  let lastSeq = 0;
  const offsets = inputs.map(({ receipt }) => (lastSeq += receipt.lastPosition) - receipt.lastPosition);
  const hasCells = hasTypedCells(inputs);
  const encodings = new Set<Encoding>(inputs.length ? inputs.map(({ receipt }) => receipt.encoding) : ['text']);
  const rules = columns.flatMap((column) => {
    const own = [
      ...nestedRules(column),
      ...rulesOf(column, landedColumn(column), textColumn(column), {
        mayBeAbsent: job.mayBeAbsent?.has(column),
        mayBeError: hasCells,
      }),
    ];
    if (!encodings.has('xml')) return own;
    // In XML, a path may start at an element that has only text.
    const kept = own.filter(({ kind }) => kind !== 'path' || encodings.size > 1);
    return [...elementRules(landedColumn(column), column), ...kept];
  });
  const hashed = columns.filter(({ name, split }) => !split && !contract.hashExclude.includes(name));
  const breaks = (some: Rule[]) =>
    `coalesce(${anyOf(['"#error" IS NOT NULL', ...some.map(({ broken }) => broken)])}, false)`;

  // A live source applied the filter itself. A row is never filtered out on the word of a value that could not be read.
  const filter = inputs.every(({ receipt }) => isFile(receipt)) ? contract.filter : undefined;
  const unreadable = rules.filter(
    ({ kind, column, within = column }) => kind === 'type' && filter?.toLowerCase().includes(within.name.toLowerCase()),
  );
  const filtered = filter ? `${condition(filter)} IS NOT TRUE AND NOT ${breaks(unreadable)}` : 'false';

  const value = (column: Column, encoding: Encoding) => {
    if (holdsParts(column)) return `struct_extract(${readColumn(column)}, 'value')`;
    if (hasCells && encoding === 'text') return cellValue(textColumn(column), column);
    return typedValue(textColumn(column), encoding === 'xml' ? { ...column, path: [] } : column, encoding);
  };
  const nestedSteps = (encoding: Encoding, usualOnly: boolean) =>
    columns.filter(holdsParts).flatMap((column) => readNested(textColumn(column), column, encoding, usualOnly));
  // Each small part would be a short vector, which costs the conversions as much as a full one.
  const parts = inputs.flatMap(({ receipt }) => receipt.parts);
  const rows = parts.reduce((sum, part) => sum + part.rows, 0);
  const gathered = parts.length > FEW_PARTS && rows < parts.length * VECTOR_ROWS ? 'MATERIALIZED ' : '';
  const typed = (encoding: Encoding, usualOnly: boolean) => `(
  WITH "#landed" AS ${gathered}(
    ${landedRows(job, encoding)}
  ), "#texts" AS (
    SELECT *,
    ${list(columns.map((column) => `${text(converting(asLanded(column, job), usualOnly), encoding)} AS ${textColumn(column)}`))}
    FROM "#landed"
  )
  SELECT *,
    ${list(columns.map((column) => `${value(converting(column, usualOnly), encoding)} AS ${identifier(column.name)}`))}
  FROM ${withSteps('"#texts"', nestedSteps(encoding, usualOnly))})`;
  const sql = (usualOnly: boolean) => `
  WITH "#values" AS (${[...encodings].map((encoding) => typed(encoding, usualOnly)).join(' UNION ALL ')})
  SELECT *,
    "#pos" + ${pick(offsets.length ? offsets : [0], '"#input"')} AS "#seq",
    ${rowHash(hashed)} AS "#hash",
    ${breaks(rules)} AS "#bad",
    ${filtered} AS "#filtered"
  FROM "#values"`;
  const quickSql = rows <= FEW_ROWS && !filter ? sql(true) : undefined;
  return { sql: sql(false), quickSql, rules, offsets, lastSeq, isPaged: inputs.some(({ receipt }) => receipt.paged) };
}

function text(column: Column, encoding: Encoding): string {
  if (encoding === 'xml') return xmlText(landedColumn(column), column);
  const own = textOf(landedColumn(column), column, encoding);
  // A database's json column can hold JSON's null.
  return holdsParts(column) ? `nullif(${own}, 'null')` : own;
}

/** Spares a column the work that its receipts show to be needless. */
function asLanded(column: Column, { inputs, drift }: Projecting): Column {
  const landed = inputs
    .filter(({ receipt }) => receipt.rows > 0)
    .map(({ receipt }) => ({ ...receipt, own: drift.fieldsOf(column, receipt) }));
  const mayBePadded = landed.some(({ padded, own: [field = ''] }) => padded?.includes(field) ?? true);
  const mayBeNested = landed.some(({ nested, own }) => own.some((field) => nested?.includes(field)));
  const trim = mayBePadded || column.path.length > 0 ? column.reading.trim : false;
  const reading: Conversion = { ...column.reading, trim, mayBeNested };
  return { ...column, reading };
}
