import { describe, expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { lowerBound, Watermark } from '../src/sources/http/watermark.ts';
import { reply } from './support/http-server.js';
import { everythingWritten, restShop } from './support/rest.js';

const NOON = Date.parse('2026-03-10T12:00:00Z');

test.each([
  ['an offset, which sorts wrongly as text', ['2026-03-10T09:00:00Z', '2026-03-10T10:00:00+02:00'], 0],
  ['seven digits', ['2026-03-10T09:00:00.1234567Z', '2026-03-10T08:00:00Z'], 0],
  ['a row from the future', ['9999-12-31T00:00:00Z', '2026-03-10T11:00:00Z', '2026-03-10T12:00:01Z'], 1],
  ['no zone, and so perhaps twelve hours behind', ['2026-03-10 09:00:00', '2026-03-09 23:00:00'], 1],
  ['days', ['2026-03-09', '2026-03-11', '2026-03-08'], 0],
  ['ticks', ['/Date(1700000000000)/', '/Date(-86400000)/'], 0],
  ['long numbers', ['9007199254740992', '9007199254740993'], 1],
  ['seconds since 1970, with one from the future', ['1700000000', '4102444800'], 0],
  ['document numbers', ['4500000001', '4500000002'], 1],
])('of values with %s, the watermark is the right one', (_, values, index) => {
  const watermark = new Watermark(undefined, () => NOON);
  for (const value of values) watermark.see(value);
  expect(watermark.value).toBe(values[index]);
});

test.each([
  [undefined, '2030-01-01T00:00:00Z', '2026-03-10T12:00:00Z'],
  ['2026-03-01T00:00:00Z', '2030-01-01T00:00:00Z', '2026-03-01T00:00:00Z'],
  ['2026-03-01T00:00:00Z', '2026-02-01T00:00:00Z', '2026-03-01T00:00:00Z'],
  ['1700000000', '4102444800', '1700000000'],
  ['4500000001', '4500000009', '4500000009'],
])('from %s, a read of %s alone leads to %s', (from, value, expected) => {
  const watermark = new Watermark(from, () => NOON);
  watermark.see(value);
  expect(watermark.value).toBe(expected);
});

test.each([
  ['2026-03-10T10:00:00.1234567+02:00', 7200, '2026-03-10T06:00:00.0000000Z'],
  ['2026-03-10 01:00:00', 7200, '2026-03-09 23:00:00'],
  ['2026-03-01', 86_400, '2026-02-28'],
  ['0001-01-01T00:00:00Z', 7200, '0001-01-01T00:00:00Z'],
  ['9007199254740993', 100, '9007199254740893'],
])('%s less %i is %s', (watermark, lookback, bound) => {
  expect(lowerBound({ lookback, column: { type: { kind: 'integer' } } }, watermark)).toBe(bound);
});

const at = (time) => `2026-03-10T${time}:00Z`;

/** Newest first, two to a page, on a server whose clock shows noon. */
async function stamped(rows, { endpoint, contract } = {}) {
  const state = { rows, fault: () => undefined };
  const answer = ({ query }) => {
    const wanted = state.rows.filter(({ stamp }) => !query.since || Date.parse(stamp) >= Date.parse(query.since));
    const page = wanted.toSorted((a, b) => Date.parse(b.stamp) - Date.parse(a.stamp)).splice(query.at, 2);
    const records = query.fields ? page.map(({ id }) => ({ id })) : page;
    return state.fault(query) ?? reply(200, records, { date: new Date(NOON).toUTCString() });
  };
  const shop = await restShop(answer, {
    columns: { id: 'bigint', stamp: 'timestamptz' },
    endpoint: { pagination: { type: 'offset', param: 'at' }, cursor_param: 'since', ...endpoint },
    contract: { cursor: 'stamp', ...contract },
  });
  return { ...shop, state, since: () => shop.requests.findLast(({ query }) => query.since)?.query.since };
}

describe('a cursor', () => {
  const rows = () => [
    { id: 1, stamp: at('01:00') },
    { id: 2, stamp: at('02:00') },
    { id: 3, stamp: at('10:00') },
    { id: 4, stamp: at('15:00') },
  ];

  test("brings ties and late commits, is not dragged past the server's clock, and sweeps for deletes", async () => {
    const shop = await stamped(rows(), { endpoint: { sweep_params: { fields: 'id' } } });
    await shop.load();
    shop.state.rows = [...rows().slice(1), { id: 5, stamp: at('10:00') }, { id: 6, stamp: at('09:59') }];
    expect((await shop.load()).counts).toMatchObject({ landed: 4, new: 2, deleted: 1 });
    expect([shop.since(), await shop.ids()]).toEqual([at('08:00'), [2, 3, 4, 5, 6]]);
  });

  test('needs no complete read for a record that is added during the run', async () => {
    const shop = await stamped(rows(), { endpoint: { sweep_params: { fields: 'id' } } });
    await shop.load();
    shop.state.fault = ({ fields }) => {
      if (fields && shop.state.rows.length === 4) shop.state.rows.push({ id: 5, stamp: at('12:01') });
    };
    expect((await shop.load()).resources[0].notices).toEqual([]);
    expect(await shop.ids()).toEqual([1, 2, 3, 4, 5]);
  });

  test("that is sent as a date starts a day early, as the server's day may begin after UTC's", async () => {
    const shop = await stamped(rows(), { endpoint: { cursor_format: 'date' } });
    await shop.load();
    await shop.load();
    expect(shop.since()).toBe('2026-03-09');
  });

  test('stays where it was when the server dies after page 1', async () => {
    const shop = await stamped(rows(), { contract: { deletes: 'ignore', lookback: '0' } });
    await shop.load();
    shop.state.rows.push({ id: 5, stamp: at('10:10') }, { id: 6, stamp: at('11:00') });
    shop.state.fault = (query) => (query.at > 0 ? reply(500) : undefined);
    await shop.refusal();
    shop.state.fault = () => undefined;
    const before = shop.requests.length;
    await shop.load();
    expect(await shop.ids()).toEqual([1, 2, 3, 4, 5, 6]);
    expect(new Set(shop.requests.slice(before).map(({ query }) => query.since))).toEqual(new Set([at('10:00')]));
  });

  test('misses no row whose cursor is null', async () => {
    const shop = await stamped(rows());
    await shop.load();
    shop.state.rows.push({ id: 5, stamp: null });
    await shop.load();
    expect(await shop.ids()).toEqual([1, 2, 3, 4, 5]);
    shop.state.rows.push({ id: 6, stamp: null });
    expect((await shop.load()).counts).toMatchObject({ landed: 6, new: 1 });
  });

  test('starts at das.initial, in the format that the parameter wants, beside das.filter', async () => {
    const contract = { initial: '2026-03-10 00:00:00', filter: 'tag=a&tag=b%26c&zone=+02' };
    const shop = await stamped([], { endpoint: { cursor_format: 'unix' }, contract });
    await shop.land();
    expect(shop.requests[0].url).toBe('/api/items?tag=a&tag=b%26c&zone=%2B02&since=1773100800&at=0');
  });

  test('with no cursor_param reads everything, and says so', async () => {
    const shop = await stamped(rows(), { endpoint: { cursor_param: undefined } });
    await shop.load();
    expect((await shop.load()).resources[0]).toMatchObject({
      counts: { landed: 4 },
      notices: [expect.stringMatching(/no cursor_param/)],
    });
  });
});

describe('a child resource', () => {
  const LINES = { order_id: 'varchar', id: 'bigint' };
  const child = (parent, path = '/items/{order_id}/lines') => ({
    key: ['order_id', 'id'],
    endpoint: { path, parent: { resource: 'items', params: { order_id: 'id' }, ...parent } },
  });
  const lines = (shop) => shop.sql('SELECT order_id, id::INTEGER FROM das_shop.lines__current ORDER BY ALL');

  async function orders(ids, linesOf, options) {
    const answer = async (request) => {
      const [, id] = /^\/api\/items\/([^/]+)\/lines/.exec(request.path) ?? [];
      return id === undefined ? ids.map((each) => ({ id: each })) : linesOf(decodeURIComponent(id), request);
    };
    const shop = await restShop(answer, { columns: { id: 'varchar' }, ...options });
    shop.contract('lines', LINES, child());
    return shop;
  }

  test("is read for each of its parent's keys, a few at a time, and goes when its parent does", async () => {
    const ids = ['a/b', 'c?d#é', '3', '4', '5'];
    let [open, most] = [0, 0];
    const linesOf = async (id) => {
      most = Math.max(most, ++open);
      await new Promise((resolve) => setTimeout(resolve, 30));
      open--;
      return id.length > 1 ? [{ id: 1 }, { id: 2 }] : [];
    };
    const shop = await orders(ids, linesOf, { settings: { max_connections: 3 } });
    await shop.load();
    expect(most).toBe(3);
    expect(everythingWritten(shop)).toContain('"_context":{"order_id":"a/b"}');
    ids.shift();
    await shop.load();
    expect(await lines(shop)).toEqual([
      ['c?d#é', 1],
      ['c?d#é', 2],
    ]);
  });

  test("keeps its own id beside its parent's, and feeds a child of its own", async () => {
    const shop = await orders(['7'], (_, { path }) => (path.endsWith('lines') ? [{ id: 1 }] : [{ path }]));
    const parent = { resource: 'items', params: { id: 'id' } };
    shop.contract('lines', { items_id: 'varchar', id: 'bigint' }, { endpoint: { path: '/items/{id}/lines', parent } });
    const above = { resource: 'lines', params: { order: 'items_id', line: 'id' } };
    shop.contract(
      'notes',
      { path: 'varchar' },
      { endpoint: { path: '/items/{order}/lines/{line}/notes', parent: above } },
    );
    await shop.load();
    expect(
      await shop.sql('SELECT items_id, id::INTEGER, path FROM das_shop.lines__current, das_shop.notes__current'),
    ).toEqual([['7', 1, '/api/items/7/lines/1/notes']]);
  });

  test('takes a 404 for no records only where the parent has gone, or the contract says so', async () => {
    const ids = ['1', '2', '3'];
    const shop = await orders(ids, (id) => (id === '1' ? [{ id: 1 }] : reply(404, String(id === '3' && ids.pop()))));
    const ingest = () => das.ingest(shop.workspace(), { selectors: ['shop.lines'] });
    expect((await ingest()).problems).toMatchObject([
      { code: 'DAS501', message: expect.stringMatching(/404 Not Found for 1 of/) },
    ]);
    shop.contract('lines', LINES, child({ on_404: 'empty' }));
    await ingest();
    expect(await lines(shop)).toEqual([['1', 1]]);
  });

  test.each([
    [{ resource: 'itemz' }, /parent itemz has no contract/],
    [{ resource: 'lines' }, /its own ancestor/],
    [{ params: { order_id: 'uid' } }, /no record of shop.items has the field uid/],
    [{ params: { order_id: 'secret' } }, /masked or excluded in items/],
    [{}, /".." cannot be put in the path/],
  ])('with the parent %j is refused', async (parent, message) => {
    const shop = await orders(['..'], () => [], { contract: { exclude: ['secret'] } });
    shop.contract('lines', LINES, child(parent));
    expect((await shop.land()).problems).toMatchObject([{ message: expect.stringMatching(message) }]);
  });
});

test.each([
  [{ endpoint: { path: '/orders/{id}' } }, /nothing fills \{id\}/],
  [{ endpoint: { path: '/x', body: {} } }, /needs method: POST/],
  [{ endpoint: { path: '/x', pagination: { type: 'token', param: 'a' } } }, /next_path is missing/],
  [{ endpoint: { path: '/x', respons_path: 'a' } }, /unknown key respons_path/],
  [{ filter: "status = 'open'" }, /is a query string/],
  [{ filter: 'page=2', endpoint: { path: '/x', pagination: { type: 'page', param: 'page' } } }, /cannot set page/],
])('das validate refuses %j', async (contract, message) => {
  const shop = await restShop(() => [], { contract });
  expect((await das.validate(shop.workspace())).problems).toMatchObject([{ message: expect.stringMatching(message) }]);
});
