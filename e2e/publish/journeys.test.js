import { readFileSync } from 'node:fs';
import XLSX from '@e965/xlsx';
import { Decimal128, Long } from 'mongodb';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { publishing } from '../../test/publish/shop.js';
import { project } from '../../test/support/project.js';
import { mongoDatabases, postgresDatabases } from './servers.js';

const [newPostgres, newMongo] = [postgresDatabases(), mongoDatabases()];

async function erp() {
  const database = await newPostgres();
  await database.sql(`
    CREATE TABLE customers (id int PRIMARY KEY, name text);
    CREATE TABLE invoices (id bigint PRIMARY KEY, customer_id int, issued date, amount numeric(14,2), cancelled boolean);
    INSERT INTO customers VALUES (1, ' Müller '), (2, '=Bolt');
    INSERT INTO invoices VALUES (1, 1, '2024-01-05', 100.10, false), (2, 1, '2024-01-20', 0.20, false),
      (3, 2, '2024-02-01', 999999999999.99, false), (4, 2, '2024-02-02', 5, true)`);
  return database;
}

test('a night from an ERP through silver and gold models to a second PostgreSQL and a workbook', async () => {
  const [source, reports] = [await erp(), await newPostgres()];
  const shop = project({ url: source.url });
  await shop.bootstrap();
  shop.write(
    'transforms/silver/invoices.sql',
    `SELECT i.id, trim(c.name) AS customer, i.issued, i.amount
    FROM das_shop.invoices__current i JOIN das_shop.customers__current c ON c.id = i.customer_id WHERE NOT cancelled`,
  );
  shop.write(
    'transforms/gold/revenue.sql',
    `-- materialized: true
    SELECT customer, date_trunc('month', issued)::DATE AS month, sum(amount) AS revenue FROM silver.invoices GROUP BY ALL`,
  );
  const publish = [
    {
      to: reports.url,
      mode: 'upsert',
      tables: [
        { table: 'silver.invoices', key: 'id' },
        { table: 'gold.revenue', key: ['customer', 'month'] },
        'shop.customers',
      ],
      expect: { 'adds up': '(SELECT sum(revenue) FROM revenue) = (SELECT sum(amount) FROM silver.invoices)' },
    },
    { to: 'out/revenue.xlsx', tables: ['gold.*'] },
  ];
  shop.write('das.yaml', `${shop.read('das.yaml')}\n${stringify({ publish })}`);
  const published = async () => {
    const sheet = XLSX.read(readFileSync(shop.path('out/revenue.xlsx'))).Sheets.revenue;
    const cells = XLSX.utils.sheet_to_json(sheet, { header: 1, raw: false }).slice(1).sort();
    expect(await reports.sql('SELECT customer, month::text, revenue FROM revenue ORDER BY 1')).toEqual(cells);
    expect(Object.values(sheet).filter((cell) => cell.f)).toEqual([]);
    return cells;
  };
  expect(await shop.cli('run')).toMatchObject({ code: 0 });
  const first = await published();
  expect(first).toEqual([
    ['=Bolt', '2024-02-01', '999999999999.99'],
    ['Müller', '2024-01-01', '100.30'],
  ]);

  await source.sql(`ALTER TABLE invoices RENAME TO away; INSERT INTO customers VALUES (3, 'New')`);
  const broken = await shop.cli('run', '--json');
  const outcomes = JSON.parse(broken.stdout).published.map(({ outcome }) => outcome);
  expect([broken.code > 0, outcomes, await published()]).toEqual([
    true,
    ['skipped', 'skipped', 'published', 'skipped'],
    first,
  ]);
  expect(broken.stderr).toContain('skipped, as shop.invoices failed');

  await source.sql('ALTER TABLE away RENAME TO invoices; UPDATE invoices SET cancelled = true WHERE id IN (2, 3)');
  expect(await shop.cli('run')).toMatchObject({ code: 0 });
  expect(await published()).toEqual([['Müller', '2024-01-01', '100.10']]);
});

test('MongoDB documents with arrays become parent and child tables with a foreign key', async () => {
  const [{ url, database }, target] = [newMongo(), await newPostgres()];
  const orders = database.collection('orders');
  const line = (sku, price) => ({ sku, price: Decimal128.fromString(price) });
  await orders.insertMany([
    { _id: 'a', lines: [line('bolt', '1.10'), line('nut', '0.25')] },
    { _id: 'b', lines: [line('hose', '7.00')] },
  ]);
  const shop = publishing({ to: target.url, mode: 'upsert', tables: ['shop.order_lines', 'shop.orders'] }, { url });
  const properties = [
    { name: 'sku', physicalType: 'varchar' },
    { name: 'price', physicalType: 'decimal(10,2)' },
  ];
  shop.contract(
    'orders',
    {
      id: { type: 'varchar', physicalName: '_id' },
      lines: {
        logicalType: 'array',
        items: { logicalType: 'object', properties },
        das: { child_table: 'order_lines' },
      },
    },
    { key: ['id'] },
  );
  const lines = () => target.sql('SELECT sku, price FROM order_lines ORDER BY sku');
  expect((await shop.run()).problems).toEqual([]);
  expect(await lines()).toHaveLength(3);
  await expect(target.sql(`DELETE FROM orders WHERE id = 'a'`)).rejects.toThrow('foreign key');

  await orders.deleteOne({ _id: 'a' });
  await orders.insertOne({ _id: 'c', lines: [line('gasket', '2.50')] });
  expect((await shop.run()).problems).toEqual([]);
  expect(await lines()).toEqual([
    ['gasket', '2.50'],
    ['hose', '7.00'],
  ]);
  expect(await target.sql('SELECT id FROM orders ORDER BY id')).toEqual([['b'], ['c']]);
});

test("PostgreSQL rows are nested into MongoDB, whose users' index and validator stay", async () => {
  const [source, { url, database }] = [await erp(), newMongo()];
  const shop = publishing(
    { to: url, key: '_id', tables: ['gold.customers'], on_error: 'dead_letter' },
    { url: source.url },
  );
  await shop.bootstrap();
  shop.write(
    'transforms/gold/customers.sql',
    `SELECT c.id AS _id, c.name, list({id: i.id, issued: i.issued, amount: i.amount} ORDER BY i.id) AS invoices
    FROM das_shop.customers__current c JOIN das_shop.invoices__current i ON c.id = i.customer_id GROUP BY ALL`,
  );
  expect((await shop.run()).problems).toEqual([]);
  const customers = database.collection('customers');
  expect(await customers.findOne({ _id: 2 }, { promoteLongs: false })).toEqual({
    _id: 2,
    name: '=Bolt',
    invoices: [
      { id: Long.fromInt(3), issued: new Date('2024-02-01'), amount: Decimal128.fromString('999999999999.99') },
      { id: Long.fromInt(4), issued: new Date('2024-02-02'), amount: Decimal128.fromString('5.00') },
    ],
  });

  await customers.createIndex({ name: 1 }, { name: 'mine' });
  await database.command({ collMod: 'customers', validator: { name: { $ne: 'banned' } } });
  await source.sql(`UPDATE customers SET name = 'banned' WHERE id = 1`);
  expect(await shop.run()).toMatchObject({ problems: [], counts: { rows: 1 }, rejects: [{ key: '1' }] });
  expect(await customers.indexExists('mine')).toBe(true);
});
