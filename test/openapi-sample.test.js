import { describe, expect, test } from 'vitest';
import { testSources } from '../src/index.ts';
import { reply, serve } from './support/http-server.js';
import {
  answers,
  array,
  bootstrapped,
  get,
  integer,
  json,
  number,
  object,
  openapi,
  query,
  text,
} from './support/openapi.js';
import { project } from './support/project.js';

const ROWS = Array.from({ length: 7 }, (_, index) => ({ id: index + 1, name: `order ${index + 1}` }));
const ORDERS = array(object({ id: integer, name: text }));
const from = (start, size = 3) => ROWS.slice(Number(start), Number(start) + Math.min(size, 3));
const after = (start) => (Number(start) + 3 < ROWS.length ? Number(start) + 3 : null);

/** `routes` maps a path to its answer, or to a function from the request to that. */
async function service(routes, endpoint = '') {
  const server = await serve((request) => {
    const route = routes[request.path] ?? reply(404);
    return typeof route === 'function' ? route(request) : route;
  });
  return { ...server, shop: project({ url: server.url + endpoint, type: 'openapi' }) };
}

async function ingested(shop, table, columns = 'id') {
  const { problems, resources } = await shop.ingest();
  expect([problems ?? [], resources.map((resource) => resource.problems)].flat(2)).toEqual([]);
  return shop.sql(`SELECT ${columns} FROM das_shop.${table}__current ORDER BY ALL`);
}
const expectAllOrders = async (shop) =>
  expect((await ingested(shop, 'orders')).map(Number)).toEqual(ROWS.map(({ id }) => id));

describe('with a spec', () => {
  const listing = (...how) => openapi({ '/orders': get(...how) }, {}, { servers: [{ url: '/v1' }] });

  test.each(['/v1/swagger.json', '/v1/v3/api-docs', '/openapi.json'])('it is found at %s', async (place) => {
    const { shop } = await service(
      { '/v1/openapi.json': reply(200, '<html>'), [place]: listing(ORDERS), '/v1/orders': ROWS },
      '/v1',
    );
    expect((await bootstrapped(shop)).contracts.orders.endpoint).toEqual({ path: '/orders' });
  });

  test('real records correct the members that it declares', async () => {
    const line = object({ qty: integer, at: { type: 'string', format: 'date-time' }, unit: object({ code: text }) });
    const lines = [{ qty: 1.5, at: '2026-01-01T10:00:00', unit: 'kg', more: true }];
    const spec = listing(array(object({ id: integer, lines: array(line) })));
    const { shop } = await service({ '/v1/openapi.json': spec, '/v1/orders': [{ id: 1, lines }] }, '/v1');
    await shop.bootstrap();
    expect(await ingested(shop, 'orders', 'typeof(lines)')).toEqual([
      ['STRUCT(qty DECIMAL(38,18), "at" TIMESTAMP, unit VARCHAR, more BOOLEAN)[]'],
    ]);
  });

  test('a swagger_url that the user wrote is not passed over', async () => {
    const { shop, url } = await service({ '/openapi.json': listing(ORDERS) });
    shop.write(
      'contracts/shop/_source.yml',
      `type: openapi\nendpoint: ${url}\nspec: { swagger_url: ${url}/mine.yaml }\n`,
    );
    await expect(shop.bootstrap()).rejects.toThrow('/mine.yaml answered 404');
  });

  test('a page corrects what the spec says of the fields, and every digit arrives', async () => {
    const stamp = { type: 'string', format: 'date-time' };
    const record = object(
      { id: integer, local: stamp, fine: stamp, amount: number, tiny: number, units: integer, note: text },
      { required: ['id', 'note'] },
    );
    const body = `[{"id": 9007199254740993, "local": "2026-01-31T08:00:00", "fine": "2026-01-31T08:00:00.1234567Z",
      "amount": 12345678901234567.89, "tiny": 1.2345678901234568e-7, "units": 1.5, "note": null, "extra": true}]`;
    const { shop } = await service({ '/openapi.json': listing(array(record)), '/v1/orders': reply(200, body) });
    expect((await bootstrapped(shop)).contracts.orders.columns).toEqual({
      ...{ id: 'bigint!', local: 'timestamp?', fine: 'timestamptz?', amount: 'decimal(38,18)?', tiny: 'double?' },
      ...{ units: 'decimal(38,18)?', note: 'varchar', extra: 'boolean?' },
    });
    expect(await ingested(shop, 'orders', 'id::VARCHAR, amount::VARCHAR, local::VARCHAR')).toEqual([
      ['9007199254740993', '12345678901234567.890000000000000000', '2026-01-31 08:00:00'],
    ]);
  });

  test.each([
    [
      'a Link header',
      [ORDERS],
      ({ query: { at = 0 } }) => reply(200, from(at), after(at) ? { link: `<?at=${after(at)}>; rel="next"` } : {}),
    ],
    ['a wrapper', [ORDERS], ({ query: { at = 0 } }) => ({ results: from(at), next: after(at) && `?at=${after(at)}` })],
    ['its records', [{}, [query('skip')]], ({ query: { skip = 0 } }) => from(skip)],
    ['that pages start at 0', [ORDERS, [query('page')]], ({ query: { page = 0 } }) => from(page * 3)],
    ['that pages start at 1', [ORDERS, [query('page')]], ({ query: { page = 1 } }) => from(Math.max(page - 1, 0) * 3)],
    [
      'the largest page',
      [ORDERS, [query('offset'), query('limit')]],
      ({ query: { offset = 0, limit = 3 } }) => (limit > 3 ? reply(422) : from(offset)),
    ],
    [
      'the token, which a full page lacks',
      [object({ data: ORDERS }), [query('cursor', text), query('limit')]],
      ({ query: { limit } }) => (limit === '1' ? { data: from(0, 1), meta: { next_cursor: 'x' } } : { data: ROWS }),
    ],
  ])('all records are read where the spec does not tell of %s', async (_, how, answer) => {
    const { shop } = await service({ '/openapi.json': listing(...how), '/v1/orders': answer });
    await shop.bootstrap();
    await expectAllOrders(shop);
  });

  test("another service's spec at the root of the host is passed over", async () => {
    const { shop } = await service(
      { '/openapi.json': openapi({ '/users': get(ORDERS) }), '/erp/orders': ROWS },
      '/erp/orders',
    );
    expect(Object.keys((await bootstrapped(shop)).contracts)).toEqual(['orders']);
  });

  test('a wrong password is not tried at every usual place', async () => {
    const { url, requests } = await serve(() => reply(401));
    const shop = project({
      url,
      type: 'openapi',
      auth: 'basic',
      env: { SHOP__USERNAME: 'ann', SHOP__PASSWORD: 'wrong' },
    });
    await expect(shop.bootstrap()).rejects.toThrow('answered 401');
    expect(requests).toHaveLength(2);
  });

  test('a key that repeats is not taken', async () => {
    const { shop } = await service({
      '/openapi.json': listing(ORDERS),
      '/v1/orders': [
        { id: 1, name: 'a' },
        { id: 1, name: 'b' },
      ],
    });
    expect((await bootstrapped(shop)).contracts.orders.key).toEqual([]);
  });

  test('a search, its children and theirs ingest unedited', async () => {
    const search = answers(object({ hits: ORDERS }), [], {
      requestBody: json(object({ paging: object({ offset: integer, limit: integer }) })),
    });
    const paths = {
      '/orders/search': { post: search },
      '/orders/{id}/lines': get(ORDERS),
      '/orders/{id}/lines/{line}/taxes': get({}),
      '/payments': get(ORDERS, [query('order', integer, { required: true })]),
    };
    const { shop } = await service({
      '/openapi.json': openapi(paths),
      '/orders/search': ({ body }) => ({ hits: from(JSON.parse(body).paging.offset ?? 0) }),
      ...Object.fromEntries(ROWS.map(({ id }) => [`/orders/${id}/lines`, id === 2 || id === 7 ? [{ id: 1 }] : []])),
      '/orders/2/lines/1/taxes': [{ id: 1, rate: 0.19, order_id: 2 }],
      '/orders/7/lines/1/taxes': [{ id: 1, rate: 0.07 }],
      '/payments': ({ query: { order } }) => (order === '3' ? [{ id: 30 }] : []),
    });
    await shop.bootstrap();
    expect(
      await ingested(shop, 'order_line_taxes', "concat_ws(' ', parent_order_id, line_id, id, rate::DOUBLE)"),
    ).toEqual([['2 1 1 0.19'], ['7 1 1 0.07']]);
    expect(await shop.sql("SELECT concat_ws(' ', order_id, id) FROM das_shop.payments__current")).toEqual([['3 30']]);
  });

  test('only lists are asked for, --list asks for none, and a refused login is tried once', async () => {
    const spec = openapi({
      '/orders': get(ORDERS),
      '/items': get(ORDERS),
      '/logout': get({}),
      '/send-reminders': get({}),
    });
    const { shop, requests } = await service({ '/swagger.json': spec, '/orders': reply(401), '/items': reply(401) });
    await shop.bootstrap({ list: true });
    const { contracts } = await bootstrapped(shop);
    expect(Object.keys(contracts)).toEqual(['orders', 'items']);
    expect(contracts.items.notices).toEqual([expect.stringMatching(/from the spec alone, as .*\/orders answered 401/)]);
    expect(requests.map(({ path }) => path)).toEqual(['/swagger.json', '/swagger.json', '/orders']);
  });
});

describe('with no spec', () => {
  test.each([
    ['none', () => ROWS],
    [
      'link',
      ({ query: { at = 0 } }) => reply(200, from(at), after(at) ? { link: `<?at=${after(at)}>; rel="next"` } : {}),
    ],
    [
      'next_url',
      ({ query: { at = 0 } }) => ({ value: from(at), '@odata.nextLink': after(at) && `/orders?at=${after(at)}` }),
    ],
    [
      'token',
      ({ query: { pageToken = 0 } }) => ({ orders: from(pageToken), nextPageToken: after(pageToken)?.toString() }),
    ],
    [
      'token',
      ({ query: { starting_after = 0 } }) => ({ data: from(starting_after), has_more: after(starting_after) !== null }),
    ],
    ['offset', ({ query: { skip = 0 } }) => from(skip)],
    ['page', ({ query: { page = 1 } }) => ({ data: { items: from((page - 1) * 3) }, total: 7 })],
    ['page', ({ query: { page = 0 } }) => ({ content: from(page * 3), totalElements: 7 })],
    ['none', ({ query: filters }) => (Object.keys(filters).length > 0 ? [] : ROWS)],
  ])('paging of type %s is found (%#)', async (type, answer) => {
    const { shop } = await service({ '/orders': answer }, '/orders');
    const { orders } = (await bootstrapped(shop)).contracts;
    expect([orders.endpoint.pagination?.type ?? 'none', orders.key]).toEqual([type, ['id']]);
    await expectAllOrders(shop);
  });

  test('later pages count for the types', async () => {
    const pages = [[{ id: 1, weight: 2 }], [{ id: 2, weight: 2.5, login: { password: 'hunter2' } }]];
    const { shop } = await service({ '/orders': ({ query: { page = 1 } }) => pages[page - 1] ?? [] }, '/orders');
    expect((await bootstrapped(shop)).contracts.orders).toMatchObject({
      columns: { id: 'bigint!', weight: expect.stringMatching(/^decimal/), login: 'json?' },
      exclude: ['login.password'],
    });
  });

  test('a service with nothing at its root passes `source test` by its contracts', async () => {
    const { shop } = await service({ '/orders': ROWS });
    shop.contract('orders', { id: 'bigint' }, { endpoint: { path: '/orders' } });
    expect(await testSources(shop.workspace())).toEqual([{ name: 'shop', resources: 1, problems: [] }]);
  });

  test('--include names the paths, and an index names them too', async () => {
    const index = ({ headers }) => ({ orders: `http://${headers.host}/api/orders/` });
    const { shop } = await service({ '/api': index, '/api/orders/': ROWS, '/api/stock/items': ROWS }, '/api');
    expect((await bootstrapped(shop)).contracts.orders.endpoint).toEqual({ path: '/orders/' });
    expect((await bootstrapped(shop, { include: ['stock/items'] })).contracts.stock_items.endpoint).toEqual({
      path: '/stock/items',
    });
  });

  test.each([
    [{ data: from(0), total: 7 }, 'it has more pages, which none of the usual parameters gives'],
    [[], 'it has no record yet'],
    [{ status: 'ok' }, 'its response holds no list of records'],
    [reply(200, '<html>Log in</html>'), 'answered with HTML or XML, not JSON'],
  ])('%j gives no contract', async (answer, message) => {
    const { shop } = await service({ '/orders': answer }, '/orders');
    const problems = await shop.bootstrap().then(
      ([result]) => result.problems,
      (error) => error.problems,
    );
    expect(problems).toMatchObject([{ code: 'DAS501', message: expect.stringContaining(message) }]);
  });
});

test('with no spec, an answer as large as a usual page does not pass for the whole list', async () => {
  const rows = Array.from({ length: 50 }, (_, id) => ({ id }));
  const { shop } = await service({ '/orders': rows }, '/orders');
  await shop.bootstrap();
  const [{ problems }] = (await shop.ingest()).resources;
  expect(problems).toMatchObject([{ code: 'DAS501', help: expect.stringContaining('stable: true') }]);
  const file = 'contracts/shop/orders.odcs.yaml';
  shop.write(file, shop.read(file).replace('size: 50', 'stable: true'));
  expect(await ingested(shop, 'orders')).toHaveLength(50);
});
