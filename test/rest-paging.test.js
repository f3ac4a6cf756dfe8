import { describe, expect, test } from 'vitest';
import { reply } from './support/http-server.js';
import { numbered, restShop } from './support/rest.js';

const ROWS = numbered(7);
const ALL = ROWS.map(({ id }) => id);
const cut = (from = 0, size = 3, rows = ROWS) => rows.slice(Number(from), Number(from) + Number(size));
const after = (from = 0) => (Number(from) + 3 < ROWS.length ? Number(from) + 3 : null);
const linkAfter = (from, start = '?at=') => after(from) && start + after(from);
const inData = (pagination, more) => ({ response_path: '$.data', pagination, ...more });
const OFFSET = { type: 'offset', param: 'at', size_param: 'size', size: 3 };
const PAGE = { type: 'page', param: 'page', size_param: 'size', size: 3 };
const TOKEN = { type: 'token', param: 'at', next_path: 'meta.next' };

const withLink = ({ query: { at } }) =>
  reply(200, cut(at), {
    link: `</api/items?at=0&a=1,2>; title="a, <b>"; rel=first${after(at) ? `, <items?at=${after(at)}>; REL="last next"` : ''}`,
  });

describe('every record lands', () => {
  test.each([
    ['a Link header', { pagination: { type: 'link' } }, withLink],
    ['a Link header that the contract does not name', {}, withLink],
    [
      'a relative next URL, under a name with a dot',
      inData({ type: 'next_url', next_path: '@odata.nextLink' }),
      ({ query: { at } }) => ({ data: cut(at), '@odata.nextLink': linkAfter(at) }),
    ],
    [
      'a next URL that the contract does not name',
      inData(),
      ({ query: { at } }) => ({ data: cut(at), _links: { next: { href: linkAfter(at, '/api/items?at=') } } }),
    ],
    ['a token', inData(TOKEN), ({ query: { at } }) => ({ data: cut(at), meta: { next: after(at) } })],
    [
      'a token too long for a double, and an empty page on the way',
      inData(TOKEN),
      ({ query: { at } }) =>
        reply(200, at === '9007199254740993' ? { data: ROWS } : '{"data": null, "meta": {"next": 9007199254740993}}'),
    ],
    [
      "the last record's key",
      inData({ type: 'token', param: 'at', next_path: 'data.-1.id', has_more_path: 'more' }),
      ({ query: { at } }) => ({ data: cut(at), more: after(at) !== null }),
    ],
    ['offsets', { pagination: OFFSET }, ({ query }) => cut(query.at, query.size)],
    ['offsets, with the size capped', { pagination: OFFSET }, ({ query }) => cut(query.at, 2)],
    ['pages from 1', { pagination: PAGE }, ({ query }) => cut(Math.max((query.page ?? 1) - 1, 0) * 3)],
    ['pages from 0, which the contract does not say', { pagination: PAGE }, ({ query }) => cut((query.page ?? 0) * 3)],
    [
      'pages that are capped, and counted by the size that was asked for',
      { pagination: { ...PAGE, first: 1 } },
      ({ query }) => cut((query.page - 1) * query.size, 2),
    ],
    [
      'a 404 past the last page',
      { pagination: PAGE },
      ({ query: { page } }) => (page < 1 || page > 3 ? reply(404) : cut((page - 1) * 3)),
    ],
    [
      'the last page again past the last page',
      { pagination: { ...PAGE, first: 1 } },
      ({ query }) => cut((Math.min(query.page, 3) - 1) * 3),
    ],
    [
      'a total that is lower than the truth',
      inData({ ...OFFSET, total_path: 'n' }),
      ({ query }) => ({ data: cut(query.at), n: 3 }),
    ],
    [
      'a next URL in Hydra',
      inData(),
      ({ query: { at } }) => ({ data: cut(at), 'hydra:view': { 'hydra:next': linkAfter(at) } }),
    ],
    ['a total that is an amount', inData(), () => ({ data: ROWS, currency: 'EUR', total: 1500 })],
    [
      'members that tell of no fault, on an empty page',
      inData(TOKEN),
      ({ query }) => (query.at ? { data: ROWS } : { data: [], errors: [], error: { code: 0 }, meta: { next: 1 } }),
    ],
    [
      'a fault that only says that no record is left',
      inData({ ...OFFSET, size: 7 }),
      ({ query }) => (query.at > 0 ? { data: null, error: 'No records found' } : { data: ROWS }),
    ],
    [
      'a POST search',
      inData({ ...OFFSET, param: 'page.at' }, { method: 'POST', body: { kind: 'all', page: { sort: 'id' } } }),
      ({ body, method }) => {
        const { kind, page, size } = JSON.parse(body);
        return method === 'POST' && kind === 'all' && page.sort === 'id' ? { data: cut(page.at, size) } : reply(400);
      },
    ],
  ])('with %s', async (_, endpoint, answer) => {
    const shop = await restShop(answer, { endpoint });
    expect((await shop.load()).counts).toMatchObject({ landed: 7, new: 7 });
    expect(await shop.ids()).toEqual(ALL);
  });
});

test.each([
  ['a repeated token', inData(TOKEN), ({ query }) => ({ data: cut(query.at), meta: { next: 3 } }), /a second time/],
  [
    'new tokens for the same page',
    inData(TOKEN),
    ({ query }) => ({ data: cut(), meta: { next: `${query.at}+` } }),
    /same records as an earlier page/,
  ],
  ['ignored offsets', { pagination: OFFSET }, () => cut(), /same records as an earlier page/],
  ['ignored offsets and a count of the page itself', inData(OFFSET), () => ({ data: cut(), count: 3 }), /same records/],
  ['ignored page numbers and sizes', { pagination: PAGE }, () => cut(0, 2), /same records as an earlier page/],
  ['a 404 after a full page', { pagination: OFFSET }, ({ query }) => (query.at > 0 ? reply(404) : cut()), /404/],
  [
    'pages that stop short of the total',
    { pagination: OFFSET },
    ({ query }) => reply(200, query.at < 6 ? cut(query.at) : [], { 'x-total-count': '7' }),
    /has 7 records, but its pages give only 6/,
  ],
  [
    'an order that repeats one record in place of another',
    { pagination: OFFSET },
    ({ query }) => cut(query.at, 3, ROWS.with(3, ROWS[2])),
    /give only 6 different keys[\s\S]*sort by a unique field/,
  ],
  ['no pagination, and has_more', inData(), () => ({ data: cut(), has_more: true }), /by has_more.*\nset pagination/],
  ['no pagination, and a token', inData(), () => ({ data: cut(), meta: { nextCursor: 'x' } }), /by meta.nextCursor/],
  ['no pagination, and a total', inData(), () => ({ data: cut(), meta: { total: 7 } }), /has 7 records/],
  ['no pagination, and a page count', inData(), () => ({ data: cut(), total_pages: 3 }), /number of pages/],
  [
    'no pagination, and a full page',
    { pagination: { type: 'none', size_param: 'n', size: 3 } },
    () => cut(),
    /as large/,
  ],
  ['a next_path that is wrong', inData(TOKEN), () => ({ data: cut(), next_token: 'x' }), /by next_token/],
  [
    'a largest offset, and a capped size',
    { pagination: OFFSET },
    ({ query }) => (query.at > 2 ? reply(400) : cut(query.at, 2)),
    /400/,
  ],
  [
    'an empty page that says that more follow',
    inData(OFFSET),
    ({ query }) => ({ data: query.at > 0 ? [] : cut(), hasMore: true }),
    /by hasMore/,
  ],
  ['no pagination, no records, and a token', inData(), () => ({ data: [], next_cursor: 'x' }), /by next_cursor/],
  [
    'no pagination, and total_rows',
    inData(),
    () => ({ data: cut(), total_rows: 7 }),
    /has 7 records.*\n.*stable: true/,
  ],
  ['no pagination, and a range', {}, () => reply(206, cut(), { 'content-range': 'items 0-2/7' }), /has 7 records/],
  ['no pagination, and a token in a header', {}, () => reply(200, cut(), { 'x-ms-continuation': 'x' }), /by x-ms-cont/],
  [
    'a fault in place of page 2, with status 200',
    inData(OFFSET),
    ({ query }) => (query.at > 0 ? { data: null, errors: [{ detail: 'quota used up' }] } : { data: cut() }),
    /quota used up[\s\S]*member errors/,
  ],
  [
    'a failure in place of the page of a token',
    inData({ ...TOKEN, stable: true }),
    ({ query }) => (query.at ? { success: false, data: [] } : { data: cut(), meta: { next: 3 } }),
    /member success/,
  ],
  ['a missing response path', inData(), () => ({ items: ROWS }), /no records at \$.data; the answer has items/],
  ['a login page', {}, () => reply(200, '\n<!doctype html><form>'), /HTML[\s\S]*login page/],
  ['an empty body', {}, () => reply(200, ''), /the answer is empty/],
  ['JSON that is cut off', {}, () => reply(200, '[{"id": 1}, {"id"'), /cut off/],
])('with %s, the run fails and nothing is deleted', async (_, endpoint, faulty, message) => {
  let answer = ({ query }) => {
    const rows = query.at > 0 || query.page > 1 ? [] : numbered(8);
    return endpoint.response_path ? { data: rows } : rows;
  };
  const shop = await restShop((request) => answer(request), { endpoint });
  await shop.load();
  answer = faulty;
  expect(await shop.refusal()).toMatch(message);
  expect(await shop.ids()).toHaveLength(8);
});

test('a total beside a nested list is checked', async () => {
  const shop = await restShop(() => ({ data: { total: 7, list: cut() } }), {
    endpoint: { response_path: 'data.list' },
  });
  expect(await shop.refusal()).toMatch(/has 7 records/);
});

test('a list of exactly 100 ends at a 404, where the server ignores the size', async () => {
  const rows = numbered(100);
  const answer = ({ query: { page } }) =>
    page > 4 ? reply(404) : { count: 100, data: cut((page - 1) * 25, 25, rows) };
  const shop = await restShop(answer, { endpoint: inData({ ...PAGE, first: 1, size: 100 }) });
  expect((await shop.load()).counts).toMatchObject({ new: 100 });
});

describe.each([
  ['offsets', OFFSET, ({ at }) => Number(at)],
  ['page numbers', { ...PAGE, first: 1 }, ({ page, size }) => (page - 1) * size],
])('a total of 200, and %s that are refused from there', (_, pagination, startOf) => {
  test.each([
    ['the first record', (start) => start >= 200],
    ['the last record', (start, size, rows) => start >= 200 || (rows.length > 200 && start + size > 200)],
  ])('is an end for 200 records, and a limit on %s for more', async (_, isRefused) => {
    let rows = numbered(200);
    const answer = ({ query }) =>
      isRefused(startOf(query), Number(query.size), rows)
        ? reply(400)
        : { total: 200, data: cut(startOf(query), query.size, rows) };
    const shop = await restShop(answer, { endpoint: inData({ ...pagination, size: 100 }) });
    await shop.load();
    rows = [...numbered(30, 201), ...rows];
    expect(await shop.refusal()).toMatch(/no page after 200 records.*limit/);
    expect(await shop.ids()).toHaveLength(200);
  });
});

describe('a list that changes while it is read', () => {
  /** `change` is called before each answer for the second page. */
  async function moving(change, options) {
    const state = { rows: numbered(9), visits: 0 };
    const answer = ({ query }) => {
      if (query.at === '3') state.rows = change(state.rows, ++state.visits) ?? state.rows;
      return cut(query.at, 3, state.rows);
    };
    return { ...(await restShop(answer, { endpoint: { pagination: OFFSET }, ...options })), state };
  }

  test.each([1, 2, 3, 4])('loses no other row when one leaves page 1 in pass %i of two loads', async (when) => {
    const shop = await moving((rows, visit) => (visit === when ? rows.slice(1) : rows));
    for (let night = 0; night < 3; night++) {
      await shop.load();
      expect(await shop.ids()).toEqual(expect.arrayContaining([2, 3, 4, 5, 6, 7, 8, 9]));
    }
    expect(await shop.sql('SELECT id::INTEGER FROM das_shop.items WHERE _deleted')).toEqual([[1]]);
  });

  test('still has its deletes tracked when new rows keep coming at its head', async () => {
    const shop = await moving((rows, visit) => [{ id: 100 + visit }, ...rows]);
    await shop.load();
    shop.state.rows.pop();
    expect((await shop.load()).counts).toMatchObject({ deleted: 1 });
    expect(await shop.ids()).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 101, 102, 103]);
  });

  test('deletes nothing, and says so, when no two passes agree', async () => {
    const shop = await moving((rows, visit) => (visit > 2 ? [...rows.slice(1), { id: 100 + visit }] : rows));
    await shop.load();
    shop.state.rows.pop();
    const [{ counts, notices }] = (await shop.load()).resources;
    expect(counts.deleted).toBe(0);
    expect(notices.join()).toMatch(/delete/);
  });

  test('is read afresh where it has no key, and keeps its true duplicates', async () => {
    const shop = await moving((rows, visit) => (visit === 1 ? [...rows.slice(1), rows[8]] : rows), {
      contract: { key: [] },
    });
    await shop.load();
    expect(await shop.ids()).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 9]);
  });
});

test('one answer is read once, and so are pages that are said to be stable', async () => {
  for (const [endpoint, answer, requests] of [
    [{}, () => ROWS, 1],
    [{ pagination: { type: 'link', stable: true } }, withLink, 3],
  ]) {
    const shop = await restShop(answer, { endpoint });
    await shop.load();
    expect(shop.requests).toHaveLength(requests);
  }
});

test('a list that has become null is empty, and to delete every row needs a decision', async () => {
  let users = ROWS;
  const shop = await restShop(() => ({ users }), { endpoint: { response_path: 'users' } });
  await shop.load();
  users = null;
  expect((await shop.ingest()).resources[0].problems).toMatchObject([{ code: 'DAS401' }]);
  expect(await shop.ids()).toEqual(ALL);
});

test('a key that is deleted and restored is current again, whatever the order of its members', async () => {
  let rows = ROWS;
  const shop = await restShop(() => rows);
  await shop.load();
  rows = ROWS.slice(1);
  expect((await shop.load()).counts).toMatchObject({ deleted: 1 });
  rows = ROWS.map(({ id, name }) => ({ '@odata.etag': 'W/2', name, id }));
  expect((await shop.load()).counts).toMatchObject({ changed: 0, unchanged: 6 });
  expect(await shop.ids()).toEqual(ALL);
});
