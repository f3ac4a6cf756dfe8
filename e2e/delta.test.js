import { readdirSync } from 'node:fs';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import * as das from '../src/index.ts';
import { targetOf } from '../src/run/warehouse.ts';
import { ORDER_COLUMNS, ordersCsv, ordersDigest } from '../test/support/durability.js';
import { ordersOn, projectOn, TARGETS } from '../test/targets/targets.js';
import { deliverValues, NIGHTS, VALUES } from '../test/targets/values.js';
import { startAzurite, startMinio } from './support/buckets.js';
import { startDeltaRs } from './support/delta-rs.js';
import { relayTo } from './support/relay.js';

const { ask, stop } = startDeltaRs();
const [minio, azurite] = [startMinio(), startAzurite()];
afterAll(() => Promise.all([stop(), ...[minio, azurite].map(async (server) => (await server).stop())]));

const ORDERS = 'lake/das_shop/orders';
const FAMILY = [ORDERS, 'lake/das_shop/order_lines', 'lake/_das/shop/orders/loads', 'lake/_das/shop/orders/rejects'];
const replayed = ({ notices }) => notices.some((notice) => notice.startsWith('replayed'));
const versions = async (path, options) =>
  (await ask('read', path, options)).map(({ _load_id, id, amount }) => `${_load_id} ${id} ${amount}`).sort();

/** Where Python does not print a value as the source does. */
const AS_READ = {
  single: ['-0.0', '3.4028234663852886e+38', 'nan'],
  double: ['5e-324', '1.7976931348623157e+308', '-inf'],
  flag: [false, true],
  moment: ['1969-12-31 23:59:59.999999+00:00', '2026-03-29 00:30:00.000501+00:00'],
  document: VALUES.document[1],
  名前: VALUES.名前[1].map((text) => JSON.parse(text)),
  parts: [
    [null],
    [
      {
        hugeint: '170141183460469231731687303715884105727',
        'at time': '2026-01-01 00:00:00.000001',
        doc: '{"a":1}',
        sizes: ['18446744073709551615'],
      },
    ],
  ],
};

test('delta-rs reads every type value for value, at every version, and its filters miss no row', async () => {
  const shop = projectOn(TARGETS.delta);
  const path = shop.path('lake/das_shop/things');
  const written = (text) => (text?.startsWith('"') ? JSON.parse(text) : text);
  const row = (nth) =>
    Object.fromEntries(
      Object.entries(VALUES).map(([name, [, texts]]) => [name, (AS_READ[name] ?? texts.map(written))[nth] ?? null]),
    );
  for (let night = 1; night <= NIGHTS; night++) {
    deliverValues(shop, night);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 1 } });
  }
  for (let version = 1; version <= NIGHTS; version++) {
    const rows = (await ask('read', path, { version })).sort((a, b) => a.id - b.id);
    expect(rows).toMatchObject(Array.from({ length: version }, (_, nth) => row(nth)));
  }
  expect(await ask('describe', path)).toMatchObject({
    load: NIGHTS,
    types: { huge: 'string', ubig: 'decimal(20,0)', local: 'timestamp_ntz', moment: 'timestamp', _row_hash: 'string' },
  });
  const bounded = (version) =>
    shop.read(`lake/das_shop/things/_delta_log/${String(version).padStart(20, '0')}.json`).includes('minValues');
  expect([1, 2, 3, 4].map(bounded)).toEqual([true, true, false, true]);
  expect(await ask('missed', path)).toEqual([]);

  expect(await ask('maintain', path)).toBe(NIGHTS);
  expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 0 });
});

test("das goes on after another engine's OPTIMIZE, VACUUM and log clean-up, and delta-rs reads das's checkpoints", async () => {
  const [shop, plain] = [ordersOn(TARGETS.delta), ordersOn(TARGETS.duckdb)];
  const log = () => readdirSync(shop.path(`${ORDERS}/_delta_log`)).sort();
  for (let night = 1; night <= 5; night++) {
    const orders = [['a', night, `x${night}`], ...(night % 2 ? [['b', 1, 'y']] : [['c', 'bad']])];
    const report = await shop.night(...orders);
    expect([report.exitCode, replayed(report)]).toEqual([0, false]);
    await plain.night(...orders);
    if (night !== 2) continue;
    for (const table of FAMILY) await ask('maintain', shop.path(table));
    expect(log()).not.toContain('00000000000000000002.json');
  }
  expect(await shop.state()).toEqual(await plain.state());

  const all = await versions(shop.path(ORDERS));
  const checkpoints = log().filter((name) => name.endsWith('.parquet'));
  expect(checkpoints).toHaveLength(2);
  for (const name of log().filter((older) => older < checkpoints[1])) shop.remove(`${ORDERS}/_delta_log/${name}`);
  expect(await versions(shop.path(ORDERS))).toEqual(all);
  expect(await ask('describe', shop.path(ORDERS))).toMatchObject({ load: 5 });

  await das.erase(shop.workspace(), 'shop.orders', { keys: ['b'] });
  expect(await versions(shop.path(ORDERS))).toEqual(all.filter((line) => !line.includes(' b ')));
});

test("what another engine's RESTORE, UPDATE or overwrite took is replayed", async () => {
  const shop = ordersOn(TARGETS.delta);
  for (const amount of [1, 2]) await shop.night(['a', amount, 'x']);
  const before = await shop.state();
  for (const [command, table, args] of [
    ['restore', ORDERS, { version: 1 }],
    ['update', ORDERS, { amount: '99' }],
    ['update', FAMILY[1], { sku: "'other'" }],
    ['retype', ORDERS, { column: 'amount' }],
  ]) {
    await ask(command, shop.path(table), args);
    expect(replayed(await shop.promote())).toBe(true);
    expect(await shop.state()).toEqual(before);
  }
  expect(replayed(await shop.promote())).toBe(false);
});

test('a column that another engine adds is left alone', async () => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1], ['b', 1]);
  const rows = [{ id: 'theirs', _load_id: 0, _seq: 1, _deleted: true, remark: 'draft' }];
  await ask('append', shop.path(ORDERS), { rows, schema_mode: 'merge' });
  await ask('update', shop.path(ORDERS), { remark: "replace(remark, 'draft', 'kept')" });
  expect(await shop.night(['a', 2], ['b', 1])).toMatchObject({ exitCode: 0, counts: { changed: 1, unchanged: 1 } });
  await ask('maintain', shop.path(ORDERS));
  expect(await das.erase(shop.workspace(), 'shop.orders', { keys: ['b'] })).toMatchObject({ exitCode: 0 });
  expect((await ask('read', shop.path(ORDERS))).map(({ remark }) => remark).sort()).toEqual(['kept', null, null]);
});

test.each([
  ['deletionVectors', 'enable', { feature: 'DeletionVectors' }],
  ['checkConstraints', 'constrain', { check: 'amount > 0' }],
])('%s is refused by name', async (feature, command, args) => {
  const shop = ordersOn(TARGETS.delta);
  await shop.night(['a', 1]);
  await ask(command, shop.path(ORDERS), args);
  expect(await shop.night(['a', 2])).toMatchObject({
    problems: [{ code: 'DAS306', message: expect.stringContaining(feature) }],
  });
  expect(await ask('describe', shop.path(ORDERS))).toMatchObject({ load: 1 });
  expect(await ask('read', shop.path(FAMILY[2]))).toHaveLength(1);
});

test("das and delta-rs append to one table at once, and no one's row is lost or doubled", async () => {
  const shop = projectOn(TARGETS.delta);
  const path = shop.path('lake/other/numbers');
  await ask('append', path, { rows: [{ n: 0 }] });
  const { target, context } = await targetOf(shop.workspace());
  const warehouse = await target.open(context);
  onTestFinished(warehouse.close);
  const ours = async () => {
    for (let n = 1; n <= 12; n++) await warehouse.append(warehouse.qualify('other', 'numbers'), `SELECT ${n}`);
  };
  const theirs = async () => {
    for (let n = 13; n <= 24; n++) await ask('append', path, { rows: [{ n }] });
  };
  await Promise.all([ours(), theirs()]);
  const all = Array.from({ length: 25 }, (_, n) => String(n));
  expect((await ask('read', path)).map(({ n }) => n).sort((a, b) => a - b)).toEqual(all);
  expect((await shop.sql('FROM other.numbers ORDER BY n')).flat()).toEqual(all);
});

test.each([
  ['MinIO', minio],
  ['Azurite', azurite],
])('a lake in %s', async (name, starting) => {
  const server = await starting;
  const url = server.url();
  const shop = ordersOn({ settings: { destination: 'delta', bucket_url: url }, env: server.env });
  await shop.night(['a', 1, 'x'], ['b', 'bad'], ['c', 1, 'z']);
  expect(await shop.night(['a', 2, 'x'], ['b', 1], ['c', 1, 'z'])).toMatchObject({
    exitCode: 0,
    counts: { changed: 1 },
  });
  expect(await das.erase(shop.workspace(), 'shop.orders', { keys: ['c'] })).toMatchObject({ exitCode: 0 });
  expect(await shop.state()).toEqual([
    ...['line 1 x', 'load 1', 'load 2'],
    ...['order 1 a 1', 'order 2 a 2', 'order 2 b 1', 'reject 1 id=b 2'],
  ]);
  expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 0 });
  if (name !== 'MinIO') return;
  const storage = { ...server.env, AWS_REGION: 'us-east-1', AWS_ALLOW_HTTP: 'true', AWS_EC2_METADATA_DISABLED: 'true' };
  expect(await versions(`${url}/das_shop/orders`, { storage })).toEqual(['1 a 1', '2 a 2', '2 b 1']);
});

test('from a bucket, a night fetches only the columns that it reads', async () => {
  const server = await minio;
  const relay = await relayTo(server.port);
  const shop = projectOn({
    settings: { destination: 'delta', bucket_url: server.url() },
    env: server.envAt(relay.port),
  });
  const plain = projectOn(TARGETS.duckdb);
  /** Gives the bytes that it asked for of the first night's file, which has about 3 MB. */
  const night = async (csv) => {
    for (const each of [plain, shop]) {
      each.contract('orders', ORDER_COLUMNS, { key: ['id'] });
      each.write('data/orders.csv', csv);
      relay.sent = '';
      expect(await each.ingest()).toMatchObject({ exitCode: 0 });
    }
    const requests = relay.sent.match(/GET \S*das_shop\/orders\/das-0+1-.*?\r\n\r\n/gs) ?? [];
    const ranges = requests.map((request) => /range: bytes=(\d+)-(\d+)/i.exec(request) ?? [0, 0, Infinity]);
    expect(await ordersDigest(shop)).toEqual(await ordersDigest(plain));
    return ranges.reduce((sum, [, first, last]) => sum + (last - first), 0);
  };
  await night(ordersCsv(25_000));
  const changing = await night(ordersCsv(25_000).replaceAll(',1.25,', ',2.25,'));
  const deleting = await night(ordersCsv(25_000, 2));
  expect(changing).toBeGreaterThan(0);
  expect(changing).toBeLessThan(deleting / 2);
  expect(deleting).toBeLessThan(Infinity);
  expect(await shop.sql("SELECT id FROM das_shop.orders WHERE note LIKE '%a%' AND id < 9 ORDER BY 1")).toEqual(
    await plain.sql("SELECT id FROM das_shop.orders WHERE note LIKE '%a%' AND id < 9 ORDER BY 1"),
  );
  expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 0 });
});
