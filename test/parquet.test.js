import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { literal } from '../src/model/sql.ts';
import { format } from '../src/sources/files/parquet/format.ts';
import { contractOf, ingested, landedLines, landedText, rowsOf, typesOf } from './support/file-format.js';
import { project, scratchFolder } from './support/project.js';

const connection = await (await DuckDBInstance.create()).connect();
const writeParquet = (path, query, options = '') =>
  connection.run(`COPY (${query}) TO ${literal(path)} (FORMAT parquet${options})`);

async function bootstrapped(query, options) {
  const shop = project();
  await writeParquet(shop.path('data/orders.parquet'), query, options);
  await shop.bootstrap();
  await ingested(shop);
  return shop;
}

test('every type arrives exactly, and NULL stays NULL', async () => {
  const same = (type, text) => [`'${text}'::${type}`, type, text];
  // biome-ignore format: a table
  const cases = [
    same('bigint', '-9223372036854775808'),
    same('ubigint', '18446744073709551615'),
    same('tinyint', '-128'),
    same('boolean', 'true'),
    same('decimal(38,10)', '1234567890123456789012345678.0123456789'),
    same('decimal(4,4)', '-.0005'),
    same('float', '0.1'),
    same('float', '3.4028235e+38'),
    same('float', '-inf'),
    same('double', '0.30000000000000004'),
    same('double', 'nan'),
    same('double', '-0.0'),
    same('varchar', ' "a" \\ \n 😀 '),
    same('varchar', ''),
    same('blob', '\\x00\\xFF'),
    same('uuid', '6ba7b810-9dad-11d1-80b4-00c04fd430c8'),
    same('date', '9999-12-31'),
    same('date', '0044-03-15 (BC)'),
    same('date', 'infinity'),
    same('time', '23:59:59.999999'),
    same('timestamp', '0001-01-01 00:00:00.000001'),
    same('timestamp', '0044-03-15 (BC) 10:00:00'),
    same('timestamp_ns', '2020-01-01 00:00:00.123456789'),
    same('timestamptz', '2020-01-01 10:00:00.5+00'),
    same('decimal(38,2)[]', '[12345678901234567.89, NULL]'),
    same('double[]', '[nan, 0.1]'),
    same('blob[]', '[a]'),
    same('integer[]', '[]'),
    same('json', '{"a":12345678901234567.89}'),
    ["'2020-01-01 00:00:00.123'::timestamp_ms", 'timestamp', '2020-01-01 00:00:00.123'],
    ["'2020-01-01 02:00:00.5+02'::timestamptz_ns", 'timestamptz', '2020-01-01 00:00:00.5+00'],
    ["'2020-01-01 02:00:00.123456789+02'::timestamptz_ns", 'timestamp_ns', '2020-01-01 00:00:00.123456789'],
    ["'10:00:00.123456789'::time_ns", 'varchar', '10:00:00.123456789'],
    ["'1 month 2 days'::interval", 'varchar', '1 month 2 days'],
    [`{'a"b': 12345678901234567.89, f: 0.1::float, n: 'nan'::double, b: '\\xFF'::blob, s: NULL::struct(x int)}`, 'struct', "{'a_b': 12345678901234567.89, 'f': 0.1, 'n': nan, 'b': '\\\\xFF', 's': NULL}"],
    ["map {1.10: [[0.5::decimal(2,2)], NULL, []]}", 'json', '{"1.10":[[0.50],null,[]]}'],
    ["{a: 12345678901234567.89, b: ['x']}::variant", 'json', '{"a":12345678901234567.89,"b":["x"]}'],
  ];
  const columns = cases.map(([value], index) => `CASE WHEN i = 0 THEN ${value} END AS c${index}`);
  const shop = await bootstrapped(`SELECT ${columns} FROM range(2) AS t(i)`);
  expect(Object.values(typesOf(shop, 'orders'))).toEqual(cases.map(([, type]) => type));
  expect(await rowsOf(shop, 'orders')).toEqual([cases.map(([, , text]) => text), cases.map(() => null)]);
});

test('rows keep their order over many row groups, and a key is proposed only where it is unique', async () => {
  const shop = await bootstrapped(
    'SELECT i % 29999 AS id, i AS order_no FROM range(30000) AS t(i)',
    ', ROW_GROUP_SIZE 4096',
  );
  expect(await shop.sql('SELECT count(*)::INTEGER FROM das_shop.orders WHERE _seq = order_no + 1')).toEqual([[30000]]);
  expect(contractOf(shop, 'orders').schema[0].properties.map(({ primaryKey }) => primaryKey)).toEqual([
    undefined,
    true,
  ]);
});

test('a path is no glob, and a folder is no column', async () => {
  const shop = project();
  shop.write("data/id=9 it's/a1.parquet", '');
  await writeParquet(shop.path("data/id=9 it's/a1.parquet"), 'SELECT 1 AS id');
  await writeParquet(shop.path("data/id=9 it's/a[1].parquet"), 'SELECT 2 AS id');
  expect(await landedLines(format, shop.path("data/id=9 it's/a[1].parquet"))).toEqual([
    { _data: { id: '2' }, _pos: 1 },
  ]);
});

/** DuckDB will not write such a file, so bytes of its footer are swapped. */
async function patched(path, query, from, to) {
  await writeParquet(path, query);
  const text = readFileSync(path, 'latin1');
  expect(text).toContain(from);
  writeFileSync(path, text.replaceAll(from, to), 'latin1');
}

test('names that differ only in case stay two fields', async () => {
  const path = join(scratchFolder(), 'a.parquet');
  await patched(path, 'SELECT 1 AS "Code", 2 AS "XXXX"', 'XXXX', 'CODE');
  expect(await landedLines(format, path)).toEqual([{ _data: { Code: '1', CODE: '2' }, _pos: 1 }]);
});

test('a decimal that DuckDB would round is refused, and bootstrap excludes it', async () => {
  const shop = project();
  // In Thrift, 0x15 begins a field, and 0x4c and 0x50 are the precisions 38 and 40.
  await patched(shop.path('data/orders.parquet'), 'SELECT 1 AS id, 1.5::DECIMAL(38,2) AS wide', '\x15\x4c', '\x15\x50');
  await expect(landedLines(format, shop.path('data/orders.parquet'))).rejects.toThrow(
    /wide is a decimal of more than 38/,
  );
  await shop.bootstrap();
  await ingested(shop);
  expect(await rowsOf(shop, 'orders')).toEqual([['1']]);
});

test('exclude, also of a nested field, mask, filter and inject apply', async () => {
  const shop = project({ env: { DAS_MASK_KEY: 'k' } });
  await writeParquet(
    shop.path('data/orders.parquet'),
    "SELECT i AS id, 'hush' AS pin, if(i = 1, 'hush@x', NULL) AS email, [{name: 'a', code: 'hush'}] AS logins FROM range(3) AS t(i)",
  );
  shop.contract(
    'orders',
    { id: 'integer', email: { type: 'varchar', das: { mask: true } }, logins: 'json', origin: 'varchar' },
    { exclude: ['pin', 'logins.code'], filter: 'id > 0', spec_ref: { path: '*.parquet', inject: { origin: 'file' } } },
  );
  await ingested(shop);
  expect(await rowsOf(shop, 'orders')).toEqual([
    ['1', expect.stringMatching(/^[\da-f]{64}$/), '[{"name":"a"}]', 'orders.parquet'],
    ['2', null, '[{"name":"a"}]', 'orders.parquet'],
  ]);
  expect(landedText(shop)).not.toContain('hush');
});

test('bootstrap keeps a nested secret from landing', async () => {
  const shop = await bootstrapped("SELECT 1 AS id, [{name: 'a', password: 'hush'}] AS logins");
  expect(await rowsOf(shop, 'orders')).toEqual([['1', "[{'name': a}]"]]);
  expect(landedText(shop)).not.toContain('hush');
});

test('generated tables come back as they went in', async () => {
  const path = join(scratchFolder(), 'a.parquet');
  const text = fc.option(fc.string({ unit: 'binary', maxLength: 40 }));
  const row = fc.tuple(text, fc.bigInt(-(10n ** 37n), 10n ** 37n), fc.double({ noNaN: true }), fc.array(text));
  await fc.assert(
    fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 30 }), async (rows) => {
      const values = rows.map(
        ([a, b, c, d]) =>
          `(${literal(a)}::VARCHAR, '${b}'::DECIMAL(38,0), '${Object.is(c, -0) ? '-0' : c}'::DOUBLE, [${d.map(literal)}]::VARCHAR[])`,
      );
      await writeParquet(path, `FROM (VALUES ${values}) AS t(a, b, c, d)`);
      const lines = await landedLines(format, path);
      expect(lines.map(({ _data: { a, b, c, d } }) => [a, BigInt(b), Number(c), JSON.parse(d)])).toEqual(rows);
    }),
    { seed: 4, numRuns: 25 },
  );
});

test('a file that is cut off, or damaged after its first rows, is refused', async () => {
  const path = join(scratchFolder(), 'a.parquet');
  await writeParquet(path, 'SELECT md5(i::VARCHAR) AS id FROM range(20000) AS t(i)', ', ROW_GROUP_SIZE 4096');
  const whole = readFileSync(path);
  const holed = Buffer.from(whole).fill(255, whole.length >> 1, whole.length - 5000);
  for (const bytes of [
    ...[0, 4, 12, whole.length >> 1, whole.length - 1].map((end) => whole.subarray(0, end)),
    holed,
  ]) {
    writeFileSync(path, bytes);
    await expect(landedLines(format, path)).rejects.toMatchObject({
      problems: [{ code: 'DAS603', place: 'a.parquet' }],
    });
  }
});
