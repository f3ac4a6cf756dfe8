import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { project } from './support/project.js';

/** Two nights as version 1 of the formats stored them. Never regenerate it: users hold files like these. */
const STORED = fileURLToPath(new URL('format-1', import.meta.url));

function storedProject() {
  const shop = project();
  cpSync(STORED, shop.root, { recursive: true });
  shop.write('das.duckdb', gunzipSync(readFileSync(shop.path('das.duckdb.gz'))));
  return shop;
}

const contents = (shop) =>
  Promise.all(
    ['das_shop.orders__history', 'das_shop.customers__history', '_das.loads'].map((name) =>
      shop.sql(`FROM ${name} ORDER BY ALL`),
    ),
  );

test('a stored landing zone rebuilds into the stored warehouse, hashes included', async () => {
  const shop = storedProject();
  const stored = await contents(shop);
  expect(stored.map((rows) => rows.length)).toEqual([9, 4, 4]);
  shop.remove('das.duckdb');
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect(await contents(shop)).toEqual(stored);
});

test('a stored warehouse takes the next night, with no replay and no false change', async () => {
  const shop = storedProject();
  shop.write('data/orders.csv', 'Order ID,Customer No,Status,Amount,Ordered On\n1001,00417,paid,1250,2026-03-02\n');
  expect(await shop.ingest({ selectors: ['shop.orders'] })).toMatchObject({
    exitCode: 0,
    loads: [3],
    counts: { new: 0, changed: 0, unchanged: 1, deleted: 4 },
    notices: [],
  });
});
