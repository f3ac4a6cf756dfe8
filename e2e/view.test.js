import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import * as das from '../src/index.ts';
import { nightly } from '../test/support/nightly.js';
import { viewOf } from '../test/support/view.js';
import { startMinio } from './support/buckets.js';

const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const MARKUP = `<i id=loose>'x'</i>&amp;`;
let browser;

beforeAll(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: OFFLINE });
});
afterAll(() => browser?.close());

/** Two nights, with markup in a value, a reject, a description, a new field's name and a model. */
async function shopWithHistory() {
  const shop = nightly({ names: ['orders', 'customers'] });
  const columns = {
    id: { type: 'bigint', relationships: [{ to: 'customers.id' }] },
    amount: 'decimal(12,2)',
    note: { type: 'varchar', description: `A remark ${MARKUP}` },
  };
  shop.table('orders', { on_error: 'dead_letter' }, columns);
  shop.write('transforms/silver/sales.sql', `SELECT * FROM das_shop.orders__current /* ${MARKUP} */`);
  shop.write('data/orders.csv', `id,amount,note\n1,10.50,${MARKUP}\n2,20,\n`);
  await shop.ingest();
  shop.write('data/orders.csv', `id,amount,note,${MARKUP}\n1,11.50,${MARKUP},\n2,${MARKUP},,\n`);
  await das.run(shop.workspace());
  return shop;
}

/** A page that fails its test if it complains, as of its policy, or asks for anything outside `base`. */
async function newPage(base, options) {
  const page = await browser.newPage(options);
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('request', (request) => request.url().startsWith(base) || complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  return page;
}

const backgroundOf = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

test("by keyboard alone, from the overview to a key's changes, which a bookmark brings back", async () => {
  const { url } = await viewOf(await shopWithHistory());
  const page = await newPage(url);
  const tabTo = async (target) => {
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
  };
  const enter = () => Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  await page.goto(url);
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe('No failure, 2 warnings');
  await tabTo(page.getByRole('searchbox'));
  await page.keyboard.type('remark');
  await enter();
  for (const name of ['orders', 'Data', 'load 2']) {
    await tabTo(page.getByRole('link', { name, exact: true }));
    await enter();
  }
  expect(page.url()).toBe(`${url}tables/shop.orders/versions?key.id=1`);
  await page.reload();
  expect(await page.locator('mark').allTextContents()).toEqual(['11.50']);

  await page.goto(`${url}runs`);
  await page.locator('.chart a').first().click();
  await page.waitForURL(/runs\/\d/);
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toMatch(/^das ingest, .* ok/);
});

test('in a narrow, dark window no page scrolls sideways, and markup stays text', async () => {
  const { url, crawl } = await viewOf(await shopWithHistory());
  const page = await newPage(url, { viewport: { width: 360, height: 740 }, colorScheme: 'dark' });
  const quoting = [];
  for (const path of [...(await crawl()).keys()].filter((one) => !one.includes('customers'))) {
    await page.goto(new URL(path, url).href);
    const { text, ...found } = await page.evaluate(() => ({
      width: document.documentElement.scrollWidth,
      loose: document.querySelectorAll('#loose').length,
      text: document.body.textContent,
    }));
    expect({ path, ...found }).toEqual({ path, width: 360, loose: 0 });
    if (text.includes(MARKUP)) quoting.push(path);
  }
  expect(quoting).toEqual(
    expect.arrayContaining([
      '/',
      '/drift',
      '/rejects',
      '/tables/shop.orders',
      '/tables/shop.orders/data',
      '/models/silver.sales',
    ]),
  );
  await page.goto(`${url}catalog?q=${encodeURIComponent(`">${MARKUP}`)}`);
  expect(await page.getByRole('searchbox').inputValue()).toBe(`">${MARKUP}`);
  expect(await backgroundOf(page)).toBe('rgb(15, 18, 24)');
});

test('the static pages work from a folder', async () => {
  const { folder } = await das.writeView((await shopWithHistory()).workspace(), { out: 'site' });
  const base = pathToFileURL(folder).href;
  const page = await newPage(base);
  await page.goto(`${base}/index.html`);
  expect(await backgroundOf(page)).toBe('rgb(245, 246, 248)');
  await page.getByRole('link', { name: 'customers', exact: true }).click();
  await page.getByRole('region', { name: 'Diagram of the relationships' }).getByRole('link').click();
  await page.getByRole('region', { name: 'Models that read it' }).getByRole('link').click();
  await page.waitForURL(`${base}/model-silver-sales.html`);
  expect(await page.getByRole('heading', { level: 1 }).textContent()).toContain('silver.sales');
});

test('the landing zone and the lake may be in a bucket', async () => {
  const minio = await startMinio();
  onTestFinished(minio.stop);
  const shop = nightly({ env: minio.env });
  shop.write(
    'das.yaml',
    JSON.stringify({ landing: { bucket_url: minio.url() }, target: { destination: 'delta', bucket_url: minio.url() } }),
  );
  await shop.ingest();
  const { get } = await viewOf(shop);
  expect((await get('/')).heading).toBe('All is well');
  expect((await get('/tables/shop.orders/data')).rows).toEqual([
    ['load 1', '2', '20.00'],
    ['load 1', '1', '10.50'],
  ]);
});
