import { renameSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { nameSeries } from '../src/sources/files/series/series-name.ts';
import { project } from './support/project.js';

function shopWith(files) {
  const shop = project();
  for (const [name, content] of Object.entries(files)) shop.write(`data/${name}`, content);
  return shop;
}

/** Bootstraps files that make one resource, and ingests them. */
async function series(files) {
  const shop = shopWith(files);
  const resources = await shop.bootstrap();
  expect(resources).toMatchObject([{ outcome: 'written' }]);
  const { schema, customProperties } = parse(shop.read(resources[0].file));
  const settings = Object.fromEntries(customProperties.map(({ property, value }) => [property, value]));
  expect((await shop.ingest()).problems).toEqual([]);
  const types = Object.fromEntries(schema[0].properties.map(({ name, physicalType }) => [name, physicalType]));
  const rows = (columns) => shop.sql(`SELECT ${columns} FROM das_shop.${schema[0].name}__current ORDER BY ALL`);
  return { shop, ...resources[0], path: settings['das.spec_ref'].path, files: settings['das.files'], types, rows };
}

test.each([
  [['prices_2026-01.csv', 'prices_2026-02.csv'], [], 'prices', 'prices_????-??.csv', 'dates'],
  [['20260131 Sales.CSV', '20260228 Sales.CSV'], [], 'Sales', '???????? Sales.csv', 'dates'],
  [['part9.csv', 'part10.csv'], [], 'part', 'part[0-9]*.csv', 'numbers'],
  [['s3_log (1).csv', 's3_log (2).csv'], [], 's3_log', 's3_log ([0-9]*).csv', 'numbers'],
  [['2026/01/sales.csv', '2026/02/sales.csv'], [], 'sales', '????/??/sales.csv', 'dates'],
  [['x_2026_Q1.csv', 'x_2026_Q2.csv.gz'], [], 'x', 'x_????_Q?{.csv,.csv.gz}', 'dates'],
  [['x_31.01.2026.csv', 'x_01.02.2026.csv'], [], 'x', 'x_??.??.????.csv', undefined],
  [['x_20012026.csv', 'x_19022026.csv'], [], 'x', 'x_????????.csv', undefined],
  [['x_2026_jan.csv', 'x_2026_February.csv'], [], 'x', 'x_[0-9]*.csv', undefined],
  [['x_1.csv', 'x_2.csv'], ['x_2_old.csv'], 'x', 'x_[0-9].csv', 'numbers'],
  [['x_1.csv', 'x_2.csv'], ['x_3.csv'], 'x', 'x_{1,2}.csv', 'numbers'],
  [['[a] 1.csv', '[a] 2.csv'], [], '[a]', '?a? [0-9]*.csv', 'numbers'],
])('%j beside %j is %s, at %s', (files, others, stem, glob, order) => {
  expect(nameSeries(files, others)).toMatchObject({ stem, glob, order });
});

test('files with keys of their own are parts, and later ones join them', async () => {
  const { shop, name, path, files, key, notices, rows } = await series({
    'orders_2026-01.csv': 'id,qty\n1,5\n2,6\n',
    'orders_2026-02.csv.gz': gzipSync('QTY;Id\n7;3\n'),
    'orders_2026-03.csv': 'id,qty\n',
  });
  expect({ name, files, key }).toEqual({ name: 'orders', files: 'parts', key: ['id'] });
  expect(notices).toEqual([expect.stringContaining(`3 files match ${path}, and are taken for parts`)]);
  shop.write('data/orders_2027-01.csv', 'id,qty\n4,8\n');
  expect(await shop.bootstrap()).toMatchObject([{ name: 'orders', outcome: 'exists' }]);
  await shop.ingest();
  expect((await rows('qty')).flat()).toEqual(['5', '6', '7', '8']);
});

test.each([
  ['a key', 'sku,price\nA,1\nB,2\nC,3\n', 'sku,price\nA,4\nB,5\n', ['4.00', '5.00']],
  ['a counted key', 'id,name,price\n1,A,1\n2,B,2\n3,C,3\n', 'id,name,price\n1,A,4\n2,B,5\n', ['4.00', '5.00']],
  ['no key', 'item,price\nA,1\nB,2\nC,3\n', 'item,price\nA,1\nB,2\n', ['1.00', '2.00']],
])('files that repeat most rows, with %s, are snapshots', async (_, january, february, prices) => {
  const { files, notices, rows } = await series({ 'prices_2026-01.csv': january, 'prices_2026-02.csv': february });
  expect([files, notices[0]]).toEqual(['snapshots', expect.stringContaining('taken for snapshots')]);
  expect((await rows('price')).flat()).toEqual(prices);
});

test.each([
  ['rows are numbered anew', 'x_2026-01.csv', 'id,qty\n1,1\n2,2\n', 'x_2026-02.csv', 'id,qty\n1,3\n2,4\n'],
  ['the numbers may be stores', 'x_1.csv', 'sku,qty\nA,1\nB,2\n', 'x_2.csv', 'sku,qty\nA,3\nB,4\n'],
  ['names sort by day', 'x_31-01-2026.csv', 'sku,qty\nA,1\nB,2\n', 'x_01-02-2026.csv', 'sku,qty\nA,3\nB,4\n'],
])('where %s, the file is part of the key and no row is lost', async (_, first, content, second, later) => {
  const { files, key, rows } = await series({ [first]: content, [second]: later });
  expect([files, key[0]]).toEqual(['parts', 'source_file']);
  expect(await rows('qty, source_file')).toEqual([
    ['1', first],
    ['2', first],
    ['3', second],
    ['4', second],
  ]);
});

test('types and key fit every file', async () => {
  const { types, key, rows } = await series({
    'x_1.csv': 'id;late;size;day;code;mixed;gap\n1;;5;01/02/2026;7;1.5;1\n',
    'x_2.csv': 'id;late;size;day;code;mixed;gap\n2;3;1,25;31/01/2026;007;1,5;n/a\n2;4;2;28/02/2026;8;2,5;2\n',
  });
  expect(key).toEqual([]);
  expect(types).toEqual({
    id: 'bigint',
    late: 'bigint',
    size: 'decimal(18,4)',
    day: 'date',
    code: 'varchar',
    mixed: 'varchar',
    gap: 'bigint',
  });
  expect((await rows('day::VARCHAR, size::VARCHAR')).slice(0, 2)).toEqual([
    ['2026-01-31', '1.2500'],
    ['2026-02-01', '5.0000'],
  ]);
});

test('a file of another shape gets its own contract, and an unreadable one stops no other', async () => {
  const shop = shopWith({
    'x_1.csv': 'id\n1\n',
    'x_2.csv': 'id\n2\n',
    'x_3.csv': 'a,b\n1,2\n',
    'x_4.csv': '\0\0',
    'y.csv.gz': gzipSync('a\n1\n').subarray(0, 15),
  });
  expect((await shop.bootstrap()).map(({ name, outcome }) => [name, outcome])).toEqual([
    ['x', 'written'],
    ['x_3', 'written'],
    ['x_4', 'failed'],
    ['y', 'failed'],
  ]);
  const { resources, problems } = await shop.ingest();
  expect([problems, resources.map(({ counts }) => counts.new)]).toEqual([[], [2, 1]]);
});

test.each([
  [{ exclude: ['x_3.csv'] }, 'x', 2],
  [{ include: ['x_[12].csv'] }, 'x', 2],
  [{ include: ['x'] }, 'x', 3],
  [{ include: ['x_2'] }, 'x_2', 1],
])('%j chooses among the files of a series', async (choice, name, rows) => {
  const shop = shopWith({ 'x_1.csv': 'id\n1\n', 'x_2.csv': 'id\n2\n', 'x_3.csv': 'id\n3\n' });
  expect(await shop.bootstrap(choice)).toMatchObject([{ name, rows }]);
  expect((await shop.land()).counts.landed).toBe(rows);
});

test('an empty file under a glob is named, blocks no other, and replaces no delivery', async () => {
  const { shop, rows } = await series({ 'x_1.csv': 'id\n1\n', 'x_2.csv': 'id\n2\n', 'x_3.csv': '' });
  shop.write('data/x_2.csv', '\uFEFF\r\n');
  shop.write('data/x_4.csv', 'id\n4\n');
  const { exitCode, resources } = await shop.ingest();
  expect([exitCode, resources[0].notices]).toEqual([0, [2, 3].map((n) => `x_${n}.csv is empty, and is passed over`)]);
  expect((await rows('id')).flat()).toEqual(['1', '2', '4']);
});

test('ingest names the files that no contract reads', async () => {
  const shop = shopWith({ 'prices_2026-01.csv': 'id\n1\n', 'draft.csv': 'id\n1\n' });
  await shop.bootstrap({ exclude: ['draft'] });
  for (const name of ['prices_2026-02.csv', 'stock.csv', 'old.zip', 'logo.png', 'README.txt'])
    shop.write(`data/${name}`, 'id\n2\n');
  const { code, stdout, stderr } = await shop.cli('ingest');
  expect(code).toBe(0);
  expect((stdout + stderr).match(/\S+ matches no contract; \w+ \w*/g)).toEqual([
    'old.zip matches no contract; unpack it',
    'prices_2026-02.csv matches no contract; if it',
    'stock.csv matches no contract; run ',
  ]);
});

test.each([[['id']], [[]]])('an injected name follows a renamed file, with the key %j', async (key) => {
  const shop = shopWith({ 'a.csv': 'id\n1\n', 'b.csv': 'id\n "2"\n' });
  shop.contract(
    't',
    { id: 'bigint', origin: 'varchar' },
    { key, spec_ref: { path: '*.csv', inject: { origin: 'file' } } },
  );
  const rows = () => shop.sql('SELECT id, origin FROM das_shop.t__current ORDER BY id');
  await shop.ingest();
  expect(await rows()).toEqual([
    ['1', 'a.csv'],
    ['2', 'b.csv'],
  ]);
  renameSync(shop.path('data/a.csv'), shop.path('data/c.csv'));
  expect((await shop.ingest()).notices).toContain('a.csv was renamed to c.csv');
  expect(await rows()).toEqual([
    ['1', 'c.csv'],
    ['2', 'b.csv'],
  ]);
  await shop.rebuild();
  expect(await rows()).toEqual([
    ['1', 'c.csv'],
    ['2', 'b.csv'],
  ]);
});

test.each([
  [{ path: 'a.csv', sheet: 1 }, 'sheet means nothing for CSV files'],
  [{ path: '*.parquet', delimiter: ';' }, 'delimiter means nothing for Parquet files'],
  [{ query: 'SELECT 1' }, 'query means nothing for files'],
  [{ path: 'a.csv', inject: { tab: 'sheet' } }, 'CSV files have no sheet'],
  [{ path: 'a.csv', inject: { ID: 'file' } }, 'a.csv has a field id of its own'],
  [{ path: 'a.zip' }, 'files like a.zip cannot be read'],
])('%j is refused', async (spec_ref, message) => {
  const shop = shopWith({ 'a.csv': 'id\n1\n' });
  shop.contract('a', { id: 'bigint' }, { spec_ref });
  expect(await shop.land()).toMatchObject({ exitCode: 3, problems: [{ message: expect.stringContaining(message) }] });
});

test('JSON files that differ in optional fields and in types are one series, and keep their secrets out', async () => {
  const { shop, file, types, rows } = await series({
    'log_1.json': '[{"id":900000000000000001,"size":1,"at":null,"user":{"name":"a"},"day":"31/01/2026"}]',
    'log_2.json': '[{"id":900000000000000002,"size":1.5,"at":3,"user":{"password":"p"},"day":"01/31/2026","ok":true}]',
    'log_3.json': '[]',
  });
  expect(types).toEqual({
    id: 'bigint',
    size: 'decimal(38,4)',
    at: 'bigint',
    user: 'struct',
    day: 'varchar',
    ok: 'boolean',
  });
  expect(shop.read(file)).toContain('user.password');
  expect(await rows('id')).toEqual([['900000000000000001'], ['900000000000000002']]);
});

async function workbook(sheets) {
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  return Buffer.from(await book.xlsx.writeBuffer());
}

test('workbooks whose only sheet is named after its month are one series', async () => {
  const { files, rows } = await series({
    'prices_2026-01.xlsx': await workbook({
      Jan: [
        ['sku', 'rate'],
        ['A', 1],
        ['B', 2],
      ],
    }),
    'prices_2026-02.xlsx': await workbook({
      Feb: [
        ['sku', 'rate'],
        ['A', 1.125],
        ['B', 2],
      ],
    }),
  });
  expect([files, await rows('rate::DOUBLE')]).toEqual(['snapshots', [[1.125], [2]]]);
});

test('each sheet of a series of workbooks is a resource, also where one month has another', async () => {
  const shop = shopWith({
    'q_1.xlsx': await workbook({ Sales: [['id'], [1]] }),
    'q_2.xlsx': await workbook({ Costs: [['id'], [7]], Sales: [['id'], [2]] }),
    'q.csv': 'id\n1\n',
    'q.json': '[{"id":1}]',
    'about.txt': 'what these files are\nand who sends them\n',
  });
  const names = ['q_csv', 'q_json', 'q_Sales', 'q_2_Costs'];
  expect((await shop.bootstrap()).map(({ name, outcome }) => [name, outcome])).toEqual(
    names.map((name) => [name, 'written']),
  );
  expect((await shop.bootstrap()).map(({ outcome }) => outcome)).toEqual(names.map(() => 'exists'));
  await shop.ingest();
  expect(await shop.sql('SELECT id FROM das_shop.q_sales__current ORDER BY id')).toEqual([['1'], ['2']]);
});
