import Database from 'libsql';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ordersMetadata } from './support/odata-service.js';
import { array, get, integer, object, openapi, text } from './support/openapi.js';
import { project } from './support/project.js';

const FILE = 'contracts/shop/orders.odcs.yaml';
const propertiesOf = (shop) => parse(shop.read(FILE)).schema[0].properties;

test('a database: new, longer and nullable columns, and another key', async () => {
  const shop = project({ url: 'sqlite:///data/shop.db' });
  const database = new Database(shop.path('data/shop.db'));
  database.exec("CREATE TABLE orders (id INTEGER PRIMARY KEY, code TEXT NOT NULL); INSERT INTO orders VALUES (1, 'a')");
  await shop.bootstrap();
  await shop.ingest();
  database.exec(`DROP TABLE orders; CREATE TABLE orders (id INTEGER, code TEXT, year INTEGER NOT NULL, PRIMARY KEY (id, year));
    INSERT INTO orders VALUES (1, NULL, 2026)`);
  database.close();
  expect(await shop.bootstrap({ update: true })).toMatchObject([
    {
      changes: ['code is no longer required', 'year is new'],
      breaking: false,
      warnings: [{ message: "shop.orders: the source's key was id, and is now id, year" }],
    },
  ]);
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { changed: 1 } });
});

test('a key column that was renamed, and has its alias, is not another key', async () => {
  const shop = project({ url: 'sqlite:///data/shop.db' });
  const database = new Database(shop.path('data/shop.db'));
  database.exec('CREATE TABLE orders (id INTEGER PRIMARY KEY, code TEXT)');
  await shop.bootstrap();
  database.exec('ALTER TABLE orders RENAME id TO number');
  database.close();
  const alias = '$&\n        customProperties: [{ property: das.aliases, value: [number] }]';
  shop.write(FILE, shop.read(FILE).replace('physicalName: id', alias));
  expect(await shop.bootstrap({ update: true })).toMatchObject([{ outcome: 'unchanged', warnings: [] }]);
});

test('OData, from a saved $metadata: lengths grow, and the comment on a limit that goes stays', async () => {
  const shop = project({ url: 'https://erp.invalid/svc', type: 'odata' });
  const bootstrap = (properties, options) => {
    shop.write('saved.xml', ordersMetadata({ properties: { Id: 'Int32', ...properties } }));
    return shop.bootstrap({ spec: shop.path('saved.xml'), ...options });
  };
  await bootstrap({ Code: 'String MaxLength="4"', Note: 'String MaxLength="9"', Name: 'String MaxLength="8"' });
  shop.write(FILE, shop.read(FILE).replace('maxLength: 9', '$& # from the ERP'));
  await bootstrap(
    { Code: 'String MaxLength="10"', Note: 'String', Name: 'String MaxLength="2"', City: 'String' },
    { update: true },
  );
  expect(propertiesOf(shop).map(({ name, logicalTypeOptions }) => [name, logicalTypeOptions?.maxLength])).toEqual([
    ['id', undefined],
    ['code', 10],
    ['note', undefined],
    ['name', 8],
    ['city', undefined],
  ]);
  expect(shop.read(FILE)).toContain('# from the ERP');
});

test("OpenAPI: the source's new words replace its old ones, and not the user's", async () => {
  const shop = project({ url: 'https://api.invalid', type: 'openapi' });
  const bootstrap = (description, more, options) => {
    const order = object({ id: integer, a: { ...text, description }, b: { ...text, description }, ...more });
    shop.write('spec.json', JSON.stringify(openapi({ '/orders': get(array(order)) })));
    return shop.bootstrap({ spec: shop.path('spec.json'), ...options });
  };
  await bootstrap('Old', {});
  shop.write(FILE, shop.read(FILE).replace('Old', 'Mine'));
  await bootstrap('New: a, b', { c: integer, login: object({ user: text, password: text }) }, { update: true });
  expect(propertiesOf(shop).slice(1)).toMatchObject([
    { description: 'Mine' },
    { description: 'New: a, b' },
    { name: 'c' },
    { name: 'login' },
  ]);
  expect(parse(shop.read(FILE)).customProperties.at(-1)).toEqual({
    property: 'das.exclude',
    value: ['login.password'],
  });
});
