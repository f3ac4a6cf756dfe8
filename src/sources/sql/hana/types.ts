import { MAX_PRECISION } from '../../../model/column-type.ts';
import { decimalOf, type Meaning, meaning, type TypedColumn, textOfLength } from '../paged/column.ts';
import type { Texts } from '../paged/link.ts';

const LONG = { isLong: true };
const DATED = { mayBeBlank: true };
const SPATIAL = meaning('blob', undefined, { ...LONG, remark: 'A geometry, as EWKB.' });

const PLAIN: Record<string, Meaning> = {
  BOOLEAN: meaning('boolean'),
  TINYINT: meaning('utinyint', 'integer'),
  SMALLINT: meaning('smallint', 'integer'),
  INTEGER: meaning('integer', 'integer'),
  BIGINT: meaning('bigint', 'integer'),
  SMALLDECIMAL: { order: 'decimal' },
  REAL: meaning('float'),
  DOUBLE: meaning('double'),
  DATE: meaning('date', 'date', DATED),
  TIME: meaning('time', undefined, DATED),
  SECONDDATE: meaning('timestamp', 'timestamp', DATED),
  TIMESTAMP: meaning('timestamp', 'timestamp', { ...DATED, fraction: 7 }),
  // It sorts numbers before letters, which a comparison with text does not.
  ALPHANUM: meaning('varchar'),
  SHORTTEXT: meaning('varchar'),
  BINARY: meaning('blob', 'text'),
  VARBINARY: meaning('blob', 'text'),
  BLOB: meaning('blob', undefined, LONG),
  CLOB: meaning('varchar', undefined, LONG),
  NCLOB: meaning('varchar', undefined, LONG),
  TEXT: meaning('varchar', undefined, LONG),
  BINTEXT: meaning('varchar', undefined, LONG),
  REAL_VECTOR: meaning('varchar', undefined, LONG),
  ST_GEOMETRY: SPATIAL,
  ST_POINT: SPATIAL,
};

/** The protocol's type codes, which are all that a query has. */
const CODES = {
  TINYINT: [1],
  SMALLINT: [2],
  INTEGER: [3],
  BIGINT: [4],
  DECIMAL: [5],
  REAL: [6],
  DOUBLE: [7],
  NVARCHAR: [8, 9, 10, 11, 29, 30, 35, 52],
  VARBINARY: [12, 13, 33],
  DATE: [14],
  TIME: [15],
  TIMESTAMP: [16],
  NCLOB: [25, 26, 32, 51, 53],
  BLOB: [27, 31],
  BOOLEAN: [28],
};

export function baseOf({ dataType = 0 }: { dataType?: number } = {}): string {
  return Object.entries(CODES).find(([, codes]) => codes.includes(dataType))?.[0] ?? `type ${dataType}`;
}

function declaration(base: string, length: number, scale: number): [string, Meaning] {
  if (/^N?(VAR)?CHAR$/.test(base)) return [`${base}(${length})`, meaning(textOfLength(length), 'text')];
  if (base !== 'DECIMAL') return [base, PLAIN[base] ?? { isUnreadable: true }];
  // A floating decimal has no scale in the catalog, and 32767 in a result.
  return scale <= MAX_PRECISION
    ? [`${base}(${length},${scale})`, decimalOf(length, scale)]
    : [base, { order: 'decimal' }];
}

export function columnOf([name, type, length, scale, nullable, description]: Texts): TypedColumn {
  const base = type ?? '';
  const [declared, means] = declaration(base, Number(length), Number(scale ?? Infinity));
  const required = nullable === 'FALSE';
  return { name: name ?? '', base, declared, required, description: description || undefined, ...means };
}
