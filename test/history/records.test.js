import { expect, test } from 'vitest';
import { serve } from '../support/http-server.js';
import { project } from '../support/project.js';

/** A service whose records are the pages that each night gives. */
async function service(columns = { city: 'varchar' }, options = {}) {
  let pages = [];
  const { url } = await serve(({ query: { page = 0 } }) => ({
    items: pages[page],
    next: pages[Number(page) + 1] ? `?page=${Number(page) + 1}` : null,
  }));
  const shop = project({ url, type: 'openapi' });
  const endpoint = {
    path: '/orders',
    response_path: 'items',
    pagination: { type: 'next_url', next_path: 'next', stable: true },
  };
  shop.contract('orders', { id: 'integer', ...columns }, { key: ['id'], endpoint, ...options });
  const night = (...given) => {
    pages = given;
    return shop.ingest();
  };
  return { ...shop, night, current: () => shop.sql('SELECT id, city FROM das_shop.orders__current ORDER BY id') };
}

test('a field that every record used to have, and none has now, is a violation', async () => {
  const shop = await service();
  await shop.night([{ id: 1, city: 'Oslo' }]);
  expect((await shop.night([{ id: 1 }])).problems).toMatchObject([{ code: 'DAS602' }]);
  expect(await shop.current()).toEqual([[1, 'Oslo']]);
});

test('a field that records have left out before may be missing from all, unless a new one has come', async () => {
  const shop = await service();
  await shop.night([{ id: 1, city: 'Oslo' }, { id: 2 }]);
  const renamed = await shop.night([{ id: 1, town: 'Oslo' }, { id: 2 }]);
  expect(renamed.problems).toMatchObject([{ code: 'DAS602', help: expect.stringContaining('town') }]);
  expect((await shop.night([{ id: 1 }, { id: 2 }])).counts).toMatchObject({ changed: 1, unchanged: 1 });
  expect((await shop.rebuild()).problems).toEqual([]);
});

test('a field that was never sent is NULL and reported, unless it looks misspelt', async () => {
  const shop = await service();
  expect((await shop.night([{ id: 1, cty: 'Oslo' }])).problems).toMatchObject([{ code: 'DAS602' }]);
  expect((await shop.night([{ id: 1 }])).notices.join()).toMatch(/never sent.*city/);
  expect(await shop.current()).toEqual([[1, null]]);
});

test('an empty list is an empty table', async () => {
  const shop = await service();
  expect(await shop.night([])).toMatchObject({ exitCode: 0, counts: { landed: 0 } });
});

test('on a shared key the later page wins, and within a page it is a violation', async () => {
  const shop = await service();
  const [oslo, bergen, other] = [
    { id: 1, city: 'Oslo' },
    { id: 1, city: 'Bergen' },
    { id: 2, city: 'Bodø' },
  ];
  expect((await shop.night([oslo, bergen], [other])).problems).toMatchObject([{ code: 'DAS601' }]);
  await shop.night([oslo], [other, bergen]);
  expect(await shop.current()).toEqual([
    [1, 'Bergen'],
    [2, 'Bodø'],
  ]);
});

test('a load that repeats the last one changes nothing, and one that repeats an earlier one does', async () => {
  const shop = await service();
  const counts = [];
  for (const city of ['Oslo', 'Oslo', 'Bergen', 'Oslo']) counts.push((await shop.night([{ id: 1, city }])).counts);
  expect(counts).toMatchObject([{ new: 1 }, { landed: 1, unchanged: 1 }, { changed: 1 }, { changed: 1 }]);
});

test('a repeated load still reports its rejected rows', async () => {
  const shop = await service({ city: 'varchar(3)' }, { on_error: 'dead_letter' });
  await shop.night([{ id: 1, city: 'Oslo' }]);
  expect(await shop.night([{ id: 1, city: 'Oslo' }])).toMatchObject({
    counts: { rejected: 1, unchanged: 0 },
    openRejects: 1,
  });
});
