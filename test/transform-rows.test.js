import { expect, test } from 'vitest';
import { ORDERS, shopWithModels, told } from './support/models.js';
import { runCli } from './support/project.js';

const over = (select, files) => {
  const shop = shopWithModels();
  shop.models({ 'a/rows.sql': select });
  for (const [name, text] of Object.entries(files)) shop.models({ [`b/${name}.js`]: `// from: a.rows\n${text}` });
  return shop;
};

test('every value comes back from a row function as it went in', async () => {
  const shop = over(
    `FROM (SELECT 9007199254740993 AS big, 170141183460469231731687303715884105727 AS huge, 0.25::DECIMAL(2,2) AS share,
      12345678901234567890123456.123456789012 AS money, pow(2, 81) AS wide, 'nan'::DOUBLE AS nan, 0.1::FLOAT AS single,
      -0.0::DOUBLE AS zero, '9999-12-31 23:59:59.999999'::TIMESTAMP AS stamp, '2024-01-01 10:00+02'::TIMESTAMPTZ AS zoned,
      DATE '0001-01-01' AS day, ' ''😀\\' || chr(0) AS "a b", '' AS empty, 'abcd'::BLOB AS bytes, true AS flag,
      '{"n":1.10}'::JSON AS doc, [{ n: 12345678901234567.89, tags: ['x', NULL], d: 0.5::DECIMAL(2,2) }] AS items)
    UNION ALL BY NAME SELECT NULL AS big`,
    { same: 'export default (row) => row;' },
  );
  expect(told(await shop.transform())).toEqual([]);
  const all = (table) =>
    Promise.all([`SELECT COLUMNS(*)::VARCHAR FROM ${table} ORDER BY 1`, `DESCRIBE ${table}`].map(shop.sql));
  expect(await all('b.same')).toEqual(await all('a.rows'));
});

test('a function adds columns, drops rows and makes more, in one order over many batches', async () => {
  const shop = over('SELECT (i * 7919 % 5000)::INTEGER AS id FROM range(5000) t(i)', {
    more: `// columns: *, seen bigint, day date
      let seen = 0n;
      export default function (row) {
        const made = { ...row, seen: seen++, day: new Date(2024, 0, 31).toISOString().slice(0, 10) };
        return row.id === 0 ? null : row.id === 1 ? [made, made] : made;
      }`,
  });
  const { code } = await runCli(shop.root, ['transform'], { TZ: 'Asia/Kolkata' });
  expect(code).toBe(0);
  expect(await shop.sql('SELECT count(*), min(id), bool_and(id = seen), max(day) FROM b.more')).toEqual([
    ['5000', 1, true, '2024-01-31'],
  ]);
});

test.each([
  [
    'export default (row) => {\n  if (row.id === 2) row.no.such;\n  return row;\n};',
    /DAS640 transforms.b.f.js:3 b.f: row 3: TypeError/,
  ],
  ['export default (row) => {\n  return row +;\n};', /DAS330 transforms.b.f.js:3 b.f: SyntaxError/],
  ['const f = 1;', /exports no function/],
  ['module.exports = (row) => row;', /f.js:2 .*CommonJS/],
  ["export default ({ id }) => ({ id: id.toLocaleString('de-DE') });", /f.js:2 .*needs Intl/],
  ["export default () => ({ id: new Date(0).toLocaleDateString('sv-SE') });", /needs Intl/],
  ['export default () => {};', /row 1: the function must return a row/],
  ['export default async (row) => row;', /not be async/],
  ['export default (row) => ({ id: row.idd });', /id is undefined/],
  ['export default (row) => ({ ...row, more: 1 });', /not declared: more/],
  ['// columns: id bigint\nexport default () => ({ id: 2 ** 53 + 1 });', /may have lost digits/],
  ['// columns: id decimal(9,2)\nexport default () => ({ id: 0.1 + 0.2 });', /DAS601 .*3 of 3 rows break/],
  ['export default () => ({ id: Math.random() });', /f.js:2 .*differ from run to run/],
  ['export default () => ({ id: +new Date() });', /differ from run to run/],
  ["import fs from 'node:fs';\nexport default (row) => row;", /could not load module/],
  ['export default () => ({ id: process.env.HOME });', /'process' is not defined/],
  ['export default () => fetch();', /'fetch' is not defined/],
  ['// timeout: 0.2\nexport default () => { for (;;) try { for (;;); } catch {} };', /it ran for more than 0.2s/],
  ["// timeout: 0.2\nexport default () => /(a+)+b/.test('a'.repeat(60));", /ran for more than 0.2s/],
  [
    '// memory_mb: 32\nconst all = [];\nexport default () => { for (;;) all.push(new Array(1e5).fill(1)); };',
    /more than 32 MB/,
  ],
  ['// memory_mb: 20\nlet all;\nexport default () => { for (;;) all = { all }; };', /more than 20 MB/],
  ['// timeout: 0.1\nexport default () => [].reverse.call({ length: 2 ** 50 });', /ran for more than 0.1s/],
  ["export default () => JSON.parse('['.repeat(1e6));", /DAS640 .*row 1: .*stack/],
  ['export default function f(row) { return [f(row)]; }', /stack overflow/],
])('%s is refused', async (text, message) => {
  const shop = over('SELECT i::INTEGER AS id FROM range(3) t(i)', { f: text });
  expect(told(await shop.transform())).toEqual([expect.stringMatching(message)]);
});

test("a contract gives a function's columns, also when no row comes", async () => {
  const shop = shopWithModels();
  shop.write('data/orders.csv', 'id,customer_id,amount\n');
  await shop.ingest();
  shop.models({ 'gold/f.js': `// from: ${ORDERS}\nexport default (row) => ({ code: 'o' + row.id });` });
  shop.modelContract('gold/f', { code: 'varchar' });
  expect(told(await shop.transform())).toEqual([]);
  expect(await shop.sql('SELECT count(code) FROM gold.f')).toEqual([['0']]);
});

test('a function reads a model whose name needs quotes, and passes on as text what no contract can hold', async () => {
  const shop = shopWithModels();
  shop.models({
    'a/01-odd.sql': "SELECT MAP { 'n': 1 } AS m, [INTERVAL 3 DAY] AS spans, 18446744073709551615::UBIGINT AS u",
    'b/f.js': '// from: a.01-odd\n// fact_table: a.01-odd\nexport default (row) => row;',
  });
  expect(told(await shop.transform())).toEqual([]);
  expect(await shop.sql('FROM b.f')).toEqual([['{"n":1}', '["3 days"]', '18446744073709551615']]);
});
