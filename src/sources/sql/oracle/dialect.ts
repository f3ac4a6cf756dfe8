import { identifier, literal } from '../../../model/sql.ts';
import type { Dialect } from '../engine.ts';
import { hexFor, numberFor, stampFor, type TypedColumn } from '../paged/column.ts';

const SECONDS = 'YYYY-MM-DD HH24:MI:SS';
/** This many digests in hex fit in a VARCHAR2. */
const DIGESTS_AT_ONCE = 60;
const FIRST_DAY = "DATE '0001-01-01'";

/** The shortest text that has every digit. Below 1 it starts with the point. */
const digits = (value: string) => `TO_CHAR(${value}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')`;

/** YYYY shows no era. Joined to NULL, a text stays as it is. */
const dated = (value: string, format: string) =>
  `TO_CHAR(${value}, '${format}') || CASE WHEN EXTRACT(YEAR FROM ${value}) < 0 THEN ' BC' END`;

function text({ base }: TypedColumn, value: string): string {
  const clock = `${SECONDS}.FF9`;
  switch (base) {
    case 'NUMBER':
      return digits(value);
    case 'DATE':
      return dated(value, SECONDS);
    case 'TIMESTAMP':
      return dated(value, clock);
    case 'TIMESTAMP_TZ':
      return dated(value, `${clock}TZH:TZM`);
    case 'TIMESTAMP_LTZ':
      return dated(`SYS_EXTRACT_UTC(${value})`, `${clock}"+00:00"`);
    case 'INTERVAL_YM':
    case 'INTERVAL_DS':
      return `TO_CHAR(${value})`;
    case 'XMLTYPE':
      return `XMLSERIALIZE(CONTENT ${value} AS CLOB NO INDENT)`;
    case 'JSON':
      return `JSON_SERIALIZE(${value} RETURNING CLOB)`;
    case 'VECTOR':
      return `FROM_VECTOR(${value} RETURNING CLOB)`;
    default:
      return value;
  }
}

/** A statement passes through the database's character set, which may lack what a national column holds. */
function national(value: string): string {
  const escaped = value.replace(/[^ -[\]-~]/g, (unit) => `\\${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `UNISTR(${literal(escaped)})`;
}

function stampLiteral(column: TypedColumn, value: string): string {
  const { local, fraction, zone } = stampFor(column, value.replace(/ BC$/, ''));
  const signed = (value.endsWith(' BC') ? '-' : '') + local;
  // Beside a TIMESTAMP, a DATE column would be converted, and its index not used.
  if (column.base === 'DATE') return `TO_DATE('${signed}', 'S${SECONDS}')`;
  const stamp = signed + (fraction.slice(0, 10) || '.0');
  return column.order === 'instant'
    ? `TO_TIMESTAMP_TZ('${stamp} ${zone || '+00:00'}', 'S${SECONDS}.FF TZH:TZM')`
    : `TO_TIMESTAMP('${stamp}', 'S${SECONDS}.FF')`;
}

const digestOf = (value: string) => `RAWTOHEX(STANDARD_HASH(${value}, 'SHA256'))`;

function digestOfAll(digests: string[]): string {
  if (digests.length <= DIGESTS_AT_ONCE) return digestOf(digests.join(' || '));
  return digestOfAll([...digests.slice(DIGESTS_AT_ONCE), digestOfAll(digests.slice(0, DIGESTS_AT_ONCE))]);
}

export const dialect: Dialect<TypedColumn> = {
  identifier,
  text,
  literal(column, value) {
    if (column.base === 'NUMBER') return numberFor(column, value);
    if (column.base === 'RAW') return `HEXTORAW('${hexFor(column, value)}')`;
    if (column.order !== 'text') return stampLiteral(column, value);
    return column.base.startsWith('N') ? national(value) : literal(value);
  },
  isOrdinary: ({ name, base }) => (base === 'NUMBER' ? undefined : `${identifier(name)} >= ${FIRST_DAY}`),
  utcNow: `SELECT TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), '${SECONDS}.FF6') FROM DUAL`,
  /** An exact sum of 64 bits from each row's SHA-256. STANDARD_HASH takes no LOB. */
  checksum(texts, columns) {
    if (columns.some(({ isLong, base }) => isLong || /ROWID|BOOLEAN/.test(base))) return undefined;
    const row = digestOfAll(texts.map((value) => `NVL(${digestOf(value)}, '-')`));
    return `${digits('COUNT(*)')} || ':' || ${digits(`SUM(TO_NUMBER(SUBSTR(${row}, 1, 16), '${'X'.repeat(16)}'))`)}`;
  },
};
