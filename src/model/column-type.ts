import { identifier } from './sql.ts';

const INTEGERS = [
  'tinyint',
  'smallint',
  'integer',
  'bigint',
  'hugeint',
  'utinyint',
  'usmallint',
  'uinteger',
  'ubigint',
] as const;
const PLAIN = [
  'boolean',
  'float',
  'double',
  'date',
  'time',
  'timestamp',
  'timestamp_ns',
  'timestamptz',
  'uuid',
  'blob',
  'json',
] as const;

export type ScalarType =
  | { kind: (typeof PLAIN)[number] }
  | { kind: 'integer'; name: (typeof INTEGERS)[number] }
  | { kind: 'decimal'; precision: number; scale: number }
  | { kind: 'text'; maxLength?: number };

export interface Member {
  name: string;
  type: ColumnType;
}

export type ColumnType = ScalarType | { kind: 'list'; element: ColumnType } | { kind: 'struct'; members: Member[] };

/** How many structs and lists may lie inside each other. */
export const MAX_NESTING = 8;
/** Past this many members, bootstrap keeps an object as JSON. */
export const MOST_MEMBERS = 100;

/** An integer or a decimal. */
export type ExactType = Extract<ScalarType, { kind: 'integer' | 'decimal' }>;

export const TYPE_NAMES = [...INTEGERS, ...PLAIN, 'varchar', 'decimal(p,s)'];
export const MAX_PRECISION = 38;

const SYNONYMS = new Map(
  Object.entries({
    varchar: 'text|string|char|character|character varying|nvarchar|nchar|varchar2',
    smallint: 'int2',
    integer: 'int|int4|int32',
    bigint: 'int8|int64|long',
    decimal: 'numeric|number',
    float: 'real|float4',
    double: 'float8|double precision',
    boolean: 'bool',
    timestamp: 'datetime|timestamp without time zone|timestamp_ntz',
    timestamptz: 'timestamp with time zone|timestamp_tz',
    time: 'time without time zone',
    blob: 'bytea|binary|varbinary',
    json: 'jsonb',
  }).flatMap(([name, others]) => others.split('|').map((other) => [other, name] as const)),
);

/** Reads a contract's `physicalType`, and all that `typeName` writes. */
export function parseType(text: string): ColumnType | undefined {
  const spelled = text.trim();
  if (spelled.endsWith('[]')) {
    const element = parseType(spelled.slice(0, -2));
    return element && { kind: 'list', element };
  }
  const [, inner] = /^struct\((.+)\)$/is.exec(spelled) ?? [];
  if (inner === undefined) return parseScalar(spelled.toLowerCase().replace(/\s+/g, ' '));
  const members = splitMembers(inner).map(([name, type]) => ({ name, type: parseType(type) }));
  return members.every((member): member is Member => member.type !== undefined)
    ? { kind: 'struct', members }
    : undefined;
}

/** The names and the types' spellings in `a integer, "b c" struct(d date)`. */
export function splitMembers(text: string): [name: string, type: string][] {
  const members = [''];
  let depth = 0;
  for (const token of text.match(/"[^"]*"|'[^']*'|./gs) ?? []) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && depth === 0) members.push('');
    else members[members.length - 1] += token;
  }
  return members.map((member) => {
    const [, quoted, bare = '', type = ''] = /^\s*(?:"((?:[^"]|"")*)"|(\S+))\s+(.*)$/s.exec(member) ?? [];
    return [quoted?.replaceAll('""', '"') ?? bare, type];
  });
}

function parseScalar(spelled: string): ScalarType | undefined {
  const [, word = '', first, second] = /^([a-z\d_ ]+?) ?(?:\( ?(\d+) ?(?:, ?(\d+) ?)?\))?$/.exec(spelled) ?? [];
  const name = SYNONYMS.get(word) ?? word;
  if (name === 'decimal') {
    const [precision, scale] = [Number(first), Number(second ?? 0)];
    const fits = precision >= 1 && precision <= MAX_PRECISION && scale <= precision;
    return fits ? { kind: 'decimal', precision, scale } : undefined;
  }
  if (second !== undefined) return undefined;
  if (name === 'varchar') return first ? { kind: 'text', maxLength: Number(first) } : { kind: 'text' };
  if (first !== undefined && !(name.startsWith('time') && Number(first) <= 6)) return undefined;
  const integer = INTEGERS.find((known) => known === name);
  if (integer) return { kind: 'integer', name: integer };
  const kind = PLAIN.find((known) => known === name);
  return kind && { kind };
}

/** The type as a contract spells it, which DuckDB also reads. */
export function typeName(type: ColumnType): string {
  switch (type.kind) {
    case 'list':
      return `${typeName(type.element)}[]`;
    case 'struct':
      return `struct(${type.members.map((member) => `${identifier(member.name)} ${typeName(member.type)}`).join(', ')})`;
    case 'integer':
      return type.name;
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'text':
      return type.maxLength === undefined ? 'varchar' : `varchar(${type.maxLength})`;
    default:
      return type.kind;
  }
}

const LOGICAL_TYPES = {
  boolean: 'boolean',
  integer: 'integer',
  decimal: 'number',
  float: 'number',
  double: 'number',
  text: 'string',
  uuid: 'string',
  blob: 'string',
  date: 'date',
  time: 'time',
  timestamp: 'timestamp',
  timestamp_ns: 'timestamp',
  timestamptz: 'timestamp',
  json: 'object',
  struct: 'object',
  list: 'array',
} as const;

export type LogicalType = (typeof LOGICAL_TYPES)[ColumnType['kind']];

export function logicalTypeOf(type: ColumnType): LogicalType {
  return LOGICAL_TYPES[type.kind];
}

export function isScalar(type: ColumnType): type is ScalarType {
  return type.kind !== 'list' && type.kind !== 'struct';
}

/** A scalar, or a list of them. */
export function isFlat(type: ColumnType): boolean {
  return isScalar(type.kind === 'list' ? type.element : type);
}

/** Its values land as JSON. */
export function isNested(type: ColumnType): boolean {
  return type.kind === 'json' || !isScalar(type);
}

/** What a list holds, under however many lists. Any other type is its own. */
export function innermost(type: ColumnType): ColumnType {
  return type.kind === 'list' ? innermost(type.element) : type;
}

export function isNumeric(type: ColumnType): boolean {
  return ['integer', 'number'].includes(logicalTypeOf(type));
}

export function isExact(type: ColumnType): type is ExactType {
  return type.kind === 'integer' || type.kind === 'decimal';
}

export function scaleOf(type: ExactType): number {
  return type.kind === 'decimal' ? type.scale : 0;
}

/** The least and the greatest value, counted in the type's last decimal place. */
export function rangeOf(type: ExactType): [least: bigint, most: bigint] {
  if (type.kind === 'decimal') return [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n];
  const bits = 8 << INTEGERS.findIndex((signed) => type.name.endsWith(signed));
  const least = type.name.startsWith('u') ? 0n : -(2n ** BigInt(bits - 1));
  return [least, least + 2n ** BigInt(bits) - 1n];
}

/** A date or a timestamp. */
export function isDated(type: ColumnType): boolean {
  return ['date', 'timestamp'].includes(logicalTypeOf(type));
}
