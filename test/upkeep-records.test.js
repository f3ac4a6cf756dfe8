import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { BAD, nightly, setClock } from './support/nightly.js';

test('to forget a load is a run, and puts right the failure of that load', async () => {
  const shop = nightly();
  const forget = (options) => das.forget(shop.workspace(), 'shop.orders', options);
  await shop.ingest();
  await expect(forget({ loads: [9] })).rejects.toThrow('has no load 9');
  expect(await shop.status()).toMatchObject([{ problems: [], lastRun: { command: 'ingest' } }]);
  shop.write('data/orders.csv', BAD);
  await shop.ingest();
  await forget({ loads: [2], dryRun: true });
  await forget({ loads: [2] });
  expect(await shop.history({ trigger: 'forget' })).toMatchObject([{ outcome: 'ok' }, { outcome: 'failed' }]);
  expect(await shop.status()).toMatchObject([{ state: 'promoted', problems: [] }]);
});

test('a prune removes the records of old months, but none of the last year and none of an erasure', async () => {
  const shop = nightly();
  const left = async (options) => {
    await das.prune(shop.workspace(), options);
    const runs = (await shop.history()).filter(({ command }) => command !== 'prune');
    return runs.map(({ command, startedAt }) => `${command} ${startedAt.slice(0, 7)}`);
  };
  setClock('2024-02-29T02:00:00Z');
  await shop.ingest();
  await das.erase(shop.workspace(), 'shop.orders', { keys: ['2'] });
  setClock('2025-03-01T02:00:00Z');
  await shop.land();
  setClock('2026-03-20T02:00:00Z');
  expect(await left({ keep: '1d', dryRun: true })).toHaveLength(3);
  expect(await left({ keep: '200w' })).toHaveLength(3);
  expect(await left({ keep: '1d' })).toEqual(['land 2025-03', 'erase 2024-02']);
});
