import { existsSync, readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { startAzurite, startMinio } from '../support/buckets.js';
import { machine } from './machine.js';
import { meddler, onFirst } from './meddler.js';
import { formatSuite, sourceSuite } from './source.js';
import { opened } from './suite.js';

const servers = {};
beforeAll(async () => {
  [servers.MinIO, servers.Azurite] = await Promise.all([startMinio(), startAzurite()]);
});
afterAll(() => Promise.all(Object.values(servers).map(({ stop }) => stop())));

const monthly = (note) => Object.fromEntries([1, 2, 3, 4, 5, 6].map((id) => [`orders/${id}.csv`, `${id},${note}`]));
const rows = (note) => [1, 2, 3, 4, 5, 6].map((id) => [id, note]);
const LAST_PART = /^PUT .*-000005-000000\.jsonl\.gz/;

describe.each(['MinIO', 'Azurite'])('%s', (name) => {
  test('each night a fresh container goes on from the bucket, and leaves nothing behind', async () => {
    const [url, { env }] = [servers[name].url(), servers[name]];
    const first = machine(url, env, { 'orders/1.csv': '1,a\n2,b' });
    expect(await first.cli('ingest')).toMatchObject({ code: 0 });
    expect([readdirSync(first.env.TMPDIR), existsSync(first.path('landing'))]).toEqual([[], false]);

    const second = machine(url, env, { 'orders/1.csv': '1,a\n2,c' });
    const store = await opened({ url, environment: env });
    const before = await store.objects('');
    expect(await second.ingest({ dryRun: true })).toMatchObject({ problems: [], counts: { changed: 1 } });
    expect((await das.plan(second.workspace())).resources[0]).toMatchObject({ slicesToDo: 1 });
    expect(await store.objects('')).toEqual(before);
    expect(await second.ingest()).toMatchObject({ loads: [2], counts: { changed: 1, unchanged: 1 }, problems: [] });

    const third = machine(url, env);
    expect((await third.rebuild()).problems).toEqual([]);
    expect(await third.sql('SELECT note FROM das_shop.orders ORDER BY note')).toEqual([['a'], ['b'], ['c']]);
    expect(await das.status(third.workspace())).toMatchObject([{ state: 'promoted' }]);
    expect(await store.list('_leases')).toEqual([]);

    const [part] = (await store.list('shop')).filter((key) => key.endsWith('.gz'));
    await store.remove(part);
    expect(JSON.stringify((await machine(url, env).rebuild()).problems)).toContain(`${url}/${part}`);
  });

  sourceSuite(() => servers[name]);
});

describe('files in a bucket', () => formatSuite(() => servers.MinIO));

test('machines that start together land one load between them', async () => {
  const [url, { env }] = [servers.MinIO.url(), servers.MinIO];
  const machines = [1, 2, 3].map(() => machine(url, env, monthly('same')));
  const runs = await Promise.all(machines.map(({ cli }) => cli('land', '--json')));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(runs.flatMap(({ stdout }) => JSON.parse(stdout).resources[0].loads)).toEqual([1]);
  expect((await machines[0].promote()).counts).toMatchObject({ landed: 6, new: 6 });
});

test('a machine that freezes is waited for, then taken over, and on waking harms nothing', async () => {
  const url = servers.MinIO.url();
  let tell;
  const hasFrozen = new Promise((resolve) => (tell = resolve));
  const front = await meddler(
    servers.MinIO,
    onFirst(LAST_PART, () => tell(sleeper.child.kill('SIGSTOP'))),
  );
  const sleeper = machine(url, { ...front.env, DAS_STORE_TIMEOUT: '2' }, monthly('old')).start('land');
  await hasFrozen;

  const other = machine(
    url,
    servers.MinIO.env,
    { ...monthly('new'), 'items/1.csv': '1,x' },
    { resources: ['orders', 'items'] },
  );
  expect((await other.land({ selectors: ['shop.items'], wait: 0 })).problems).toEqual([]);
  const events = [];
  expect((await other.land({ onProgress: (event) => events.push(event.message) })).problems).toEqual([]);
  expect(events.join()).toContain(`(PID ${sleeper.child.pid} on`);

  const store = await opened({ url, environment: servers.MinIO.env });
  const before = await store.objects('shop');
  sleeper.child.kill('SIGCONT');
  expect(await sleeper.ended).toMatchObject({ code: 8, stderr: expect.stringContaining('another took over') });
  expect(await store.objects('shop')).toEqual(before);
  expect((await other.promote()).problems).toEqual([]);
  expect(await other.current()).toEqual(rows('new'));
});

test('after a kill, the next run resumes the load and removes the copies that were left', async () => {
  const url = servers.MinIO.url();
  const front = await meddler(
    servers.MinIO,
    onFirst(LAST_PART, () => killed.child.kill('SIGKILL')),
  );
  const shop = machine(url, front.env, monthly('kept'));
  const killed = shop.start('ingest');
  await killed.ended;
  expect(readdirSync(shop.env.TMPDIR)).toHaveLength(1);
  const { code, stdout, stderr } = await shop.cli('ingest');
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining('was resumed with')]);
  expect([await shop.current(), readdirSync(shop.env.TMPDIR)]).toEqual([rows('kept'), []]);
});
