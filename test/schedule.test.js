import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import * as das from '../src/index.ts';
import { lockLanding } from '../src/landing/lock.ts';
import { slotsOf } from '../src/run/schedule/cron.ts';
import { BAD, GOOD, nightly, setClock } from './support/nightly.js';

vi.mock('node:timers/promises', async (original) => {
  const real = await original();
  return { ...real, setTimeout: vi.fn(real.setTimeout) };
});

const STOCKHOLM = 'Europe/Stockholm';
const short = (time) => new Date(time).toISOString().slice(5, 16);
const scheduled = (cron, options) =>
  nightly({ settings: { schedules: { timezone: STOCKHOLM, default: cron } }, ...options });
const due = (shop, options) => das.run(shop.workspace(), { due: true, ...options });
const ranAt = async (shop, time) => {
  setClock(time);
  return (await due(shop)).resources.map(({ resource }) => resource);
};

test.each([
  ['30 2 * * *', STOCKHOLM, '2026-03-28T12:00Z', ['03-29T01:00', '03-30T00:30']],
  ['30 2 * * *', STOCKHOLM, '2026-10-24T12:00Z', ['10-25T00:30', '10-26T01:30']],
  ['30 2 * * *', STOCKHOLM, '2026-10-25T01:10Z', ['10-26T01:30']],
  ['0 */2 * * *', STOCKHOLM, '2026-03-28T22:30Z', ['03-28T23:00', '03-29T01:00', '03-29T02:00']],
  ['0 */2 * * *', STOCKHOLM, '2026-10-24T21:30Z', ['10-24T22:00', '10-25T00:00', '10-25T03:00']],
  ['*/20 2 * * *', STOCKHOLM, '2026-03-28T12:00Z', ['03-29T01:00', '03-30T00:00']],
  ['0 1-3 * * *', STOCKHOLM, '2026-03-28T12:00Z', ['03-29T00:00', '03-29T01:00', '03-29T23:00']],
  ['0 * * * *', STOCKHOLM, '2026-10-24T23:30Z', ['10-25T00:00', '10-25T01:00', '10-25T02:00']],
  ['0 * * * *', STOCKHOLM, '2026-03-28T23:30Z', ['03-29T00:00', '03-29T01:00', '03-29T02:00']],
  ['30 1 * * *', 'America/New_York', '2026-10-31T12:00Z', ['11-01T05:30', '11-02T06:30']],
  ['30 23 * * *', 'America/Nuuk', '2024-03-30T12:00Z', ['03-31T01:00', '04-01T00:30']],
  ['15 2 * * *', 'Australia/Lord_Howe', '2026-10-03T00:00Z', ['10-03T15:30', '10-04T15:15']],
  ['0 6 * * MON', 'Asia/Kolkata', '2026-01-01T00:00Z', ['01-05T00:30', '01-12T00:30']],
  ['@daily', 'UTC', '2026-01-01T00:00Z', ['01-02T00:00']],
])('"%s" in %s after %s', (cron, zone, from, slots) => {
  const next = slotsOf(cron, zone);
  let time = Date.parse(from);
  expect(slots.map(() => short((time = next(time))))).toEqual(slots);
});

/** Keeps the schedule on a clock that leaps to an hour before each slot, and then goes by the scheduler's own rests. */
async function keep(shop, from, until, options) {
  setClock(from);
  const stop = new AbortController();
  let next = 0;
  sleep.mockImplementation(async (rest) => {
    const isNear = next - Date.now() < 3_660_000;
    vi.setSystemTime(isNear ? Date.now() + rest : next - 3_600_000);
    if (Date.now() > Date.parse(until)) stop.abort();
  });
  const onProgress = (event) => event.type === 'idle' && (next = Date.parse(event.until));
  await das.schedule(shop.workspace, { signal: stop.signal, onProgress, ...options }).finally(() => sleep.mockReset());
  return (await shop.history({ trigger: 'schedule' })).reverse();
}

test.each([
  ['skipped', '2026-03-28T12:00Z', '2026-03-30T12:00Z', ['03-28T12:00', '03-29T01:00', '03-30T00:30']],
  ['doubled', '2026-10-24T12:00Z', '2026-10-26T12:00Z', ['10-24T12:00', '10-25T00:30', '10-26T01:30']],
])('the scheduler runs once in the night when 02:30 is %s', async (_, from, until, starts) => {
  const runs = await keep(scheduled('30 2 * * *'), from, until);
  expect(runs.map(({ startedAt, outcome }) => [short(startedAt), outcome])).toEqual(starts.map((at) => [at, 'ok']));
});

test('the scheduler outlives a das.yaml that is broken, and records it', async () => {
  const shop = scheduled('*/10 * * * *');
  const settings = shop.read('das.yaml');
  const onRun = vi.fn().mockImplementationOnce(() => shop.write('das.yaml', 'target: ['));
  const onError = () => shop.write('das.yaml', settings);
  const runs = await keep(shop, '2026-01-01T00:00Z', '2026-01-01T00:18Z', { onRun, onError });
  expect(runs.map(({ exitCode }) => exitCode)).toEqual([0, 3, 0]);
});

test('a contract overrides its source, and that the default; missed slots are caught up once', async () => {
  const tiers = { hot: '*/15 * * * *', tokyo: { cron: '0 9 * * *', timezone: 'Asia/Tokyo' } };
  const names = ['a (1)', 'hot', 'never'];
  const shop = nightly({ names: [], settings: { schedules: { default: 'hot', tiers } } });
  for (const name of names) shop.write(`data/${name}.csv`, GOOD);
  shop.write('contracts/shop/_source.yml', `${shop.read('contracts/shop/_source.yml')}schedule: tokyo\n`);
  shop.table('a (1)');
  shop.table('hot', { schedule: 'hot' });
  shop.table('never', { schedule: 'manual' });
  const both = ['shop.a (1)', 'shop.hot'];
  expect(await ranAt(shop, '2026-01-01T12:01Z')).toEqual(both);
  expect(await ranAt(shop, '2026-01-01T12:14Z')).toEqual([]);
  expect(await ranAt(shop, '2026-01-01T23:59Z')).toEqual(['shop.hot']);
  expect(await ranAt(shop, '2026-01-09T00:00Z')).toEqual(both);
  expect((await due(shop)).notices).toEqual([
    'nothing is due before 2026-01-09T00:15:00.000Z',
    'not on a schedule: shop.never',
  ]);
  expect(await shop.history({ trigger: 'due' })).toHaveLength(3);
  // The clock was wrong, and has been put right.
  expect(await ranAt(shop, '2026-01-02T00:00Z')).toEqual(both);
});

test('bad data uses up its slot; a held lock and a broken contract do not', async () => {
  const shop = scheduled('0 2 * * *');
  setClock('2026-01-01T01:00Z');
  const unlock = await lockLanding(shop.path('landing'));
  await expect(due(shop, { wait: 0 })).rejects.toThrow('another das run');
  unlock();
  shop.write('data/orders.csv', BAD);
  expect((await due(shop)).exitCode).toBe(6);
  expect(await ranAt(shop, '2026-01-01T01:05Z')).toEqual([]);

  shop.write('contracts/shop/orders.odcs.yaml', 'schema: [');
  expect(await ranAt(shop, '2026-01-02T00:30Z')).toEqual(['shop.orders']);
  expect(await ranAt(shop, '2026-01-02T01:00Z')).toEqual([]);
  expect(await ranAt(shop, '2026-01-02T01:30Z')).toEqual(['shop.orders']);
  shop.table('orders');
  expect(await ranAt(shop, '2026-01-02T01:31Z')).toEqual(['shop.orders']);
});

test.each([
  ['nigthly', /neither a cron expression nor a tier/],
  ['61 2 * * *', /cannot be used.*61/],
  ['0 0 2 * * *', /cannot be used/],
  ['0 0 30 2 *', /never comes/],
  [{ cron: '0 2 * * *', timezone: 'Europe/Stokholm' }, /not a time zone/],
])('the schedule %j fails validation, and its own resource when due', async (schedule, message) => {
  const shop = nightly({ settings: { schedules: { tiers: { nightly: '0 2 * * *' } } } });
  shop.table('orders', { schedule });
  const problems = [{ message: expect.stringMatching(message), place: expect.stringMatching(/orders.odcs.yaml:\d+/) }];
  expect(await das.validate(shop.workspace())).toMatchObject({ problems });
  expect(await due(shop)).toMatchObject({ exitCode: 3, problems });
});

test('with no schedule at all, --due fails and is recorded', async () => {
  const shop = nightly();
  await expect(due(shop)).rejects.toThrow('no resource has a schedule');
  expect(await shop.history()).toMatchObject([{ trigger: 'due', exitCode: 3 }]);
});

test('das schedule never overlaps, holds no lock between runs, and stops on SIGTERM', async () => {
  const shop = scheduled('0 0 29 2 *');
  const unlock = await lockLanding(shop.path('landing'));
  const busy = await shop.start(['schedule'], 'waiting up to');
  expect((await due(shop)).notices).toContain('left to a run that is under way: shop.orders');
  expect(await busy.stop('SIGTERM')).toBe(0);
  unlock();

  const idle = await shop.start(['schedule'], 'promoting');
  await vi.waitUntil(async () => (await shop.status())[0].lastRun.outcome === 'ok', { timeout: 30_000 });
  expect((await shop.ingest({ wait: 0 })).exitCode).toBe(0);
  expect(await idle.stop('SIGTERM')).toBe(0);
  expect((await shop.history({ trigger: 'schedule' })).map(({ outcome }) => outcome)).toEqual(['ok', 'interrupted']);
});
