import type { Dialect } from '../engine.ts';
import { hexFor, numberFor, stampFor } from '../paged/column.ts';
import type { MssqlColumn } from './types.ts';

const LONGEST_NVARCHAR = 4000;
const FIRST_DATETIME = '1753';
const CLOCK_TYPES = ['date', 'time', 'datetime', 'smalldatetime', 'datetime2', 'datetimeoffset'];

export const identifier = (name: string) => `[${name.replaceAll(']', ']]')}]`;

/** A backslash before a line break would join the lines, even in a string. */
export const literal = (text: string) => `N'${text.replaceAll("'", "''").replace(/\\(?=[\r\n])/g, "\\' + N'")}'`;

/** Style 121 is ISO with every digit, in any language. By default money keeps two decimals, and a float six digits. */
const styled = (value: string, style: number) => `CONVERT(varchar(48), ${value}, ${style})`;

function variantText(value: string): string {
  // Two variants of text differ if their collations do.
  const base = `CONVERT(nvarchar(128), SQL_VARIANT_PROPERTY(${value}, 'BaseType'))`;
  const when = (types: string, text: string) => `WHEN ${base} IN (${types}) THEN ${text}`;
  return `CASE ${[
    ...CLOCK_TYPES.map((type) => when(`'${type}'`, styled(`CONVERT(${type}, ${value})`, 121))),
    when("'money', 'smallmoney'", styled(`CONVERT(money, ${value})`, 2)),
    when("'float', 'real'", styled(`CONVERT(float, ${value})`, 3)),
    when("'binary', 'varbinary'", `'\\x' + CONVERT(varchar(max), CONVERT(varbinary(8000), ${value}), 2)`),
  ].join(' ')} ELSE CONVERT(nvarchar(max), ${value}) END`;
}

function text({ base, type, length }: MssqlColumn, value: string): string {
  switch (base) {
    case 'nchar':
    case 'nvarchar':
    case 'real':
    case 'float':
    case 'bit':
    case 'binary':
    case 'varbinary':
      return value;
    // The server knows every code page, and the driver only some.
    case 'char':
    case 'varchar':
      return `CONVERT(nvarchar(${length && length <= LONGEST_NVARCHAR ? LONGEST_NVARCHAR : 'max'}), ${value})`;
    case 'money':
    case 'smallmoney':
      return styled(value, 2);
    case 'datetimeoffset':
      return `REPLACE(REPLACE(${styled(value, 121)}, ' +', '+'), ' -', '-')`;
    case 'rowversion':
      return `CONVERT(varchar(20), CONVERT(bigint, ${value}))`;
    case 'uniqueidentifier':
      return `LOWER(CONVERT(char(36), ${value}))`;
    case 'hierarchyid':
      return `CONVERT(nvarchar(4000), ${value})`;
    case 'sql_variant':
      return variantText(value);
  }
  if (type?.kind === 'blob') return `CONVERT(varbinary(max), ${value})`;
  if (type?.kind === 'text' || type?.kind === 'json') return `CONVERT(nvarchar(max), ${value})`;
  return /date|time/.test(base) ? styled(value, 121) : `CONVERT(varchar(48), ${value})`;
}

function stampLiteral(column: MssqlColumn, value: string): string {
  const { local, fraction, zone } = stampFor(column, value);
  const stamp = local + fraction.slice(0, 8);
  if (column.base === 'date') return `CAST('${local.slice(0, 10)}' AS date)`;
  if (column.base === 'datetimeoffset') return `CAST('${stamp}${zone || '+00:00'}' AS datetimeoffset)`;
  // Only datetime2 reads this in every language. A datetime's .007 is .00666…, which no datetime2 equals.
  const exact = `CAST('${stamp}' AS datetime2)`;
  return column.base === 'datetime2' || local < FIRST_DATETIME ? exact : `CAST(${exact} AS datetime)`;
}

export const dialect: Dialect<MssqlColumn> = {
  identifier,
  text,
  literal(column, value) {
    const { base, order, collation } = column;
    // Bytes have no sign, so a lookback that goes below zero would lie above every row.
    if (base === 'rowversion')
      return `CONVERT(binary(8), CAST(${value.startsWith('-') ? 0 : numberFor(column, value)} AS bigint))`;
    if (order === 'integer' || order === 'decimal') return numberFor(column, value);
    if (order !== 'text') return stampLiteral(column, value);
    if (base.endsWith('binary')) return `0x${hexFor(column, value)}`;
    if (base === 'uniqueidentifier') return `CAST(${literal(value)} AS uniqueidentifier)`;
    // Beside Unicode, a varchar sorts in another order than its index.
    return base.startsWith('n') ? literal(value) : `CAST((${literal(value)}) COLLATE ${collation} AS varchar(8000))`;
  },
  /** See `NOTE_OPEN_VERSIONS`. */
  isOrdinary: ({ name, isVersion }) =>
    isVersion ? `${identifier(name)} < CONVERT(binary(8), CONTEXT_INFO())` : undefined,
  utcNow: `SELECT ${styled('SYSUTCDATETIME()', 121)}`,
  /** An exact sum of 64 bits from each row's SHA-256. CHECKSUM_AGG is a weak XOR, in which equal rows cancel out. */
  checksum(texts) {
    const parts = texts.map(
      (value) => `COALESCE(CONVERT(binary(8), DATALENGTH(${value})) + CONVERT(varbinary(max), ${value}), 0xFF)`,
    );
    const number = `CONVERT(bigint, SUBSTRING(HASHBYTES('SHA2_256', ${parts.join(' + ')}), 1, 8))`;
    return `CONCAT(COUNT_BIG(*), ':', SUM(CONVERT(decimal(38, 0), ${number})))`;
  },
};
