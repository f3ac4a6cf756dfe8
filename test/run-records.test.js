import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { localStore } from '../src/landing/local-store.ts';
import { lockLanding } from '../src/landing/lock.ts';
import { discreet } from '../src/model/discreet.ts';
import { archive } from '../src/run/records/archive.ts';
import { beat } from '../src/run/records/open-runs.ts';
import { newRecord, runningResource } from '../src/run/records/record.ts';
import { Standing } from '../src/run/records/standing.ts';
import { BAD, GOOD, nightly, setClock, useOwnTmpdir } from './support/nightly.js';
import { scratchFolder } from './support/project.js';

const outcomes = (runs) => runs.map(({ outcome }) => outcome);

test('runs are recorded without values, and found by resource, outcome and trigger', async () => {
  const shop = nightly({ names: ['items', 'orders'] });
  const first = await shop.ingest();
  shop.write('data/orders.csv', BAD);
  expect(JSON.stringify((await shop.ingest()).problems)).toContain('private-value');
  await shop.land({ selectors: ['shop.items'] });
  await shop.ingest({ dryRun: true });

  const [land, failed, ok] = await shop.history();
  expect(ok).toMatchObject({ id: first.run, exitCode: 0, resources: [{ counts: { new: 2 } }, { loads: [1] }] });
  expect(failed).toMatchObject({
    outcome: 'failed',
    exitCode: 6,
    resources: [{ outcome: 'ok' }, { outcome: 'failed' }],
  });
  expect(failed.resources[1].problems).toMatchObject([
    { stage: 'promote', message: '1 of 2 rows breaks the contract' },
  ]);
  expect(shop.records()).not.toMatch(/private-value|\b4711\b/);

  expect(await shop.history({ outcome: 'failed' })).toEqual([failed]);
  expect(await shop.history({ trigger: 'land' })).toEqual([land]);
  expect(await shop.history({ trigger: 'schedule' })).toEqual([]);
  expect(await shop.history({ trigger: 'manual', limit: 2 })).toEqual([land, failed]);
  expect(outcomes(await shop.history({ selectors: ['SHOP.ord*'] }))).toEqual(['failed', 'ok']);
  expect(await shop.history({ selectors: ['shop.items'], outcome: 'failed' })).toEqual([]);
  expect(await shop.history({ selectors: ['shop.items'], outcome: 'ok' })).toHaveLength(3);
  await expect(shop.history({ selectors: ['shop.ordres'] })).rejects.toThrow('nothing in this workspace');
});

test.each([
  ['DAS501', 'invalid input syntax for integer: "4711"', 'the source cannot be reached or read'],
  [
    'DAS501',
    'GET /people/4711: connect ECONNREFUSED',
    'the source cannot be reached or read: the connection was refused',
  ],
  ['DAS304', "das.filter cannot be run: Could not convert '4711'", 'the contract cannot be used as it is written'],
  ['DAS302', 'Unresolved tag: !4711', 'a file of the workspace cannot be parsed'],
  ['DAS100', 'Could not convert 4711', 'das met a bug of its own'],
  ['DAS699', 'a code of the future, and 4711', 'data breaks the contract'],
])('%s "%s" is kept in words of our own', (code, message, kept) => {
  const result = discreet(
    { code, message, place: 'id 4711 to 4800', details: ['4711'], help: 'like 4711' },
    'shop.orders',
    'land',
  );
  expect(result.message).toBe(kept);
  expect(JSON.stringify(result)).not.toContain('4711');
});

test('a bad contract, an unknown selector and a held lock are recorded', async () => {
  const shop = nightly();
  shop.write('contracts/shop/orders.odcs.yaml', 'schema: [');
  await shop.ingest();
  shop.table('orders');
  await expect(shop.ingest({ selectors: ['nothing'] })).rejects.toThrow('nothing');
  onTestFinished(await lockLanding(shop.path('landing')));
  await expect(shop.ingest({ wait: 0 })).rejects.toThrow('another das run');
  expect(await shop.history()).toMatchObject([
    { exitCode: 8, resources: [{ problems: [{ code: 'DAS801' }] }] },
    { exitCode: 2, problems: [{ code: 'DAS202' }] },
    { exitCode: 3, resources: [{ problems: [{ place: 'contracts/shop/orders.odcs.yaml:1' }] }] },
  ]);
});

test('status is fresh after a night with no change, and shows a failed land until a land succeeds', async () => {
  const shop = nightly();
  setClock('2026-03-01T02:00:00Z');
  await shop.ingest();
  setClock('2026-03-02T02:00:00Z');
  await shop.ingest();
  const fresh = { load: 1, freshAt: '2026-03-02T02:00:00.000Z' };
  expect(await shop.status()).toMatchObject([{ ...fresh, state: 'promoted', lastRun: { outcome: 'ok' } }]);

  setClock('2026-03-03T02:00:00Z');
  shop.remove('data/orders.csv');
  await shop.ingest();
  expect(await shop.status()).toMatchObject([{ ...fresh, state: 'failed', lastRun: { outcome: 'failed' } }]);
  await shop.promote();
  expect(await shop.status()).toMatchObject([{ ...fresh, state: 'failed', problems: [{ code: 'DAS501' }] }]);

  shop.write('data/orders.csv', `${GOOD}3,1.00\n`);
  await shop.land();
  expect(await shop.status()).toMatchObject([{ ...fresh, state: 'waiting', waiting: [2], problems: [] }]);
  await shop.promote();
  expect(await shop.status()).toMatchObject([{ state: 'promoted', freshAt: '2026-03-03T02:00:00.000Z' }]);
});

test('an interrupted run clears no problem', async () => {
  const shop = nightly();
  shop.write('data/orders.csv', BAD);
  await shop.ingest();
  shop.remove('data/orders.csv');
  await shop.land();
  await shop.ingest({ signal: AbortSignal.abort() }).catch((error) => expect(error.message).toBe('interrupted'));
  const [{ lastRun, problems }] = await shop.status();
  expect([lastRun.outcome, ...problems.map(({ code }) => code)]).toEqual(['interrupted', 'DAS601', 'DAS501']);
});

test('a run shows as running while it lives, and as killed as soon as it does not', async () => {
  const shop = nightly();
  const unlock = await lockLanding(shop.path('landing'));
  const child = await shop.start(['ingest'], 'waiting up to');
  expect(await shop.status()).toMatchObject([{ running: 'ingest' }]);
  expect(outcomes(await shop.history())).toEqual(['running']);
  await child.stop('SIGKILL');
  unlock();
  expect(await shop.status()).toMatchObject([{ running: undefined, lastRun: { outcome: 'killed' } }]);
  expect(outcomes(await shop.history({ outcome: 'killed' }))).toEqual(['killed']);
  await shop.ingest();
  expect(outcomes(await shop.history())).toEqual(['ok', 'killed']);
  expect(await shop.status()).toMatchObject([{ state: 'promoted', problems: [] }]);
  expect(readdirSync(shop.path('landing/_runs/open'))).toEqual([]);
});

test('a run whose process cannot be seen is killed once it falls silent, unless it ends after all', async () => {
  const shop = nightly();
  const store = localStore(shop.path('landing'));
  setClock('2026-03-01T02:00:00Z');
  const run = { ...newRecord('ingest', 'manual'), resources: [runningResource('shop.orders')] };
  await beat(store, run);
  setClock('2026-03-01T02:04:00Z');
  await shop.land();
  expect(outcomes(await shop.history())).toEqual(['ok', 'running']);
  setClock('2026-03-01T02:06:00Z');
  expect(await shop.status()).toMatchObject([{ lastRun: { outcome: 'ok' } }]);
  await shop.land();
  expect(outcomes(await shop.history())).toEqual(['ok', 'ok', 'killed']);
  await archive(store, { ...run, outcome: 'failed' });
  expect(outcomes(await shop.history())).toEqual(['ok', 'ok', 'failed']);
});

test('history goes back across months, and passes over a damaged record', async () => {
  const shop = nightly();
  for (const day of ['2024-12-31', '2025-06-01', '2026-01-01']) {
    setClock(day);
    await shop.land();
  }
  const days = async (options) => (await shop.history(options)).map(({ startedAt }) => startedAt.slice(0, 10));
  expect(await days({ since: new Date('2025-01-01') })).toEqual(['2026-01-01', '2025-06-01']);
  for (const folder of ['landing/_runs/2025-06', 'landing/_runs/standing'])
    shop.write(`${folder}/${readdirSync(shop.path(folder))[0]}`, '{"format":1');
  expect(await days()).toEqual(['2026-01-01', '2024-12-31']);
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, warnings: [] });
  expect(readdirSync(shop.path('landing/_runs/standing'))).toHaveLength(1);
});

test('runs that end together lose nothing of each other', async () => {
  const store = localStore(scratchFolder());
  const names = ['a', 'b', 'c', 'd'];
  const read = await Promise.all(names.map(() => Standing.read(store)));
  const end = (standing, index) => {
    standing.set('results', names[index], { openRejects: index });
    return standing.write(store);
  };
  await Promise.all(read.map(end));
  await (await Standing.read(store)).write(store);
  const merged = await Standing.read(store);
  expect(names.map((name) => merged.get('results', name).openRejects)).toEqual([0, 1, 2, 3]);
  expect(await store.list('_runs')).toHaveLength(1);
});

test('a record that cannot be written is a warning, and the run keeps its result', async () => {
  const shop = nightly();
  useOwnTmpdir();
  mkdirSync(shop.path('landing'));
  shop.write('landing/_runs', '');
  const report = await shop.ingest();
  expect(report).toMatchObject({ exitCode: 0, run: undefined, counts: { new: 2 }, warnings: [{ code: 'DAS502' }] });
});

test('a table that is built anew from old loads adds no rows to the history', async () => {
  const shop = nightly();
  await shop.ingest();
  rmSync(shop.workspace().database);
  await shop.ingest();
  await shop.rebuild();
  expect((await shop.history()).map(({ resources }) => resources[0].counts.new)).toEqual([2, undefined, 2]);
});

test('--log-format json makes each line of stderr an event', async () => {
  const shop = nightly();
  shop.write('data/orders.csv', BAD);
  const events = async (...args) =>
    (await shop.cli('--log-format', 'json', ...args)).stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const lines = await events('ingest', '--debug');
  expect(lines[0]).toMatchObject({ level: 'info', event: 'land', resource: 'shop.orders', time: expect.any(String) });
  expect(lines).toContainEqual(expect.objectContaining({ level: 'error', event: 'problem', code: 'DAS601' }));
  expect(lines.at(-1)).toMatchObject({ level: 'error', event: 'run', exitCode: 6 });
  expect(await events('history', '--since', '2026-02-30')).toMatchObject([{ code: 'DAS201' }]);
});
