import { expect, test } from 'vitest';
import { child, object } from './support/nested.js';
import { odataShop } from './support/odata-service.js';
import { project } from './support/project.js';

async function typesOf(shop, table = 'orders') {
  expect((await shop.ingest()).problems).toEqual([]);
  const described = await shop.sql(`SELECT column_name, column_type FROM (DESCRIBE das_shop.${table})`);
  return Object.fromEntries(described.filter(([name]) => !name.startsWith('_')));
}

test('a sample gives structs and lists where its shape is plain, and JSON elsewhere', async () => {
  const nest = (depth) => (depth ? { a: nest(depth - 1) } : 1);
  const records = [1, 2].map((id) => ({
    id,
    shipTo: { zipCode: `0${id}`, ...(id > 1 && { Floor: 2, floor: 3 }), apiKey: 'k' },
    lines: [{ price: 1.5, days: ['2026-01-01', ''] }],
    grid: [[id]],
    byDay: { [`2026-01-0${id}`]: 1 },
    mixed: id > 1 ? [1] : { a: 1 },
    empty: [],
    deep: nest(10),
  }));
  const shop = project();
  shop.write('data/orders.json', JSON.stringify(records));
  await shop.bootstrap();
  expect(await typesOf(shop)).toEqual({
    id: 'BIGINT',
    ship_to: 'STRUCT(zip_code VARCHAR, floor_2 BIGINT, floor BIGINT)',
    lines: expect.stringMatching(/^STRUCT\(price DECIMAL\(\d+,\d\), "?days"? DATE\[\]\)\[\]$/),
    grid: 'BIGINT[][]',
    ...{ by_day: 'JSON', mixed: 'JSON', empty: 'JSON' },
    deep: `${'STRUCT(a '.repeat(8)}JSON${')'.repeat(8)}`,
  });
});

test('an OData complex type is a struct, unless it is open or holds itself', async () => {
  const complex = (name, members, more = '') =>
    `<ComplexType Name="${name}" ${more}>${Object.entries(members)
      .map(([member, type]) => `<Property Name="${member}" Type="${type}"/>`)
      .join('')}</ComplexType>`;
  const shop = await odataShop({
    properties: { Id: 'Int32', Stops: 'Collection(Shop.Stop)', Extra: 'Shop.Bag' },
    extra:
      complex('Stop', { At: 'Edm.TimeOfDay', Next: 'Shop.Stop' }) +
      complex('Bag', { A: 'Edm.Int32' }, 'OpenType="true"'),
    rows: [{ Id: 1, Stops: [{ '@odata.type': '#Shop.Stop', At: 'PT14H06M', Next: { At: null } }], Extra: { B: 1 } }],
  });
  expect(await typesOf(shop)).toEqual({ id: 'INTEGER', stops: 'STRUCT("at" TIME, "next" JSON)[]', extra: 'JSON' });
  expect(await shop.current('stops[1].at::VARCHAR')).toEqual([['14:06:00']]);
});

test('an expansion of OData v2 becomes a child table', async () => {
  const items = { results: [{ __metadata: { uri: 'x' }, Net: '10.50', Due: '/Date(86400000)/' }] };
  const shop = await odataShop({ version: 2, properties: { Id: 'Int32' }, rows: [{ Id: 1, to_Item: items }] });
  const item = object({
    net: { type: 'decimal(9,2)', physicalName: 'Net' },
    due: { type: 'date', physicalName: 'Due' },
  });
  shop.contract(
    'orders',
    { id: 'integer', items: child('items', item, { physicalName: 'to_Item' }) },
    { key: ['id'], spec_ref: { entity_set: 'Orders', expand: 'to_Item' } },
  );
  expect(await shop.ingest()).toMatchObject({ problems: [], drift: [] });
  expect(await shop.sql('SELECT net::VARCHAR, due::VARCHAR FROM das_shop.items')).toEqual([['10.50', '1970-01-02']]);
});
