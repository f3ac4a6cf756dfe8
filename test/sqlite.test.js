import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from './support/project.js';

function shopWith(setUp, { url = 'sqlite:///data/shop.db', env } = {}) {
  const shop = project({ url, env });
  const file = new Database(shop.path('data/shop.db'));
  file.exec(`PRAGMA synchronous = off; ${setUp}`);
  const current = (table, columns = '*') => shop.sql(`SELECT ${columns} FROM das_shop.${table}__current ORDER BY 1`);
  const schema = (table) => parse(shop.read(`contracts/shop/${table}.odcs.yaml`)).schema[0];
  const pointAt = (endpoint) => shop.write('contracts/shop/_source.yml', JSON.stringify({ type: 'sql', endpoint }));
  return { ...shop, file, current, schema, pointAt };
}

const ITEMS = "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO items VALUES (1, 'a'), (2, 'b');";
const COLUMNS = { id: 'integer', name: 'varchar' };
const counting = (to) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${to})`;
const firstProblem = async (run) => (await run).problems[0];

describe('the URL', () => {
  test('every way to name one file is one origin', async () => {
    const shop = shopWith(ITEMS);
    shop.contract('items', COLUMNS);
    for (const endpoint of [
      'sqlite:///data/shop.db',
      `sqlite:///${shop.path('data/shop.db')}`,
      'sqlite+pysqlite:///./data/shop.db',
      'sqlite:///file:data/sh%6Fp.db?mode=rw&uri=true',
    ]) {
      shop.pointAt(endpoint);
      expect(await shop.land(), endpoint).toMatchObject({ problems: [], counts: { landed: 2 } });
    }
  });

  test.for([
    ['sqlite:///data/other.db', 'DAS501', 'there is no database file at'],
    ['sqlite:///das.yaml', 'DAS501', 'not a database'],
    ['sqlite://data/shop.db', 'DAS303', 'names no file'],
    ['sqlite:///:memory:', 'DAS303', 'names no file'],
    ['sqlite:///data/shop.db?vfs=x', 'DAS303', 'parameter vfs'],
  ])('%s is refused, and nothing is created', async ([url, code, words]) => {
    const shop = shopWith(ITEMS, { url });
    shop.contract('items', COLUMNS);
    expect(await firstProblem(shop.land())).toMatchObject({ code, message: expect.stringContaining(words) });
    expect(existsSync(shop.path('data/other.db'))).toBe(false);
  });
});

test('bootstrap finds keys, foreign keys, views and sizes', async () => {
  const shop = shopWith(`${ITEMS}
    CREATE TABLE "order" (day TEXT, no INT, item REFERENCES ITEMS, twice AS (no * 2), PRIMARY KEY (no, day)) WITHOUT ROWID;
    CREATE TABLE lines (no INT NOT NULL, day TEXT, FOREIGN KEY (day, no) REFERENCES "order" (DAY, NO));
    CREATE TABLE gaps (code TEXT PRIMARY KEY); INSERT INTO gaps VALUES (NULL);
    CREATE VIEW totals AS SELECT count(*) AS items FROM items;
    CREATE VIRTUAL TABLE search USING fts5(name);
    CREATE VIEW broken AS SELECT * FROM gone;`);
  const found = Object.fromEntries((await shop.bootstrap()).map((resource) => [resource.name, resource]));
  expect(Object.keys(found)).toEqual(['broken', 'gaps', 'items', 'lines', 'order', 'totals']);
  expect(found).toMatchObject({
    broken: { outcome: 'failed' },
    gaps: { key: [], notices: expect.arrayContaining([expect.stringContaining('holds NULL')]) },
    items: { rows: 2, bytes: 4096 },
    order: { key: ['no', 'day'], columns: 4 },
  });
  expect(shop.schema('order').relationships).toMatchObject([{ from: 'order.item', to: 'items.id' }]);
  expect(shop.schema('lines')).toMatchObject({
    properties: [{ required: true }, { name: 'day' }],
    relationships: [{ from: ['lines.day', 'lines.no'], to: ['order.day', 'order.no'] }],
  });
  expect(shop.schema('totals')).toMatchObject({ physicalType: 'view', properties: [{ physicalType: 'bigint' }] });
});

test('a contract may name a virtual table', async () => {
  const shop = shopWith("CREATE VIRTUAL TABLE search USING fts5(name); INSERT INTO search VALUES ('a')");
  shop.contract('search', { name: 'varchar' });
  expect(await shop.land()).toMatchObject({ problems: [], counts: { landed: 1 } });
});

describe('values', () => {
  test('any double arrives bit for bit', async () => {
    const any = fc.double({ noNaN: true, noDefaultInfinity: true });
    const money = fc.integer().map((cents) => cents / 10_000);
    const doubles = fc.sample(fc.oneof(any, money), { seed: 1, numRuns: 3000 }).filter(Boolean);
    const shop = shopWith('CREATE TABLE numbers (id INTEGER PRIMARY KEY, value REAL); BEGIN');
    const insert = shop.file.prepare('INSERT INTO numbers (value) VALUES (?)');
    for (const value of doubles) insert.run(value);
    shop.file.exec('COMMIT');
    shop.contract('numbers', { id: 'integer', value: 'double' });
    expect((await shop.ingest()).problems).toEqual([]);
    expect((await shop.current('numbers', 'id, to_json(value)::VARCHAR')).map(([, text]) => Number(text))).toEqual(
      doubles,
    );
  });

  test('a value of another type than the contract has is a violation', async () => {
    const shop = shopWith("CREATE TABLE items (id INTEGER, name TEXT); INSERT INTO items VALUES (1.5, 'a')");
    shop.contract('items', COLUMNS);
    expect(await firstProblem(shop.ingest())).toMatchObject({
      code: 'DAS601',
      details: [expect.stringContaining('1.5')],
    });
  });

  test.for(['items', 'viewed'])('text that is not UTF-8 stops the read of %s, at its row', async (table) => {
    const shop = shopWith(
      `${ITEMS} INSERT INTO items VALUES (3, CAST(x'e441' AS TEXT)); CREATE VIEW viewed AS SELECT * FROM items`,
    );
    shop.contract(table, COLUMNS);
    expect(await firstProblem(shop.land())).toMatchObject({ code: 'DAS603', place: expect.stringMatching(/row 3$/) });
  });

  test('a UTF-16 file with 130 columns, one of them named rowid, is read whole', async () => {
    const names = Array.from({ length: 129 }, (_, index) => `é${index}`);
    const shop = shopWith(`PRAGMA encoding = 'UTF-16be'; CREATE TABLE wide (rowid, ${names});
      ${counting(1500)} INSERT INTO wide (rowid, é59, é128) SELECT 7, i / 3.0, '日本' FROM n`);
    shop.contract('wide', { é0: 'varchar', é59: 'double', é128: 'varchar' });
    expect((await shop.ingest()).counts).toMatchObject({ new: 1500 });
    expect((await shop.current('wide', 'é59, é0, é128'))[0]).toEqual([1 / 3, null, '日本']);
  });
});

test('text dates in mixed spellings are compared as moments', async () => {
  const shop = shopWith(`CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, stamp TEXT);
    INSERT INTO items VALUES (1, 'a', '2024-01-01T10:00:00+02:00'), (2, 'a', '2024-01-01T09:00:00Z')`);
  shop.contract('items', { ...COLUMNS, stamp: 'timestamptz' }, { key: ['id'], cursor: 'stamp', lookback: 0 });
  await shop.ingest();
  shop.file.exec(`INSERT INTO items VALUES (3, 'b', '2024-01-01 09:00:00.0000000+00:00'),
    (4, 'b', '2023-12-31T23:30-10:00'), (5, 'b', '2024-01-01 09:30:00+0000')`);
  expect(await shop.ingest()).toMatchObject({ problems: [], counts: { landed: 4, new: 3 } });
});

test('slices hold every row once, where a key holds numbers, text, bytes and NULL', async () => {
  const shop = shopWith(`CREATE TABLE items (id INT PRIMARY KEY); ${counting(40)} INSERT INTO items
    SELECT CASE i % 5 WHEN 0 THEN i * 1000 WHEN 1 THEN i / 7.1 WHEN 2 THEN 'k''' || i WHEN 3 THEN CAST(i AS BLOB) END FROM n`);
  shop.contract('items', { id: 'varchar' }, { slices: { rows: 3 } });
  expect((await shop.ingest()).counts).toMatchObject({ landed: 40 });
  expect(await shop.current('items', 'count(DISTINCT id)::INTEGER')).toEqual([[32]]);
});

describe('beside a writer', () => {
  test('a read waits for a lock, and gives up after the timeout', async () => {
    const shop = shopWith(`${ITEMS} BEGIN EXCLUSIVE; INSERT INTO items VALUES (3, 'c')`, {
      url: 'sqlite:///data/shop.db?timeout=0.05',
    });
    shop.contract('items', COLUMNS);
    expect((await firstProblem(shop.land())).help).toContain('another program is writing');
    shop.pointAt('sqlite:///data/shop.db');
    const [report] = await Promise.all([shop.land(), sleep(200).then(() => shop.file.exec('COMMIT'))]);
    expect(report.counts.landed).toBe(3);
  });

  test('immutable=1 is refused while the log holds rows', async () => {
    const shop = shopWith(`PRAGMA journal_mode = wal; ${ITEMS}`, { url: 'sqlite:///data/shop.db?immutable=1' });
    shop.contract('items', COLUMNS);
    expect((await firstProblem(shop.land())).message).toContain('shop.db-wal may hold rows');
    shop.file.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    expect((await shop.land()).counts.landed).toBe(2);
  });

  test('a read that is interrupted leaves no lock', async () => {
    const shop = shopWith(
      `${ITEMS} CREATE VIEW endless AS ${counting(1e12)} SELECT i AS id, name FROM n CROSS JOIN items`,
    );
    shop.contract('endless', COLUMNS);
    const interrupt = new AbortController();
    const onProgress = ({ rows }) => rows && interrupt.abort();
    expect((await shop.land({ signal: interrupt.signal, onProgress })).exitCode).toBe(130);
    expect(shop.file.prepare('DELETE FROM items').run().changes).toBe(2);
  });
});

test('neither a query nor a filter changes the file', async () => {
  const shop = shopWith(ITEMS);
  const before = readFileSync(shop.path('data/shop.db'));
  for (const options of [
    { spec_ref: { query: 'DELETE FROM items RETURNING *' } },
    { filter: '1; DELETE FROM items' },
  ]) {
    shop.contract('items', COLUMNS, options);
    expect((await shop.land()).exitCode).toBe(5);
  }
  expect(readFileSync(shop.path('data/shop.db')).equals(before)).toBe(true);
});
