import { type ColumnType, isFlat, isScalar, type Member, type ScalarType } from '../../model/column-type.ts';
import type { Carried, Refusal } from '../../model/publisher.ts';
import { identifier, literal } from '../../model/sql.ts';
import { asText, flattened, fromText, mapLeaves, mapTypes, refusalsIn, TEXT } from '../values.ts';

const NUL = 'holds a NUL character, which PostgreSQL cannot store';
const ESCAPED_NUL = literal(String.raw`(^|[^\\])(\\\\)*\\u0000`);
const ESCAPES = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

function refusals(value: string, { kind }: ScalarType): Refusal[] {
  if (kind === 'text') return [[`contains(${value}, chr(0))`, NUL]];
  if (kind === 'json') return [[`regexp_matches(${value}::VARCHAR, ${ESCAPED_NUL})`, NUL]];
  if (kind !== 'date' && kind !== 'timestamp' && kind !== 'timestamptz') return [];
  return [[`${value} < '0001-01-01' AND isfinite(${value})`, 'is before the year 1']];
}

/** PostgreSQL would round nanoseconds, so they go as text. A struct, or a list of more than scalars, is jsonb. */
export function carry(value: string, type: ColumnType): Carried {
  const own = refusalsIn(value, type, refusals);
  if (!isFlat(type)) return { ...flattened(value, type), refusals: own };
  const carried = mapTypes(type, (leaf) => (leaf.kind === 'timestamp_ns' ? TEXT : leaf));
  return { type: carried, value, refusals: own };
}

/** As PostgreSQL itself prints the usual values, so that what it sends back is the same bytes. */
function spelled(value: string, type: ScalarType): string {
  if (type.kind === 'blob') return String.raw`'\x' || lower(hex(${value}))`;
  if (type.kind === 'boolean') return `CASE ${value} WHEN true THEN 't' WHEN false THEN 'f' END`;
  if (type.kind === 'double' || type.kind === 'float') {
    const isWhole = `${value} = trunc(${value}) AND abs(${value}) < 1e15 AND NOT (${value} = 0 AND signbit(${value}))`;
    return `if(${isWhole}, ${value}::BIGINT::VARCHAR, ${asText(value, type)})`;
  }
  return type.kind === 'decimal' ? asText(value, type) : value;
}

/** A column's value for COPY, in DuckDB's SQL. */
export function toCopy({ name, type }: Member): string {
  if (isScalar(type)) return spelled(identifier(name), type);
  const items = mapLeaves(identifier(name), type, (item, leaf) => {
    const escaped = String.raw`replace(replace((${spelled(item, leaf)})::VARCHAR, '\', '\\'), '"', '\"')`;
    return `coalesce('"' || ${escaped} || '"', 'NULL')`;
  });
  return `CASE WHEN ${identifier(name)} IS NOT NULL THEN concat('{', array_to_string(${items}, ','), '}') END`;
}

/** What PostgreSQL is asked for, to read a column back. */
export function asked({ name, type }: Member): string {
  return isScalar(type) ? identifier(name) : `array_to_json(${identifier(name)}::text[])`;
}

/** The value of a field of COPY's text format, in DuckDB's SQL. No text of PostgreSQL's has a NUL of its own. */
export function fromCopy(field: string, type: ColumnType): string {
  const parsed = (text: string, leaf: ScalarType) =>
    leaf.kind === 'blob' ? `TRY(unhex(substr(${text}, 3)))` : fromText(text, leaf);
  if (isScalar(type) && !['text', 'json', 'blob'].includes(type.kind)) return parsed(field, type);
  const unescaped = Object.entries(ESCAPES).reduce(
    (text, [letter, code]) => `replace(${text}, '\\${letter}', chr(${code}))`,
    String.raw`replace(${field}, '\\', chr(0))`,
  );
  const text = `CASE WHEN contains(${field}, '\\') THEN replace(${unescaped}, chr(0), '\\') ELSE ${field} END`;
  return mapLeaves(isScalar(type) ? text : `from_json(${text}, '["VARCHAR"]')`, type, parsed);
}
