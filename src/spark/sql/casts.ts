import {
  type ColumnType,
  type ExactType,
  isExact,
  isNumeric,
  rangeOf,
  scaleOf,
  typeName,
} from '../../model/column-type.ts';
import { floatText } from './floats.ts';
import { BIGINT, lambda, once, refuse, refused, sparkType, TEXT, type Term } from './term.ts';
import { momentText, toDate, toInstant, toNanoseconds, toTime, wallClock } from './times.ts';

/** A value as DuckDB prints it. */
export function textOf({ sql, type }: Term): string {
  switch (type?.kind) {
    case undefined:
    case 'integer':
    case 'boolean':
      return `string(${sql})`;
    case 'decimal':
      return type.precision === type.scale ? `replace(string(${sql}), '0.', '.')` : `string(${sql})`;
    case 'float':
    case 'double':
      return floatText(sql, type.kind, 'text');
    case 'date':
    case 'timestamp':
      return momentText(sql);
    case 'timestamptz':
      return `(${momentText(sql)} || '+00')`;
    case 'blob':
      return `array_join(transform(regexp_extract_all(hex(${sql}), '..', 0), ${lambda(byteText)}), '')`;
    case 'list':
    case 'struct':
      return refuse(`the text of a ${typeName(type)}`);
    default:
      return sql;
  }
}

const byteText = (hex: string) =>
  `IF(${hex} BETWEEN '20' AND '7E' AND ${hex} NOT IN ('22', '27', '5C'), string(unhex(${hex})), '\\\\x' || ${hex})`;

/** By way of a decimal, which rounds a fraction as DuckDB does. */
function toExact(text: string, type: ExactType): string {
  if (type.kind === 'decimal') return `try_cast(${text} AS ${sparkType(type)})`;
  const whole = (digits: string) => `try_cast(${digits} AS DECIMAL(38,0))`;
  if (type.name === 'hugeint') {
    const tooLong = (digits: string) =>
      `CASE WHEN abs(try_cast(${digits} AS DOUBLE)) < 1.71e38 THEN ${refused('a hugeint of 39 digits')} END`;
    return once(text, (digits) => `coalesce(${whole(digits)}, ${tooLong(digits)})`);
  }
  const narrowed = (number: string) => `try_cast(${number} AS ${sparkType(type)})`;
  if (!type.name.startsWith('u')) return narrowed(whole(text));
  return once(whole(text), (n) => `CASE WHEN ${n} BETWEEN 0 AND ${rangeOf(type)[1]} THEN ${narrowed(n)} END`);
}

function toUuid(text: string): string {
  const grouped = `regexp_replace(lower(translate(${text}, '{}-', '')), '(.{8})(.{4})(.{4})(.{4})(.{12})', '$1-$2-$3-$4-$5')`;
  return `CASE WHEN startswith(${text}, '{') = endswith(${text}, '}') THEN ${grouped} END`;
}

function fromText(text: string, type: ColumnType): string | undefined {
  if (isExact(type)) return toExact(text, type);
  const simple = () => `try_cast(${text} AS ${sparkType(type)})`;
  const casts: Partial<Record<ColumnType['kind'], () => string>> = {
    boolean: simple,
    float: simple,
    double: simple,
    json: () => text,
    uuid: () => once(text, toUuid),
    date: () => toDate(text),
    time: () => toTime(text),
    timestamp: () => wallClock(toInstant(text)),
    timestamptz: () => toInstant(text),
    timestamp_ns: () => toNanoseconds(text),
  };
  return casts[type.kind]?.();
}

/** A constant may be a user's, and has passed no pattern of promote's. */
function plainSpelling(type: ColumnType): RegExp | undefined {
  if (isExact(type)) return new RegExp(String.raw`^-?\d+${scaleOf(type) ? `(\\.\\d{1,${scaleOf(type)}})?` : ''}$`);
  if (isNumeric(type)) return /^-?(\d+(\.\d+)?(e[+-]?\d+)?|Infinity)$/;
  const [day, clock] = [String.raw`\d{4}-\d\d-\d\d`, String.raw`\d\d:\d\d(:\d\d(\.\d+)?)?`];
  const spellings: Partial<Record<ColumnType['kind'], string>> = {
    boolean: 'true|false',
    uuid: String.raw`[\da-f-]{36}`,
    date: day,
    time: clock,
    timestamp: `${day}([ T]${clock})?`,
    timestamp_ns: `${day}([ T]${clock})?`,
    timestamptz: String.raw`${day}([ T]${clock}(Z|[+-]\d\d(:?\d\d)?)?)?`,
  };
  return new RegExp(`^(${spellings[type.kind] ?? '(?!)'})$`, 'i');
}

const isMoment = ({ kind }: ColumnType) => ['date', 'timestamp', 'timestamptz'].includes(kind);

function converted(term: Term, to: ColumnType): string | undefined {
  const { sql, type: from } = term;
  const plain = `CAST(${sql} AS ${sparkType(to)})`;
  if (!from || sql === 'array()') return plain;
  if (typeName(from) === typeName(to)) return sql;
  if (to.kind === 'text') return textOf(term);
  if (from.kind === 'text' && term.constant !== undefined && !plainSpelling(to)?.test(term.constant))
    refuse(`${JSON.stringify(term.constant)} as ${typeName(to)}`);
  if (from.kind === 'text') return fromText(sql, to);
  if (from.kind === 'list' && to.kind === 'list') {
    if (isNumeric(from.element) && isNumeric(to.element)) return plain;
    return `transform(${sql}, ${lambda((item) => cast({ sql: item, type: from.element }, to.element).sql)})`;
  }
  if ((isNumeric(from) || from.kind === 'boolean') && isNumeric(to)) return plain;
  if (isMoment(from) && isMoment(to)) return plain;
  if (from.kind === 'timestamp_ns' && to.kind === 'timestamp') return plain;
  if (isMoment(from) && to.kind === 'timestamp_ns') return toNanoseconds(`string(${sql})`);
  if (from.kind === 'timestamp' && to.kind === 'time') return `substr(string(${sql}), 12)`;
  return undefined;
}

/**
 * A cast from text is exact for the spellings that promote lets through to it. It gives NULL where it fails, be it a
 * CAST or a TRY_CAST.
 */
export function cast(term: Term, type: ColumnType): Term {
  const sql = converted(term, type) ?? refuse(`a cast from ${term.type && typeName(term.type)} to ${typeName(type)}`);
  return { sql, type };
}

const RANKS = ['json', 'text', 'integer', 'decimal', 'float', 'double', 'date', 'timestamp', 'timestamptz'];

function wider(one: ColumnType, other: ColumnType): ColumnType {
  if (typeName(one) === typeName(other)) return one;
  if (one.kind === 'list' && other.kind === 'list') return { kind: 'list', element: wider(one.element, other.element) };
  if (one.kind === 'integer' && other.kind === 'integer')
    return [one, other].find((type) => sparkType(type).startsWith('DECIMAL')) ?? BIGINT;
  const families = [isNumeric, isMoment, ({ kind }: ColumnType) => kind === 'text' || kind === 'json'];
  if (!families.some((has) => has(one) && has(other))) refuse(`mixing ${typeName(one)} and ${typeName(other)}`);
  return RANKS.indexOf(one.kind) < RANKS.indexOf(other.kind) ? other : one;
}

/** Brings values to one type, as DuckDB does for a comparison or for the branches of a CASE. */
export function unified(terms: Term[]): { sqls: string[]; type?: ColumnType } {
  const isSpelled = (term: Term) => term.constant !== undefined && term.type === TEXT;
  const firm = terms.filter((term) => term.type && !isSpelled(term));
  const types = (firm.length ? firm : terms).flatMap(({ type }) => type ?? []);
  const type = types.length ? types.reduce(wider) : undefined;
  // Spark widens exact numbers itself, and without loss.
  const asItIs = (term: Term) => !type || !term.type || (isExact(type) && isExact(term.type));
  return { sqls: terms.map((term) => (type && !asItIs(term) ? cast(term, type) : term).sql), type };
}
