import pg from 'pg';
import { expect, test } from 'vitest';
import { child, object } from '../test/support/nested.js';
import { contractsOf } from './support/compare.js';
import { NO_CORPUS, odcsErrors } from './support/corpus.js';
import { shopOn, usePostgres } from './support/shop.js';

const server = usePostgres({
  settings: {
    DateStyle: 'German, DMY',
    TimeZone: 'Asia/Kathmandu',
    IntervalStyle: 'sql_standard',
    extra_float_digits: -3,
    bytea_output: 'escape',
  },
});

const OWN_TYPES = `
  CREATE TYPE mood AS ENUM ('sad', 'o''k', '');
  CREATE TYPE pair AS (a int, b text);
  CREATE DOMAIN price AS numeric(8,3);
  CREATE DOMAIN net_price AS price CHECK (VALUE >= 0);
  CREATE DOMAIN tags AS varchar(5)[];
  CREATE DOMAIN code AS varchar(3);`;
const TEXTS = [
  '',
  ' ',
  ' a ',
  'NULL',
  '\\N',
  '\\.',
  'a\n\\.\nb',
  '"',
  '""',
  ',',
  '\\',
  '\r',
  '\r\n',
  '\t\x01\x1f\x7f',
  '\ufeffx',
  '日本😀\u2028',
  '{"a":1}',
];
const LONG_NUMBERS = '{"n": 12345678901234567890.123456789012345678901, "e": 1e400, "z": 1.10}';

/** The type in PostgreSQL, the type that bootstrap gives it, and values. */
const TYPES = [
  ['boolean', 'boolean', ['t', 'f']],
  ['smallint', 'smallint', ['-32768', '32767']],
  ['integer', 'integer', ['-2147483648', '2147483647']],
  ['bigint', 'bigint', ['-9223372036854775808', '9223372036854775807', '9007199254740993']],
  ['oid', 'bigint', ['4294967295']],
  ['numeric(38,0)', 'decimal(38,0)', ['9'.repeat(38), `-${'9'.repeat(38)}`]],
  ['numeric(38,38)', 'decimal(38,38)', [`0.${'9'.repeat(38)}`, `-0.${'0'.repeat(37)}1`, '0']],
  ['numeric(12,2)', 'decimal(12,2)', ['9999999999.99', '-0.01']],
  ['numeric(12,2)', 'varchar', ['1.50', 'NaN']],
  ['numeric(3,-2)', 'decimal(5,0)', ['99900']],
  ['numeric(2,5)', 'decimal(5,5)', ['0.00099']],
  ['numeric(60,10)', 'varchar', ['9'.repeat(50)]],
  ['numeric', 'decimal(38,10)', ['1', '1.50', '-12345678901234567.89', '0.0000001']],
  ['numeric', 'decimal(38,24)', ['0.33333333333333333333']],
  ['numeric', 'varchar', ['NaN', 'Infinity', '-Infinity', '1']],
  ['numeric', 'varchar', ['1e100', '1e-100']],
  ['money', 'decimal(38,2)', ['-92233720368547758.08', '92233720368547758.07', '1234.5']],
  [
    'real',
    'float',
    [
      '3.4028235e38',
      '1e-45',
      '1.17549435e-38',
      '0.1',
      '16777216',
      '1.2379401e27',
      '-0',
      'NaN',
      'Infinity',
      '-Infinity',
    ],
  ],
  [
    'double precision',
    'double',
    [
      '1.7976931348623157e308',
      '5e-324',
      '0.30000000000000004',
      '1e23',
      '2417851639229258349412352',
      '-0',
      'NaN',
      '-Infinity',
    ],
  ],
  ['text', 'varchar', TEXTS],
  ['varchar(2)', 'varchar', ['😀😀', 'e\u0301', '']],
  ['char(4)', 'varchar', ['a', '', 'abcd']],
  ['"char"', 'varchar', ['a']],
  ['name', 'varchar', ['a b']],
  ['bytea', 'blob', ['', '\\x00', '\\x5c78ff00220a']],
  ['uuid', 'uuid', ['00000000-0000-0000-0000-000000000000', 'FFFFFFFF-ffff-ffff-ffff-ffffffffffff']],
  [
    'date',
    'date',
    [
      '4713-01-01 BC',
      '0001-02-29 BC',
      '0001-01-01',
      '1582-10-10',
      '9999-12-31',
      '10000-01-01',
      '5874897-12-31',
      'infinity',
      '-infinity',
    ],
  ],
  ['time', 'time', ['00:00', '23:59:59.999999', '24:00:00']],
  ['timetz', 'varchar', ['24:00:00-15:59']],
  [
    'timestamp',
    'timestamp',
    [
      '4713-01-01 00:00 BC',
      '2026-03-08 02:30:00.000001',
      '9999-12-31 23:59:59.999999',
      '294246-12-31 23:59:59',
      'infinity',
      '-infinity',
    ],
  ],
  [
    'timestamptz',
    'timestamptz',
    [
      '0044-03-15 12:00Z BC',
      '0001-01-01 00:00Z',
      '1500-03-01 00:00Z',
      '1900-01-01 00:00Z',
      '2026-11-01 01:30:00.123456-04',
      '9999-12-31 23:59:59.999999Z',
      'infinity',
      '-infinity',
    ],
  ],
  ['interval', 'varchar', ['1 year -2 days +00:00:00.000001', '-178000000 years', '0', '36 hours']],
  ['json', 'json', [LONG_NUMBERS, 'null', '"a"', ' [1,\n 2] ', '{"a":1,"a":2}', '{"":1,"A":1,"a":2}', '"\\u0000"']],
  ['jsonb', 'json', [LONG_NUMBERS, 'null', '""', '{}', '[]', 'true', '{"a":"\\"\\\\\\n"}']],
  ['xml', 'varchar', ['<a b="1">\n</a>']],
  ['inet', 'varchar', ['192.0.2.1', '2001:db8::/32']],
  ['bit(3)', 'varchar', ['010']],
  ['point', 'varchar', ['(0.30000000000000004,1e300)']],
  ['tsvector', 'varchar', ["'a b':1 c:2"]],
  ['tstzrange', 'varchar', ['[2026-01-01 00:00Z,)', 'empty']],
  ['int2vector', 'varchar', ['1 2']],
  ['mood', 'varchar', ['sad', "o'k", '']],
  ['pair', 'varchar', ['(1,"a,b")', '(,)']],
  ['net_price', 'decimal(8,3)', ['99999.999']],
  ['tags', 'varchar(5)[]', ['{a,NULL}', '{}']],
  ['code[]', 'varchar(3)[]', ['{abc}']],
  ['integer[]', 'integer[]', ['{}', '{NULL}', '{1,NULL,-2147483648}']],
  ['integer[][]', 'json', ['{{1,2},{NULL,4}}', '{}']],
  ['integer[]', 'json', ['{1}', '{{1,2},{3,4}}']],
  ['integer[]', 'json', ['{1,2}', '[0:1]={1,2}']],
  ['text[]', 'varchar[]', ['{"",NULL,"NULL","a,b","\\"","\\\\","{x}"," 1.10 ","a\nb","1e5"}']],
  ['char(3)[]', 'varchar(3)[]', ['{a,NULL}']],
  ['inet[]', 'varchar[]', ['{192.0.2.1}']],
  ['box[]', 'varchar[]', ['{(1,1),(0,0)}']],
  ['boolean[]', 'boolean[]', ['{t,f,NULL}']],
  ['numeric[]', 'decimal(38,10)[]', ['{12345678901234567.89,NULL}']],
  ['numeric(5,2)[]', 'decimal(5,2)[]', ['{999.99}']],
  ['money[]', 'decimal(38,2)[]', ['{1234.56}']],
  ['float8[]', 'double[]', ['{NaN,0.30000000000000004,-Infinity}']],
  ['bytea[]', 'blob[]', ['{"\\\\x00ff",""}']],
  ['timestamptz[]', 'timestamptz[]', ['{"2026-01-01 00:00:00.000001Z",infinity}']],
  ['jsonb[]', 'json[]', ['{"{\\"a\\": 0.10}","null",NULL}']],
  ['mood[]', 'varchar[]', ['{sad,""}']],
];

/** A table for each type, of one column and no key, with two rows that are NULL. */
const TABLES = TYPES.map(([type, , values], index) => {
  const rows = [...values.map(pg.escapeLiteral), 'NULL', 'NULL'].map((value) => `(${value})`);
  return `CREATE TABLE t${index} (v ${type}); INSERT INTO t${index} VALUES ${rows};`;
}).join('\n');

test('every type arrives exactly, whatever the server prints by default', async () => {
  const shop = await shopOn(server, OWN_TYPES + TABLES, { env: { TZ: 'America/New_York' } });
  expect(await shop.cli('contract', 'bootstrap', 'shop')).toMatchObject({ code: 0 });
  const contracts = contractsOf(shop.root);
  const chosen = (index) => contracts.find(({ name }) => name === `t${index}`).schema[0].properties[0].physicalType;
  expect
    .soft(TYPES.map(([type], index) => `${type}: ${chosen(index)}`))
    .toEqual(TYPES.map(([from, to]) => `${from}: ${to}`));
  if (!NO_CORPUS) expect(odcsErrors(contracts)).toEqual([]);

  expect(JSON.parse((await shop.cli('ingest', 'shop', '--json')).stdout).problems).toEqual([]);
  const rows = TYPES.reduce((sum, [, , values]) => sum + values.length + 2, 0);
  expect(await shop.compare()).toEqual({ tables: TYPES.length, rows, differences: [] });
});

test('the comparison sees the last digit, and NULL for empty text', async () => {
  const shop = await shopOn(server, `CREATE TABLE t AS SELECT 0.3::float8 AS a, '' AS b UNION ALL SELECT 1, ''`);
  await shop.bootstrap();
  await shop.ingest();
  await shop.source('UPDATE t SET b = NULL WHERE a = 1; UPDATE t SET a = 0.30000000000000004 WHERE a < 1');
  expect((await shop.compare()).differences).toHaveLength(4);
});

test('floats of every size arrive bit for bit', async () => {
  const shop = await shopOn(
    server,
    `SELECT setseed(0.5);
     CREATE TABLE doubles AS SELECT 2::float8 ^ n AS power, (1 + random()) * 2::float8 ^ n AS other FROM generate_series(-1074, 1022) n;
     CREATE TABLE reals AS SELECT (2::float8 ^ n)::real AS power, ((1 + random()) * 2::float8 ^ n)::real AS other
       FROM generate_series(-149, 126) n, generate_series(1, 20)`,
  );
  await shop.bootstrap();
  expect((await shop.ingest()).resources.flatMap(({ problems }) => problems)).toEqual([]);
  expect(await shop.compare()).toEqual({ tables: 2, rows: 2097 + 5520, differences: [] });
});

test('other settings on the server make no new version', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE t AS SELECT now() AS at, ARRAY[now()] AS ats, current_date AS day, interval '1 day 2 hours' AS span, '\\xff'::bytea AS bytes`,
  );
  await shop.bootstrap();
  await shop.ingest();
  for (const setting of [
    "TimeZone = 'America/St_Johns'",
    "DateStyle = 'SQL, MDY'",
    "IntervalStyle = 'postgres'",
    'standard_conforming_strings = off',
  ])
    await shop.source(`ALTER DATABASE ${shop.database} SET ${setting}`);
  expect((await shop.ingest()).counts).toMatchObject({ new: 0, deleted: 0, unchanged: 1 });
});

test.for([
  ['numeric(12,2)', '1', 'NaN'],
  ['numeric', '1', '0.00000000001'],
  ['integer[]', '{1}', '{{1},{2}}'],
  ['integer[]', '{1}', '[0:0]={1}'],
  ['json', '1', '"\\ud83d"'],
  ['timestamp', '2026-01-01', '294276-12-31'],
])('%s that held %s stops the load at %s, which its contract cannot hold', async ([type, first, later]) => {
  const shop = await shopOn(
    server,
    `CREATE TABLE t (id int PRIMARY KEY, v ${type}); INSERT INTO t VALUES (1, '${first}')`,
  );
  await shop.bootstrap();
  await shop.source(`INSERT INTO t VALUES (2, '${later}')`);
  expect((await shop.ingest()).exitCode).toBe(6);
  shop.setColumn('t', 'v', { physicalType: 'varchar', logicalType: 'string' });
  expect(await shop.ingest()).toMatchObject({ exitCode: 0 });
  expect(await shop.sql('SELECT count(v) FROM das_shop.t__current')).toEqual([['2']]);
});

test('values of many megabytes arrive whole, and a row over the limit is refused by name', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE t (id int PRIMARY KEY, body text, bytes bytea);
     INSERT INTO t VALUES (1, repeat(E'ä"\\n\\\\x', 3000000), NULL), (2, NULL, decode(repeat('00ff', 5000000), 'hex'))`,
  );
  await shop.bootstrap();
  expect(await shop.ingest()).toMatchObject({ exitCode: 0 });
  const digests = await shop.source('SELECT md5(body) AS body, md5(bytes) AS bytes FROM t ORDER BY id');
  expect(await shop.sql('SELECT md5(body), md5(bytes) FROM das_shop.t__current ORDER BY id')).toEqual(
    digests.map(Object.values),
  );

  await shop.source(`TRUNCATE t; INSERT INTO t VALUES (3, repeat('x', 40000000))`);
  expect(await shop.cli('ingest')).toMatchObject({
    code: 6,
    stderr: expect.stringMatching(/larger than the limit.*row 1.*das\.exclude/s),
  });
});

test('a LATIN1 database arrives as Unicode', async () => {
  await server.query('postgres', "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
  await server.query('latin', `CREATE TABLE t AS SELECT chr(229) AS v`);
  const shop = await shopOn(server, 'SELECT', { url: () => server.url('latin') });
  await shop.bootstrap();
  await shop.ingest();
  expect(await shop.sql('SELECT v FROM das_shop.t__current')).toEqual([['å']]);
});

test('jsonb, and an array of it, are read as a struct and a child table', async () => {
  const shop = await shopOn(
    server,
    `CREATE TABLE t (id int PRIMARY KEY, one jsonb, many jsonb[]);
    INSERT INTO t VALUES (1, '{"n": 12345678901234567.89}', ARRAY['{"n": 0.10}'::jsonb, NULL, 'null']), (2, 'null', NULL)`,
  );
  const amount = object({ n: 'decimal(20,2)' });
  shop.contract('t', { id: 'integer', one: amount, many: child('items', amount) }, { key: ['id'] });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT one.n::VARCHAR FROM das_shop.t ORDER BY id')).toEqual([
    ['12345678901234567.89'],
    [null],
  ]);
  expect(await shop.sql('SELECT n::VARCHAR FROM das_shop.items ORDER BY many_position')).toEqual([
    ['0.10'],
    [null],
    [null],
  ]);
});
