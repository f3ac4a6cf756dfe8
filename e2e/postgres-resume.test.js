import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { plan, verify } from '../src/index.ts';
import { BIN } from '../test/support/project.js';
import { relayedShop } from './support/relayed-shop.js';
import { usePostgres } from './support/shop.js';

const server = usePostgres();

/** Four slices of 100 rows, by id or by day. */
const items = (key) => `CREATE TABLE items (id int ${key}, day date NOT NULL, version int);
  INSERT INTO items SELECT i, date '2026-01-01' + i, i FROM generate_series(1, 400) i`;
const CUTS = [
  ['by key', items('PRIMARY KEY'), { rows: 100 }],
  ['by date', items('PRIMARY KEY'), { column: 'day', rows: 100 }],
  ['by date, with no key', items(''), { column: 'day', rows: 100 }],
];
/** One row leaves the first window for the last and one does the opposite, so no window's count changes. */
const WRITE = `UPDATE items SET day = day + 390, version = 501 WHERE id = 1; UPDATE items SET day = day - 390, version = 502 WHERE id = 400`;

async function shopWith(setUp, slices, connections = 1) {
  const shop = await relayedShop(server, setUp, { max_connections: connections });
  shop.set('items', { slices });
  return shop;
}

const ids = async (shop) =>
  (await shop.sql('SELECT count(*)::INT, count(DISTINCT id)::INT FROM das_shop.items__current'))[0];
const endBackends = (shop) =>
  shop.source("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'das'");

async function converges(shop) {
  expect(await shop.ingest()).toMatchObject({ exitCode: 0 });
  expect((await shop.compare()).differences).toEqual([]);
}

/** Kills das as it asks for its third slice. */
async function killedIngest(shop) {
  const child = spawn(process.execPath, [BIN, 'ingest'], { cwd: shop.root, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  shop.relay.before('COPY (', 3, () => child.kill('SIGKILL'));
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
  shop.copies();
}

describe.for(CUTS)('cut %s', ([, setUp, slices]) => {
  test('parallel slices show the moment at which the read began', async () => {
    const shop = await shopWith(setUp, slices, 4);
    await shop.ingest();
    shop.relay.before('SET TRANSACTION SNAPSHOT', 1, () =>
      shop.source(`${WRITE}; DELETE FROM items WHERE id % 50 = 7`),
    );
    expect((await shop.ingest()).counts).toMatchObject({ landed: 400, unchanged: 400, deleted: 0 });
    expect(await shop.source('SELECT count(*)::int FROM items')).toEqual([{ count: 392 }]);
    await converges(shop);
  });

  test.for([1, 4])(
    'with %i connections, a writer and every backend killed, no row is lost or doubled',
    async (connections) => {
      const shop = await shopWith(setUp, slices, connections);
      await shop.ingest();
      shop.relay.before('COPY (', 3, () => shop.source(WRITE).then(() => endBackends(shop)));
      expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 400, duplicate: 0 } });
      expect(await ids(shop)).toEqual([400, 400]);
      await converges(shop);
    },
  );

  test('a killed run is resumed, and rows that moved meanwhile come once', async () => {
    const shop = await shopWith(setUp, slices);
    await killedIngest(shop);
    await shop.source(WRITE);
    const { counts, notices } = await shop.ingest();
    expect({ counts, notices }).toMatchObject({ counts: { new: 400 }, notices: [expect.stringContaining('resumed')] });
    // By date, the first window is read again as it has changed, and the NULLs have a slice.
    expect(shop.copies()).toBe(slices.column ? 4 : 2);
    expect(await ids(shop)).toEqual([400, 400]);
    await converges(shop);
  });
});

describe('by key', () => {
  const [[, setUp, slices]] = CUTS;

  test('a dropped connection costs its own slice and no other', async () => {
    const shop = await shopWith(setUp, slices, 2);
    shop.relay.before('COPY (', 3, (cut) => cut());
    expect((await shop.ingest()).counts).toMatchObject({ new: 400 });
    expect(shop.copies()).toBe(5);
  });

  test('a connection that drops while the read is planned is made again', async () => {
    const shop = await shopWith(setUp, slices);
    shop.relay.before('LOCK TABLE', 1, (cut) => cut());
    expect((await shop.ingest()).counts).toMatchObject({ new: 400 });
  });

  test('das plan shows what a killed run left, and das verify neither uses nor removes it', async () => {
    const shop = await shopWith(setUp, slices);
    await shop.ingest();
    await killedIngest(shop);
    await shop.source('UPDATE items SET version = 0 WHERE id = 1');
    expect((await verify(shop.workspace())).resources).toMatchObject([{ changed: 1, samples: [{ key: 'id=1' }] }]);
    expect((await plan(shop.workspace())).resources).toMatchObject([
      { slicesDone: 2, slicesToDo: 2, expectedSeconds: expect.any(Number) },
    ]);
  });

  test('a resumed load keeps its first watermark, so the next one brings what changed in its landed slices', async () => {
    const shop = await shopWith(setUp, slices);
    shop.set('items', { cursor: 'version', lookback: 0 });
    await killedIngest(shop);
    await shop.source(WRITE);
    await shop.ingest();
    expect((await shop.ingest()).counts).toMatchObject({ landed: 2, changed: 1 });
    expect((await shop.compare()).differences).toEqual([]);
  });

  test('a sweep that loses its connection deletes nothing, and misses no key', async () => {
    const shop = await shopWith(setUp, slices);
    shop.set('items', { cursor: 'version', lookback: 0 });
    await shop.ingest();
    shop.relay.before('COPY (', 3, (cut) =>
      shop.source(`${WRITE}; INSERT INTO items VALUES (401, '2026-01-01', 503)`).then(cut),
    );
    expect(await shop.ingest()).toMatchObject({ loads: [2], counts: { new: 1, changed: 2, deleted: 0 } });
  });

  test.for([
    ['the filter changes', (shop) => shop.set('items', { filter: 'id > 0' })],
    ['the table gains a column', (shop) => shop.source('ALTER TABLE items ADD note text')],
    ['a day passes', () => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000 })],
  ])('a killed run starts afresh after %s', async ([, change]) => {
    onTestFinished(() => void vi.useRealTimers());
    const shop = await shopWith(setUp, slices);
    await killedIngest(shop);
    await change(shop);
    expect((await plan(shop.workspace())).resources).toMatchObject([{ slicesDone: 0, slicesToDo: 4 }]);
    expect((await shop.ingest()).counts).toMatchObject({ new: 400 });
    expect(shop.copies()).toBe(4);
  });
});
