import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { BAD, GOOD, nightly, setClock } from './support/nightly.js';
import { viewOf } from './support/view.js';

const DAY = 86_400_000;

test('the overview follows a resource from never loaded, through a failure, to all is well', async () => {
  const shop = nightly();
  const { get } = await viewOf(shop);
  expect((await get('/')).notices).toEqual(['shop.orders has never been loaded run das ingest']);
  expect((await get('/tables/shop.orders/data')).text).toContain('does not hold this yet');
  expect(readdirSync(shop.root)).not.toContain('landing');

  await shop.land();
  expect((await get('/')).notices).toEqual(['shop.orders 1 load landed and not promoted run das promote']);
  shop.write('data/orders.csv', BAD);
  await shop.ingest();
  const failed = await get('/');
  expect(failed.heading).toBe('1 failure');
  expect(failed.notices[0]).toMatch(/orders.csv:3 amount "private-value" is not a decimal.*das ingest shop.orders/);

  shop.write('data/orders.csv', GOOD);
  await shop.ingest();
  expect(await get('/')).toMatchObject({ heading: 'All is well', notices: [] });
});

test('nights that never ran are not well, by the schedule or else by age', async () => {
  const shop = nightly({ names: ['orders', 'prices'] });
  shop.table('prices', { schedule: '0 0 1 * *' });
  const start = Date.parse('2026-03-02T02:00:00Z');
  setClock(start);
  await das.run(shop.workspace());
  const { get } = await viewOf(shop);
  const noticesAfter = async (days) => {
    setClock(start + days * DAY);
    return (await get('/')).notices;
  };
  expect(await noticesAfter(1)).toEqual([]);
  expect(await noticesAfter(3)).toEqual([expect.stringMatching(/^shop.orders was last read 3d ago/)]);
  expect((await noticesAfter(31))[1]).toMatch(/^shop.prices was due at 2026-04-01 00:00:00 UTC, and has not run/);
});

test('one cause is told once, however many resources it fails', async () => {
  const shop = nightly({ names: ['a', 'b', 'c', 'd', 'e'] });
  shop.write('contracts/shop/_source.yml', 'type: filesystem\nendpoint: ./data\nendpiont: x\n');
  const { heading, notices } = await (await viewOf(shop)).get('/');
  expect(heading).toBe('1 failure');
  expect(notices).toEqual([expect.stringMatching(/^shop.a, shop.b, shop.c and 2 more .*endpiont/)]);
});

test('checks, rejects and drift warn, and each has its page', async () => {
  const shop = nightly();
  const columns = { id: 'bigint', amount: { type: 'decimal(12,2)', unique: true } };
  shop.table('orders', { on_error: 'dead_letter' }, columns);
  await shop.ingest();
  shop.write('data/orders.csv', 'id,amount,Region\n1,5,N\n2,5,S\n3,much,W\n');
  await shop.ingest();
  const { get } = await viewOf(shop);
  expect((await get('/')).heading).toBe('No failure, 3 warnings');
  expect((await get('/checks')).rows).toMatchObject([{ 0: 'failed', 1: 'shop.orders', 5: '1' }]);
  expect((await get('/rejects')).rows).toEqual([
    ['shop.orders', '2', 'orders.csv:4', 'id=3', 'amount', 'much', 'is not a decimal(12,2)', 'open'],
  ]);
  expect((await get('/drift')).rows).toMatchObject([{ 1: 'Region', 3: 'not promoted' }]);

  shop.table('orders', { on_error: 'dead_letter' }, { ...columns, region: 'varchar' });
  expect((await get('/drift')).rows).toMatchObject([{ 1: 'Region', 3: 'in the contract' }]);
  expect((await get('/tables/shop.orders/data')).rows).toEqual([
    ['load 2', '2', '5.00'],
    ['load 2', '1', '5.00'],
  ]);
});

test('the timeline is filtered, and leads to each run', async () => {
  const shop = nightly();
  const first = await shop.ingest();
  shop.write('data/orders.csv', BAD);
  await shop.ingest();
  const { get } = await viewOf(shop);
  const outcomes = async (path) => (await get(path)).rows.map((row) => row[1]);
  expect(await outcomes('/runs')).toEqual(['failed', 'ok']);
  expect(await outcomes('/tables/shop.orders/runs?outcome=failed')).toEqual(['failed']);
  expect(await outcomes(`/runs?until=${first.run}`)).toEqual(['ok']);
  expect((await get('/runs')).markup).toContain('ingest ok: 2 new, 0 changed, 0 deleted, 0 rejected');
  expect((await get(`/runs/${first.run}`)).rows).toMatchObject([{ 0: 'shop.orders', 1: 'ok', 3: '2' }]);
  expect((await get(`/runs/${first.run}0`)).status).toBe(404);
});

test('the search finds tables by their columns, and sees edits with no restart', async () => {
  const shop = nightly({ names: ['orders', 'prices'] });
  const { get } = await viewOf(shop);
  const found = async (search) => (await get(`/catalog?q=${search}`)).rows.map((row) => [row[0], row.at(-1)]);
  expect(await found('vat')).toEqual([]);
  shop.table('prices', {}, { id: 'bigint', rate: { type: 'integer', description: 'The VAT' } });
  expect(await found('vat')).toEqual([['prices', 'rate']]);
  expect(await found('ORDERS+amou')).toEqual([['orders', 'amount']]);

  const settings = shop.read('das.yaml');
  shop.write('das.yaml', 'target: [');
  expect(await get('/catalog')).toMatchObject({ status: 500, notices: [expect.stringContaining('das.yaml:1')] });
  shop.write('das.yaml', settings);
  shop.remove('contracts/shop/prices.odcs.yaml');
  expect((await get('/tables/shop.prices')).status).toBe(404);
});

test('models show what they read, and a broken one is a failure', async () => {
  const shop = nightly();
  shop.write('transforms/silver/large.sql', 'SELECT * FROM das_shop.orders__current WHERE amount > 15');
  shop.write('transforms/gold/total.sql', 'SELECT sum(amount) AS total FROM silver.large');
  const { get } = await viewOf(shop);
  expect((await get('/lineage')).rows).toEqual([
    ['silver.large', 'view', 'shop.orders'],
    ['gold.total', 'view', 'silver.large'],
  ]);
  expect((await get('/tables/shop.orders')).links).toContain('/models/silver.large');
  expect((await get('/models/silver.large')).text).toContain('WHERE amount > 15');
  shop.write('transforms/gold/total.sql', 'SELECT FROM WHERE');
  expect((await get('/')).notices[0]).toMatch(/^gold.total .*transforms\/gold\/total.sql/);
});

test('a model or a published table that failed in the night is told, also after another command', async () => {
  const shop = nightly({
    settings: { publish: [{ name: 'bi', to: './taken/orders.csv', tables: ['das_shop.orders__current'] }] },
  });
  shop.write('taken', 'a file, where a folder is needed');
  shop.write('transforms/silver/large.sql', 'SELECT no_such_column FROM das_shop.orders__current');
  await das.run(shop.workspace());
  await das.check(shop.workspace());
  const { heading, notices } = await (await viewOf(shop)).get('/');
  expect(notices).toEqual([
    expect.stringMatching(/^silver.large /),
    expect.stringMatching(/^das_shop.orders__current to bi /),
  ]);
  expect(heading).toBe('2 failures');
});

test("a model's failed check is one failure, and is among the checks", async () => {
  const shop = nightly();
  shop.write('transforms/gold/fine.sql', '-- unique_key: id\nSELECT 1 AS id');
  shop.write('transforms/gold/twice.sql', '-- unique_key: id\nSELECT 1 AS id FROM range(2)');
  await das.run(shop.workspace());
  const { get } = await viewOf(shop);
  expect((await get('/')).notices).toEqual([expect.stringMatching(/^gold.twice 1 check failed: unique_key/)]);
  expect((await get('/checks')).rows.map((row) => row.slice(0, 3))).toEqual([
    ['failed', 'gold.twice', 'unique_key (error)'],
    ['ok', 'gold.fine', ''],
  ]);
});

test('the server only reads, and only under its own name', async () => {
  const shop = nightly();
  const { url } = await viewOf(shop);
  const ask = (options) => new Promise((resolve) => request(url, options, (answer) => resolve(answer.resume())).end());
  const statusOf = async (options) => (await ask(options)).statusCode;
  expect((await ask({})).headers['content-security-policy']).toMatch(/^default-src 'none';.*frame-ancestors 'none'/);
  expect(await statusOf({ headers: { host: 'localhost:9000' } })).toBe(200);
  for (const host of ['example.invalid', '127.0.0.1.example.invalid', 'localhost:80@example.invalid'])
    expect(await statusOf({ headers: { host } })).toBe(403);
  expect(await statusOf({ headers: { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'image' } })).toBe(403);
  expect(await statusOf({ method: 'POST' })).toBe(405);
  for (const path of ['/../das.yaml', '/.env', '/tables/%E0%A4%A', '/constructor', '/tables/shop.orders/data/more'])
    expect(await statusOf({ path })).toBe(404);
  await expect(das.serveView(shop.workspace, { port: Number(new URL(url).port) })).rejects.toThrow(/is taken/);
  await expect(das.serveView(shop.workspace, { port: 70_000 })).rejects.toThrow(/cannot be used/);
});

test('the command serves until a signal, and --out writes pages that hold no row', async () => {
  const shop = nightly({ names: ['orders', 'prices'] });
  await shop.ingest();
  const server = await shop.start(['view', '--port', '0'], 'Ctrl-C');
  expect(await server.stop('SIGTERM')).toBe(0);

  expect(await shop.cli('view', '--out', 'site')).toMatchObject({ code: 0, stdout: '3 pages; open site/index.html\n' });
  const pages = () => readdirSync(shop.path('site')).filter((name) => name.endsWith('.html'));
  expect(shop.read('site/table-shop-orders.html')).toContain('decimal(12,2)');
  expect(
    pages()
      .map((name) => shop.read(`site/${name}`))
      .join(),
  ).not.toMatch(/10\.50|href="\//);
  shop.remove('contracts/shop/prices.odcs.yaml');
  await das.writeView(shop.workspace(), { out: 'site' });
  expect(pages()).toEqual(['index.html', 'table-shop-orders.html']);
});
