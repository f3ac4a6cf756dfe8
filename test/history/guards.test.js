import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { forget, validate } from '../../src/index.ts';
import { project } from '../support/project.js';

const COLUMNS = { id: 'integer', v: 'integer' };
const versions = (shop) => shop.sql('SELECT id, v FROM das_shop.t ORDER BY _load_id, _seq');

async function twoNights() {
  const shop = project();
  shop.contract('t', COLUMNS, { key: ['id'] });
  for (const value of [1, 2]) {
    shop.write('data/t.csv', `id,v\n1,${value}\n`);
    await shop.ingest();
  }
  return shop;
}
const HISTORY = [
  [1, 1],
  [1, 2],
];

test('a renamed contract takes its table only with its loads', async () => {
  const shop = await twoNights();
  renameSync(shop.path('contracts/shop/t.odcs.yaml'), shop.path('contracts/shop/u.odcs.yaml'));
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS406' }]);
  expect((await shop.rebuild()).exitCode).toBe(4);
  shop.remove('landing/shop/u');
  renameSync(shop.path('landing/shop/t'), shop.path('landing/shop/u'));
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await versions(shop)).toEqual(HISTORY);
});

test('pointing a column at a renamed field does not blank its history', async () => {
  const shop = await twoNights();
  shop.write('data/t.csv', 'id,w\n1,2\n');
  shop.contract('t', { ...COLUMNS, v: { type: 'integer', physicalName: 'w' } }, { key: ['id'] });
  expect((await shop.ingest()).problems).toMatchObject([
    { code: 'DAS404', help: expect.stringContaining('das.aliases') },
  ]);
  shop.contract('t', { ...COLUMNS, v: { type: 'integer', physicalName: 'w', das: { aliases: 'v' } } }, { key: ['id'] });
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await versions(shop)).toEqual(HISTORY);
});

test.each([true, false])('a part that sorts first may not lack a column (landed later: %s)', async (later) => {
  const shop = project();
  shop.contract('t', COLUMNS, { key: ['id'], spec_ref: { path: 't*.csv' } });
  shop.write('data/t1.csv', 'id,v\n1,1\n');
  if (later) await shop.ingest();
  shop.write('data/t0.csv', 'id,other\n2,2\n');
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS602' }]);
});

test('a resource that is one file cannot forget that file', async () => {
  const shop = await twoNights();
  await expect(forget(shop.workspace(), 'shop.t', { files: ['t.csv'] })).rejects.toThrow(/whole history/);
  expect(await versions(shop)).toEqual(HISTORY);
});

test('UTF-8 under a declared code page is refused, and the code page is read', async () => {
  const shop = project();
  shop.contract('t', { name: 'varchar' }, { spec_ref: { path: 't.csv', encoding: 'windows-1252' } });
  shop.write('data/t.csv', 'name\nMüller');
  expect((await shop.ingest()).problems).toMatchObject([
    { code: 'DAS603', message: expect.stringContaining('is UTF-8') },
  ]);
  shop.write('data/t.csv', Buffer.from('name\nMüller', 'latin1'));
  await shop.ingest();
  expect(await shop.sql('SELECT name FROM das_shop.t__current')).toEqual([['Müller']]);
});

test.each([
  ['dsa.on_error', 1],
  ['on_error', 1],
  ['other.on_error', 0],
])('the property %s makes %i problems', async (name, count) => {
  const shop = project();
  shop.contract('t', COLUMNS, { on_error: 'dead_letter' });
  shop.write('contracts/shop/t.odcs.yaml', shop.read('contracts/shop/t.odcs.yaml').replace('das.on_error', name));
  expect((await validate(shop.workspace())).problems).toHaveLength(count);
});
