import { describe, expect, test } from 'vitest';
import { validate } from '../src/index.ts';
import {
  answers,
  array,
  boolean,
  bootstrapped,
  get,
  integer,
  json,
  number,
  object,
  openapi,
  query,
  ref,
  text,
} from './support/openapi.js';
import { project } from './support/project.js';

/** Nothing listens there, so a request would fail the test. */
const NOWHERE = 'http://127.0.0.1:9';
const ORDER = object({ id: integer, note: text });
const ORDERS = array(ORDER);

async function offline(spec, { url = NOWHERE, source, ...options } = {}) {
  const shop = project({ url, type: 'openapi', ...source });
  shop.write('spec.json', typeof spec === 'string' ? spec : JSON.stringify(spec));
  const outcome = await bootstrapped(shop, { spec: shop.path('spec.json'), ...options });
  expect((await validate(shop.workspace())).problems).toEqual([]);
  return { shop, ...outcome };
}

describe('columns', () => {
  const columnsOf = async (record, schemas) =>
    (await offline(openapi({ '/orders': get(array(record)) }, schemas))).contracts.orders.columns;

  test('take their types from type and format, and no amount is binary', async () => {
    const typed = (type, format) => ({ type, format });
    const cases = {
      count: [typed('integer', 'int32'), 'bigint'],
      serial: [typed('string', 'int64'), 'bigint'],
      weight: [number, 'decimal(38,18)'],
      ratio: [typed('number', 'double'), 'double'],
      unit_price: [typed('number', 'double'), 'decimal(38,18)'],
      cents: [{ type: 'number', multipleOf: 0.01 }, 'decimal(38,2)'],
      day: [typed('string', 'date'), 'date'],
      at: [typed('string', 'date-time'), 'timestamptz'],
      ref: [typed('string', 'uuid'), 'uuid'],
      scan: [typed('string', 'byte'), 'blob'],
      state: [{ enum: ['open', 'paid'] }, 'varchar'],
      tags: [array(text), 'varchar[]'],
      lines: [ORDERS, 'array'],
      buyer: [ORDER, 'struct'],
      labels: [{ ...object({ en: text }), additionalProperties: text }, 'json'],
      code: [{ oneOf: [text, integer] }, 'varchar'],
      size: [{ anyOf: [integer, number] }, 'decimal(38,18)'],
      when: [{ oneOf: [typed('string', 'date'), text] }, 'varchar'],
      customer: [{ oneOf: [text, ORDER] }, 'json'],
      anything: [true, 'json'],
    };
    const each = (pick) => Object.fromEntries(Object.entries(cases).map(([name, both]) => [name, pick(both)]));
    expect(await columnsOf(object(each(([schema]) => schema)))).toEqual(each(([, type]) => `${type}?`));
  });

  test('are required unless the spec says null in any of its ways, and sparse if optional', async () => {
    const fields = {
      plain: text,
      flagged: { ...text, nullable: true },
      listed: { type: ['integer', 'null'] },
      united: { anyOf: [{ type: 'string', format: 'date' }, { type: 'null' }] },
      referred: { allOf: [ref('Flag')], nullable: true },
    };
    expect(
      await columnsOf(object({ ...fields, optional: text }, { required: Object.keys(fields) }), { Flag: boolean }),
    ).toEqual({
      ...{ plain: 'varchar!', flagged: 'varchar', listed: 'bigint', united: 'date', referred: 'boolean' },
      optional: 'varchar?',
    });
  });

  test('come from all subtypes, even where those take in their base, or hold themselves', async () => {
    const subtype = (field) => ({ allOf: [ref('Pet'), object({ [field]: integer }, { required: [field] })] });
    const Pet = object({ name: text, mother: ref('Pet') }, { required: ['name'], oneOf: [ref('Cat'), ref('Dog')] });
    expect(await columnsOf(ref('Pet'), { Pet, Cat: subtype('lives'), Dog: subtype('tricks') })).toEqual({
      ...{ name: 'varchar!', mother: 'json?', lives: 'bigint?', tricks: 'bigint?' },
    });
  });

  test('leave out what is named like a secret, also inside a nested value', async () => {
    const user = object({ id: integer, password: { ...text, writeOnly: true }, login: object({ apiKey: text }) });
    const { users } = (await offline(openapi({ '/users': get(array(user)) }))).contracts;
    expect(users.exclude).toEqual(['password', 'login.apiKey']);
    expect(Object.keys(users.columns)).toEqual(['id', 'login']);
  });
});

const url = { type: 'string', format: 'uri' };
const limit = query('limit', { type: 'integer', maximum: 250 });
const size = { size_param: 'limit', size: 250 };

test.each([
  [
    'a next URL',
    { links: object({ next: url }) },
    [limit, query('offset')],
    { type: 'next_url', next_path: 'links.next', ...size },
  ],
  [
    'a next URL with a dot in its name',
    { '@odata.nextLink': text },
    [],
    { type: 'next_url', next_path: '["@odata.nextLink"]' },
  ],
  [
    'a token',
    { nextPageToken: text },
    [query('pageToken', text)],
    { type: 'token', param: 'pageToken', next_path: 'nextPageToken' },
  ],
  [
    'a token called next',
    { next: text },
    [query('cursor', text)],
    { type: 'token', param: 'cursor', next_path: 'next' },
  ],
  [
    'the last key',
    { has_more: boolean },
    [query('starting_after', text)],
    { type: 'token', param: 'starting_after', next_path: 'data.-1.id', has_more_path: 'has_more' },
  ],
  [
    'an offset',
    { total: integer },
    [query('skip'), limit],
    { type: 'offset', param: 'skip', total_path: 'total', ...size },
  ],
  ['a page from 0', {}, [query('page', { type: 'integer', default: 0 })], { type: 'page', param: 'page', first: 0 }],
  [
    'a page object',
    {},
    [query('page', object({ number: integer, size: integer }), { style: 'deepObject' })],
    { type: 'page', param: 'page[number]', size_param: 'page[size]', size: 100 },
  ],
  ['a limit alone', {}, [limit], { type: 'none', ...size }],
  ['nothing, as a date is no token', {}, [query('after', { type: 'string', format: 'date' })], undefined],
])('paging by %s', async (_, beside, parameters, pagination) => {
  const { contracts } = await offline(openapi({ '/orders': get(object({ data: ORDERS, ...beside }), parameters) }));
  expect(contracts.orders.endpoint).toEqual({ path: '/orders', response_path: '$.data', pagination });
});

test('a Link header pages, in OpenAPI 2.0 as YAML', async () => {
  const { contracts } = await offline(`swagger: 2.0
basePath: /v1
paths:
  /orders:
    get:
      parameters: [{ name: state, in: query, required: true, type: array, items: { enum: [open, paid] } }]
      responses:
        200:
          headers: { Link: { type: string } }
          schema: { type: array, items: { $ref: '#/definitions/an%20order' } }
definitions:
  an order: { required: [note], properties: { orderId: { type: integer }, note: { type: string } } }
`);
  expect(contracts.orders).toMatchObject({
    endpoint: { path: '/v1/orders', params: { state: 'open,paid' }, pagination: { type: 'link' } },
    key: ['orderId'],
    columns: { note: 'varchar' },
  });
});

test.each([
  ['/orders', { customer_id: integer, order_no: text }, ['order_no']],
  ['/orders', { customer_id: integer, note: text }, []],
  ['/order-items', { order_id: integer, item_id: integer }, []],
  ['/countries', { iso: text, name: text }, ['iso']],
])('the key of %s with %j is %j', async (path, fields, key) => {
  const { results } = await offline(openapi({ [path]: get(array(object(fields))), '/countries/{iso}': get(ORDER) }));
  expect(results[0].key).toEqual(key);
});

test('a parameter for changes is noted, and its cursor offered in a comment', async () => {
  const stamp = { type: 'string', format: 'date-time' };
  const list = get(array(object({ id: integer, updatedAt: stamp })), [
    query('created_since', stamp),
    query('updated_since', stamp),
  ]);
  const { orders } = (await offline(openapi({ '/orders': list }))).contracts;
  expect(orders.endpoint.cursor_param).toBe('updated_since');
  expect(orders.source).toContain('# - property: das.cursor\n  #   value: updated_at');
});

test.each([
  [
    query('modifiedAfter', { type: 'string', format: 'date' }),
    { cursor_param: 'modifiedAfter', cursor_format: 'date' },
  ],
  [query('updated_at[gte]'), { cursor_param: 'updated_at[gte]', cursor_format: 'unix' }],
  [query('since'), {}],
  [query('state', { enum: ['open', 'closed', 'all'], default: 'open' }), { params: { state: 'all' } }],
])('the parameter %j gives %j', async (parameter, expected) => {
  const list = array(object({ id: integer, updated_at: { type: 'string', format: 'date-time' } }));
  const { contracts } = await offline(openapi({ '/orders': get(list, [parameter]) }));
  expect(contracts.orders.endpoint).toEqual({ path: '/orders', ...expected });
});

test('a POST is a resource only if it is named as a search', async () => {
  const body = object(
    { filter: object({ note: text }), paging: object({ offset: integer, limit: integer }) },
    { required: ['filter'] },
  );
  const post = { post: answers(object({ results: ORDERS }), [], { requestBody: json(body) }) };
  const { contracts } = await offline(
    openapi({ '/orders/search': post, '/orders/createWithList': post, '/orders': post }),
  );
  expect(Object.keys(contracts)).toEqual(['orders']);
  expect(contracts.orders.endpoint).toMatchObject({
    ...{ path: '/orders/search', method: 'POST', body: { filter: {} } },
    pagination: { type: 'offset', param: 'paging.offset', size_param: 'paging.limit' },
  });
});

describe('children', () => {
  const family = openapi({
    '/orders/{id}/lines/{lineNo}/taxes': get(array(object({ id: integer, order_id: integer }))),
    '/orders/{id}/lines': get(array(object({ lineNo: integer }))),
    '/orders/{id}': get(object({ id: integer, total: number, items: ORDERS })),
    '/orders': get(ORDERS),
    '/payments': get(ORDERS, [query('orderId', integer, { required: true })]),
  });

  test("have their parents' keys in their own", async () => {
    const { contracts, skipped } = await offline(family);
    expect(skipped).toEqual({ 'GET /orders/{id}': 'it gives one record' });
    expect(contracts.order_lines).toMatchObject({
      endpoint: { path: '/orders/{order_id}/lines', parent: { resource: 'orders', params: { order_id: 'id' } } },
      key: ['order_id', 'lineNo'],
    });
    expect(contracts.order_lines.source).toContain('to: orders.id');
    expect(contracts.order_line_taxes.endpoint).toEqual({
      path: '/orders/{parent_order_id}/lines/{line_no}/taxes',
      parent: { resource: 'order_lines', params: { parent_order_id: 'order_id', line_no: 'lineNo' } },
    });
    expect(contracts.payments.endpoint).toMatchObject({
      params: { orderId: '{order_id}' },
      parent: { resource: 'orders' },
    });
  });

  test('bring their parents along', async () => {
    const { contracts } = await offline(family, { include: ['*taxes'] });
    expect(Object.keys(contracts)).toEqual(['orders', 'order_lines', 'order_line_taxes']);
  });

  test('find a parent that the user has renamed, and a second run writes nothing', async () => {
    const { shop, contracts } = await offline(family, { include: ['orders'] });
    shop.write('contracts/shop/sales.odcs.yaml', contracts.orders.source);
    shop.remove('contracts/shop/orders.odcs.yaml');
    const again = () => bootstrapped(shop, { spec: shop.path('spec.json'), include: ['*'] });
    expect((await again()).contracts.order_lines.endpoint.parent.resource).toBe('sales');
    expect((await again()).results.map(({ outcome }) => outcome)).toEqual(Array(4).fill('exists'));
  });
});

test.each([
  ['', 'http://127.0.0.1:9/api/v1', '/api/v1/shops/{shop}/orders'],
  ['/api/v1/shops/7', 'https://elsewhere.invalid/api/{version}', '/orders'],
  ['/gateway', '/api/v1', '/shops/{shop}/orders'],
  ['', 'https://elsewhere.invalid/api/v1', '/shops/{shop}/orders'],
])('below the endpoint %j, with the server %s, the path is %s', async (endpoint, server, path) => {
  const servers = [{ url: server, variables: { version: { default: 'v1' } } }];
  const paths = { '/shops': get(ORDERS), '/shops/{shop}/orders': get(ORDERS) };
  const { contracts } = await offline(openapi(paths, {}, { servers }), { url: NOWHERE + endpoint });
  expect(Object.values(contracts).at(-1).endpoint.path).toBe(path.replace('{shop}', '{shop_id}'));
});

test('each operation that is no resource is listed with its reason, and costs no other', async () => {
  const bomb = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`B${n}`, n < 39 ? { allOf: [ref(`B${n + 1}`), ref(`B${n + 1}`)] } : ORDER]),
  );
  const paths = {
    '/orders': get(ORDERS),
    '/dangling': get(array(ref('Gone'))),
    '/local': get(array({ $ref: './spec.json#/components/schemas/B39' })),
    '/remote': get(array({ $ref: `${NOWHERE}/order.json` })),
    '/looped': { $ref: '#/paths/~1looped' },
    '/huge': get(array(ref('B0'))),
    '/codes': get(array(text)),
    '/report': { get: { responses: { 200: { content: { 'text/csv': {} } } } } },
    '/by-state': get(ORDERS, [query('state', { enum: ['open', 'paid'], default: 'open' }, { required: true })]),
    '/events': get(object({ data: ORDERS }), [query('cursor', text)]),
    '/odd': { get: { parameters: 5, responses: [] } },
  };
  const { contracts, skipped } = await offline(openapi(paths, bomb));
  expect(Object.keys(contracts)).toEqual(['orders']);
  expect(skipped).toEqual({
    'GET /dangling': 'it refers to #/components/schemas/Gone, which the spec lacks',
    'GET /local': expect.stringContaining('outside the spec'),
    'GET /remote': expect.stringContaining('outside the spec'),
    '/looped': '#/paths/~1looped refers to itself',
    'GET /huge': expect.stringContaining('more than 20000 parts'),
    'GET /codes': 'it lists plain values, not records',
    'GET /report': 'it does not answer in JSON',
    'GET /by-state': 'it needs a value for state, which no listed resource gives',
    'GET /events': expect.stringContaining('it is paged by cursor, and the spec does not say where'),
    'GET /odd': 'it has no response with status 200',
  });
});

test.each([
  [
    { type: 'http', scheme: 'Bearer' },
    `{ type: bearer, token: "{{ env_var('SHOP__TOKEN') }}" }\`, and put SHOP__TOKEN in .env`,
  ],
  [{ type: 'http', scheme: 'basic' }, 'put SHOP__USERNAME and SHOP__PASSWORD in .env'],
  [
    { type: 'apiKey', in: 'query', name: 'key' },
    `{ type: api_key, in: query, name: key, key: "{{ env_var('SHOP__API_KEY') }}" }`,
  ],
  [
    { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } },
    `{ type: oauth2, token_url: "${NOWHERE}/token", client_id:`,
  ],
])('the login %j comes as a block that _source.yml takes', async (login, advice) => {
  const spec = openapi(
    { '/orders': get(ORDERS) },
    {},
    { security: [{ login: ['read'] }], components: { securitySchemes: { login } } },
  );
  const { shop, notices } = await offline(spec);
  expect(notices).toEqual([expect.stringContaining(advice)]);
  shop.write('contracts/shop/_source.yml', `type: openapi\nendpoint: ${NOWHERE}\n${/`(.*)`/.exec(notices[0])[1]}\n`);
  expect((await validate(shop.workspace())).problems).toEqual([]);
  expect((await bootstrapped(shop, { spec: shop.path('spec.json') })).notices).toEqual([]);
});

test.each([
  ['<html>Swagger UI</html>', 'is HTML or XML, not an OpenAPI spec'],
  ['{"openapi": "3.0.0", "paths": {', 'is neither JSON nor YAML'],
  ['{"data": []}', 'has neither openapi nor swagger at its top'],
  ['swaggerVersion: "1.2"', 'is OpenAPI 1.2, and das reads 2.0, 3.0 and 3.1'],
])('%s is refused', async (content, message) => {
  await expect(offline(content)).rejects.toThrow(message);
});

describe('the command', () => {
  test('needs no variable with --spec, and tells what it skipped', async () => {
    const shop = project({ url: "{{ env_var('SHOP_URL') }}", type: 'openapi', auth: 'bearer' });
    shop.write('spec.json', `\uFEFF${JSON.stringify(openapi({ '/orders': get(ORDERS), '/me': get(ORDER) }))}`);
    const listed = await shop.cli('contract', 'bootstrap', 'shop', '--spec', 'spec.json', '--list', '--json');
    expect(JSON.parse(listed.stdout).skipped).toEqual([
      { name: 'GET /me', reason: 'its response holds no list of records' },
    ]);
    const written = await shop.cli('contract', 'bootstrap', 'shop', '--spec', 'spec.json');
    expect(written).toMatchObject({ code: 0, stderr: expect.stringContaining('note: skipped GET /me: its response') });
    expect(written.stdout).toContain('contracts/shop/orders.odcs.yaml');
  });

  test.each([
    [{}, { spec: 'spec.json' }, '--spec is for odata and openapi sources, and shop is of type filesystem'],
    [
      { url: NOWHERE, type: 'openapi' },
      { xpath: '//a' },
      '--xpath is for filesystem sources, and shop is of type openapi',
    ],
    [{ url: NOWHERE, type: 'openapi' }, { spec: 'gone.json' }, '--spec gone.json is not a file'],
  ])('for %j refuses %j', async (source, options, message) => {
    await expect(project(source).bootstrap(options)).rejects.toThrow(message);
  });
});
