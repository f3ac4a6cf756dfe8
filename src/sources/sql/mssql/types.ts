import { decimalOf, type Meaning, meaning, type TypedColumn, textOfLength } from '../paged/column.ts';
import type { Texts } from '../paged/link.ts';

export interface MssqlColumn extends TypedColumn {
  /** In characters or bytes; absent for `max`. */
  length?: number;
  collation?: string;
}

const LONG = { isLong: true };
const SPATIAL = meaning('blob', undefined, { ...LONG, remark: "In SQL Server's own spatial format, with its SRID." });

const PLAIN: Record<string, Meaning> = {
  bit: meaning('boolean'),
  tinyint: meaning('utinyint', 'integer'),
  smallint: meaning('smallint', 'integer'),
  int: meaning('integer', 'integer'),
  bigint: meaning('bigint', 'integer'),
  money: decimalOf(19, 4),
  smallmoney: decimalOf(10, 4),
  real: meaning('float'),
  float: meaning('double'),
  date: meaning('date', 'date'),
  datetime: meaning('timestamp', 'timestamp'),
  smalldatetime: meaning('timestamp', 'timestamp'),
  uniqueidentifier: meaning('uuid', 'text'),
  rowversion: meaning('bigint', 'integer', { isVersion: true, remark: 'A rowversion, as a number.' }),
  text: meaning('varchar', undefined, LONG),
  ntext: meaning('varchar', undefined, LONG),
  xml: meaning('varchar', undefined, LONG),
  json: meaning('json', undefined, LONG),
  vector: meaning('varchar', undefined, LONG),
  image: meaning('blob', undefined, LONG),
  geometry: SPATIAL,
  geography: SPATIAL,
  hierarchyid: meaning('varchar', undefined, { remark: 'A hierarchyid, as its path.' }),
  sql_variant: meaning('varchar', undefined, { remark: 'A sql_variant, as the text of its value.' }),
};

/** The sizes that a declaration shows, and what it means. */
function sized(base: string, length: number | undefined, precision: number, scale: number): [string, Meaning] {
  const order = length ? 'text' : undefined;
  if (/^n?(var)?char$/.test(base))
    return [`(${length ?? 'max'})`, meaning(textOfLength(length), order, { isLong: !length })];
  if (/^(var)?binary$/.test(base)) return [`(${length ?? 'max'})`, meaning('blob', order, { isLong: !length })];
  if (base === 'decimal' || base === 'numeric') return [`(${precision},${scale})`, decimalOf(precision, scale)];
  if (base === 'time') return [`(${scale})`, meaning('time', undefined, { fraction: scale })];
  if (base === 'datetime2') return [`(${scale})`, meaning('timestamp', 'timestamp', { fraction: scale })];
  if (base === 'datetimeoffset') return [`(${scale})`, meaning('timestamptz', 'instant', { fraction: scale })];
  return ['', PLAIN[base] ?? { isUnreadable: true }];
}

export function columnOf([name, type, bytes, precision, scale, nullable, collation, description]: Texts): MssqlColumn {
  const base = type === 'timestamp' ? 'rowversion' : (type ?? '');
  const length = Number(bytes) > 0 ? Number(bytes) / (/^n(var)?char$/.test(base) ? 2 : 1) : undefined;
  const [sizes, means] = sized(base, length, Number(precision), Number(scale));
  return {
    name: name ?? '',
    base,
    declared: base + sizes,
    required: nullable === 'false',
    length,
    collation: collation ?? undefined,
    description: description || undefined,
    ...means,
  };
}
