import { type ColumnType, type Member, type ScalarType, typeName } from '../../model/column-type.ts';
import type { Publication } from '../../model/publication.ts';
import type { Carried, Publisher } from '../../model/publisher.ts';
import { exactPath, identifier, literal } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';
import { marked, pointer, unmarked } from '../../promote/json-text.ts';
import { scan } from '../../targets/delta/format/data-files.ts';
import { lineLimit, readJson, writeJson } from '../../targets/duckdb/json-lines.ts';
import { asObject, asText, flattened, fromText, inParquet } from '../values.ts';

export interface Format extends Pick<Publisher, 'carry'> {
  write(engine: Engine, path: string, columns: Member[], relation: string): Promise<unknown>;
  /** A relation over a file that was written with these columns. */
  read(path: string, columns: Member[]): string;
}

const select = (columns: Member[], value: (name: string, type: ScalarType, index: number) => string) =>
  `SELECT ${columns.map(({ name, type }, index) => `${value(name, type as ScalarType, index)} AS ${identifier(name)}`)}`;

/** A formula, or a sign before a call or a link. `-5` and `+46 (70) 123` are neither. */
const FORMULA = literal(String.raw`(?s)^\s*(=.|[@+-].*\pL.*[(|!])`);

function inCsv(value: string, type: ColumnType, { formulas }: Publication): Carried {
  const carried = flattened(value, type);
  if (type.kind !== 'text' || formulas === 'keep') return carried;
  const runs = `regexp_matches(${value}, ${FORMULA})`;
  if (formulas === 'escape') return { ...carried, value: `if(${runs}, '''' || ${value}, ${value})` };
  return {
    ...carried,
    refusals: [[runs, 'holds what a spreadsheet would run as a formula; set formulas: escape or keep']],
  };
}

/** NULL is an empty field, and an empty text is `""`. */
const csv: Format = {
  carry: inCsv,
  write: (engine, path, columns, relation) =>
    engine.run(`COPY (${select(columns, (name, type) => asText(identifier(name), type))} FROM ${relation})
      TO ${literal(path)} (FORMAT csv, HEADER true, NEW_LINE '\\n')`),
  read: (path, columns) => `(
    ${select(columns, (_, type, index) => fromText(`"#${index}"`, type))}
    FROM read_csv(${exactPath(path)}, auto_detect = false, hive_partitioning = false, header = true, parallel = false,
      delim = ',', quote = '"', escape = '"', comment = '', new_line = '\\n', allow_quoted_nulls = false, ${lineLimit},
      columns = {${columns.map((_, index) => `'#${index}': 'VARCHAR'`)}}))`,
};

/**
 * DuckDB reads a fraction in JSON by way of a double, which has 15 digits, and an exponent below 0.000001. Marking the
 * numbers first prevents that, and is slow.
 */
const outgrowsDouble = (type: ColumnType) =>
  type.kind === 'json' ||
  (type.kind === 'decimal' && (type.precision > 15 || type.scale > 6)) ||
  typeName(type).endsWith('hugeint');

function json(layout: 'array' | 'newline_delimited', options?: string): Format {
  const members = (path: string, columns: Member[], reader: string, json: string, mark = '') => {
    const pointers = columns.map(({ name }) => pointer([mark + name]));
    return `(SELECT ${reader}(${json}, [${pointers}]) AS "#members" FROM ${readJson(path, layout)})`;
  };
  const plainMember = (_: string, type: ScalarType, index: number) => fromText(`"#members"[${index + 1}]`, type);
  const markedMember = (_: string, type: ScalarType, index: number) => {
    const found = `nullif("#members"[${index + 1}]::VARCHAR, 'null')`;
    // A marked string has a bar before it, and a marked number has one after it.
    const text = String.raw`regexp_replace(json_extract_string(${found}, '$'), '^\|(.*)$|^(.*)\|$', '\1\2', 's')`;
    return fromText(type.kind === 'json' ? unmarked(found) : text, type);
  };
  return {
    carry: flattened,
    write: (engine, path, columns, relation) => writeJson(engine, path, asObject(columns), relation, options),
    read: (path, columns) =>
      columns.some(({ type }) => outgrowsDouble(type))
        ? `(${select(columns, markedMember)} FROM ${members(path, columns, 'json_extract', marked('json::VARCHAR'), '|')})`
        : `(${select(columns, plainMember)} FROM ${members(path, columns, 'json_extract_string', 'json')})`,
  };
}

const parquet: Format = {
  carry: inParquet,
  write: (engine, path, _, relation) => engine.run(`COPY (FROM ${relation}) TO ${literal(path)} (FORMAT parquet)`),
  read: (path, columns) =>
    `(${select(columns, (name, type) => `${identifier(name)}::${typeName(type)}`)} FROM ${scan([path])})`,
};

export const FORMATS: Record<string, Format> = {
  csv,
  json: json('array', String.raw`PREFIX e'[\n', SUFFIX e'\n]\n', NEW_LINE e',\n'`),
  jsonl: json('newline_delimited'),
  parquet,
};
