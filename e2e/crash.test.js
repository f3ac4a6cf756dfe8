import { cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import {
  expectTidy,
  filesBelow,
  ORDER_COLUMNS,
  ordersCsv,
  ordersDigest,
  startCli,
} from '../test/support/durability.js';
import { project, scratchFolder } from '../test/support/project.js';
import { startPostgres } from './support/postgres.js';

const SEED = Number(process.env.DAS_SEED ?? 1);
const ROWS = 72_000;
const FILES = 24;
const ORDERS = 'landing/shop/orders';
const STATE = ['landing', 'das.duckdb', 'das.duckdb.wal', 'das.duckdb.tmp'];

function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function copyState(from, to) {
  for (const name of STATE) {
    rmSync(join(to, name), { recursive: true, force: true });
    if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
  }
}

/** Starts `das ingest`, with a way to wait for the start of each stage. */
function startIngest(shop, load) {
  const run = startCli(shop.root, 'ingest');
  const record = (name) => existsSync(shop.path(`${ORDERS}/_loads/0000000${load}/${name}.json`));
  const stage = () => (record('manifest') ? 'promote' : 'land');
  const reaches = (wanted) => run.until(() => record(wanted === 'land' ? 'plan' : 'manifest'));
  return { ...run, stage, reaches };
}

async function undisturbedRun(shop, load) {
  const run = startIngest(shop, load);
  const landAt = await run.reaches('land').then(Date.now);
  const promoteAt = await run.reaches('promote').then(Date.now);
  expect(await run.ended).toMatchObject({ code: 0 });
  return { lasts: { land: promoteAt - landAt, promote: Date.now() - promoteAt }, digest: await ordersDigest(shop) };
}

/** The parts that a killed load holds receipts for, each with the time at which it was written. */
function receiptedParts(shop, load) {
  const records = shop.path(`${ORDERS}/_loads/0000000${load}`);
  return filesBelow(records)
    .filter((name) => name.startsWith('slice-'))
    .flatMap((name) => JSON.parse(readFileSync(join(records, name), 'utf8')).parts)
    .map(({ key }) => [key, statSync(shop.path(`${ORDERS}/${key}`)).mtimeMs]);
}

/** For each night, kills `das ingest` that many times, in the two stages by turns. Gives the kills. */
async function killAndRerun(shop, killsByNight, changeSource, seed) {
  const random = seededRandom(SEED * 7919 + seed * 104729);
  const evening = scratchFolder();
  const kills = [];
  for (const [index, wanted] of killsByNight.entries()) {
    const night = index + 1;
    await changeSource(night);
    const morning = scratchFolder();
    copyState(shop.root, evening);
    const { lasts, digest } = await undisturbedRun(shop, night);
    copyState(shop.root, morning);

    for (let done = 0; done < wanted; ) {
      copyState(evening, shop.root);
      const stage = done % 2 ? 'promote' : 'land';
      const run = startIngest(shop, night);
      await run.reaches(stage);
      await sleep(random() * lasts[stage]);
      run.child.kill('SIGKILL');
      const { code } = await run.ended;
      expect([0, 'SIGKILL']).toContain(code);
      if (code === 0 || run.stage() !== stage) {
        // This run was quicker than the undisturbed one, and the kill came too late to count.
        lasts[stage] *= 0.8;
        continue;
      }
      done++;
      const receipted = stage === 'land' ? receiptedParts(shop, night) : [];

      const place = `seed ${SEED}, night ${night}, kill ${done}, in ${stage}`;
      expect(await shop.cli('ingest'), place).toMatchObject({ code: 0 });
      expect(await ordersDigest(shop), place).toEqual(digest);
      expectTidy(shop.path(ORDERS));
      expect(filesBelow(shop.path('das.duckdb.tmp'))).toEqual([]);
      kills.push({ stage, receipted, after: receiptedParts(shop, night) });
    }
    copyState(morning, shop.root);
  }
  return kills;
}

const countIn = (kills, stage) => kills.filter((kill) => kill.stage === stage).length;

test('a CSV file survives 16 kills', async () => {
  const shop = project();
  shop.contract('orders', ORDER_COLUMNS, { key: ['id'] });
  const kills = await killAndRerun(shop, [8, 8], (night) => shop.write('data/orders.csv', ordersCsv(ROWS, night)), 1);
  expect([countIn(kills, 'land'), countIn(kills, 'promote')]).toEqual([8, 8]);
});

test('a glob survives 18 kills, and resumes from its receipts', async () => {
  const shop = project();
  shop.contract('orders', ORDER_COLUMNS, { key: ['id'], spec_ref: { path: 'orders_*.csv' } });
  const each = ROWS / FILES;
  // The second night corrects half of the files, and brings as many new ones.
  const deliver = (night) => {
    const first = ((night - 1) * FILES) / 2;
    for (let file = first; file < first + FILES; file++)
      shop.write(`data/orders_${file}.csv`, ordersCsv(each, night, file * each));
  };
  const kills = await killAndRerun(shop, [10, 8], deliver, 2);
  expect([countIn(kills, 'land'), countIn(kills, 'promote')]).toEqual([9, 9]);
  const resumed = kills.filter(({ receipted }) => receipted.length > 0);
  expect(resumed.length).toBeGreaterThan(0);
  for (const { receipted, after } of resumed) expect(after).toEqual(expect.arrayContaining(receipted));
});

test('a PostgreSQL table with a cursor survives 16 kills', async () => {
  const server = await startPostgres();
  onTestFinished(server.stop);
  const shop = project({ url: server.url('postgres') });
  shop.contract('orders', { ...ORDER_COLUMNS, changed_at: 'timestamp' }, { key: ['id'], cursor: 'changed_at' });
  const insert = (from, to, day) => `
    INSERT INTO orders SELECT id, 0.25, repeat(md5(id::text), 3), timestamp '${day}' - id * interval '1 minute'
    FROM generate_series(${from}, ${to}) AS id`;
  const nights = [
    `CREATE TABLE orders (id bigint PRIMARY KEY, amount numeric(12,2), note text, changed_at timestamp);
     ${insert(1, ROWS, '2024-01-01')}`,
    `UPDATE orders SET amount = 2.25, changed_at = '2024-02-01' WHERE id % 3 = 0;
     DELETE FROM orders WHERE id % 50 = 2; ${insert(ROWS + 1, ROWS + 1000, '2024-06-01')}`,
  ];
  const kills = await killAndRerun(shop, [8, 8], (night) => server.query('postgres', nights[night - 1]), 3);
  expect([countIn(kills, 'land'), countIn(kills, 'promote')]).toEqual([8, 8]);
  const [{ count, sum }] = await server.query('postgres', 'SELECT count(*), sum(amount) FROM orders');
  expect(await shop.sql('SELECT count(*), sum(amount) FROM das_shop.orders__current')).toEqual([[count, sum]]);
});
