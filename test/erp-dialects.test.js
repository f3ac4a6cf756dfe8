import { expect, test } from 'vitest';
import { dialect as hana } from '../src/sources/sql/hana/dialect.ts';
import { columnOf as hanaColumn } from '../src/sources/sql/hana/types.ts';
import { dialect as mssql } from '../src/sources/sql/mssql/dialect.ts';
import { columnOf as mssqlColumn } from '../src/sources/sql/mssql/types.ts';
import { dialect as oracle } from '../src/sources/sql/oracle/dialect.ts';
import { columnOf as oracleColumn } from '../src/sources/sql/oracle/types.ts';
import { ENGINES } from './stand-ins/catalogs.js';

const DIALECTS = { mssql, oracle, hana };
const COLUMNS = {
  mssql: (type) => mssqlColumn(ENGINES.mssql.column('C', type)),
  oracle: (type) => oracleColumn(ENGINES.oracle.result('C', type)),
  hana: (type) => hanaColumn(ENGINES.hana.column('C', type)),
};
const literal = (engine, type, text) => DIALECTS[engine].literal(COLUMNS[engine](type), text);

test.each([
  ['mssql', ['datetime'], '2026-01-02 08:00:00.007', "CAST(CAST('2026-01-02 08:00:00.007' AS datetime2) AS datetime)"],
  ['mssql', ['datetime'], '0001-01-01', "CAST('0001-01-01 00:00:00' AS datetime2)"],
  ['mssql', ['datetime2', 8, 27, 7], '2026-01-02T08:00:00.1234567', "CAST('2026-01-02 08:00:00.1234567' AS datetime2)"],
  ['mssql', ['datetimeoffset'], '2026-01-02 08:00Z', "CAST('2026-01-02 08:00:00+00:00' AS datetimeoffset)"],
  ['mssql', ['varchar', 9], "l'é", "CAST((N'l''é') COLLATE Latin1_General_CI_AS AS varchar(8000))"],
  ['mssql', ['nvarchar', 18], 'a\\\nb', "N'a\\' + N'\nb'"],
  ['mssql', ['binary', 2], '\\x00ff', '0x00ff'],
  ['oracle', ['DATE'], '2026-01-02 08:00:00.5', "TO_DATE('2026-01-02 08:00:00', 'SYYYY-MM-DD HH24:MI:SS')"],
  ['oracle', ['DATE'], '4712-01-01 00:00:00 BC', "TO_DATE('-4712-01-01 00:00:00', 'SYYYY-MM-DD HH24:MI:SS')"],
  [
    'oracle',
    ['TIMESTAMP_LTZ', 6],
    '2026-01-02',
    "TO_TIMESTAMP_TZ('2026-01-02 00:00:00.0 +00:00', 'SYYYY-MM-DD HH24:MI:SS.FF TZH:TZM')",
  ],
  ['oracle', ['NVARCHAR', 9], "é'\\😀", "UNISTR('\\00e9''\\005c\\d83d\\de00')"],
  ['oracle', ['RAW'], '\\x00ff', "HEXTORAW('00ff')"],
  [
    'hana',
    ['TIMESTAMP'],
    '2026-01-02 08:00:00.5',
    "TO_TIMESTAMP('2026-01-02 08:00:00.5000000', 'YYYY-MM-DD HH24:MI:SS.FF7')",
  ],
  ['hana', ['DATE'], '2026-01-02 00:00:00', "TO_DATE('2026-01-02', 'YYYY-MM-DD')"],
  ['hana', ['DECIMAL', 34], '1E+30', "TO_DECIMAL('1E+30')"],
  ['hana', ['NVARCHAR', 9], "l'é", "N'l''é'"],
])('%s compares %j with %j in its own type', (engine, type, text, sql) => {
  expect(literal(engine, type, text)).toBe(sql);
});

test.each(Object.keys(DIALECTS))('%s lets no other text pass for a number or a date', (engine) => {
  expect(() => literal(engine, ENGINES[engine].id, '1 OR 1 = 1')).toThrow('cannot be compared');
  expect(() => literal(engine, [engine === 'mssql' ? 'date' : 'DATE'], '2026-02-30')).toThrow('cannot be compared');
});

test.each([
  ['oracle', ['CLOB']],
  ['hana', ['NCLOB']],
  ['hana', ['DOUBLE']],
])('%s leaves the checksum of %j to das', (engine, type) => {
  expect(DIALECTS[engine].checksum(['"C"'], [COLUMNS[engine](type)])).toBeUndefined();
});

test("Oracle's checksum of a thousand columns holds each once", () => {
  const texts = Array.from({ length: 1000 }, (_, index) => `"C${index}"`);
  const sql = oracle.checksum(texts, [COLUMNS.oracle(['VARCHAR'])]);
  expect(sql.match(/"C\d+"/g).sort()).toEqual(texts.sort());
});
