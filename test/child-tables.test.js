import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { verify } from '../src/index.ts';
import { runInDuckdbFile } from './support/database-files.js';
import { child, nestedShop, object } from './support/nested.js';

const LINES = { lines: child('lines', object({ sku: 'varchar', seen: 'integer' }), { das: { hash_exclude: 'seen' } }) };
const order = (id, skus, more) => ({ id, lines: [...skus].map((sku) => ({ sku, seen: 0 })), ...more });

test('the example in the manual runs', async () => {
  const manual = readFileSync(new URL('../docs/nested.md', import.meta.url), 'utf8');
  const [contract, query, message] = [...manual.matchAll(/```\w*\n(.*?)```/gs)].map(([, block]) => block);
  const shop = nestedShop({});
  shop.write('contracts/shop/orders.odcs.yaml', contract);
  const record = (id, price) => ({
    id,
    buyer: { fullName: 'A' },
    lines: [1, price].map((one) => ({ sku: 'a', price: one })),
  });
  expect((await shop.night([record(1, 2), record(2, 1.005)])).problems[0].details).toEqual([message.trim()]);
  await shop.night([record(1, 2)]);
  expect(await shop.sql(query)).toEqual([['A', '3.00']]);
});

test('a changed line makes a version of that line only, valid from its order’s date', async () => {
  const shop = nestedShop({ day: 'date', ...LINES }, { load_date: 'day', hash_exclude: 'day', land: 'contract' });
  await shop.night([order(1, 'abc', { day: '2026-01-01' })]);
  const lines = [
    { sku: 'a', seen: 1 },
    { sku: 'x', seen: 1 },
  ];
  expect(await shop.night([{ id: 1, day: '2026-01-02', lines }])).toMatchObject({
    counts: { changed: 1, unchanged: 0 },
    notices: ['lines: 1 changed, 1 deleted'],
  });
  expect(
    await shop.rows(
      'lines__history',
      'orders_id, lines_position, sku, seen, _valid_from::DATE, _valid_to::DATE, _deleted',
    ),
  ).toEqual([
    '1 0 a 0 2026-01-01 false',
    '1 1 b 0 2026-01-01 2026-01-02 false',
    '1 1 x 1 2026-01-02 false',
    '1 2 c 0 2026-01-01 2026-01-02 false',
    '1 2 c 0 2026-01-02 true',
  ]);
  expect(await shop.sql("FROM (DESCRIBE das_shop.orders) WHERE column_name = 'lines'")).toEqual([]);
});

test('a key twice is a conflict where only the lines differ', async () => {
  const shop = nestedShop(LINES);
  expect((await shop.night([order(1, 'a'), { id: 1, lines: [{ sku: 'a', seen: 1 }] }])).counts).toMatchObject({
    new: 1,
    duplicate: 1,
  });
  expect((await shop.night([order(1, 'a'), order(1, 'b')])).problems[0].details[0]).toContain(
    'another row has the same key',
  );
});

test('a log that is read again adds no versions, even with its cursor outside the hash', async () => {
  const shop = nestedShop({ at: 'integer', ...LINES }, { cursor: 'at', hash_exclude: 'at' });
  const log = ['a', 'b', 'c'].map((skus, at) => order(1, skus, { at }));
  expect((await shop.night(log)).counts).toMatchObject({ new: 1, changed: 2, duplicate: 0, unchanged: 0 });
  const again = await shop.night([...log, order(2, '', { at: 3 })]);
  expect(again.counts).toMatchObject({ new: 1, changed: 0, duplicate: 2, unchanged: 1 });
  expect(await shop.rows('lines', '_load_id, sku')).toEqual(['1 a', '1 b', '1 c']);
});

test('lists that come empty are a mass delete, which holds back the parent too', async () => {
  const shop = nestedShop({ note: 'varchar', ...LINES });
  await shop.night([order(1, 'a'.repeat(101), { note: 'old' }), order(2, 'b', { note: 'old' })]);
  const { exitCode, problems } = await shop.night([order(1, '', { note: 'new' }), order(2, 'b', { note: 'old' })]);
  expect([exitCode, problems[0].message]).toEqual([4, expect.stringContaining('101 of 102 rows of lines')]);
  expect(await shop.rows('orders', 'note')).toEqual(['old', 'old']);
  await shop.promote({ allowMassDelete: true });
  expect(await shop.rows('lines__current', 'sku')).toEqual(['b']);
});

test('under das.deletes: ignore, a parent that is gone keeps its children, and a shorter list does not', async () => {
  const shop = nestedShop(LINES, { deletes: 'ignore' });
  await shop.night([order(1, 'ab'), order(2, 'c')]);
  await shop.night([order(1, 'a')]);
  expect(await shop.rows('lines__current', 'sku')).toEqual(['a', 'c']);
});

test('verify compares the children', async () => {
  const shop = nestedShop(LINES);
  await shop.night([order(1, 'ab'), order(2, '')]);
  expect((await verify(shop.workspace())).exitCode).toBe(0);
  shop.deliver([order(1, 'ba'), order(2, '')]);
  expect(JSON.stringify(await verify(shop.workspace()))).toContain(
    '{"key":"id=1","kind":"changed","columns":["its rows in lines"]}',
  );
});

test('under a cursor, a member that the source gained is read for all rows once it is in the contract', async () => {
  const options = { cursor: 'at', lookback: 0, spec_ref: { schema: 'main', table: 'orders' } };
  const shop = nestedShop({ at: 'integer', ...LINES }, options, { url: 'duckdb:///shop.duckdb' });
  const night = async (more) => {
    const lines = `[{sku: 'a', seen: 0${more}}]`;
    await runInDuckdbFile(
      shop.path('shop.duckdb'),
      `CREATE OR REPLACE TABLE orders AS SELECT id, id AS "at", to_json(${lines}) AS lines FROM range(3) t(id)`,
    );
    return shop.ingest();
  };
  await night('');
  expect(await night(', qty: 5')).toMatchObject({ counts: { landed: 1 }, drift: ['lines.qty'] });
  shop.define({ at: 'integer', lines: child('lines', object({ sku: 'varchar', seen: 'integer', qty: 'integer' })) });
  await shop.ingest();
  expect(await shop.rows('lines__current', 'qty')).toEqual(['5', '5', '5']);
});

test('a list that is renamed inside its wrapper stops the load, and deletes nothing', async () => {
  const record = (name) => ({ id: 1, body: { note: 'x', [name]: [5] } });
  const shop = nestedShop({ lines: child('lines', 'integer', { das: { path: 'body.line' } }) });
  expect(await shop.night([record('line')])).toMatchObject({ problems: [], drift: [] });
  const [problem] = (await shop.night([record('position')])).problems;
  expect(problem.message).toContain('no field body.line');
  expect(problem.help).toContain('renamed to position: if so, correct das.path on lines');
  expect(await shop.rows('lines__current', 'value')).toEqual(['5']);
});

test("a child table with the name of another contract's table is refused before any work", async () => {
  const shop = nestedShop({ lines: child('Lines', 'integer') });
  shop.contract('lines', { id: 'integer' }, { spec_ref: { path: 'orders.jsonl' } });
  expect((await shop.night([{ id: 1, lines: [5] }])).problems).toMatchObject([
    { message: expect.stringContaining('Lines is already that of contracts/shop/lines.odcs.yaml') },
  ]);
});
