import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { runInDuckdbFile } from './support/database-files.js';
import { project } from './support/project.js';

const ITEMS = "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT NOT NULL); INSERT INTO items VALUES (1, 'a');";
const COLUMNS = { id: 'integer', name: 'varchar' };

async function shopWith(setUp) {
  const shop = project({ url: 'duckdb:///data/erp.duckdb' });
  if (setUp) await runInDuckdbFile(shop.path('data/erp.duckdb'), setUp);
  return { ...shop, schema: (table) => parse(shop.read(`contracts/shop/${table}.odcs.yaml`)).schema[0] };
}

test('bootstrap finds keys, foreign keys, comments, schemas and views', async () => {
  const shop = await shopWith(`${ITEMS}
    COMMENT ON TABLE items IS 'For sale'; COMMENT ON COLUMN items.name IS 'As printed';
    CREATE TABLE lines (no INTEGER, item INTEGER REFERENCES items, PRIMARY KEY (item, no));
    CREATE SCHEMA crm; CREATE VIEW crm.names AS SELECT name FROM erp.main.items`);
  expect(await shop.bootstrap()).toMatchObject([
    { name: 'items', key: ['id'], rows: 1 },
    { name: 'lines', key: ['item', 'no'] },
    { name: 'crm.names', outcome: 'written' },
  ]);
  expect(shop.schema('items')).toMatchObject({
    description: 'For sale',
    properties: [{ name: 'id' }, { required: true, description: 'As printed' }],
  });
  expect(shop.schema('lines').relationships).toMatchObject([{ from: 'lines.item', to: 'items.id' }]);
  expect(shop.schema('crm_names').physicalType).toBe('view');
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('FROM das_shop.crm_names__current SELECT name')).toEqual([['a']]);
});

test('a schema may have the name of its file', async () => {
  const shop = await shopWith('CREATE SCHEMA erp; CREATE TABLE erp.erp.items AS SELECT 1 AS id');
  await shop.bootstrap();
  expect(await shop.land()).toMatchObject({ problems: [], counts: { landed: 1 } });
});

test('a secret inside a struct never lands', async () => {
  const shop = await shopWith("CREATE TABLE users AS SELECT 1 AS id, {name: 'a', password: 'hunter2'} AS login");
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT to_json(login)::VARCHAR FROM das_shop.users__current')).toEqual([['{"name":"a"}']]);
});

test('a missing file is not created', async () => {
  const shop = await shopWith();
  shop.contract('items', COLUMNS);
  expect((await shop.land()).problems[0].message).toContain('there is no database file');
  expect(existsSync(shop.path('data/erp.duckdb'))).toBe(false);
});

test('an error after the first rows fails the read', async () => {
  const shop = await shopWith(
    "CREATE VIEW items AS SELECT i AS id, if(i < 390000, 'a', error('a bad row')) AS name FROM range(400000) t(i)",
  );
  shop.contract('items', COLUMNS);
  expect(await shop.land()).toMatchObject({ exitCode: 5, loads: [] });
});

test('neither a query nor a filter writes, or reads another file', async () => {
  const shop = await shopWith(ITEMS);
  const copy = shop.path('data/copy.csv');
  for (const options of [
    { spec_ref: { query: 'WITH gone AS (DELETE FROM items RETURNING *) FROM gone' } },
    { spec_ref: { query: `SELECT 1 AS id, content AS name FROM read_text('${shop.path('das.yaml')}')` } },
    { filter: `true); COPY items TO '${copy}'; SELECT (1` },
  ]) {
    shop.contract('items', COLUMNS, options);
    expect((await shop.land()).exitCode).toBe(5);
  }
  expect(existsSync(copy)).toBe(false);
  shop.contract('items', COLUMNS);
  expect((await shop.land()).counts.landed).toBe(1);
});

test('a file that a writer holds is refused, with the holder named', async () => {
  const shop = await shopWith(ITEMS);
  shop.contract('items', COLUMNS);
  const holding = `import('@duckdb/node-api').then(async ({ DuckDBInstance }) => {
    globalThis.held = await DuckDBInstance.create(process.argv[1]);
    process.stdin.resume();
    console.log('holding');
  })`;
  const holder = spawn(process.execPath, ['-e', holding, shop.path('data/erp.duckdb')]);
  onTestFinished(() => holder.kill());
  await once(holder.stdout, 'data');
  expect((await shop.land()).problems).toMatchObject([
    { message: expect.stringContaining(`PID ${holder.pid}`), help: expect.stringContaining('close the program') },
  ]);
});

test.each(['das.duckdb', 'link.duckdb'])("the workspace's own warehouse is refused as %s", async (file) => {
  const shop = project({ url: `duckdb:///${file}` });
  await runInDuckdbFile(shop.path('das.duckdb'), ITEMS);
  symlinkSync('das.duckdb', shop.path('link.duckdb'));
  shop.contract('items', COLUMNS);
  expect(await shop.ingest()).toMatchObject({
    exitCode: 3,
    problems: [{ message: "shop: the endpoint is this workspace's own warehouse" }],
  });
});

test.each([
  ["SELECT 1 AS id, 'a' AS name; -- monthly\n/* report */\n", 'a'],
  ["FROM (SELECT 1 AS id, 'a; -- b' AS name) WHERE name = 'a; -- b'", 'a; -- b'],
])('a semicolon that ends a query is dropped, and no other: %j', async (query, name) => {
  const shop = await shopWith(ITEMS);
  shop.contract('items', COLUMNS, { spec_ref: { query } });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT name FROM das_shop.items__current')).toEqual([[name]]);
});

test('verify takes a date that is later than any timestamp', async () => {
  const shop = await shopWith("CREATE TABLE days AS SELECT DATE '5874897-12-31' AS day");
  await shop.bootstrap();
  await shop.ingest();
  expect(await shop.cli('verify')).toMatchObject({ code: 0 });
});
