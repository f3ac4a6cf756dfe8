import { cpSync, statSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { targetOf } from '../../src/run/warehouse.ts';
import { ordersOn, projectOn, TARGETS } from './targets.js';

const logOf = (table, version) => `lake/${table}/_delta_log/${String(version).padStart(20, '0')}.json`;
const actionsOf = (shop, table, version) =>
  Object.assign(
    {},
    ...shop
      .read(logOf(table, version))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  );

async function opened(shop) {
  const { target, context } = await targetOf(shop.workspace());
  const warehouse = await target.open(context);
  onTestFinished(warehouse.close);
  return warehouse;
}

test('bounds hold every value, whether das wrote the file or took it as it is', async () => {
  const shop = projectOn(TARGETS.delta);
  const warehouse = await opened(shop);
  const rows = `SELECT 9007199254740993 AS big, -0.05::DECIMAL(3,3) AS small, 0.10000000000000000001 AS fine,
    0::DOUBLE AS float, repeat('é', 33) AS long, TIMESTAMP '2026-12-31 23:59:59.999001' AS local,
    TIMESTAMPTZ '9999-12-31 23:59:59.999999Z' AS last, NULL::DATE AS none`;
  await warehouse.saveQuery({ schema: 'gold', table: 'one' }, rows, 'table');
  const [table, same, other] = [warehouse.qualify('gold', 'one'), shop.path('same'), shop.path('other')];
  await warehouse.run(`COPY (${rows}) TO '${same}' (FORMAT parquet)`);
  await warehouse.run(`COPY (SELECT * REPLACE (1 AS big) FROM (${rows})) TO '${other}' (FORMAT parquet)`);
  expect([await warehouse.adoptParquet(table, [other]), await warehouse.adoptParquet(table, [same])]).toEqual([
    false,
    true,
  ]);

  const bounds = (zero, long, local, last) =>
    `{"big":9007199254740993,"small":-0.050,"fine":0.10000000000000000001,"float":${zero},"long":"${long}","local":"${local}","last":"9999-12-31T23:59:59.${last}Z"}`;
  const stats = [
    '{"numRecords":1',
    `"minValues":${bounds('-0.0', 'é'.repeat(32), '2026-12-31T23:59:59.999', '999')}`,
    `"maxValues":${bounds('0.0', `${'é'.repeat(32)}\u{10FFFF}`, '2027-01-01T00:00:00.000', '999999')}`,
    '"nullCount":{"big":0,"small":0,"fine":0,"float":0,"long":0,"local":0,"last":0,"none":1}}',
  ].join(',');
  expect([0, 1].map((version) => actionsOf(shop, 'gold/one', version).add.stats)).toEqual([stats, stats]);
  expect(await shop.sql('SELECT big FROM gold.one')).toEqual([['9007199254740993'], ['9007199254740993']]);

  await warehouse.saveQuery(
    { schema: 'gold', table: 'two' },
    "SELECT 1 AS id, unnest(['1', 'nan'])::DOUBLE AS float",
    'table',
  );
  expect(actionsOf(shop, 'gold/two', 0).add.stats).toBe('{"numRecords":2,"nullCount":{"id":0,"float":0}}');
});

const featuring = (feature) => ({ protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: [feature] } });
const setting = (metaData, configuration) => ({
  metaData: { ...metaData, configuration: { ...metaData.configuration, ...configuration } },
});

test.each([
  ['rowTracking', () => [featuring('rowTracking')]],
  ['reader version 4', () => [{ protocol: { minReaderVersion: 4, minWriterVersion: 7 } }]],
  ['partitionColumns', (metaData) => [{ metaData: { ...metaData, partitionColumns: ['id'] } }]],
  ['appendOnly', (metaData) => [setting(metaData, { 'delta.appendOnly': 'true' })]],
  [
    'columnMapping',
    (metaData) => [
      { protocol: { minReaderVersion: 2, minWriterVersion: 5 } },
      setting(metaData, { 'delta.columnMapping.mode': 'name' }),
    ],
  ],
  ['files outside its folder', () => [{ add: { path: '..%2Fother.parquet', size: 1 } }]],
  ['format 2', (metaData) => [setting(metaData, { 'das.format': '2' })]],
])('%s is refused by name, and nothing is written', async (name, change) => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1, 'x']);
  const actions = change(actionsOf(shop, 'das_shop/orders', 0).metaData);
  shop.write(logOf('das_shop/orders', 2), actions.map((action) => JSON.stringify(action)).join('\n'));
  const before = shop.digests();
  expect(await shop.rebuild()).toMatchObject({ problems: [{ message: expect.stringContaining(name) }] });
  expect(shop.digests()).toEqual(before);
});

test('columns that another engine has put in another order are not written by position', async () => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['1', 2]);
  const { metaData } = actionsOf(shop, 'das_shop/orders', 0);
  const [id, amount, ...others] = JSON.parse(metaData.schemaString).fields;
  const schemaString = JSON.stringify({ type: 'struct', fields: [amount, id, ...others] });
  shop.write(logOf('das_shop/orders', 2), JSON.stringify({ metaData: { ...metaData, schemaString } }));
  expect(await shop.night(['1', 3])).toMatchObject({ exitCode: 0 });
  expect(await shop.state()).toEqual(['load 1', 'load 2', 'order 1 1 2', 'order 2 1 3']);
});

test("another engine's file may lack columns, and a file that is gone is named", async () => {
  const shop = projectOn(TARGETS.delta);
  shop.write('data/sites.csv', 'id,constructor\n1,Bau AG\n');
  shop.contract('sites', { id: 'integer', constructor: 'varchar' }, { key: ['id'], spec_ref: { path: 'sites.csv' } });
  await shop.ingest();
  expect(await shop.sql('SELECT constructor FROM das_shop.sites__current')).toEqual([['Bau AG']]);

  const file = 'lake/das_shop/sites/part-0.parquet';
  await (await opened(shop)).run(`COPY (SELECT 2 AS id) TO '${shop.path(file)}'`);
  const add = { path: 'part-0.parquet', size: statSync(shop.path(file)).size, partitionValues: {}, dataChange: true };
  shop.write(logOf('das_shop/sites', 2), JSON.stringify({ add }));
  expect(await shop.sql('SELECT constructor FROM das_shop.sites ORDER BY id')).toEqual([['Bau AG'], [null]]);
  shop.remove(file);
  await expect(shop.sql('FROM das_shop.sites')).rejects.toMatchObject({
    problems: [{ place: shop.path(file), help: expect.stringContaining('das rebuild') }],
  });
});

test('a copy of a table can be read, and is never taken for a stray of its resource', async () => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1, 'x']);
  for (const table of ['orders', 'order_lines'])
    cpSync(shop.path(`lake/das_shop/${table}`), shop.path(`lake/backup/${table}`), { recursive: true });
  const copies = () => shop.digests().filter(([name]) => name.startsWith('lake/backup/'));
  const before = copies();
  const query = 'SELECT count(*) FROM backup.orders, backup.order_lines';
  shop.define({ quality: [{ type: 'sql', query, mustBe: 1, severity: 'error' }] });
  expect(await shop.night(['a', 2, 'y'])).toMatchObject({ exitCode: 0, checks: [{ passed: true }] });
  expect(await shop.sql(query)).toEqual([['1']]);
  expect(copies()).toEqual(before);
});

test('a setting of another target is refused, but for the one that `das init` wrote', () => {
  const open = (settings) => () => projectOn({ settings }).workspace();
  const credentials = { database: 'das.duckdb' };
  expect(open({ bucket_url: './lake' })).toThrow('bucket_url is not a setting of duckdb');
  expect(open({ destination: 'delta', credentials })).toThrow('database is not a setting of delta');
  expect(open({ destination: 'ducklake', bucket_url: 's3://bucket' })).toThrow('s3:// is not supported here');
  expect(open({ destination: 'delta', bucket_url: 's3://bucket', credentials })()).toMatchObject({
    database: 's3://bucket',
  });
});
