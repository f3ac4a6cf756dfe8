import { describe, expect, test } from 'vitest';
import { reply } from './support/http-server.js';
import { odataShop } from './support/odata-service.js';

const properties = { Id: 'Int32', Note: 'String' };
const orders = (count, step = 1) => Array.from({ length: count }, (_, at) => ({ Id: (at + 1) * step, Note: `n${at}` }));
const idsOf = (rows) => rows.map(({ Id }) => [Id]).sort(([a], [b]) => a - b);
const shopOf = (options) => odataShop({ properties, rows: orders(11), settings: 'page_size: 4', ...options });
const NO_SEEKING = { refuses: ['$filter'], pageSize: 3 };

/** Runs `change` once, just before the service answers for the second page of whole rows. */
function onSecondPage(shop, change) {
  let pages = 0;
  shop.service.before = ({ path, query }) => {
    if (path.endsWith('Orders') && !query.$select && query.$top !== '3' && ++pages === 2) return change();
  };
}

const CAPPED = { rows: orders(130), pageSize: 50, links: 'none', count: (rows) => Math.min(rows, 50) };

describe('every row lands once', () => {
  test.each([
    ['no paging', {}],
    ['pages of its own', { pageSize: 3 }],
    ['pages of one row', { pageSize: 1 }],
    ['@odata.nextLink', NO_SEEKING],
    ['@nextLink', { ...NO_SEEKING, version: 4.01 }],
    ['odata.nextLink', { ...NO_SEEKING, version: 3 }],
    ['d.__next', { ...NO_SEEKING, version: 2 }],
    ['silent truncation', { pageSize: 3, links: 'none' }],
    ['silent truncation and no $count', { pageSize: 3, links: 'none', refuses: ['$count'] }],
    ['silent truncation, with $skip alone', { pageSize: 3, links: 'none', refuses: ['$count', '$orderby', '$select'] }],
    ['a count that is capped', { count: (rows) => Math.min(rows, 8) }],
    ['a count and pages that are capped at a round number', CAPPED],
    ['the same, and no way to go on but $skip', { ...CAPPED, refuses: ['$filter'] }],
    ['a count at /$count alone', { pageSize: 3, links: 'none', refuses: ['$count'], countsApart: true }],
    ['$top refused', { pageSize: 3, refuses: ['$top'] }],
    ['$filter ignored', { pageSize: 3, ignores: ['$filter'] }],
    ['every option ignored', { ignores: ['$filter', '$orderby', '$top', '$skip', '$count', '$select'] }],
    [
      '$orderby ignored, no $count',
      { rows: [1, 2, 9, 8, 7, 3, 4].map((Id) => ({ Id })), ignores: ['$orderby', '$count'] },
    ],
    ['a key refused half way', { pageSize: 3, refuses: [/Id gt 6/] }],
    ['no rows', { rows: [] }],
  ])('with %s', async (_, options) => {
    const shop = await shopOf(options);
    const { rows } = shop.service;
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: rows.length, new: rows.length } });
    expect(await shop.current()).toEqual(idsOf(rows));
  });

  test.each([2, 4])('by a key of three parts, in v%i', async (version) => {
    const rows = ["d'e", 'a b&c', '+é'].flatMap((Area) =>
      [1, 2].flatMap((Id) => [10, 20, 30].map((Line) => ({ Area, Id, Line }))),
    );
    const shop = await shopOf({
      version,
      rows,
      properties: { Area: 'String', Id: 'Int64', Line: 'Int16' },
      key: ['Area', 'Id', 'Line'],
      refuses: ['$skip'],
      pageSize: 4,
      links: 'none',
    });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 18, new: 18 } });
    const two = version === 2 ? '2L' : '2';
    expect(shop.filters()).toContain(
      `Area gt 'd''e' or (Area eq 'd''e' and (Id gt ${two} or (Id eq ${two} and Line gt 10)))`,
    );
  });

  test.each([[[]], [['$count']]])('where keys compare in another order than they sort, %j refused', async (refuses) => {
    const shop = await shopOf({ refuses });
    shop.service.before = ({ query }) => (query.$filter === 'Id gt 4' ? { value: [] } : undefined);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 11, new: 11 } });
  });

  test('by key alone where there is no count', async () => {
    const shop = await shopOf({ refuses: ['$count'], pageSize: 3 });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 11 } });
    expect(shop.requests.filter(({ query }) => query.$skiptoken ?? query.$skip === '11')).toEqual([]);
  });

  test('where paging by key repeats more rows than it misses', async () => {
    const shop = await shopOf();
    const value = [1, 2, 3, 6].map((Id) => ({ Id }));
    shop.service.before = ({ query }) => (query.$filter === 'Id gt 4' ? { value } : undefined);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 11, new: 11 } });
  });

  test('past an empty page that has a next link', async () => {
    const shop = await shopOf({ refuses: ['$filter'] });
    shop.service.before = ({ url, path, query }) =>
      path.endsWith('Orders') && !query.more ? { value: [], '@odata.nextLink': `${url}&more=1` } : undefined;
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 11 } });
  });
});

describe('a row that leaves page 1 during the read', () => {
  test.each([
    ['by key', { pageSize: 3 }],
    ['by a next link that is an offset', NO_SEEKING],
    ['by an offset, with no $count', { ...NO_SEEKING, refuses: ['$filter', '$count'] }],
    ['by $skip', { ...NO_SEEKING, links: 'none' }],
  ])('hides no other, %s', async (_, options) => {
    const shop = await shopOf(options);
    await shop.ingest();
    shop.service.rows[3].Note = 'changed';
    // The insert keeps every count as it was.
    onSecondPage(shop, () => void (shop.service.rows = [...shop.service.rows.slice(1), { Id: 12, Note: 'new' }]));
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 1, changed: 1 } });
    await shop.ingest();
    expect(await shop.sql('SELECT id FROM das_shop.orders WHERE _deleted')).toEqual([[1]]);
    expect(await shop.current()).toEqual(idsOf(shop.service.rows));
  });

  test('needs no second read where the next link names the key', async () => {
    const shop = await shopOf({ ...NO_SEEKING, links: 'key', rows: orders(11, 7) });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 11 } });
    expect(shop.requests.filter(({ query }) => query.$skiptoken)).toHaveLength(3);
  });
});

test('a row that is deleted ahead of the read is no fault in the count', async () => {
  for (const options of [{}, NO_SEEKING]) {
    const shop = await shopOf(options);
    onSecondPage(shop, () => void shop.service.rows.pop());
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 10 } });
  }
});

describe('exit 5, with nothing promoted or deleted', () => {
  const later = (answer) => ({
    ...NO_SEEKING,
    before: (request) => (request.query.$skiptoken ? answer(request) : undefined),
  });
  test.each([
    ['fewer rows than $count', { count: (rows) => rows + 2 }, /13 records, but its pages give only 11/],
    ['fewer rows than /$count', { count: (rows) => rows + 2, ignores: ['$count'], countsApart: true }, /13 records/],
    ['truncation with no way on', { pageSize: 3, links: 'none', ignores: ['$filter', '$skip'] }, /give only 3/],
    ['a limit on $skip', { ...CAPPED, refuses: ['$filter', '$count', /skip=100/] }, /limits \$skip/],
    ['a repeated next link', later(({ url }) => ({ value: [], '@odata.nextLink': url })), /a second time/],
    ['a login page', later(() => reply(200, '<html>Sign in</html>')), /HTML/],
    ['a page that is cut off', later(() => reply(200, '{"value":[{"Id":4},')), /cut off/],
    ['an error after the rows', later(() => ({ value: [], error: { message: 'timeout' } })), /timeout/],
    ['one entity in place of a list', later(() => ({ d: { Id: 1 } })), /no list of entities/],
    ['a failure before row 1', { before: ({ path }) => (path.endsWith('Orders') ? reply(500) : undefined) }, /500/],
    ['a set that is gone', { metadata: '<Edmx Version="4.0"/>' }, /no entity set Orders/],
  ])('for %s', async (_, fault, message) => {
    const shop = await shopOf();
    await shop.ingest();
    Object.assign(shop.service, fault);
    const { exitCode, resources, problems } = await shop.ingest();
    expect(exitCode).toBe(5);
    expect(JSON.stringify([problems, resources])).toMatch(message);
    expect(await shop.sql('SELECT count(*)::INTEGER FROM das_shop.orders')).toEqual([[11]]);
  });
});

describe('a large set', () => {
  const large = (options) => shopOf({ rows: orders(230, 2), settings: 'page_size: 2', ...options });

  test('is resumed after the slices that have landed', async () => {
    const shop = await large();
    shop.service.before = ({ query }) => (query.$filter?.includes('Id gt 420') ? reply(503) : undefined);
    expect(await shop.ingest()).toMatchObject({ exitCode: 5 });
    shop.service.before = undefined;
    shop.service.rows.push({ Id: 999 });
    shop.requests.length = 0;
    const report = await shop.ingest();
    expect(report).toMatchObject({ exitCode: 0, counts: { landed: 231, new: 231 } });
    expect(report.resources[0].notices.join()).toMatch(/resumed with 2 of its 3 slices/);
    expect(shop.requests.length).toBeLessThan(25);
  });

  test.each([
    ['refuses le', { refuses: [/ le /] }],
    ['ignores $skip', { ignores: ['$skip'] }],
  ])('is one slice where the service %s', async (_, options) => {
    const shop = await large({ ...options, rows: orders(110) });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 110 } });
    expect(await shop.sql('SELECT DISTINCT _slice FROM das_shop.orders')).toEqual([['rows']]);
  });

  test('is swept in slices too', async () => {
    const rows = orders(120).map((row) => ({ ...row, Changed: row.Id * 1000 }));
    const shop = await large({
      rows,
      properties: { ...properties, Changed: 'Int32' },
      contract: { cursor: 'changed' },
    });
    await shop.ingest();
    shop.service.rows = rows.filter(({ Id }) => Id !== 7 && Id !== 111);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 1, deleted: 2 } });
  });
});
