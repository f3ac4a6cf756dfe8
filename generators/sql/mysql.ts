import { backslashLiteral, backticked, type Dialect, typesBy } from './dialect.ts';

const ROW_BYTES = 65_535;
/** Half an InnoDB page, less a row's own header. */
const PAGE_BYTES = 8100;
/** What a value that InnoDB may move off the page still takes on it. */
const POINTER_BYTES = 41;
const STRICT = '@@SESSION.innodb_strict_mode';

/** At most; and without the values that are stored apart from the row. */
function bytesOf(type: string): number {
  const [, name, length] = /^(\w+)(?:\((\d+))?/.exec(type) ?? [];
  if (name === 'varchar' || name === 'char') return 4 * Number(length) + 2;
  if (name === 'decimal') return Math.ceil(Number(length) / 2) + 2;
  return isApart(type) ? 12 : 8;
}

const isApart = (type: string) => /^(long|json)/.test(type);
const bytesOnPage = (type: string) => (isApart(type) || bytesOf(type) > 257 ? POINTER_BYTES : bytesOf(type));

/** Turns the longest varchars into longtext, first for the server's limit on a row and then for InnoDB's. */
function fitRow(given: string[]): ReturnType<NonNullable<Dialect['fitRow']>> {
  const types = [...given];
  const squeeze = (size: (type: string) => number, limit: number) => {
    let excess = types.reduce((sum, type) => sum + size(type), Math.ceil(types.length / 8)) - limit;
    if (excess <= 0) return true;
    const savings = types.map((type, index) => ({ index, bytes: size(type) - size('longtext') }));
    for (const { index, bytes } of savings.sort((a, b) => b.bytes - a.bytes)) {
      if (excess <= 0 || bytes <= 0 || !types[index]?.startsWith('varchar')) continue;
      types[index] = 'longtext';
      excess -= bytes;
    }
    return excess <= 0;
  };
  squeeze(bytesOf, ROW_BYTES);
  if (squeeze(bytesOnPage, PAGE_BYTES)) return { types };
  return {
    types,
    before: `-- A row with all its texts long would not fit a page, and is refused when it is inserted.
SET @das_strict = ${STRICT}, ${STRICT} = OFF`,
    after: `SET ${STRICT} = @das_strict`,
  };
}

export const mysql: Dialect = {
  quote: backticked,
  literal: backslashLiteral,
  maxNameBytes: 64,
  legal: (name) => name.replace(/[\0\u{10000}-\u{10ffff}]|\s$/gu, '_'),
  maxColumns: 1017,
  type: typesBy({
    boolean: 'boolean',
    tinyint: 'tinyint',
    smallint: 'smallint',
    integer: 'int',
    bigint: 'bigint',
    hugeint: 'decimal(39,0)',
    utinyint: 'tinyint unsigned',
    usmallint: 'smallint unsigned',
    uinteger: 'int unsigned',
    ubigint: 'bigint unsigned',
    decimal: (precision, scale) => (scale <= 30 ? `decimal(${precision},${scale})` : 'varchar(41)'),
    // A float is read back with six digits only.
    float: 'double',
    double: 'double',
    text: (length) => (length && length <= 16_000 ? `varchar(${length})` : 'longtext'),
    date: 'date',
    time: 'time(6)',
    timestamp: 'datetime(6)',
    timestamp_ns: 'varchar(29)',
    timestamptz: 'datetime(6)',
    uuid: 'char(36)',
    blob: 'longblob',
    // MySQL's json keeps a long decimal as a double.
    json: 'longtext',
    list: 'json',
    struct: 'json',
  }),
  fitRow,
  tableOptions: ' ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin',
  // Even this collation ignores trailing spaces, and a sort looks only at the start of a long value.
  exactly: (quoted, { kind }) => (['text', 'blob', 'json'].includes(kind) ? `sha2(${quoted}, 256)` : quoted),
};
