import { type ColumnType, isScalar, type Member, type ScalarType, typeName } from '../model/column-type.ts';
import type { Carried, Refusal } from '../model/publisher.ts';
import { identifier, literal } from '../model/sql.ts';
import { shortestDouble } from '../promote/convert-number.ts';

export const TEXT: ScalarType = { kind: 'text' };
const JSON_TYPE: ScalarType = { kind: 'json' };

/** The columns that follow a table's own in the rows of a change. */
export const BOOKKEEPING: Member[] = [
  { name: '#digest', type: TEXT },
  { name: '#new', type: { kind: 'boolean' } },
];

export const member = (value: string, name: string) => `struct_extract(${value}, ${literal(name)})`;
const ITEM = '"#item"';

/** The same lists and structs around other scalars. One whose scalars stay is not built anew, which is slow. */
export function mapLeaves(value: string, type: ColumnType, leaf: (value: string, type: ScalarType) => string): string {
  if (isScalar(type)) return leaf(value, type);
  if (type.kind === 'list') {
    const item = mapLeaves(ITEM, type.element, leaf);
    return item === ITEM ? value : `list_transform(${value}, lambda ${ITEM}: ${item})`;
  }
  const members = type.members.map(({ name, type }) => ({ name, sql: mapLeaves(member(value, name), type, leaf) }));
  if (members.every(({ name, sql }) => sql === member(value, name))) return value;
  const packed = members.map(({ name, sql }) => `${identifier(name)} := ${sql}`);
  return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${packed.join(', ')}) END`;
}

export function mapTypes(type: ColumnType, leaf: (type: ScalarType) => ScalarType): ColumnType {
  if (isScalar(type)) return leaf(type);
  if (type.kind === 'list') return { kind: 'list', element: mapTypes(type.element, leaf) };
  return { kind: 'struct', members: type.members.map(({ name, type }) => ({ name, type: mapTypes(type, leaf) })) };
}

/** The refusals of every scalar in a value, at any depth. */
export function refusalsIn(
  value: string,
  type: ColumnType,
  leaf: (value: string, type: ScalarType) => Refusal[],
): Refusal[] {
  if (isScalar(type)) return leaf(value, type);
  if (type.kind === 'struct') return type.members.flatMap((one) => refusalsIn(member(value, one.name), one.type, leaf));
  return refusalsIn(ITEM, type.element, leaf).map(([condition, reason]) => [
    `list_contains(list_transform(${value}, lambda ${ITEM}: ${condition}), true)`,
    reason,
  ]);
}

/** Text from which `fromText` gives the very same value. DuckDB's own cast misprints some doubles. */
export function asText(value: string, type: ScalarType): string {
  if (type.kind === 'double') return `to_json(${value})::VARCHAR`;
  if (type.kind === 'float') return `to_json(${shortestDouble(value)})::VARCHAR`;
  if (type.kind === 'blob') return `to_base64(${value})`;
  // With no room for a whole digit, DuckDB prints 0.5 as .5.
  if (type.kind === 'decimal' && type.scale === type.precision) return `replace(${value}::VARCHAR, '.', '0.')`;
  return `${value}::VARCHAR`;
}

/** NULL for what somebody else wrote and is no value of the type. */
export function fromText(text: string, type: ScalarType): string {
  if (type.kind === 'text') return text;
  return type.kind === 'blob' ? `TRY(from_base64(${text}))` : `TRY_CAST(${text} AS ${typeName(type)})`;
}

/** JSON with every digit. What JSON has no number for, such as NaN, is a string. */
export function asJson(value: string, type: ColumnType): string {
  if (type.kind === 'list') {
    const items = `list_transform(${value}, lambda ${ITEM}: coalesce(${asJson(ITEM, type.element)}, 'null'))`;
    return `CASE WHEN ${value} IS NOT NULL THEN concat('[', array_to_string(${items}, ','), ']') END`;
  }
  if (type.kind === 'struct')
    return `CASE WHEN ${value} IS NOT NULL THEN ${asObject(type.members, (name) => member(value, name))} END`;
  const text = asText(value, type);
  // In valid JSON, a line break can only stand between tokens.
  if (type.kind === 'json') return `translate(${text}, chr(10) || chr(13), '  ')`;
  if (['boolean', 'integer', 'decimal'].includes(type.kind)) return text;
  const quoted = `to_json(${text})::VARCHAR`;
  return type.kind === 'double' || type.kind === 'float' ? `if(isfinite(${value}), ${text}, ${quoted})` : quoted;
}

export function asObject(members: { name: string; type: ColumnType }[], sqlFor = identifier): string {
  const entries = members.map(
    ({ name, type }, index) =>
      `${literal(`${index ? ',' : '{'}${JSON.stringify(name)}:`)}, coalesce(${asJson(sqlFor(name), type)}, 'null')`,
  );
  return `concat(${entries.join(', ')}, '}')`;
}

/** For a target that has no lists and structs. */
export function flattened(value: string, type: ColumnType): Carried {
  if (isScalar(type)) return { type, value, refusals: [] };
  return { type: JSON_TYPE, value: asJson(value, type), refusals: [] };
}

/** For Parquet and Delta, whose widest whole number has 38 digits. DuckDB would write a hugeint as a double. */
export function inParquet(value: string, type: ColumnType): Carried {
  const isHuge = (leaf: ScalarType) => leaf.kind === 'integer' && leaf.name === 'hugeint';
  const carried = mapTypes(type, (leaf) => (isHuge(leaf) ? { kind: 'decimal', precision: 38, scale: 0 } : leaf));
  const limit = `'${'9'.repeat(38)}'::HUGEINT`;
  return {
    type: carried,
    value: mapLeaves(value, type, (one, leaf) => (isHuge(leaf) ? `TRY_CAST(${one} AS DECIMAL(38,0))` : one)),
    refusals: refusalsIn(value, type, (one, leaf) =>
      isHuge(leaf) ? [[`${one} NOT BETWEEN -${limit} AND ${limit}`, 'has 39 digits, and Parquet holds 38']] : [],
    ),
  };
}

export function digitsOver(most: number, value: string): string {
  return `strlen(trim(replace(ltrim(${value}::VARCHAR, '-'), '.', ''), '0')) > ${most}`;
}

/** For a time or a timestamp. */
export function finerThanMilliseconds(value: string): string {
  return String.raw`regexp_matches(${value}::VARCHAR, '\.\d{4}')`;
}

export const columnList = (columns: { name: string }[]) => columns.map(({ name }) => identifier(name)).join(', ');

/** The condition that two relations' rows have the same key. */
export function sameKey(key: string[], left: string, right: string): string {
  return key.map((name) => `${left}.${identifier(name)} = ${right}.${identifier(name)}`).join(' AND ');
}
