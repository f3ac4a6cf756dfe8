import { identifier } from '../../../model/sql.ts';
import type { Dialect } from '../engine.ts';
import { hexFor, numberFor, stampFor, type TypedColumn } from '../paged/column.ts';

const SECONDS = 'YYYY-MM-DD HH24:MI:SS';
/** Named in full, as a session can change the default ones. */
const FORMATS: Record<string, string> = {
  DATE: 'YYYY-MM-DD',
  TIME: 'HH24:MI:SS',
  SECONDDATE: SECONDS,
  TIMESTAMP: `${SECONDS}.FF7`,
};
/** The driver gives these exactly, and the server's text of a double is shorter than its value. */
const AS_STORED = ['BOOLEAN', 'REAL', 'DOUBLE', 'BINARY', 'VARBINARY', 'BLOB', 'NCLOB', 'NVARCHAR'];
/** Selected as they are, these are NCLOBs. */
const SEARCHABLE = ['TEXT', 'BINTEXT'];

export const literal = (text: string) => `N'${text.replaceAll("'", "''")}'`;

const isDated = ({ base }: TypedColumn) => base in FORMATS;
const firstDay = "TO_DATE('0001-01-01', 'YYYY-MM-DD')";

function stampLiteral(column: TypedColumn, value: string): string {
  // The empty date lies below all others.
  if (value === '' || value.startsWith('0000-')) return "''";
  const { local, fraction } = stampFor(column, value);
  const stamp = { DATE: local.slice(0, 10), SECONDDATE: local }[column.base];
  return `TO_${column.base}('${stamp ?? `${local}.${fraction.slice(1, 8).padEnd(7, '0')}`}', '${FORMATS[column.base]}')`;
}

export const dialect: Dialect<TypedColumn> = {
  identifier,
  text({ base, isLong }, value) {
    if (AS_STORED.includes(base) || SEARCHABLE.includes(base)) return value;
    if (base.startsWith('ST_')) return `${value}.ST_AsEWKB()`;
    if (isLong) return `TO_NCLOB(${value})`;
    return `TO_NVARCHAR(${value}${FORMATS[base] ? `, '${FORMATS[base]}'` : ''})`;
  },
  literal(column, value) {
    if (isDated(column)) return stampLiteral(column, value);
    // With an exponent, a bare number would be a double.
    if (column.order !== 'text') return /e/i.test(numberFor(column, value)) ? `TO_DECIMAL('${value}')` : value;
    return column.base.endsWith('BINARY') ? `X'${hexFor(column, value)}'` : literal(value);
  },
  isUnset: (column) =>
    isDated(column) ? `${identifier(column.name)} IS NULL OR ${identifier(column.name)} < ${firstDay}` : undefined,
  isOrdinary: (column) => (isDated(column) ? `${identifier(column.name)} >= ${firstDay}` : undefined),
  utcNow: `SELECT TO_NVARCHAR(CURRENT_UTCTIMESTAMP, '${FORMATS.TIMESTAMP}') FROM SYS.DUMMY`,
  /** An exact sum of 60 bits from each row's SHA-256, where the server has every value as exact text. */
  checksum(texts, columns) {
    if (columns.some(({ base, isLong }) => isLong || ['BOOLEAN', 'REAL', 'DOUBLE'].includes(base))) return undefined;
    const parts = texts.map((text, index) => {
      const value = columns[index]?.type?.kind === 'blob' ? `BINTOHEX(${text})` : text;
      return `TO_BINARY(IFNULL(TO_NVARCHAR(LENGTH(${value})) || ':' || ${value}, '-'))`;
    });
    const number = `HEXTONUM(LEFT(BINTOHEX(HASH_SHA256(${parts.join(', ')})), 15))`;
    return `TO_NVARCHAR(COUNT(*)) || ':' || IFNULL(TO_NVARCHAR(SUM(TO_DECIMAL(${number}, 38, 0))), '')`;
  },
};
