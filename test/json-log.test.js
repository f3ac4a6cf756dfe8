import { expect, test } from 'vitest';
import { BAD, nightly } from './support/nightly.js';

test('a JSON log has no key, no value and no result of a check, unless --debug asks for them', async () => {
  const shop = nightly({ names: ['items', 'orders'] });
  const rule = { name: 'small', type: 'sql', query: 'SELECT max(amount) FROM {object}', mustBeLessThan: 100 };
  shop.table('items', {}, { id: 'bigint', amount: { type: 'decimal(12,2)', quality: [rule] } });
  shop.write('data/items.csv', 'id,amount\n1,98765.43\n');
  shop.write('data/orders.csv', `${BAD}31415926,1\n31415926,2\n`);
  const log = async (...args) => (await shop.cli('--log-format', 'json', ...args)).stderr;
  const plain = (await log('ingest')) + (await log('status'));
  expect(plain).toMatch(/shop.items: the check .*small failed[\s\S]*shop.orders: \d of 4 rows breaks? the contract/);
  expect(plain).not.toMatch(/private-value|31415926|98765\.43/);
  expect(await log('ingest', '--debug')).toMatch(/98765\.43[\s\S]*private-value/);
});
