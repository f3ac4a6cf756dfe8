import { expect, test } from 'vitest';
import { project } from './support/project.js';

const lines = (...addresses) => addresses.map((address, id) => `${JSON.stringify({ id, address })}\n`).join('');

function start(file, text, columns, spec = {}) {
  const shop = project();
  shop.write(`data/${file}`, text);
  shop.reading = (more) =>
    shop.contract('orders', { id: 'integer', ...more }, { key: ['id'], spec_ref: { path: file, ...spec } });
  shop.reading(columns);
  return shop;
}
const at = (path, more) => ({ type: 'varchar', das: { path, ...more } });
const cities = async (shop) => (await shop.sql('SELECT city FROM das_shop.orders__current ORDER BY id')).flat();

test.each([
  ['orders.jsonl', lines({ place: { city: 'Umeå' } }), 'address.place.ctiy', 'city'],
  ['orders.jsonl', lines({ place: { city: 'Umeå' } }), 'address.place.City', 'city'],
  ['orders.jsonl', lines({ place: { city: 'Umeå' } }), 'address.palce.city', 'place'],
  [
    'orders.xml',
    '<all><o><id>0</id><address><place><city>Umeå</city></place></address></o></all>',
    'address.place.ctiy',
    'city',
    { xpath: '/all/o' },
  ],
])(
  '%s, case %#: a misspelt step stops the load, which promotes once it is mended',
  async (file, text, path, meant, spec) => {
    const shop = start(file, text, { city: at(path) }, spec);
    const { problems } = await shop.ingest();
    expect(problems).toMatchObject([{ code: 'DAS602', help: expect.stringContaining(meant) }]);
    shop.reading({ city: at('address.place.city') });
    expect((await shop.ingest()).problems).toEqual([]);
    expect(await cities(shop)).toEqual(['Umeå']);
  },
);

test('a column that is added with a misspelt step is refused, though no new load comes', async () => {
  const shop = start('orders.jsonl', lines({ city: 'Umeå' }), {});
  await shop.ingest();
  shop.reading({ city: at('address.ctiy') });
  expect((await shop.ingest()).problems).toMatchObject([{ help: expect.stringContaining('it has city') }]);
  shop.reading({ city: at('address.city') });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await cities(shop)).toEqual(['Umeå']);
});

test.each([
  ['only a late row has', [...Array(3000).fill({ cty: 'x' }), { city: 'Umeå' }], { city: at('address.city') }, 'Umeå'],
  ['is declared sparse', [{ cty: 'x' }], { city: at('address.city', { sparse: true }) }, null],
  ['has no like', [{ street: 'x' }], { city: at('address.city') }, null],
  ['differs by a number', [{ city1: 'x' }], { city: at('address.city2') }, null],
  ['is like one that is read', [{ cty: 'x' }], { city: at('address.city'), cty: at('address.cty') }, null],
])('a step that %s is no slip', async (_, addresses, columns, last) => {
  const shop = start('orders.jsonl', lines(...addresses), columns);
  expect((await shop.ingest()).problems).toEqual([]);
  expect((await cities(shop)).at(-1)).toBe(last);
});

test('a slip in a path that has loaded empties nothing, whether a load waits or the table is rebuilt', async () => {
  const shop = start('orders.jsonl', lines({ city: 'Umeå' }), { city: at('address.city') });
  await shop.ingest();
  shop.reading({ city: at('address.ctiy') });
  expect((await shop.rebuild()).problems).toMatchObject([{ code: 'DAS602' }]);
  shop.write('data/orders.jsonl', lines({ city: 'Umeå' }, { city: 'Lund' }));
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS602' }]);
  expect(await cities(shop)).toEqual(['Umeå']);
});

test('a path may follow a rename in the source, and a rebuild without the edit gives the history back', async () => {
  const shop = start('orders.jsonl', lines({ city: 'Umeå' }), { city: at('address.city') });
  await shop.ingest();
  shop.write('data/orders.jsonl', lines({ City: 'Lund' }));
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS602' }]);
  shop.remove('das.duckdb');
  await shop.rebuild();
  expect(await cities(shop)).toEqual(['Umeå']);
  shop.reading({ city: at('address.City') });
  expect((await shop.rebuild()).problems).toEqual([]);
  expect(await cities(shop)).toEqual(['Lund']);
});

test('a path that meets a list must pick an item', async () => {
  const shop = start('orders.jsonl', lines({ all: [{ city: 'Umeå' }] }), { city: at('address.all.city') });
  expect((await shop.ingest()).problems).toMatchObject([{ help: expect.stringContaining('address.all[0].city') }]);
  shop.reading({ city: at('address.all[0].city') });
  expect((await shop.promote()).problems).toEqual([]);
  expect(await cities(shop)).toEqual(['Umeå']);
});
