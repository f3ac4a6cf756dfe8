import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { readSettings } from '../src/transform/settings.ts';
import { startCli } from './support/durability.js';
import { ingested, ORDERS, outcomes, shopWithModels, told } from './support/models.js';

const LAYERS = {
  'gold/by_customer.sql':
    '-- materialized: true\nSELECT name, sum(amount) AS total\nFROM Silver.ORDERS o JOIN silver.customers c ON c.id = o.customer_id GROUP BY 1;',
  'silver/orders.sql': `SELECT id, customer_id, amount FROM ${ORDERS}; -- that's all`,
  'silver/customers.sql': 'SELECT id, name FROM das_shop.customers__current',
};
const TOTALS = 'FROM gold.by_customer ORDER BY 1';
const BEFORE = [
  ['Ada', '6.255'],
  ['Bo', '7.000'],
];

test('models are built in the order of their SQL, with no source, and work under any name of the file', async () => {
  const shop = await ingested();
  shop.models(LAYERS);
  shop.remove('data');
  const { code, stdout } = await shop.cli('transform');
  expect([code, stdout]).toEqual([0, expect.stringMatching(/silver.orders +view +3 .*\ngold.by_customer +table +2 /s)]);
  expect(await shop.sql(TOTALS)).toEqual(BEFORE);
  const attached = `ATTACH '${shop.path('das.duckdb')}' AS bi (READ_ONLY); SELECT count(*) FROM bi.silver.orders`;
  expect(await shop.asUser(attached, ':memory:')).toEqual([['3']]);
  expect((await das.listModels(shop.workspace())).at(-1)).toMatchObject({
    reads: ['silver.orders', 'silver.customers'],
    resources: ['shop.orders', 'shop.customers'],
  });
  expect((await das.status(shop.workspace(), ['gold']))[0]).toMatchObject({ state: 'built' });
});

test('what is wrong with a model is named with its file and line, also offline, and stops no other', async () => {
  const shop = await ingested();
  shop.models({
    'a/one.sql': 'FROM a.two',
    'a/two.sql': '\nFROM a.one',
    'b/column.sql': `SELECT 'é€',\n  amout\nFROM ${ORDERS}`,
    'b/ctes.sql': `WITH RECURSIVE Orders AS (FROM ${ORDERS}), n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM N WHERE i < 2)
      SELECT id, i, 'FROM a.one' AS said FROM orders, n -- JOIN a.two`,
    'b/file.sql': "FROM read_csv('data/orders.csv')",
    'b/scope.sql': 'FROM (WITH x AS (SELECT 1) FROM x),\n x',
    'b/setting.sql': '-- materialised: true\nSELECT 1',
    'b/syntax.sql': "SELECT 'ééééééééééé€€€€€€€€',\n\n 1 FRM x y\n\n",
    'b/table.sql': 'SELECT 1\nFROM shop.orders',
    'b/twins.sql': `SELECT o.id, c.id FROM ${ORDERS} o, das_shop.customers__current c`,
    'b/write.sql': 'WITH x AS (DELETE FROM das_shop.orders RETURNING id) FROM x',
    'c/nul.sql': "SELECT 'a\0'",
    'loose.sql': 'SELECT 1',
    'z/saved.sql.txt': 'SELECT 1',
  });
  const offline = await das.validate(shop.workspace());
  const report = await shop.transform();
  expect(told(report)).toEqual([
    'DAS330 transforms/a/one.sql:1 a.one: it depends on itself: a.one -> a.two -> a.one',
    'DAS330 transforms/a/two.sql:2 a.two: it depends on itself: a.two -> a.one -> a.two',
    expect.stringMatching(/^DAS330 transforms.b.column.sql:2 .*"amout" not found/),
    expect.stringMatching(/^DAS330 transforms.b.file.sql:1 .*read_csv/),
    'DAS330 transforms/b/scope.sql:2 b.scope: there is no table x',
    'DAS330 transforms/b/setting.sql:1 b.setting: materialised is not a setting',
    expect.stringMatching(/^DAS330 transforms.b.syntax.sql:3 .*syntax error/),
    'DAS330 transforms/b/table.sql:2 b.table: there is no table shop.orders',
    'DAS330 transforms/b/twins.sql b.twins: two columns are named id',
    expect.stringMatching(/^DAS330 transforms.b.write.sql.*not one SELECT/),
    'DAS330 transforms/c/nul.sql c.nul: the file holds a NUL character',
    expect.stringMatching(/^DAS330 transforms.loose.sql .*cannot be a model/),
    "DAS330 transforms/z/saved.sql.txt z.saved: a model's file ends in .sql or .js",
  ]);
  expect(told(offline)).toEqual(told(report));
  expect(report.problems[7].help).toBe(`did you mean ${ORDERS}?`);
  expect(await shop.sql('SELECT count(*) FROM b.ctes')).toEqual([['6']]);
});

test.each([
  ['f.sql', '-- unique key: id\nSELECT 1 AS id', ['1 unique key is not a setting']],
  ['f.sql', '-- Fact-Table = a.b\nSELECT 1', ['1 Fact-Table is not a setting']],
  ['f.sql', '/* materialized: table */\nSELECT 1', ['1 materialized is in a comment that sets nothing']],
  ['f.sql', "SELECT 'a\nb'\n/* Ids.\n * unique key: id\n */", ['4 unique_key is in a comment that sets nothing']],
  ['f.sql', 'SELECT 1 AS id -- unique_key: id', ['1 unique_key is in a comment that sets nothing']],
  ['f.sql', '-- unique_key id, line\nSELECT 1', ['1 unique_key is in a comment that sets nothing']],
  ['f.sql', '-- materialized true\nSELECT 1', ['1 materialized is in a comment that sets nothing']],
  ['f.sql', '-- Materialized nightly\n-- unique_key is not needed here\nSELECT 1', []],
  ['f.js', '// from: a.b\n/** @timeout: 60 */', ['2 timeout is in a comment that sets nothing']],
  ['f.sql', "-- Not materialized: it is small.\nSELECT '/* materialized: table */' -- note: a text", []],
  ['f.js', "// from: a.b\n/* from: the ERP */\nexport default () => ({\n  timeout: '// columns: x' });", []],
])('a setting is never passed over as prose: %s with %j', (name, text, expected) => {
  const model = { file: name, kind: name.endsWith('js') ? 'js' : 'view', text, problems: [] };
  readSettings(model);
  expect(model.problems.map(({ place, message }) => `${place.split(':')[1]} ${message}`)).toEqual(expected);
});

test('das status calls a model built only while the warehouse has it', async () => {
  const shop = await ingested();
  shop.models({ 'gold/Orders.sql': `FROM ${ORDERS}` });
  const status = async () => (await das.status(shop.workspace(), ['gold']))[0];
  const lost = { state: 'empty', freshAt: undefined, problems: [{ help: 'run `das transform`' }] };
  await shop.transform();
  shop.remove('das.duckdb');
  expect(await status()).toMatchObject(lost);
  await das.rebuild(shop.workspace());
  expect(await status()).toMatchObject(lost);
  const during = [];
  await shop.transform();
  await shop.transform({ onProgress: ({ type }) => type === 'transform' && during.push(status()) });
  for (const found of [await during[0], await status()]) expect(found).toMatchObject({ state: 'built', problems: [] });
});

test('a view that fails on its rows is not put in place, and what reads it is skipped', async () => {
  const shop = await ingested();
  shop.models(LAYERS);
  await shop.transform();
  shop.models({ 'silver/customers.sql': 'SELECT id,\n  name::INTEGER AS name\nFROM das_shop.customers__current' });
  const report = await shop.transform();
  expect(told(report)).toEqual([
    expect.stringMatching(/^DAS640 transforms.silver.customers.sql:2 .*'(Ada|Bo)'/),
    'DAS901 - gold.by_customer: skipped, as silver.customers failed',
  ]);
  expect([report.exitCode, outcomes(report)['silver.orders']]).toEqual([6, 'built']);
  expect(await shop.sql('SELECT min(name) FROM silver.customers')).toEqual([['Ada']]);
  expect(await shop.sql(TOTALS)).toEqual(BEFORE);
});

test('das run skips what reads a resource that failed, and builds only what its resources lead to', async () => {
  const shop = shopWithModels();
  shop.models(LAYERS);
  const run = (options) => das.run(shop.workspace(), options);
  expect((await run({ dryRun: true })).exitCode).toBe(0);
  expect((await run()).exitCode).toBe(0);
  const gold = async () => (await das.status(shop.workspace(), ['gold']))[0];
  const { freshAt } = await gold();
  shop.write('data/orders.csv', 'id,customer_id,amount\n10,1,much\n');
  const report = await run();
  expect([report.exitCode, outcomes(report)]).toMatchObject([
    6,
    { 'silver.customers': 'built', 'silver.orders': 'skipped', 'gold.by_customer': 'skipped' },
  ]);
  expect(await gold()).toMatchObject({
    freshAt,
    problems: [{ message: expect.stringMatching(/as shop.orders failed/) }],
  });
  shop.models({ 'silver/other.sql': `FROM ${ORDERS}` });
  expect(outcomes(await run({ selectors: ['shop.customers'] }))).not.toHaveProperty(['silver.other']);
});

test('selectors choose models, and a dry run builds each on the others and keeps none', async () => {
  const shop = await ingested();
  shop.models({ ...LAYERS, 'gold/a_bad.sql': 'SELECT name::INTEGER FROM silver.customers' });
  const tried = async (...selectors) => outcomes(await shop.transform({ selectors, dryRun: true }));
  const built = { 'silver.orders': 'built', 'silver.customers': 'built', 'gold.by_customer': 'built' };
  expect(await tried()).toEqual({ ...built, 'gold.a_bad': 'failed' });
  expect(await tried('+gold.BY*')).toEqual(built);
  expect(Object.keys(await tried('silver.orders+'))).toEqual(['silver.orders', 'gold.by_customer']);
  expect(Object.keys(await tried('shop.orders'))).toEqual(['silver.orders', 'gold.by_customer']);
  await expect(tried('silvr')).rejects.toThrow('no model matches silvr');
  expect(await shop.sql("FROM duckdb_schemas() WHERE schema_name IN ('silver', 'gold', '_das_derived')")).toEqual([]);
  expect(told(await shop.transform({ selectors: ['gold.a_bad'] }))[0]).toMatch(
    'silver.customers has not been made yet',
  );
});

test("after a failure, a dry run's rules still see the models that it has built", async () => {
  const shop = shopWithModels();
  shop.models({ 'a/one.sql': 'SELECT 1 AS n', 'b/bad.sql': "SELECT 'x'::INTEGER", 'c/same.sql': 'SELECT 1 AS n' });
  const quality = [{ type: 'sql', query: 'FROM a.one', mustBe: 1, severity: 'error' }];
  shop.modelContract('c/same', { n: 'integer' }, { more: { quality } });
  expect(outcomes(await shop.transform({ dryRun: true }))).toMatchObject({ 'b.bad': 'failed', 'c.same': 'built' });
});

test('a dry run makes no database', async () => {
  const shop = shopWithModels();
  shop.models({ 'gold/one.sql': 'SELECT 1 AS one' });
  expect(outcomes(await shop.transform({ dryRun: true }))).toEqual({ 'gold.one': 'built' });
  expect(existsSync(shop.path('das.duckdb'))).toBe(false);
});

test("a user's own table can be read and is never replaced, and an orphan stays until it is dropped", async () => {
  const shop = await ingested();
  await shop.asUser('CREATE SCHEMA gold; CREATE TABLE gold.Budget AS SELECT 5 AS goal');
  shop.models({ 'gold/budget.sql': 'SELECT 1', 'gold/goal.sql': '-- materialized: true\nFROM gold.Budget' });
  expect(told(await shop.transform())[0]).toMatch(/^DAS406 transforms.gold.budget.sql/);
  shop.remove('transforms/gold/budget.sql');
  expect((await shop.transform()).exitCode).toBe(0);
  shop.remove('transforms/gold/goal.sql');
  expect((await shop.transform()).notices).toContainEqual(expect.stringMatching(/^gold.goal: .* it stays/));
  expect(await shop.sql('FROM gold.goal')).toEqual([[5]]);
  await shop.transform({ dropOrphans: true });
  expect(await shop.sql("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'gold'")).toEqual([['Budget']]);
});

test('SQL written for another tool is told what to write here', async () => {
  const shop = shopWithModels();
  shop.models({
    'a/create.sql': 'CREATE OR REPLACE VIEW a.b AS SELECT 1',
    'a/dbt.sql': "SELECT * FROM {{ ref('orders') }}",
    'a/digit.sql': 'SELECT * FROM a.01_days',
    'a/macro.sql': 'CREATE TEMP MACRO vat(x) AS x * 1.25;\nSELECT vat(1)',
    'a/pivot.sql': `PIVOT ${ORDERS} ON id USING sum(amount)`,
  });
  expect((await das.validate(shop.workspace())).problems.map(({ help }) => help)).toEqual(
    [/leave out CREATE/, /no templates/, /quote a name/, /no macro/, /PIVOT's values/].map((help) =>
      expect.stringMatching(help),
    ),
  );
});

test('a kill between the swap and its commit leaves the earlier model, and the next run replaces it', async () => {
  const shop = await ingested();
  shop.models({ 'gold/n.sql': 'SELECT 1 AS n' });
  await shop.transform();
  // The rule runs on the new table, before the commit. It would take hours.
  const query = 'SELECT count(*) FROM range(1e13::BIGINT) AS t(i) WHERE hash(i) = 0';
  shop.modelContract(
    'gold/n',
    { n: 'varchar' },
    { more: { quality: [{ type: 'sql', query, severity: 'error', mustBe: 0 }] } },
  );
  shop.models({ 'gold/n.sql': "-- materialized: true\nSELECT 'new' AS n" });
  const { child, prints, ended } = startCli(shop.root, 'transform');
  await prints('gold.n: building');
  await sleep(500);
  child.kill('SIGKILL');
  expect((await ended).code).toBe('SIGKILL');
  expect(await shop.sql('FROM gold.n')).toEqual([[1]]);
  shop.remove('transforms/gold/n.odcs.yaml');
  expect(told(await shop.transform())).toEqual([]);
  expect(await shop.sql('FROM gold.n')).toEqual([['new']]);
});
