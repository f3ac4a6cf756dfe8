import { execFileSync } from 'node:child_process';
import { readFileSync, truncateSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { Journal } from '../src/landing/journal.ts';
import { localStore } from '../src/landing/local-store.ts';
import { lockLanding } from '../src/landing/lock.ts';
import { runInDuckdbFile } from './support/database-files.js';
import {
  expectTidy,
  filesBelow,
  flipBit,
  ORDER_COLUMNS,
  ordersCsv,
  ordersDigest,
  partsBelow,
  startCli,
  startNode,
} from './support/durability.js';
import { project } from './support/project.js';

const ORDERS = 'landing/shop/orders';
const record = (load, name) => `${ORDERS}/_loads/0000000${load}/${name}.json`;
const partsOf = (shop) => partsBelow(shop.path(ORDERS)).map((name) => shop.path(`${ORDERS}/${name}`));
const ids = async (shop) => (await shop.sql('SELECT id FROM das_shop.orders__current ORDER BY id')).flat().map(Number);
const stateOf = async (shop) => (await das.status(shop.workspace()))[0].state;

/** Reads data/*.csv. `deliver(7)` writes 7.csv, with the one order 7. */
function deliveries() {
  const shop = project();
  shop.contract('orders', { id: 'bigint' }, { key: ['id'], spec_ref: { path: '*.csv' } });
  const deliver = (...numbers) => numbers.forEach((id) => void shop.write(`data/${id}.csv`, `id\n${id}\n`));
  return { ...shop, deliver };
}

describe('a flipped bit', () => {
  test('in a part promotes nothing, and the next ingest reads the source again', async () => {
    const shop = deliveries();
    shop.deliver(1, 2);
    await shop.land();
    const [part] = partsOf(shop);
    flipBit(part);
    expect(await shop.promote()).toMatchObject({ exitCode: 5, problems: [{ code: 'DAS504', place: part }] });
    expect(await ids(shop)).toEqual([]);
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await ids(shop)).toEqual([1, 2]);
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await ids(shop)).toEqual([1, 2]);
  });

  test('in a promoted part stops a rebuild and leaves the table, until the part is restored', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    const [part] = partsOf(shop);
    flipBit(part);
    expect(await shop.rebuild()).toMatchObject({ exitCode: 4, problems: [{ code: 'DAS404', place: part }] });
    expect(await ids(shop)).toEqual([1]);
    flipBit(part);
    expect((await shop.rebuild()).exitCode).toBe(0);
  });

  test('in any byte of a manifest is noticed, or changes nothing', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.land();
    const path = shop.path(record(1, 'manifest'));
    const open = () => Journal.open(localStore(shop.path('landing')), { source: 'shop', resource: 'orders' });
    const { loads } = await open();
    for (let offset = 0; offset < readFileSync(path).length; offset++) {
      flipBit(path, offset);
      await open().then(
        (journal) => expect(journal.loads).toEqual(loads),
        ({ problems }) => expect(problems).toMatchObject([{ code: 'DAS504', place: path }]),
      );
      flipBit(path, offset);
    }
  });

  test.each(['land', 'ingest'])('in a manifest after %s loses nothing, though the file is archived', async (stage) => {
    const shop = deliveries();
    shop.deliver(1);
    await shop[stage]();
    const original = shop.read(record(1, 'manifest'));
    flipBit(shop.path(record(1, 'manifest')));
    shop.remove('data/1.csv');
    shop.deliver(2);
    expect(await shop.ingest()).toMatchObject({
      exitCode: 5,
      problems: [{ code: 'DAS504', help: expect.stringContaining('delete the file') }],
    });
    shop.remove(record(1, 'manifest'));
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await ids(shop)).toEqual([1, 2]);
    expect(JSON.parse(shop.read(record(1, 'manifest')))).toEqual(JSON.parse(original));
  });

  test('in a verdict stops the resource; once that is deleted, later verdicts still fit in', async () => {
    const shop = deliveries();
    shop.write('data/1.csv', 'id\n1\nx\n');
    await shop.ingest();
    shop.contract('orders', { id: 'bigint' }, { key: ['id'], spec_ref: { path: '*.csv' }, on_error: 'dead_letter' });
    await shop.ingest();
    flipBit(shop.path(record(1, 'verdict-000001')));
    expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS504' }]);
    shop.remove(record(1, 'verdict-000001'));
    expect((await das.forget(shop.workspace(), 'shop.orders', { loads: [1] })).exitCode).toBe(0);
    expect(await ids(shop)).toEqual([]);
  });

  test('in the warehouse is named, and a rebuild brings it back', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    flipBit(shop.path('das.duckdb'), 4096 + 100);
    expect((await shop.ingest()).problems).toMatchObject([
      { code: 'DAS503', help: 'move the file away and run `das rebuild`' },
    ]);
    shop.remove('das.duckdb');
    await shop.rebuild();
    expect(await ids(shop)).toEqual([1]);
  });
});

describe('what a kill leaves', () => {
  async function cutOff() {
    const shop = deliveries();
    shop.deliver(1, 2, 3);
    await shop.land();
    for (const name of ['manifest', 'slice-000002']) shop.remove(record(1, name));
    shop.write(`${ORDERS}/_loads/00000001/.draft-1`, '{"form');
    return shop;
  }

  test.each([
    ['as it is', () => undefined, [1, 2, 3]],
    ['with a damaged plan', (shop) => flipBit(shop.path(record(1, 'plan'))), [1, 2, 3]],
    ['with a damaged receipt', (shop) => flipBit(shop.path(record(1, 'slice-000000'))), [1, 2, 3]],
    ['with a damaged part', (shop) => flipBit(partsOf(shop)[0]), [1, 2, 3]],
    ["with today's file too", (shop) => shop.deliver(4), [1, 2, 3, 4]],
  ])('of a load is finished %s', async (_, change, expected) => {
    const shop = await cutOff();
    expect(await stateOf(shop)).toBe('unfinished');
    change(shop);
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await ids(shop)).toEqual(expected);
    expectTidy(shop.path(ORDERS));
  });

  test('of a load stays as it is through a dry run', async () => {
    const shop = await cutOff();
    const before = filesBelow(shop.root);
    expect(await shop.ingest({ dryRun: true })).toMatchObject({ exitCode: 0, counts: { new: 3 } });
    expect(filesBelow(shop.root)).toEqual(before);
  });

  test('of a verdict is written from the ledger, and nothing doubles', async () => {
    const shop = deliveries();
    shop.deliver(1, 2);
    await shop.ingest();
    shop.remove(record(1, 'verdict-000001'));
    expect(await stateOf(shop)).toBe('waiting');
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await das.status(shop.workspace())).toMatchObject([{ state: 'promoted', counts: { new: 2 } }]);
    expect(await shop.sql('SELECT count(*) FROM das_shop.orders')).toEqual([['2']]);
  });

  test.each([0, 4096, 8192])('of a new database, %i bytes of it, is made anew', async (bytes) => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    truncateSync(shop.path('das.duckdb'), bytes);
    shop.write('das.duckdb.tmp/duckdb_temp_storage_DEFAULT-0.tmp', 'spilled');
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await ids(shop)).toEqual([1]);
    expect(filesBelow(shop.path('das.duckdb.tmp'))).toEqual([]);
  });
});

test("a file in the warehouse's place that is no database is left alone", async () => {
  const shop = deliveries();
  shop.deliver(1);
  shop.write('das.duckdb', 'my notes');
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS503' }]);
  expect(shop.read('das.duckdb')).toBe('my notes');
});

test('parts whose records are lost stay, while landing goes on', async () => {
  const shop = deliveries();
  shop.deliver(1);
  await shop.land();
  const [part] = partsOf(shop);
  shop.remove(`${ORDERS}/_loads`);
  shop.remove('data/1.csv');
  shop.deliver(2);
  expect(await shop.ingest()).toMatchObject({ exitCode: 4, problems: [{ code: 'DAS404' }] });
  expect((await das.forget(shop.workspace(), 'shop.orders', { loads: [1] })).exitCode).toBe(0);
  expect(await ids(shop)).toEqual([2]);
  expect(gunzipSync(readFileSync(part)).toString()).toContain('"id":"1"');
});

test.each(['ingest', 'promote', 'rebuild'])('%s brings back a deleted warehouse, with its history', async (stage) => {
  const shop = project();
  shop.contract('orders', ORDER_COLUMNS, { key: ['id'] });
  for (const night of [1, 2]) {
    shop.write('data/orders.csv', ordersCsv(200, night));
    await shop.ingest();
  }
  const history = () => shop.sql('FROM das_shop.orders__history ORDER BY ALL');
  const before = await history();
  shop.remove('das.duckdb');
  if (stage !== 'ingest') shop.remove('data');
  expect((await shop[stage]()).exitCode).toBe(0);
  expect(await history()).toEqual(before);
});

describe('a newer format', () => {
  test('of the landing zone is refused, and nothing lands', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    shop.write(record(1, 'manifest'), shop.read(record(1, 'manifest')).replace('"format":1', '"format":2'));
    shop.deliver(2);
    const before = filesBelow(shop.path(ORDERS));
    expect(await shop.ingest()).toMatchObject({ exitCode: 4, problems: [{ code: 'DAS405' }] });
    expect(filesBelow(shop.path(ORDERS))).toEqual(before);
  });

  test('of the tables is refused, after landing', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    await runInDuckdbFile(shop.path('das.duckdb'), 'UPDATE _das.format SET version = 2');
    shop.deliver(2);
    for (const stage of [shop.ingest, shop.rebuild])
      expect(await stage()).toMatchObject({ exitCode: 4, problems: [{ code: 'DAS405' }] });
    expect(await ids(shop)).toEqual([1]);
    expect(await stateOf(shop)).toBe('waiting');
  });
});

test('zcat and DuckDB read the landing zone as it is, and the warehouse is stored for 1.4 clients', async () => {
  const shop = deliveries();
  shop.deliver(1, 2);
  await shop.ingest();
  const lines = execFileSync('gzip', ['-dc', ...partsOf(shop)], { encoding: 'utf8' });
  expect(lines.trimEnd().split('\n').map(JSON.parse)).toMatchObject([{ _data: { id: '1' } }, { _data: { id: '2' } }]);
  const day = JSON.parse(shop.read(record(1, 'manifest'))).extractedAt.slice(0, 10);
  const read = `read_json('${shop.path(ORDERS)}/**/*.jsonl.gz', hive_partitioning = true)`;
  expect(await runInDuckdbFile(':memory:', `SELECT _data.id, _extracted_on FROM ${read} ORDER BY 1`)).toEqual([
    ['1', day],
    ['2', day],
  ]);
  expect(await shop.sql("SELECT tags.storage_version FROM duckdb_databases() WHERE database_name = 'das'")).toEqual([
    ['v1.4.0+'],
  ]);
});

describe('another process', () => {
  test('that starts at the same time waits, and nothing doubles', async () => {
    const shop = deliveries();
    shop.deliver(1, 2);
    const unlock = await lockLanding(shop.path('landing'));
    const runs = [startCli(shop.root, 'ingest', '--json'), startCli(shop.root, 'ingest', '--json')];
    await Promise.all(runs.map((run) => run.prints('waiting up to 60 s')));
    unlock();
    const results = await Promise.all(runs.map((run) => run.ended));
    expect(results.map(({ stdout }) => JSON.parse(stdout).resources[0].outcome).sort()).toEqual([
      'promoted',
      'unchanged',
    ]);
    expect(await shop.sql('SELECT count(*) FROM das_shop.orders')).toEqual([['2']]);
    expectTidy(shop.path(ORDERS));
  });

  test('that holds the workspace is named, and status still works', async () => {
    const shop = deliveries();
    shop.deliver(1);
    const unlock = await lockLanding(shop.path('landing'));
    const [ingest, status] = await Promise.all([shop.cli('ingest', '--wait', '0'), shop.cli('status')]);
    unlock();
    expect(ingest).toMatchObject({ code: 8, stderr: expect.stringContaining(`another das run (PID ${process.pid})`) });
    expect(status).toMatchObject({ code: 0, stdout: expect.stringContaining('empty') });
    expect(partsOf(shop)).toEqual([]);
  });

  test('that reads the warehouse is named after a bounded wait, and costs no data', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    const script = fileURLToPath(new URL('support/hold-database.js', import.meta.url));
    const reader = startNode(shop.root, [script, 'das.duckdb']);
    await reader.prints('holding');
    shop.deliver(2);
    const start = Date.now();
    const { code, stderr } = await shop.cli('ingest', '--wait', '1');
    expect(Date.now() - start).toBeGreaterThan(1000);
    expect(code).toBe(8);
    expect(stderr).toMatch(new RegExp(`error\\[DAS801\\] .*\\(PID ${reader.child.pid}\\) holds .*das.duckdb`));
    expect(await stateOf(shop)).toBe('waiting');

    shop.remove('data/2.csv');
    const patient = startCli(shop.root, 'ingest');
    await patient.prints('waiting up to 60 s');
    reader.child.stdin.end();
    expect((await patient.ended).code).toBe(0);
    expect(await ids(shop)).toEqual([1, 2]);
  });
});

describe('SIGINT', () => {
  async function interrupt(run, when) {
    await run.prints(when);
    run.child.kill('SIGINT');
    const start = Date.now();
    const { code, stderr, stdout } = await run.ended;
    expect(Date.now() - start).toBeLessThan(5000);
    expect(code).toBe(130);
    expect(stderr.match(/^error.*/gm)).toEqual(['error[DAS130] interrupted']);
    return stdout;
  }

  test('ends land and promote, and the next run finishes', async () => {
    const shop = project();
    shop.write('data/orders.csv', ordersCsv(100_000));
    shop.write('data/returns.csv', ordersCsv(10));
    for (const table of ['orders', 'returns']) shop.contract(table, ORDER_COLUMNS, { key: ['id'] });
    for (const stage of ['landing', 'promoting']) {
      const stdout = await interrupt(startCli(shop.root, 'ingest'), `shop.orders: ${stage}`);
      expect(stdout.match(/interrupted$/gm)).toHaveLength(2);
    }
    expect((await shop.ingest()).exitCode).toBe(0);
    expect((await ordersDigest(shop)).map(([count]) => count)).toEqual(['98000', '98000']);
    expectTidy(shop.path(ORDERS));
  });

  test('ends a wait', async () => {
    const shop = deliveries();
    const unlock = await lockLanding(shop.path('landing'));
    await interrupt(startCli(shop.root, 'ingest'), 'waiting').finally(unlock);
  });

  test('ends a query', async () => {
    const shop = deliveries();
    shop.deliver(1);
    await shop.ingest();
    const signal = AbortSignal.timeout(500);
    const endless = das.query(shop.workspace(), 'SELECT sum(hash(range)) FROM range(100_000_000_000)', { signal });
    await expect(endless).rejects.toMatchObject({ problems: [{ code: 'DAS130' }] });
  });
});
