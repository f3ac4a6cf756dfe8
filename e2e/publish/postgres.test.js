import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { ORDERS, publishing } from '../../test/publish/shop.js';
import { postgresDatabases } from './servers.js';

const newDatabase = postgresDatabases();

async function start(entry) {
  const database = await newDatabase();
  const shop = publishing({ to: database.url, ...entry });
  await shop.orders([
    [1, 'Ada', '10.50'],
    [2, 'Bo', '20.25'],
  ]);
  return { shop, ...database };
}

test("a user's view, grant, index and column survive reloads and a new column", async () => {
  const entry = { tables: ['gold.orders'], key: 'id', schema: 'reports', indexes: 'rebuild' };
  const { shop, sql } = await start(entry);
  const model = (columns) => shop.model('orders', `SELECT id, ${columns} FROM das_shop.orders__current`);
  await model('customer, amount');
  await shop.publish();
  await sql(`CREATE VIEW totals AS SELECT sum(amount) FROM reports.orders; GRANT SELECT ON reports.orders TO PUBLIC;
    CREATE INDEX by_customer ON reports.orders (customer); COMMENT ON INDEX reports.by_customer IS 'ours''';
    ALTER TABLE reports.orders ADD remark text`);
  await model('customer, (amount + 1)::DECIMAL(12,2) AS amount, 1 AS extra');
  expect((await shop.publish()).problems).toEqual([]);
  const survivors = `SELECT (SELECT * FROM totals), has_table_privilege('public', 'reports.orders', 'SELECT'),
    obj_description('reports.by_customer'::regclass), count(extra) AS extras, count(remark) FROM reports.orders`;
  expect(await sql(survivors)).toEqual([['32.75', true, "ours'", '2', '0']]);

  await model('amount');
  expect((await shop.publish()).problem).toMatchObject({ code: 'DAS430', details: ['index reports.by_customer'] });
  await model('customer, amount::DOUBLE AS amount');
  expect((await shop.publish()).problem).toMatchObject({
    code: 'DAS430',
    details: [expect.stringContaining('totals')],
  });
  expect(await sql(survivors)).toEqual([['32.75', true, "ours'", '2', '0']]);
});

test("das's own foreign key lets a parent change its key or a type, and a user's is named", async () => {
  const { shop, sql } = await start();
  const publish = async (key, name = 'customer') => {
    await shop.model('people', `SELECT id, customer, ${name} AS name FROM das_shop.orders__current`);
    const child = { table: 'shop.orders', references: { people: key } };
    shop.configure({ mode: 'upsert', tables: [{ table: 'gold.people', key }, child] });
    return (await shop.publish()).problems;
  };
  const rules = () => sql(`SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'`);
  expect([await publish('id'), await publish('customer'), await publish('customer', '7')]).toEqual([[], [], []]);
  expect(await rules()).toEqual([['FOREIGN KEY (customer) REFERENCES people(customer)']]);
  expect(await sql('SELECT sum(name) FROM people JOIN orders USING (customer)')).toEqual([['14']]);

  await sql('CREATE TABLE notes (customer text CONSTRAINT mine REFERENCES people)');
  expect(await publish('id', '7')).toMatchObject([{ code: 'DAS430', details: [expect.stringContaining('mine')] }]);
  expect(await rules()).toHaveLength(2);
});

test('an upsert touches no other row, with its cache, without it, with a damaged one and after an erasure', async () => {
  const { shop, sql } = await start({ mode: 'upsert' });
  await shop.publish();
  const untouched = await sql('SELECT xmin FROM orders WHERE id = 1');
  const cached = () =>
    readdirSync(shop.path('.das-cache'), { recursive: true }).find((name) => name.endsWith('.parquet'));
  const faults = [() => {}, () => shop.remove('.das-cache'), () => shop.write(`.das-cache/${cached()}`, 'damaged')];
  for (const [night, fault] of faults.entries()) {
    fault();
    await shop.orders([
      [1, 'Ada', '10.50'],
      [2, 'Bo', night],
    ]);
    expect(await shop.publish()).toMatchObject({ problems: [], counts: { new: 0, changed: 1, deleted: 0 } });
  }
  expect(await sql('SELECT xmin FROM orders WHERE id = 1')).toEqual(untouched);
  await sql('TRUNCATE orders');
  expect((await shop.publish()).counts).toMatchObject({ rows: 2, new: 2 });

  // The cache has the keys in the clear.
  await das.erase(shop.workspace(), 'shop.orders', { keys: ['1'] });
  expect(existsSync(shop.path('.das-cache'))).toBe(false);
  expect((await shop.publish()).counts).toMatchObject({ rows: 1, new: 0, deleted: 1 });
});

test('rows that a constraint refuses follow on_error and max_errors, and are tried again', async () => {
  const { shop, sql } = await start({ mode: 'upsert' });
  await shop.publish();
  await sql('ALTER TABLE orders ADD CONSTRAINT positive CHECK (amount > 0)');
  await shop.orders([
    [1, 'Ada', '-1'],
    [3, 'Cy', '-3'],
    [4, 'Di', '4'],
  ]);
  const rows = () => sql('SELECT id, amount FROM orders ORDER BY id');
  const before = await rows();
  expect(await shop.publish()).toMatchObject({
    exitCode: 6,
    problem: { message: expect.stringContaining('positive') },
  });
  shop.configure({ on_error: 'dead_letter', max_errors: 1 });
  expect([(await shop.publish()).exitCode, await rows()]).toEqual([6, before]);

  shop.configure({ on_error: 'dead_letter' });
  const { problems, counts, rejects } = await shop.publish();
  expect([problems, counts]).toEqual([[], { rows: 2, new: 1, changed: 0, deleted: 1, rejected: 2 }]);
  expect(rejects.map(({ key }) => key).sort()).toEqual(['1', '3']);
  expect(await rows()).toEqual([
    [1, '10.50'],
    [4, '4.00'],
  ]);
  await sql('ALTER TABLE orders DROP CONSTRAINT positive');
  expect((await shop.publish()).counts).toEqual({ rows: 3, new: 1, changed: 1, deleted: 0, rejected: 0 });
});

test('a column that rounds, or a trigger, fails the checksum and keeps nothing', async () => {
  const { shop, sql } = await start({ mode: 'upsert', adopt: true });
  await sql('CREATE TABLE orders (id int, customer text, amount numeric(10,1))');
  expect(await shop.publish()).toMatchObject({ exitCode: 7, problem: { details: ['amount differs'] } });
  await sql(`ALTER TABLE orders ALTER amount TYPE numeric; INSERT INTO orders VALUES (1, 'Ada', 10.5);
    CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.customer = upper(NEW.customer); RETURN NEW; END';
    CREATE TRIGGER shout BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION shout()`);
  expect(await shop.publish()).toMatchObject({ exitCode: 7, problem: { details: ['customer differs'] } });
  expect(await sql('SELECT count(*) FROM orders')).toEqual([['1']]);
});

test('a long name is refused, a held table exits 8, and no message has the password', async () => {
  const { shop, url, connect } = await start({ tables: [{ table: 'shop.orders', name: 'é'.repeat(32) }] });
  expect((await shop.publish()).problem.message).toContain('63 bytes');

  shop.configure({ tables: ['shop.orders'] });
  await shop.publish();
  const holder = await connect();
  await holder.query('BEGIN; LOCK orders');
  expect((await shop.publish({ wait: 0 })).exitCode).toBe(8);
  await holder.end();

  // The server quotes the user's name, which here is the password too.
  shop.configure({ tables: ['shop.orders'], to: url.replace('postgres@', 'sesame42:sesame42@') });
  const report = await shop.publish();
  expect(report).toMatchObject({ exitCode: 5, outcome: 'failed' });
  expect(JSON.stringify(report)).not.toContain('sesame42');
});

test("the manual's recipe lets a BI tool's role read, and its open transaction stops no upsert", async () => {
  const { shop, sql, url, connect } = await start();
  const recipe = /```sql\n(.*?)```/s.exec(readFileSync(new URL('../../docs/publish.md', import.meta.url), 'utf8'))[1];
  await sql(`CREATE ROLE das LOGIN PASSWORD 'p@ss'; CREATE ROLE bi_reader; ${recipe}`);
  shop.configure({
    to: url.replace('postgres@', 'das:p%40ss@'),
    schema: 'reports',
    mode: 'upsert',
    tables: ['shop.*'],
  });
  expect((await shop.publish()).problems).toEqual([]);
  const tool = await connect();
  await tool.query('SET ROLE bi_reader; BEGIN; SELECT * FROM reports.orders');
  await shop.orders([[1, 'Ada', '11']]);
  expect((await shop.publish({ wait: 0 })).problems).toEqual([]);
  const { rows } = await tool.query('SELECT amount, row_count FROM reports.orders, reports._das_published');
  await tool.end();
  expect(rows).toEqual([{ amount: '11.00', row_count: '1' }]);
});

test('a table of many megabytes is read back whole, long rows too', async () => {
  const { shop, sql } = await start({ tables: ['gold.large'], mode: 'upsert', key: 'id' });
  const text = 'repeat(chr(10) || id, if(id = 7, 3000000, 100))';
  await shop.model('large', `SELECT id, id / 7 AS share, ${text} AS words FROM range(20000) AS t(id)`);
  await shop.publish();
  await sql('UPDATE large SET words = lower(words) || 1 WHERE id = 19999');
  expect(await shop.publish()).toMatchObject({ problems: [], counts: { rows: 20000, new: 0, changed: 1 } });
});

test('PostgreSQL itself sees every digit, and the values of a classified table never show', async () => {
  const { shop, sql } = await start({ tables: ['gold.extremes'] });
  await shop.model(
    'extremes',
    `SELECT '-${2n ** 127n - 1n}'::HUGEINT AS huge, 2.0 ** 81 AS real, '2024-01-01 10:00:00.123456789'::TIMESTAMP_NS AS nanos,
      ['a"b', NULL] AS tags, {price: '12345678901234567.89'::DECIMAL(20,2)} AS line`,
  );
  await shop.publish();
  expect(await sql(`SELECT huge, real = 2::float8 ^ 81, nanos, tags, line->>'price' AS price FROM extremes`)).toEqual([
    [String(1n - 2n ** 127n), true, '2024-01-01 10:00:00.123456789', ['a"b', null], '12345678901234567.89'],
  ]);

  const customer = { type: 'varchar', classification: 'restricted' };
  shop.contract('orders', { ...ORDERS, customer }, { key: ['id'], spec_ref: { path: 'orders.csv' } });
  await sql(
    'CREATE TABLE orders (id int, customer text CONSTRAINT short CHECK (length(customer) < 3), amount numeric)',
  );
  for (const on_error of ['fail', 'dead_letter']) {
    shop.configure({ tables: ['shop.orders'], adopt: true, on_error });
    const told = JSON.stringify(await shop.publish());
    expect([told.includes('for short'), told.includes('Ada')]).toEqual([true, false]);
  }
});
