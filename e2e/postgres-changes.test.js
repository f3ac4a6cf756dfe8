import { createHmac } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { filesHolding, shopOn, usePostgres } from './support/shop.js';

const server = usePostgres({ settings: { TimeZone: 'America/New_York', DateStyle: 'SQL, DMY' } });

/** A table `t` with rows 1, 2, ... at the given cursor values, already ingested once. */
async function cursorShop(type, stamps, properties = {}) {
  const rows = stamps.map((stamp, index) => `(${index + 1}, 'a', ${stamp})`);
  const shop = await shopOn(
    server,
    `CREATE TABLE t (id int PRIMARY KEY, v text, at ${type}); INSERT INTO t VALUES ${rows}`,
  );
  await shop.bootstrap();
  shop.set('t', { cursor: 'at', ...properties });
  /** Changes the source and ingests. */
  const night = async (sql = 'SELECT') => {
    await shop.source(sql);
    const { problems, counts } = await shop.ingest();
    expect(problems).toEqual([]);
    return counts;
  };
  await night();
  return {
    ...shop,
    night,
    ids: async () => (await shop.sql('SELECT id FROM das_shop.t__current ORDER BY id')).flat().map(Number),
    isCurrent: async () => expect((await shop.compare()).differences).toEqual([]),
  };
}

const [OLD, TEN] = ["'2020-01-01 00:00'", "'2024-05-06 10:00:00.123456'"];

describe('cursors', () => {
  test.for([
    ['timestamptz', OLD, TEN, "'2024-05-06 08:01'"],
    ['timestamp', OLD, TEN, "'2024-05-06 08:01'"],
    ['date', OLD, "'2024-05-06'", "'2024-05-05'"],
    ['smallint', '-32768', '32767', '32700'],
    ['bigint', '1', '9223372036854775807', '9223372036854775707'],
    ['numeric', '1.5', '9007199254740993.25', '9007199254740893.25'],
  ])(
    '%s: the same stamp, a late commit and NULL are all read, and old rows are not',
    async ([type, old, top, late]) => {
      const shop = await cursorShop(type, [old, old, old, old, 'NULL', top]);
      const slow = await server.connect(shop.database);
      onTestFinished(() => slow.end());
      await slow.query(`BEGIN; UPDATE t SET v = 'late', at = ${late} WHERE id = 1`);
      expect(await shop.night()).toMatchObject({ landed: 2, unchanged: 2 });
      await slow.query('COMMIT');
      const counts = await shop.night(
        `UPDATE t SET v = 'same', at = ${top} WHERE id = 2; UPDATE t SET v = 'b' WHERE at IS NULL`,
      );
      expect(counts).toMatchObject({ landed: 4, changed: 3, unchanged: 1 });
      await shop.isCurrent();
    },
  );

  test.for(['timestamptz', 'timestamp', 'date'])(
    '%s: rows dated in the future do not drag the watermark ahead',
    async (type) => {
      const shop = await cursorShop(type, [OLD, OLD, TEN, "'2999-01-01'", "'infinity'", "'-infinity'"]);
      expect(await shop.night("UPDATE t SET v = 'b', at = now() WHERE id = 1")).toMatchObject({
        landed: 4,
        changed: 1,
      });
      await shop.isCurrent();
    },
  );

  test('a zoneless stamp in the near future, on a clock far behind UTC, hides no change', async () => {
    const clock = "now() AT TIME ZONE 'Pacific/Honolulu'";
    const shop = await cursorShop('timestamp', [OLD, TEN, `${clock} + interval '4 hours'`]);
    await shop.night(`UPDATE t SET v = 'b', at = ${clock} WHERE id = 1`);
    await shop.isCurrent();
  });

  test('with no lookback the watermark keeps its microseconds, also when the server moves zone', async () => {
    const shop = await cursorShop('timestamptz', ["'2024-05-06 10:00:00.123455'", TEN], { lookback: '0' });
    expect(await shop.night(`ALTER DATABASE ${shop.database} SET TimeZone = 'Asia/Tokyo'`)).toMatchObject({
      landed: 1,
      unchanged: 1,
    });
  });

  test('das.lookback widens the window', async () => {
    const shop = await cursorShop('timestamp', [OLD, "'2024-05-04'", TEN], { lookback: '3d' });
    expect(await shop.night("UPDATE t SET v = 'b' WHERE id = 2")).toMatchObject({ landed: 2, changed: 1 });
  });

  test('das.initial leaves older rows out until they change, and an earlier one brings them', async () => {
    const shop = await cursorShop('timestamp', [OLD, OLD, "'2024-02-01'", 'NULL', TEN], { initial: '2024-02-01' });
    expect(await shop.ids()).toEqual([3, 4, 5]);
    expect(await shop.night(`UPDATE t SET at = ${TEN} WHERE id = 1`)).toMatchObject({ landed: 3, new: 1, deleted: 0 });
    shop.set('t', { initial: '2019-01-01' });
    await shop.night();
    await shop.isCurrent();
  });

  test('das.initial and das.lookback count in whole numbers on an integer', async () => {
    const shop = await cursorShop('integer', [9, 10, 14, 15, 20], { initial: 10, lookback: 5 });
    expect(await shop.ids()).toEqual([2, 3, 4, 5]);
    expect(await shop.night()).toMatchObject({ landed: 2, deleted: 0 });
  });

  test('the sweep knows a key of many types', async () => {
    const shop = await shopOn(
      server,
      String.raw`CREATE TABLE t (a text, b char(3), c bytea, d numeric, e timestamptz, f float8, g int[], h jsonb, at date, PRIMARY KEY (h, g, f, e, d, c, b, a));
       INSERT INTO t SELECT a, 'x', '\x00', 1.50, 'infinity', 'NaN', '{1,NULL}', '{"n": 1.10}', date '2020-01-01' + 10 * n::int
       FROM unnest(ARRAY['', ' ', 'a', 'A']) WITH ORDINALITY AS u(a, n)`,
    );
    await shop.bootstrap();
    shop.set('t', { cursor: 'at' });
    expect((await shop.ingest()).problems).toEqual([]);
    await shop.source("DELETE FROM t WHERE a = ' '");
    expect((await shop.ingest()).counts).toMatchObject({ landed: 1, unchanged: 1, deleted: 1 });
    expect(await shop.compare()).toMatchObject({ rows: 3, differences: [] });
  });

  test('an empty table starts the cursor once it has rows', async () => {
    const shop = await cursorShop('timestamp', [OLD], { filter: 'id > 1' });
    expect(await shop.night(`INSERT INTO t VALUES (2, 'a', ${OLD}), (3, 'a', ${TEN})`)).toMatchObject({ new: 2 });
    expect(await shop.night()).toMatchObject({ landed: 1 });
  });

  test('the sweep finds a deleted key, and its return with its old stamp', async () => {
    const shop = await cursorShop('timestamp', [OLD, OLD, TEN]);
    expect(await shop.night('DELETE FROM t WHERE id = 1')).toMatchObject({ landed: 1, deleted: 1 });
    await shop.night(`INSERT INTO t VALUES (1, 'a', ${OLD})`);
    await shop.isCurrent();
    expect(await shop.night()).toMatchObject({ landed: 1 });

    const history = () => shop.sql('SELECT * FROM das_shop.t__history ORDER BY _load_id, _seq');
    const before = await history();
    expect(before).toHaveLength(5);
    shop.remove('das.duckdb');
    await shop.rebuild();
    expect(await history()).toEqual(before);
  });

  test('das.deletes: ignore keeps a deleted row, and an emptied table needs approval otherwise', async () => {
    const shop = await cursorShop('timestamp', [OLD, TEN], { deletes: 'ignore' });
    await shop.night('TRUNCATE t');
    expect(await shop.ids()).toEqual([1, 2]);
    shop.set('t', { deletes: 'track' });
    expect((await shop.ingest()).exitCode).toBe(4);
    expect((await shop.ingest({ allowMassDelete: true })).exitCode).toBe(0);
    expect(await shop.ids()).toEqual([]);
  });

  test('a failed load keeps the watermark', async () => {
    const shop = await cursorShop('timestamp', [OLD, OLD, OLD, TEN]);
    shop.setColumn('t', 'v', { logicalTypeOptions: { maxLength: 1 } });
    await shop.source(
      "UPDATE t SET v = 'b', at = '2024-06-01' WHERE id = 1; UPDATE t SET v = 'long', at = '2024-09-01' WHERE id = 2",
    );
    expect((await shop.ingest()).exitCode).toBe(6);
    expect(await shop.night("UPDATE t SET v = 'c' WHERE id = 2")).toMatchObject({ landed: 3, changed: 2 });
    await shop.isCurrent();
  });

  test('a dead letter keeps its key current and stays reported until its row is corrected', async () => {
    const shop = await cursorShop('timestamp', [OLD, OLD, TEN], { on_error: 'dead_letter' });
    shop.setColumn('t', 'v', { logicalTypeOptions: { maxLength: 1 } });
    const bad =
      "UPDATE t SET v = 'long', at = '2024-06-01' WHERE id = 1; INSERT INTO t VALUES (4, 'long', '2024-06-01'), (5, 'a', '2024-09-01')";
    expect(await shop.night(bad)).toMatchObject({ rejected: 2, new: 1, deleted: 0 });
    expect(await shop.ingest()).toMatchObject({ openRejects: 2, counts: { landed: 1, deleted: 0 } });
    expect(await shop.ids()).toEqual([1, 2, 3, 5]);
    await shop.night("UPDATE t SET v = 'b', at = '2024-10-01' WHERE id = 1; DELETE FROM t WHERE id = 4");
    expect((await shop.ingest()).openRejects).toBe(0);
    await shop.isCurrent();
  });

  test('a changed filter forces a complete read, and a row that leaves the filter is deleted', async () => {
    const shop = await cursorShop('timestamp', [OLD, OLD, OLD, TEN], { filter: "id > 1 OR v = 'z' -- not the first" });
    expect(await shop.ids()).toEqual([2, 3, 4]);
    shop.set('t', { filter: "v LIKE 'a%'" });
    expect(await shop.night()).toMatchObject({ landed: 4, new: 1 });
    expect(await shop.night("UPDATE t SET v = 'b' WHERE id = 2")).toMatchObject({ landed: 1, deleted: 1 });
  });

  test('a column added to the source and the contract is filled for old rows too', async () => {
    const shop = await cursorShop('timestamp', [OLD, TEN]);
    await shop.night("ALTER TABLE t ADD region text DEFAULT 'north'");
    shop.remove('contracts/shop/t.odcs.yaml');
    await shop.bootstrap();
    shop.set('t', { cursor: 'at' });
    await shop.rebuild();
    await shop.night();
    await shop.isCurrent();
  });
});

describe('what lands', () => {
  const PEOPLE = `CREATE TABLE t (id int PRIMARY KEY, email text, password_hash text, note text, at timestamp);
    INSERT INTO t VALUES (1, 'one@example.com', 'hashed-word', 'private-note', ${OLD}), (2, NULL, NULL, NULL, ${TEN})`;
  const masked = (text) => createHmac('sha256', 'mask-key').update(text).digest('hex');

  test('a field named like a secret is excluded, and bootstrap says so', async () => {
    const shop = await shopOn(server, PEOPLE);
    expect((await shop.cli('contract', 'bootstrap', 'shop')).stderr).toContain('secret: password_hash');
    await shop.ingest();
    expect(filesHolding(shop.root, 'hashed-word')).toEqual([]);
    expect(filesHolding(shop.path('landing'), 'private-note')).toHaveLength(1);
  });

  test.for([{ land: 'contract' }, { exclude: ['NOTE', 'password_hash'] }])(
    '%j keeps fields out of the landing zone',
    async (properties) => {
      const shop = await shopOn(server, PEOPLE);
      shop.contract('t', { id: 'integer' }, { key: ['id'], ...properties });
      expect((await shop.ingest()).counts).toMatchObject({ new: 2 });
      expect([...filesHolding(shop.root, 'private-note'), ...filesHolding(shop.root, 'hashed-word')]).toEqual([]);
    },
  );

  test('a misspelt das.exclude lands nothing', async () => {
    const shop = await shopOn(server, PEOPLE);
    shop.contract('t', { id: 'integer' }, { exclude: ['pasword_hash'] });
    expect(await shop.ingest()).toMatchObject({
      exitCode: 6,
      problems: [{ help: expect.stringContaining('password_hash') }],
    });
    expect(filesHolding(shop.root, 'hashed-word')).toEqual([]);
  });

  test('an excluded field may leave the source', async () => {
    const shop = await shopOn(server, PEOPLE);
    await shop.bootstrap();
    await shop.source('ALTER TABLE t DROP password_hash');
    expect((await shop.ingest()).exitCode).toBe(0);
  });

  test('das.mask hashes before landing, needs its key, and refuses a renamed field', async () => {
    const env = {};
    const shop = await shopOn(server, PEOPLE, { env });
    await shop.bootstrap();
    shop.setColumn('t', 'email', { das: { mask: true } });
    expect((await shop.ingest()).exitCode).toBe(3);
    env.DAS_MASK_KEY = 'mask-key';
    expect((await shop.ingest()).problems).toEqual([]);
    expect(await shop.sql('SELECT email FROM das_shop.t__current ORDER BY id')).toEqual([
      [masked('one@example.com')],
      [null],
    ]);
    await shop.source('ALTER TABLE t RENAME email TO mail');
    expect((await shop.ingest()).exitCode).toBe(6);
    expect([...filesHolding(shop.root, 'one@example.com'), ...filesHolding(shop.root, 'mask-key')]).toEqual([]);
  });

  test('a masked key is masked in the sweep too', async () => {
    const shop = await shopOn(server, `${PEOPLE}; UPDATE t SET email = 'two@example.com' WHERE id = 2`, {
      env: { DAS_MASK_KEY: 'mask-key' },
    });
    shop.contract(
      't',
      { email: { type: 'varchar', das: { mask: true } }, at: 'timestamp' },
      { key: ['email'], cursor: 'at' },
    );
    await shop.ingest();
    expect((await shop.ingest()).counts).toMatchObject({ landed: 1, deleted: 0 });
    expect(filesHolding(shop.root, '@example.com')).toEqual([]);
  });

  test.for([
    ['nope = 1', 'column "nope" does not exist'],
    ['id = 1; SELECT 1', 'syntax error'],
    ["nextval('counter') > 0", 'read-only transaction'],
  ])('the filter %s fails with the reason', async ([filter, reason]) => {
    const shop = await shopOn(server, `${PEOPLE}; CREATE SEQUENCE counter`);
    shop.contract('t', { id: 'integer' }, { filter });
    expect(await shop.ingest()).toMatchObject({
      exitCode: 5,
      problems: [{ message: expect.stringContaining(reason) }],
    });
  });
});
