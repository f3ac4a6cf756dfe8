import { cpSync, readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { saved } from '../test/targets/kills.js';
import { ordersOn, projectOn, TARGETS } from '../test/targets/targets.js';

/** `before` sees each call that reaches the lake's store, and may fail it or hold it up. */
const lake = vi.hoisted(() => ({ before: undefined }));
vi.mock('../src/landing/local-store.ts', async (original) => {
  const module = await original();
  const localStore = (root, role) => {
    const store = module.localStore(root, role);
    const watch = (method) => async (key, rest) => {
      await lake.before?.(method, key);
      return store[method](key, rest);
    };
    const methods = role === 'the lake' ? ['create', 'replace', 'remove', 'read', 'objects', 'withFiles'] : [];
    return { ...store, ...Object.fromEntries(methods.map((method) => [method, watch(method)])) };
  };
  return { ...module, localStore };
});
afterEach(() => {
  lake.before = undefined;
});

const WRITES = ['create', 'replace', 'remove'];
const isParentCommit = (method, key) => method === 'create' && key.startsWith('das_shop/orders/_delta_log');
const dataFiles = (shop) => shop.files().filter((name) => /das_shop\/.*\/das-/.test(name));

/** Lets only so many writes through, as a kill would. Gives whether any was stopped. */
async function cutOff(writes, work) {
  let left = writes;
  lake.before = (method) => {
    if (WRITES.includes(method) && left-- <= 0) throw new Error('cut off');
  };
  await work();
  lake.before = undefined;
  return left < 0;
}

async function secondNightWaiting() {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1, 'x'], ['b', 'bad', 'y']);
  shop.deliver(['a', 2, 'w'], ['b', 2, 'y']);
  await shop.land();
  return shop;
}

test('cut off at any write, a load is all there or not at all, and a rerun finishes it', async () => {
  const shop = await secondNightWaiting();
  const [before, restore] = [await shop.state(), saved(shop)];
  await shop.promote();
  const after = await shop.state();
  let writes = 0;
  for (restore(); await cutOff(writes++, shop.promote); restore()) {
    expect([before, after]).toContainEqual(await shop.state());
    const { exitCode, notices } = await shop.promote();
    expect([exitCode, String(notices)]).toEqual([0, expect.not.stringContaining('replayed')]);
    expect(await shop.state()).toEqual(after);
  }
  expect(writes).toBeGreaterThan(8);
});

test('a rebuild that is cut off before the parent is undone by the next run, whose own load then fits', async () => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1, 'x']);
  const before = await shop.state();
  shop.define({ table: 'sales', version: '2.0.0' });
  lake.before = (method, key) => {
    if (method === 'create' && key.startsWith('das_shop/sales/_delta_log')) throw new Error('cut off');
  };
  expect((await shop.promote()).exitCode).not.toBe(0);
  lake.before = undefined;
  expect(await shop.state()).toEqual(before);
  shop.define();
  expect(await shop.night(['a', 1, 'y'])).toMatchObject({ exitCode: 0, loads: [2] });
  expect(await shop.state()).toEqual(['line 1 x', 'line 2 y', 'load 1', 'load 2', 'order 1 a 1']);
  expect(dataFiles(shop).filter((name) => name.includes('sales'))).toEqual([]);
});

test.each([
  ['before its first write', (method) => WRITES.includes(method)],
  ["between its children's commits and the parent's", isParentCommit],
])('of two machines that promote one load, one is overtaken %s: it is there once', async (_, isMoment) => {
  const shop = await secondNightWaiting();
  const other = ordersOn({ settings: { destination: 'delta', bucket_url: shop.path('lake') } });
  cpSync(shop.path('landing'), other.path('landing'), { recursive: true });
  let [overtaking, after] = [];
  lake.before = async (method, key) => {
    if (!isMoment(method, key)) return;
    lake.before = undefined;
    overtaking = await other.promote();
    after = await other.state();
  };
  expect(await shop.promote()).toMatchObject({ exitCode: 0 });
  expect(overtaking).toMatchObject({ exitCode: 0, counts: { changed: 1, new: 1 } });
  expect(await shop.state()).toEqual(after);
  expect(after.filter((line) => / 2 /.test(line))).toEqual(['line 2 w', 'line 2 y', 'order 2 a 2', 'order 2 b 2']);
  expect(dataFiles(shop).filter((name) => name.includes('/orders/'))).toHaveLength(2);
});

test("another engine's DELETE just before the commit is not built upon", async () => {
  const shop = await secondNightWaiting();
  const restore = saved(shop);
  await shop.promote();
  const after = await shop.state();
  restore();
  lake.before = (method, key) => {
    if (!isParentCommit(method, key)) return;
    lake.before = undefined;
    const path = basename(dataFiles(shop).find((name) => /orders\/das-0+1-/.test(name)));
    shop.write(`lake/${key}`, JSON.stringify({ remove: { path, dataChange: true, deletionTimestamp: Date.now() } }));
  };
  expect(await shop.promote()).toMatchObject({ exitCode: 0 });
  expect(await shop.state()).toEqual(after);
});

test("a rebuild is not held up by another engine's commits that change no file", async () => {
  const shop = await secondNightWaiting();
  const vacuumed = new Set();
  lake.before = (method, key) => {
    if (method !== 'create' || !key.includes('/das-')) return;
    const log = `lake/${dirname(key)}/_delta_log`;
    const version = String(readdirSync(shop.path(log)).filter((name) => /^\d+\.json$/.test(name)).length);
    shop.write(`${log}/${version.padStart(20, '0')}.json`, '{"commitInfo":{"operation":"VACUUM END"}}');
    vacuumed.add(log);
  };
  expect((await shop.rebuild()).problems).toEqual([]);
  expect(vacuumed.size).toBe(4);
  expect(await shop.state()).toContain('order 2 a 2');
});

test('a night opens no other table, and a quiet one reads no rows', async () => {
  const shop = projectOn(TARGETS.delta);
  shop.write('data/ids.csv', 'id\n1\n');
  for (const table of ['one', 'two']) shop.contract(table, { id: 'integer' }, { spec_ref: { path: 'ids.csv' } });
  await shop.ingest();
  const calls = [];
  lake.before = (method, key) => void calls.push(`${method} ${key}`);
  await shop.ingest({ selectors: ['shop.one'] });
  expect(calls.filter((call) => /^(create|withFiles das_shop)/.test(call))).toEqual([]);
  shop.write('data/ids.csv', 'id\n1\n2\n');
  expect(await shop.ingest({ selectors: ['shop.one'] })).toMatchObject({ counts: { new: 1 } });
  expect(calls.filter((call) => call.includes('two'))).toEqual([]);
});

test.each(['lake/_das', 'lake/das_shop/orders', 'lake/das_shop/order_lines'])(
  'where %s is lost, the next run builds it again',
  async (folder) => {
    const shop = await secondNightWaiting();
    await shop.promote();
    const before = await shop.state();
    shop.remove(folder);
    expect(await shop.promote()).toMatchObject({ exitCode: 0 });
    expect(await shop.state()).toEqual(before);
  },
);

test('a gap in the log is reported, and nothing is written on top of it', async () => {
  const shop = await secondNightWaiting();
  shop.remove('lake/das_shop/orders/_delta_log/00000000000000000000.json');
  const before = shop.digests();
  expect(await shop.promote()).toMatchObject({
    exitCode: 5,
    problems: [{ message: expect.stringContaining('the Delta log is damaged: version 0 is missing') }],
  });
  expect(shop.digests()).toEqual(before);
});

test('a table name cannot lead out of its folder', async () => {
  const shop = ordersOn(TARGETS.delta);
  shop.define({ table: '../Käufe 100%' });
  expect(await shop.night(['a', 1])).toMatchObject({ exitCode: 0 });
  expect(dataFiles(shop)).toEqual([expect.stringContaining('lake/das_shop/~2e.~2fKäufe 100~25/das-')]);
  expect(await shop.state('"../Käufe 100%"')).toContain('order 1 a 1');
});

test('a folder of other files is not made a table', async () => {
  const shop = ordersOn(TARGETS.delta);
  shop.write('lake/das_shop/orders/export.parquet', 'theirs');
  expect(await shop.night(['a', 1])).toMatchObject({ problems: [{ code: 'DAS406' }] });
  expect(shop.files()).toEqual(['lake/das_shop/orders/export.parquet']);
});
