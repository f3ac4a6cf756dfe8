import { expect, test } from 'vitest';
import { project } from './support/project.js';

test('two nights of a CSV file give its current rows and their history', async () => {
  const shop = project();
  shop.write('data/orders.csv', 'id,zip,amount\n1,01234,10.50\n2,20095,7.00\n3,80331,1.25\n');
  await shop.bootstrap();
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 3, new: 3 } });

  shop.write('data/orders.csv', 'id,zip,amount\n1,01234,10.5\n2,20095,8.00\n4,50667,3.00\n');
  expect((await shop.ingest()).counts).toMatchObject({ new: 1, changed: 1, deleted: 1, unchanged: 1 });
  expect(await shop.sql('SELECT id, zip, amount FROM das_shop.orders__current ORDER BY id')).toEqual([
    ['1', '01234', '10.50'],
    ['2', '20095', '8.00'],
    ['4', '50667', '3.00'],
  ]);
  expect(await shop.sql('SELECT count(*), count(_valid_to) FROM das_shop.orders__history')).toEqual([['6', '2']]);
  expect((await shop.ingest()).outcome).toBe('unchanged');
});

test.each([' x', 'x ', '\tx', 'x\t', '\u00a0x', 'x\u00a0', '" x "', ' "x " '])(
  'one padded value among tidy ones is trimmed: %j',
  async (padded) => {
    const shop = project();
    shop.contract('notes', { id: 'integer', note: 'varchar' }, { key: ['id'] });
    shop.write('data/notes.csv', `id,note\n1,x\n2,${padded}\n3,x\n`);
    await shop.ingest();
    expect(await shop.sql('SELECT note, count(*) FROM das_shop.notes__current GROUP BY ALL')).toEqual([['x', '3']]);
  },
);
