import { type Dialect, typesBy } from './dialect.ts';

const literal = (text: string) => `N'${text.replaceAll("'", "''")}'`;
const LONG_TEXT = 'nvarchar(max)';

export const mssql: Dialect = {
  quote: (name) => `[${name.replaceAll(']', ']]')}]`,
  literal,
  maxNameBytes: 128,
  // `#` starts a temporary table, and sqlcmd acts on `$(name)` and on a line that says GO, even inside a name.
  legal: (name) => name.replace(/^#|\$(?=\()|\p{Cc}|\s$/gu, '_'),
  maxColumns: 1024,
  type: typesBy({
    boolean: 'bit',
    tinyint: 'smallint',
    smallint: 'smallint',
    integer: 'int',
    bigint: 'bigint',
    hugeint: 'varchar(40)',
    utinyint: 'tinyint',
    usmallint: 'int',
    uinteger: 'bigint',
    ubigint: 'decimal(20,0)',
    decimal: (precision, scale) => `decimal(${precision},${scale})`,
    float: 'real',
    double: 'float(53)',
    // Its lengths count UTF-16 units, of which a character may take two.
    text: (length) => (length && length <= 2000 ? `nvarchar(${2 * length})` : LONG_TEXT),
    date: 'date',
    time: 'time(6)',
    timestamp: 'datetime2(6)',
    timestamp_ns: 'varchar(29)',
    timestamptz: 'datetimeoffset(6)',
    uuid: 'uniqueidentifier',
    blob: 'varbinary(max)',
    json: LONG_TEXT,
    list: LONG_TEXT,
    struct: LONG_TEXT,
  }),
  createSchema: (quoted, name) => `IF SCHEMA_ID(${literal(name)}) IS NULL EXEC(${literal(`CREATE SCHEMA ${quoted}`)})`,
  createTable: (qualified) => `IF OBJECT_ID(${literal(qualified)}, N'U') IS NULL\nCREATE TABLE ${qualified}`,
  createView: 'CREATE OR ALTER VIEW',
  end: ';\nGO',
  live: '_deleted = 0',
  // The usual collations ignore case, and all ignore trailing spaces.
  exactly: (quoted, { kind }) =>
    kind === 'text' ? `${quoted} COLLATE Latin1_General_100_BIN2, DATALENGTH(${quoted})` : quoted,
};
