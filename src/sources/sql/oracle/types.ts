import { decimalOf, type Meaning, meaning, type TypedColumn, textOfLength } from '../paged/column.ts';
import type { Result } from './wire.ts';

/** The scale of a FLOAT, and of a NUMBER that declares none. */
const FLOATING = -127;
const LONG = { isLong: true };
const INTERVAL = meaning('varchar', undefined, { remark: "An interval, in Oracle's own text." });

/** By the driver's name for the type. */
const PLAIN: Record<string, Meaning> = {
  BINARY_FLOAT: meaning('float'),
  BINARY_DOUBLE: meaning('double'),
  BOOLEAN: meaning('boolean'),
  DATE: meaning('timestamp', 'timestamp'),
  RAW: meaning('blob', 'text'),
  BLOB: meaning('blob', undefined, LONG),
  LONG_RAW: meaning('blob', undefined, LONG),
  CLOB: meaning('varchar', undefined, LONG),
  NCLOB: meaning('varchar', undefined, LONG),
  LONG: meaning('varchar', undefined, LONG),
  XMLTYPE: meaning('varchar', undefined, LONG),
  JSON: meaning('json', undefined, LONG),
  VECTOR: meaning('varchar', undefined, LONG),
  ROWID: meaning('varchar'),
  UROWID: meaning('varchar'),
  INTERVAL_YM: INTERVAL,
  INTERVAL_DS: INTERVAL,
};

function number(precision: number, scale: number): [string, Meaning] {
  // Most are identifiers, and cutting at whole numbers suits the others too.
  if (precision === 0) return ['NUMBER', { order: 'integer' }];
  if (scale === FLOATING) return [`FLOAT(${precision})`, { order: 'decimal' }];
  const whole = scale === 0 && precision <= 18 && meaning(precision <= 9 ? 'integer' : 'bigint', 'integer');
  return [`NUMBER(${precision},${scale})`, whole || decimalOf(precision, scale)];
}

function declaration(base: string, result: Result, length?: number): [string, Meaning] {
  const { dbTypeName = base, precision = 0, scale = 0 } = result;
  if (base === 'NUMBER') return number(precision, scale);
  if (/^N?(VAR)?CHAR$/.test(base)) return [dbTypeName, meaning(textOfLength(length), 'text')];
  if (!base.startsWith('TIMESTAMP')) return [dbTypeName, PLAIN[base] ?? { isUnreadable: true }];
  const more = { fraction: precision };
  return [
    dbTypeName.replace('TIMESTAMP', `TIMESTAMP(${precision})`),
    base === 'TIMESTAMP' ? meaning('timestamp', 'timestamp', more) : meaning('timestamptz', 'instant', more),
  ];
}

export function columnOf(result: Result, length?: number, description?: string): TypedColumn {
  const base = result.dbType?.name.replace('DB_TYPE_', '') ?? '';
  const [declared, means] = declaration(base, result, length);
  return { name: result.name, base, declared, required: result.nullable === false, description, ...means };
}
