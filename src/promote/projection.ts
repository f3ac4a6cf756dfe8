import type { Column, Contract } from '../model/contract.ts';
import type { Delivery, LoadHistory } from '../model/load.ts';
import { condition, exactPath, identifier, literal } from '../model/sql.ts';
import { textOf, typedValue } from './convert.ts';
import type { Drift } from './drift.ts';
import { anyOf, pick } from './expression.ts';
import { textAt } from './json-text.ts';
import { rowHash } from './row-hash.ts';
import { type Rule, rulesOf } from './rules.ts';

/**
 * The landed rows of some slices, typed by a contract. Beside the contract's columns, `sql` gives:
 * `#input` (which slice), `#seq`, `#hash`, `#bad`, `#filtered`, `#error`, `#raw`, and each column's text.
 */
export interface Projection {
  sql: string;
  rules: Rule[];
  /** `#seq` is a row's position in its slice plus that slice's offset. */
  offsets: number[];
  lastSeq: number;
}

export interface Projecting {
  contract: Contract;
  columns: readonly Column[];
  inputs: readonly Delivery[];
  drift: Drift;
  history: LoadHistory;
  mayBeAbsent?: ReadonlySet<Column>;
}

export const textColumn = (column: Column) => identifier(`#text ${column.name}`);
const landedColumn = (column: Column) => identifier(`#landed ${column.name}`);
const list = (items: readonly string[]) => items.join(',\n    ');

export function project(job: Projecting): Projection {
  const { contract, columns, inputs } = job;
  const encoding = inputs[0]?.receipt.encoding ?? 'text';
  let lastSeq = 0;
  const offsets = inputs.map(({ receipt }) => (lastSeq += receipt.lastPosition) - receipt.lastPosition);
  const rules = columns.flatMap((column) =>
    rulesOf(column, landedColumn(column), textColumn(column), job.mayBeAbsent?.has(column) ?? false),
  );
  const hashed = columns.filter(({ name }) => !contract.hashExclude.includes(name));
  const breaks = (some: Rule[]) =>
    `coalesce(${anyOf(['"#error" IS NOT NULL', ...some.map(({ broken }) => broken)])}, false)`;

  // A database applied the filter itself. A row is never filtered out on the word of a value that could not be read.
  const filter = encoding === 'text' ? contract.filter : undefined;
  const unreadable = rules.filter(
    ({ kind, column }) => kind === 'type' && filter?.toLowerCase().includes(column.name.toLowerCase()),
  );
  const filtered = filter ? `${condition(filter)} IS NOT TRUE AND NOT ${breaks(unreadable)}` : 'false';

  const sql = `
  WITH "#landed" AS (
    ${landedRows(job)}
  ), "#texts" AS (
    SELECT *,
    ${list(columns.map((column) => `${textOf(landedColumn(column), withoutNeedlessTrim(column, job), encoding)} AS ${textColumn(column)}`))}
    FROM "#landed"
  ), "#values" AS (
    SELECT *,
    ${list(columns.map((column) => `${typedValue(textColumn(column), column, encoding)} AS ${identifier(column.name)}`))}
    FROM "#texts"
  )
  SELECT *,
    "#pos" + ${pick(offsets.length ? offsets : [0], '"#input"')} AS "#seq",
    ${rowHash(hashed)} AS "#hash",
    ${breaks(rules)} AS "#bad",
    ${filtered} AS "#filtered"
  FROM "#values"`;
  return { sql, rules, offsets, lastSeq };
}

function withoutNeedlessTrim(column: Column, { inputs, drift }: Projecting): Column {
  const mayBePadded = inputs.some(
    ({ receipt }) => receipt.rows > 0 && (receipt.padded?.includes(drift.fieldOf(column, receipt) ?? '') ?? true),
  );
  return mayBePadded || column.path.length > 0 ? column : { ...column, reading: { ...column.reading, trim: false } };
}

/** One scan for each way that the slices spell their fields. */
function landedRows({ columns, inputs, drift, history }: Projecting): string {
  const scans = new Map<string, { paths: string[]; owners: number[] }>();
  inputs.forEach(({ receipt }, owner) => {
    const spelling = JSON.stringify(columns.map((column) => drift.fieldOf(column, receipt)));
    for (const part of receipt.parts) {
      const scan = scans.get(spelling) ?? { paths: [], owners: [] };
      scans.set(spelling, scan);
      scan.paths.push(exactPath(history.localPath(part)));
      scan.owners.push(owner);
    }
  });
  const select = (input: string, value: (index: number) => string | undefined) =>
    `SELECT ${input}::INTEGER AS "#input", _pos AS "#pos", _error AS "#error", _raw AS "#raw",
    ${list(columns.map((column, index) => `${value(index) ?? 'NULL::VARCHAR'} AS ${landedColumn(column)}`))}`;
  if (scans.size === 0)
    return `${select('0', () => undefined)} FROM (SELECT 0::BIGINT AS _pos, '' AS _error, '' AS _raw) WHERE false`;

  const longest = inputs.reduce((most, { receipt }) => Math.max(most, receipt.lineBound + 1024), 0);
  const selects = [...scans].map(([spelling, { paths, owners }]) => {
    const fields: (string | null)[] = JSON.parse(spelling);
    const distinct = [...new Set(fields)].filter((field) => field !== null);
    // A STRUCT is read much faster, but cannot have both `id` and `ID`.
    const asStruct =
      distinct.length > 0 && new Set(distinct.map((field) => field.toLowerCase())).size === distinct.length;
    const record = asStruct ? `STRUCT(${distinct.map((field) => `${identifier(field)} VARCHAR`).join(', ')})` : 'JSON';
    const value = (index: number) => {
      const field = fields[index];
      if (typeof field !== 'string') return undefined;
      return asStruct ? `struct_extract_at(_data, ${distinct.indexOf(field) + 1})` : textAt('_data', [field]);
    };
    return `${select(pick(owners, 'file_index::INTEGER'), value)}
    FROM read_json([${paths.join(', ')}],
      columns = {_data: ${literal(record)}, _pos: 'BIGINT', _error: 'VARCHAR', _raw: 'VARCHAR'},
      format = 'newline_delimited', compression = 'gzip', records = true, auto_detect = false,
      hive_partitioning = false, maximum_object_size = ${longest})`;
  });
  return selects.join('\n    UNION ALL\n    ');
}
