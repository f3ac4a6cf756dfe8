import { setTimeout as sleep } from 'node:timers/promises';
import { BSON, Decimal128, Long, ObjectId } from 'mongodb';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { landedText } from '../test/support/file-format.js';
import { project } from '../test/support/project.js';
import { MONGO } from './conformance/extremes/mongo.js';
import { startMongo } from './support/mongo.js';

let server;
let databases = 0;
beforeAll(async () => {
  server = await startMongo();
});
afterEach(() => server.fail('off', {}));
afterAll(() => server?.stop());

async function withOrders(documents, env = {}, options = '') {
  const name = `shop${++databases}`;
  const database = server.database(name);
  const orders = await database.createCollection('orders');
  if (documents.length) await orders.insertMany(documents);
  const shop = project({ url: server.url(name) + options, env: { SHOP__USERNAME: '', SHOP__PASSWORD: '', ...env } });
  const current = (columns) => shop.sql(`SELECT ${columns} FROM das_shop.orders__current ORDER BY 1`);
  return { ...shop, database, orders, current };
}

const ID = { id: { type: 'integer', physicalName: '_id' } };
const numbered = (count, more = () => ({})) => Array.from({ length: count }, (_, _id) => ({ _id, ...more(_id) }));
const ago = (hours) => new Date(Date.now() - hours * 3_600_000);

const landedLines = (shop) => landedText(shop).trim().split('\n');
const setInSource = (shop, line) =>
  shop.write('contracts/shop/_source.yml', `${shop.read('contracts/shop/_source.yml')}${line}\n`);

test("a landed document is the same document to MongoDB's own reader", async () => {
  const values = MONGO.flatMap(([, , ...pairs]) => pairs.map(([value]) => value));
  const shop = await withOrders([{ _id: 1, values }]);
  await shop.bootstrap();
  await shop.land();
  const [line] = landedLines(shop);
  // That reader takes a bare number for a double, so the long ones are checked in the text.
  const isLong = (text) => text.includes('922337203685477');
  const canonical = (all) =>
    all.map((value) => BSON.EJSON.stringify(value, { relaxed: false })).filter((text) => !isLong(text));
  expect(canonical(BSON.EJSON.parse(line, { relaxed: false })._data.values)).toEqual(canonical(values));
  expect(line).toContain('9223372036854775807,-9223372036854775808');
});

test('a field in 6% of documents is found, and a string _id among integers lands', async () => {
  const shop = await withOrders([...numbered(30_000, (id) => (id > 28_200 ? { late: 1.5 } : {})), { _id: 'stray' }]);
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.current('count(*)::INTEGER, count(late)::INTEGER, max(id)')).toEqual([[30_001, 1799, 'stray']]);
});

test('das.path reads nested fields through their wrappers, and a nested password never lands', async () => {
  const customer = { since: new Date(-1000), limit: Decimal128.fromString('10.50'), tags: ['a'], password: 'SECRET' };
  const shop = await withOrders([
    { _id: 1, customer },
    { _id: 2, customer: {} },
  ]);
  await shop.bootstrap();
  await shop.ingest();
  expect(landedLines(shop).join()).not.toContain('SECRET');
  const at = (type, path) => ({ type, das: { path } });
  shop.contract(
    'orders',
    {
      ...ID,
      since: at('timestamp', 'customer.since'),
      most: at('decimal(6,2)', 'customer.limit'),
      tags: at('varchar[]', 'customer.tags'),
    },
    { key: ['id'] },
  );
  expect((await shop.rebuild()).problems).toEqual([]);
  expect(await shop.current('id, since::VARCHAR, most::VARCHAR, tags')).toEqual([
    [1, '1969-12-31 23:59:59', '10.50', ['a']],
    [2, null, null, null],
  ]);
});

test('bootstrap types what is nested, through its wrappers', async () => {
  const line = {
    product: new ObjectId('a'.repeat(24)),
    price: Decimal128.fromString('10.50'),
    days: [new Date(-1000)],
  };
  const shop = await withOrders([{ _id: { day: 1 }, lines: [line], seen: [new Date(0)], rates: { 2024: 1 } }]);
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.current('typeof(id), typeof(rates), seen::VARCHAR, lines::VARCHAR')).toEqual([
    [
      'JSON',
      'JSON',
      "['1970-01-01 00:00:00+00']",
      `[{'product': ${'a'.repeat(24)}, 'price': 10.50000000, 'days': ['1969-12-31 23:59:59+00']}]`,
    ],
  ]);
  await shop.orders.updateOne({}, { $set: { lines: [new Date(0)] } });
  expect((await shop.ingest()).problems[0].details[0]).toMatch(/lines\[0\] .* is not an object/);
});

test('a cursor reads what changed, misses nothing, and sweeps for deletes', async () => {
  const shop = await withOrders(numbered(10, (id) => ({ n: 0, at: ago(100 - 10 * id) })));
  await shop.orders.insertOne({ _id: 10, n: 0, at: ago(-1000) });
  shop.contract('orders', { ...ID, n: 'integer', at: 'timestamptz' }, { key: ['id'], cursor: 'at' });
  await shop.ingest();
  // Within the lookback, with no stamp, and with a stamp of another type.
  await shop.orders.updateOne({ _id: 1 }, { $set: { n: 1, at: ago(11) } });
  await shop.orders.updateOne({ _id: 2 }, { $set: { n: 1 }, $unset: { at: 1 } });
  await shop.orders.updateOne({ _id: 3 }, { $set: { n: 1, at: '2020-01-01T00:00:00Z' } });
  await shop.orders.deleteOne({ _id: 4 });
  expect((await shop.ingest()).counts).toMatchObject({ landed: 5, changed: 3, deleted: 1 });
  await shop.orders.deleteMany({ _id: { $in: [2, 3, 10] } });
  expect((await shop.ingest()).counts).toMatchObject({ landed: 2, changed: 0, deleted: 3 });
});

test('a filter and a numeric cursor keep every digit', async () => {
  const big = (last) => Long.fromString(`900719925474099${last}`);
  const shop = await withOrders(numbered(5, (id) => ({ version: big(id + 1) })));
  const options = { key: ['id'], cursor: 'version', lookback: 0, filter: '{"version": {"$ne": 9007199254740993}}' };
  shop.contract('orders', { ...ID, version: 'bigint' }, options);
  await shop.ingest();
  expect(await shop.current('id')).toEqual([[0], [1], [3], [4]]);
  expect((await shop.ingest()).counts).toMatchObject({ landed: 1, unchanged: 1 });
  shop.contract('orders', { ...ID, version: 'bigint' }, { ...options, filter: 'version > 1' });
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS304' }]);
});

test('slices cover every type of _id, are read again after a dropped connection, and resume', async () => {
  const strays = [{ _id: 'a' }, { _id: new ObjectId() }, { _id: { part: 1 } }, { _id: new Date(0) }, { _id: 0.5 }];
  const shop = await withOrders([...strays, ...numbered(20_000)]);
  shop.contract('orders', { id: { type: 'varchar', physicalName: '_id' } }, { key: ['id'], slices: { rows: 7000 } });
  setInSource(shop, 'max_connections: 1');

  // Two come before the read, and each slice ends with one.
  await server.fail({ skip: 3 }, { failCommands: ['listCollections'], errorCode: 2 });
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS501' }]);
  await server.fail({ times: 1 }, { failCommands: ['getMore'], closeConnection: true });
  const [{ counts, notices }] = (await shop.ingest()).resources;
  expect(notices.join()).toMatch(/resumed with 1 of its 3 slices/);
  expect(counts).toMatchObject({ landed: 20_005, new: 20_005 });
  expect(await shop.cli('verify')).toMatchObject({ code: 0 });
  await shop.orders.deleteOne({ _id: 7 });
  expect(await shop.cli('verify')).toMatchObject({ code: 7 });
});

test.for([
  [
    'is cut',
    (no) =>
      new Map([
        ['company', 'a'],
        ['no', no],
      ]),
    4,
  ],
  [
    'with numeric names is not cut',
    (no) =>
      new Map([
        ['2', no],
        ['1', -no],
      ]),
    1,
  ],
])('an _id of several parts %s', async ([, idOf, slices]) => {
  const shop = await withOrders(numbered(400).map(({ _id }) => ({ _id: idOf(_id) })));
  shop.contract('orders', { id: { type: 'json', physicalName: '_id' } }, { key: ['id'], slices: { rows: 100 } });
  expect((await shop.ingest()).counts).toMatchObject({ landed: 400, new: 400 });
  expect(await shop.current('count(DISTINCT _slice)::INTEGER')).toEqual([[slices]]);
});

test('a slice outlasts a server that stays away for longer than the driver waits', async () => {
  const shop = await withOrders(numbered(5), {}, '?serverSelectionTimeoutMS=300');
  shop.contract('orders', ID, { key: ['id'] });
  const { count } = await server.fail('alwaysOn', { failCommands: ['find'], closeConnection: true });
  const ingest = shop.ingest();
  await server
    .database('admin')
    .command({ waitForFailPoint: 'failCommand', timesEntered: count + 1, maxTimeMS: 30_000 });
  await server.fail('alwaysOn', { failCommands: ['find', 'hello', 'isMaster'], closeConnection: true });
  await sleep(3000);
  await server.fail('off', {});
  expect(await ingest).toMatchObject({ problems: [], counts: { new: 5 } });
});

test('a view loads, an empty collection loads, and a missing one deletes nothing', async () => {
  const shop = await withOrders(numbered(3, (id) => ({ n: id })));
  await shop.database.createCollection('totals', { viewOn: 'orders', pipeline: [{ $project: { _id: 0, n: 1 } }] });
  await shop.database.createCollection('none');
  await shop.bootstrap();
  expect((await shop.ingest()).resources.map(({ counts }) => counts.new)).toEqual([0, 3, 3]);
  await shop.orders.rename('orders_old');
  expect((await shop.ingest({ selectors: ['shop.orders'] })).problems).toMatchObject([
    { code: 'DAS501', message: expect.stringContaining('no collection orders') },
  ]);
  expect(await shop.current('count(*)::INTEGER')).toEqual([[3]]);
});

test('a view is keyed by _id only where that tells its documents apart', async () => {
  const shop = await withOrders(numbered(2, () => ({ lines: [1, 2] })));
  const views = {
    lines: { $unwind: '$lines' },
    same: { $match: {} },
    total: { $group: { _id: null, n: { $sum: 1 } } },
  };
  for (const [name, stage] of Object.entries(views))
    await shop.database.createCollection(name, { viewOn: 'orders', pipeline: [stage] });
  expect((await shop.bootstrap()).map(({ key }) => key)).toEqual([[], ['_id'], ['_id'], []]);
  expect((await shop.ingest()).resources.map(({ counts }) => counts.new)).toEqual([4, 2, 2, 1]);
});

test('max_connections holds for all collections together', async () => {
  const shop = await withOrders(numbered(1));
  for (const name of ['a', 'b', 'c']) await shop.database.collection(name).insertOne({});
  await shop.bootstrap();
  setInSource(shop, 'max_connections: 1');
  await server.fail('alwaysOn', { failCommands: ['find'], blockConnection: true, blockTimeMS: 200 });
  const reading = { currentOp: 1, appName: 'das', 'command.find': { $exists: true } };
  let [most, report] = [0];
  const done = shop.land().then((result) => (report = result));
  while (!report) most = Math.max(most, (await server.database('admin').command(reading)).inprog.length);
  expect([most, (await done).problems]).toEqual([1, []]);
});

test('a plan counts the slice of changes beside those of the sweep', async () => {
  const shop = await withOrders(numbered(6, () => ({ at: ago(5) })));
  shop.contract('orders', { ...ID, at: 'timestamptz' }, { key: ['id'], cursor: 'at', slices: { rows: 2 } });
  await shop.ingest();
  expect(JSON.parse((await shop.cli('plan', '--json')).stdout).resources).toMatchObject([{ slicesToDo: 4 }]);
});

test("a certificate's path starts at das.yaml", async () => {
  const shop = project({
    url: `${server.url('shop')}?tls=true&tlsCAFile=missing.pem`,
    env: { SHOP__USERNAME: '', SHOP__PASSWORD: '' },
  });
  await expect(shop.bootstrap()).rejects.toThrow(shop.path('missing.pem'));
});

test('a password with any characters logs in, and a wrong one is not shown', async () => {
  const password = 'p@ss:/#$%41 word';
  const shop = await withOrders(numbered(1), { SHOP__USERNAME: 'reader', SHOP__PASSWORD: password });
  await shop.database.command({ createUser: 'reader', pwd: password, roles: ['read'] });
  expect(await shop.cli('source', 'test')).toMatchObject({ code: 0 });
  await shop.database.command({ updateUser: 'reader', pwd: 'another' });
  const { code, stdout, stderr } = await shop.cli('source', 'test', '--debug');
  expect([code, stderr]).toEqual([5, expect.stringContaining('authSource')]);
  expect(stdout + stderr).not.toMatch(/p(@|%40)ss/);
});

test('TLS in the URL is not dropped for a server that has none', async () => {
  const shop = project({
    url: `${server.url('shop')}?tls=true&serverSelectionTimeoutMS=300`,
    env: { SHOP__USERNAME: '', SHOP__PASSWORD: '' },
  });
  expect(await shop.cli('source', 'test')).toMatchObject({ code: 5 });
});

test('a string that only looks like a wrapper stays as it is', async () => {
  const text = '{"$oid":"0123456789abcdef01234567"}';
  const shop = await withOrders([{ _id: 1, note: text, inner: { note: text } }]);
  shop.contract('orders', { ...ID, note: 'varchar', deep: { type: 'varchar', das: { path: 'inner.note' } } });
  await shop.ingest();
  expect(await shop.current('note, deep')).toEqual([[text, text]]);
});

test('--update adds a field that documents have gained', async () => {
  const shop = await withOrders(numbered(2));
  await shop.bootstrap();
  await shop.ingest();
  await shop.orders.insertOne({ _id: 2, city: 'Oslo' });
  expect(await shop.bootstrap({ update: true })).toMatchObject([{ changes: ['city is new'], warnings: [] }]);
  await shop.ingest();
  expect(await shop.current('city')).toEqual([['Oslo'], [null], [null]]);
});
