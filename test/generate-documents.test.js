import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { generateFiles } from '../src/index.ts';
import { HOSTILE } from './support/generated.js';
import { child } from './support/nested.js';
import { project } from './support/project.js';

async function filesOf(generator, options) {
  const shop = project();
  shop.contract('users', { id: 'integer', [HOSTILE]: { type: 'varchar', description: HOSTILE } }, { key: ['id'] });
  const invalid = (given) => [{ metric: 'invalidValues', arguments: given, mustBeLessThan: 5, unit: 'percent' }];
  const columns = {
    id: 'ubigint',
    user: { type: 'integer', unique: true, relationships: [{ to: 'users.id' }] },
    state: { type: 'varchar(3000)', quality: invalid({ validValues: ["it's {{ x }}"] }) },
    total: { type: 'decimal(38,10)', required: true },
    code: { type: 'varchar(4)', quality: invalid({ pattern: '^A' }) },
    lines: child('lines', 'integer'),
  };
  shop.contract('orders', columns, { key: ['id'] });
  const files = await generateFiles(shop.workspace(), generator, options);
  return Object.fromEntries(files.map(({ path, text }) => [path, text]));
}

test('dbt gets sources, a staging model for each table, and tests for keys, relationships and checks', async () => {
  const files = await filesOf('dbt');
  const [source] = parse(files['models/shop/_sources.yml']).sources;
  expect(source).toMatchObject({ name: 'shop', schema: 'das_shop' });
  expect(source.tables[0]).toEqual({ name: 'orders', identifier: 'orders__current' });
  const [orders] = parse(files['models/shop/_models.yml']).models;
  const config = { severity: 'warn' };
  expect(orders.columns.slice(0, 2).map(({ data_tests }) => data_tests)).toEqual([
    ['not_null', 'unique'],
    [{ relationships: { arguments: { to: "ref('stg_shop__users')", field: '"id"' }, config } }, { unique: { config } }],
  ]);
  expect(files['models/shop/stg_shop__orders.sql']).toContain("FROM {{ source('shop', 'orders') }}");
  const tests = Object.entries(files).flatMap(([path, text]) => (path.startsWith('tests/') ? text : []));
  expect(tests).toEqual([
    expect.stringContaining('GROUP BY "orders_id", "lines_position"'),
    expect.stringContaining(`regexp_matches("code"::VARCHAR, '^A')`),
    expect.stringContaining(`"state" IN ('it''s {{ '{' }}{ x }}')`),
  ]);
});

test('to dbt as to das, the empty text is no reference, and no boolean', async () => {
  const shop = project();
  shop.contract('orders', { id: 'integer', lines: child('lines', 'varchar') }, { key: ['id'] });
  shop.contract('returns', {
    item: { type: 'varchar', relationships: [{ to: 'lines.value' }] },
    paid: { type: 'boolean', quality: [{ metric: 'missingValues' }] },
  });
  const files = await generateFiles(shop.workspace(), 'dbt');
  expect(files.flatMap(({ path, text }) => (path.includes('stg_shop__returns__') ? text : []))).toEqual([
    expect.stringMatching(/WHERE child."item" <> ''\s+AND NOT EXISTS .*stg_shop__lines/),
    expect.stringContaining('WHERE "paid" IS NULL OR 1 = 0'),
  ]);
});

test('no text of a contract is Jinja or a line break to dbt, and a check without a test is named', async () => {
  const files = await filesOf('dbt', { dialect: 'mssql' });
  const ours = /\{\{ ('\{'|(ref|source|config)\([\w', =]+\)) \}\}|^\{# Generated .* #\}/g;
  for (const text of Object.values(files)) expect(text.replace(ours, ' ')).not.toMatch(/\{[{%#]/);
  expect(files['models/shop/_models.yml']).not.toMatch(/<script|\u2028/);
  expect(files['models/shop/_models.yml']).toContain('# Only das runs the check code invalidValues');
});

test('the catalog links the tables, draws them, and shows text as text', async () => {
  const files = await filesOf('catalog');
  expect(Object.keys(files)).toEqual(['README.md', 'shop/lines.md', 'shop/orders.md', 'shop/users.md']);
  expect(files['README.md']).toContain(
    '"shop.users" |o--o{ "shop.orders" : "user"\n  "shop.orders" ||--o{ "shop.lines" : "orders_id"',
  );
  expect(files['shop/orders.md']).toContain('invalidValues (not matching ^A) must be below 5%');
  expect(files['shop/users.md']).toContain(
    '| [shop.orders](../shop/orders.md) | user | [shop.users](../shop/users.md) | id |',
  );
  const row = files['shop/users.md'].split('\n').find((line) => line.includes('DROP TABLE'));
  expect(row.replace(/\\./g, '').match(/[|<>`[\]{}*]/g)).toEqual(Array(6).fill('|'));
});

// No server of these is at hand; e2e/generate.test.js runs the other dialects.
test.each([
  ['mssql', ['[state] nvarchar(max)', '[code] nvarchar(8)', 'GO\n\nCREATE OR ALTER VIEW', '_deleted = 0']],
  ['snowflake', ['"DAS_SHOP"."ORDERS__CURRENT"', '"ID" NUMBER(20,0) NOT NULL', '"_VALID_FROM" TIMESTAMP_TZ(6)']],
  ['bigquery', ['`id` NUMERIC(20) NOT NULL', '`total` BIGNUMERIC(38,10) NOT NULL', 'AS `_rank_']],
  ['spark', [`USING DELTA LOCATION '\${lake}/das_shop/orders'`, 'VIEW `das_shop`.`orders__history`']],
])('%s has its own types and statements', async (dialect, expected) => {
  const sql = Object.values(await filesOf('sql', { dialect })).join('');
  for (const part of expected) expect(sql).toContain(part);
});
