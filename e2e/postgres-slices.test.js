import { describe, expect, test } from 'vitest';
import { plan, verify } from '../src/index.ts';
import { relayedShop } from './support/relayed-shop.js';
import { filesHolding, usePostgres } from './support/shop.js';

const server = usePostgres();
const ITEMS =
  'CREATE TABLE items (id int PRIMARY KEY, n int); INSERT INTO items SELECT i, i FROM generate_series(1, 400) i';

describe('slices', () => {
  test.for([
    ['a key that counts up', ITEMS, { rows: 100 }, [100, 100, 100, 100]],
    [
      'a key with gaps, to the ends of bigint',
      `CREATE TABLE items (id bigint PRIMARY KEY); INSERT INTO items VALUES (-9223372036854775808), (1), (2), (9007199254740993), (9223372036854775807)`,
      { rows: 2 },
      [2, 2, 1],
    ],
    [
      'a key of three texts, with quotes',
      `CREATE TABLE items (client char(3), book text, line uuid, PRIMARY KEY (client, book, line));
       INSERT INTO items SELECT 100 + i / 70, E'o''\\\\' || i % 3, md5(i::text)::uuid FROM generate_series(1, 100) i`,
      { rows: 20 },
      [20, 20, 20, 20, 20],
    ],
    [
      'an indexed date, with no key, NULLs and equal rows',
      `CREATE TABLE items (day date); CREATE INDEX ON items (day);
       INSERT INTO items SELECT date '2026-01-01' + nullif(i % 5, 4) FROM generate_series(1, 50) i`,
      { rows: 20 },
      [20, 20, 10],
    ],
    [
      'months, with dates at the ends of time',
      `CREATE TABLE items (id serial PRIMARY KEY, at timestamptz); INSERT INTO items (at) VALUES ('-infinity'), ('0001-01-01'),
       ('2026-01-31 23:59:59.999999Z'), ('2026-02-01 00:00Z'), ('2026-02-28'), ('2026-07-04'), ('9999-12-31'), ('infinity'), (NULL)`,
      { column: 'at', every: 'month' },
      [3, 2, 1, 2, 1],
    ],
    [
      'weeks from Monday',
      `CREATE TABLE items (day date); INSERT INTO items SELECT date '2026-01-01' + i FROM generate_series(0, 12) i`,
      { column: 'day', every: 'week' },
      [4, 7, 2, 0],
    ],
    ['nothing, in an empty table', 'CREATE TABLE items (id int PRIMARY KEY)', { rows: 1 }, [0]],
  ])('by %s hold each row once', async ([, setUp, slices, rows]) => {
    const shop = await relayedShop(server, setUp);
    shop.set('items', { slices });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0 });
    expect(shop.sliceRows('items')).toEqual(rows);
    expect((await shop.compare()).differences).toEqual([]);
  });

  test('the catalog decides for a large table, unless the contract says off', async () => {
    const large = 'CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items SELECT generate_series(1, 400000)';
    const shop = await relayedShop(server, large);
    const [before] = (await plan(shop.workspace())).resources;
    expect(before).toMatchObject({
      reads: 'all',
      columns: 1,
      slicesDone: 0,
      slicesToDo: 2,
      expectedSeconds: undefined,
    });
    expect(before.rows).toBeCloseTo(400_000, -4);
    expect(before.warnings).toEqual([expect.stringContaining('no cursor')]);
    expect(shop.relay.sent).not.toMatch(/FROM "public"/);
    await shop.land();
    expect(shop.sliceRows('items')).toEqual([200_000, 200_000]);
    shop.set('items', { slices: 'off' });
    expect((await plan(shop.workspace())).resources).toMatchObject([{ slicesToDo: 1 }]);
  });

  test('a key that comes in two windows breaks the contract', async () => {
    const shop = await relayedShop(
      server,
      `CREATE TABLE items (id int, n int); INSERT INTO items VALUES (1, 1), (1, 2)`,
    );
    shop.setColumn('items', 'id', { primaryKey: true });
    shop.set('items', { slices: { column: 'n', rows: 1 } });
    expect(await shop.ingest()).toMatchObject({ exitCode: 6 });
  });

  test('a masked key is in no bounds', async () => {
    const setUp = `CREATE TABLE items (id text PRIMARY KEY); INSERT INTO items SELECT 'private' || generate_series(1, 9)`;
    const shop = await relayedShop(server, setUp);
    shop.write('.env', `${shop.read('.env')}\nDAS_MASK_KEY=a-long-random-text\n`);
    shop.setColumn('items', 'id', { das: { mask: true } });
    shop.set('items', { slices: { rows: 2 } });
    expect((await shop.ingest()).counts).toMatchObject({ new: 9 });
    expect(filesHolding(shop.path('landing'), 'private')).toEqual([]);
    shop.set('items', { slices: { column: 'id' } });
    expect(await shop.ingest()).toMatchObject({ exitCode: 3 });
  });

  test('a sweep in slices finds deletes in each', async () => {
    const shop = await relayedShop(server, ITEMS);
    shop.set('items', { cursor: 'n', lookback: 0, slices: { rows: 100 } });
    await shop.ingest();
    await shop.source('DELETE FROM items WHERE id IN (2, 150, 399); INSERT INTO items VALUES (-5, 401)');
    expect((await plan(shop.workspace())).resources).toMatchObject([
      { reads: 'changes', watermark: '400', slicesToDo: 5 },
    ]);
    expect((await shop.ingest()).counts).toMatchObject({ landed: 2, new: 1, deleted: 3 });
    expect(shop.sliceRows('items')).toHaveLength(5);
  });
});

describe('caps', () => {
  const THREE = `${ITEMS}; CREATE TABLE b AS TABLE items; CREATE TABLE c AS TABLE items`;

  test.for([1, 3])('slices and resources together use %i connections', async (most) => {
    const shop = await relayedShop(server, THREE, { max_connections: most });
    for (const table of ['items', 'b', 'c']) shop.set(table, { slices: { column: 'id', rows: 50 } });
    expect(await shop.land()).toMatchObject({ exitCode: 0 });
    expect(shop.relay.mostOpen).toBe(most);
  });

  test('a server that allows one connection is read through that one', async () => {
    const shop = await relayedShop(server, ITEMS);
    shop.set('items', { slices: { rows: 50 } });
    shop.relay.before('user\0', 2, (cut) => cut());
    expect((await shop.ingest()).counts).toMatchObject({ new: 400 });
  });

  test('rows_per_second holds for all resources together', async () => {
    const shop = await relayedShop(server, THREE, { rows_per_second: 800 });
    const start = performance.now();
    expect(await shop.land()).toMatchObject({ exitCode: 0 });
    expect(performance.now() - start).toBeGreaterThan(1450);
  });
});

describe('das.checksum', () => {
  test('skips a table until any value changes', async () => {
    const setUp = `CREATE TABLE items (a text, b text, f float8); INSERT INTO items VALUES ('x', NULL, 0.1), ('y', 'z', 1), ('k', 'k', 2)`;
    const shop = await relayedShop(server, setUp);
    shop.set('items', { checksum: true });
    await shop.ingest();
    for (const change of [
      "UPDATE items SET b = '' WHERE a = 'x'",
      "UPDATE items SET a = 'yz', b = '' WHERE a = 'y'",
      'UPDATE items SET f = 0.10000000000000002 WHERE f = 0.1',
      "INSERT INTO items VALUES ('twin', '', 0), ('twin', '', 0)",
      'ALTER TABLE items ADD c int',
    ]) {
      shop.copies();
      await shop.source('UPDATE items SET a = a');
      expect(await shop.ingest()).toMatchObject({ outcome: 'unchanged', loads: [] });
      expect(shop.copies()).toBe(0);
      await shop.source(change);
      expect(await shop.ingest(), change).toMatchObject({ outcome: 'promoted' });
    }
    expect(await shop.ingest({ fullRefresh: true })).toMatchObject({ outcome: 'promoted' });
  });

  test('sees a row beyond the last slice, and never skips a load that failed', async () => {
    const shop = await relayedShop(server, ITEMS);
    shop.set('items', { checksum: true, slices: { rows: 100 } });
    shop.setColumn('items', 'n', { required: true });
    await shop.ingest();
    expect(await shop.ingest()).toMatchObject({ outcome: 'unchanged' });
    await shop.source('INSERT INTO items VALUES (9000, NULL)');
    expect(await shop.ingest()).toMatchObject({ exitCode: 6 });
    expect(await shop.ingest()).toMatchObject({ exitCode: 6 });
  });
});

describe('a query', () => {
  const COLUMNS = { id: 'integer', twice: 'decimal(20,1)', list: 'integer[]' };
  const QUERY =
    'WITH some_of AS (SELECT * FROM items WHERE id <= 300) SELECT id, n * 2.5 AS twice, ARRAY[n] AS list FROM some_of';

  test('takes a filter, a cursor, a sweep and slices, and is read whole once it is edited', async () => {
    const shop = await relayedShop(server, ITEMS);
    shop.remove('contracts/shop/items.odcs.yaml');
    const rest = { key: ['id'], cursor: 'twice', lookback: 0, filter: 'id > 100', slices: { column: 'id', rows: 80 } };
    shop.contract('doubled', COLUMNS, { spec_ref: { query: `${QUERY};\n` }, ...rest });
    expect((await shop.ingest()).counts).toMatchObject({ new: 200 });
    expect(shop.sliceRows('doubled')).toEqual([66, 67, 67, 0]);
    await shop.source('UPDATE items SET n = 1001 WHERE id = 101; DELETE FROM items WHERE id = 200');
    expect((await shop.ingest()).counts).toMatchObject({ landed: 2, changed: 1, deleted: 1 });
    expect(await shop.sql('SELECT twice::VARCHAR, list FROM das_shop.doubled__current WHERE id = 101')).toEqual([
      ['2502.5', [1001]],
    ]);
    expect(await verify(shop.workspace())).toMatchObject({ exitCode: 0, resources: [{ matches: true }] });
    shop.contract('doubled', COLUMNS, { spec_ref: { query: `${QUERY} -- all of them` }, ...rest });
    expect((await shop.ingest()).counts).toMatchObject({ landed: 199 });
  });

  test.for([
    ['DELETE FROM items RETURNING id', 5],
    ['WITH gone AS (DELETE FROM items RETURNING id) SELECT id FROM gone', 5],
    ['SELECT id FROM items; DELETE FROM items', 5],
    ['SELECT purge() AS id', 5],
    ['SELECT id, n AS id FROM items', 3],
  ])('%s is refused, and changes nothing', async ([query, exitCode]) => {
    const purge = `CREATE FUNCTION purge() RETURNS int LANGUAGE sql AS 'DELETE FROM items RETURNING id'`;
    const shop = await relayedShop(server, `${ITEMS}; ${purge}`);
    shop.contract('items', { id: 'integer' }, { spec_ref: { query } });
    expect(await shop.ingest()).toMatchObject({ exitCode });
    expect(await shop.source('SELECT count(*)::int FROM items')).toEqual([{ count: 400 }]);
  });
});
