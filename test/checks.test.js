import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { check } from '../src/index.ts';
import { contractText, project } from './support/project.js';

const COLUMNS = { id: 'integer', status: 'varchar', amount: 'decimal(20,2)', day: 'date' };
const HEADER = 'id,status,amount,day\n';
const ROWS = ['1,open,10.50,2026-01-01', '2,N/A,10.5,2026-01-02', '3,,,', '4,paid,-3,9999-12-31'];

/** `on` gives ODCS keys by column, and `object` and `top` those of the table and of the file. */
function define(shop, { on = {}, object, top, table = 'orders', columns = COLUMNS, ...options } = {}) {
  const odcs = parse(contractText(table, columns, { key: ['id'], spec_ref: { path: `${table}.csv` }, ...options }));
  for (const property of odcs.schema[0].properties) Object.assign(property, on[property.name]);
  Object.assign(odcs.schema[0], object);
  shop.write(`contracts/shop/${table}.odcs.yaml`, stringify({ ...odcs, ...top }));
}

const deliver = (shop, rows) => shop.write('data/orders.csv', `${HEADER}${rows.join('\n')}\n`);

function orders(options, rows = ROWS) {
  const shop = project();
  define(shop, options);
  deliver(shop, rows);
  return shop;
}

const found = ({ checks }) =>
  Object.fromEntries(checks.map(({ name, observed, passed }) => [name, [observed, passed]]));
const current = async (shop) => (await shop.sql('SELECT id FROM das_shop.orders__current ORDER BY id')).flat();
const sql = (name, query, rest = { mustBe: 0 }) => ({ name, type: 'sql', query, ...rest });
const NO_NEGATIVES = sql('no negatives', 'SELECT count(*) FROM {object} WHERE amount < 0', {
  mustBe: 0,
  severity: 'error',
});

test('each metric counts what ODCS says, and what only warns exits 0', async () => {
  const invalid = (name, args) => ({ name, metric: 'invalidValues', arguments: args, mustBe: 0 });
  const shop = orders({
    on: {
      id: { unique: true },
      status: {
        quality: [
          { metric: 'nullValues', mustBeLessThan: 26, unit: 'percent' },
          { metric: 'missingValues', arguments: { missingValues: [null, 'N/A'] }, mustBe: 0 },
          invalid('listed', { validValues: ['open', 'paid'] }),
          invalid('patterned', { pattern: '^o' }),
          { type: 'text', description: 'It is set by a clerk.' },
          { name: 'soda', type: 'custom', engine: 'soda', implementation: 'x' },
          { name: 'of ODCS 3.0', rule: 'validValues', validValues: ['open'] },
        ],
      },
      amount: { unique: true, quality: [invalid('numbers', { validValues: [10.5, -3.001] })] },
      day: { quality: [{ metric: 'missingValues', arguments: { missingValues: ['9999-12-31', 'N/A'] }, mustBe: 2 }] },
    },
    object: {
      quality: [
        { metric: 'rowCount', mustBe: 4 },
        { metric: 'duplicateValues', arguments: { properties: ['status', 'amount'] }, mustBe: 0 },
      ],
    },
  });
  const run = await shop.ingest();
  expect(run.exitCode).toBe(0);
  expect(found(run)).toEqual({
    'id unique': ['0', true],
    'status nullValues': ['25', true],
    'status missingValues': ['2', false],
    listed: ['1', false],
    patterned: ['2', false],
    soda: [null, null],
    'of ODCS 3.0': ['2', false],
    'amount unique': ['1', false],
    numbers: ['1', false],
    'day missingValues': ['2', true],
    rowCount: ['4', true],
    'status, amount duplicateValues': ['0', true],
  });
  expect(await shop.sql('SELECT count(*)::INTEGER, count(passed)::INTEGER FROM _das.checks')).toEqual([[12, 11]]);
  const { code, stdout, stderr } = await shop.cli('check', '--strict');
  expect([code, stdout]).toEqual([7, expect.stringMatching(/amount unique +warning +1 row; must be 0/)]);
  expect(stderr).toContain('6 checks failed');
});

test('every operator is exact, on both sides of its bound', async () => {
  const cases = [
    ['mustBe', 4, 5],
    ['mustNotBe', 5, 4],
    ['mustBeGreaterThan', 3.999, 4],
    ['mustBeGreaterOrEqualTo', 4, 4.001],
    ['mustBeLessThan', 4.001, 4],
    ['mustBeLessOrEqualTo', 4, 3.999],
    ['mustBeBetween', [3, 5], [4, 5]],
    ['mustNotBeBetween', [1, 4], [3, 5]],
  ];
  const quality = cases.flatMap(([operator, ...bounds]) =>
    bounds.map((bound) => ({ metric: 'rowCount', [operator]: bound })),
  );
  const big = (bound) => sql('big', 'SELECT 12345678901234567.89', { mustBe: bound });
  const shop = orders({ object: { quality: [...quality, big('12345678901234567.890'), big('12345678901234567.88')] } });
  expect((await shop.ingest()).checks.map(({ passed }) => passed)).toEqual([...cases, 0].flatMap(() => [true, false]));
});

describe('a rule of severity error', () => {
  const guarded = (rows) => orders({ object: { quality: [NO_NEGATIVES, { metric: 'rowCount', mustBe: 9 }] } }, rows);

  test('keeps its load out, records that, and never blocks the next night', async () => {
    const shop = guarded(ROWS.slice(0, 2));
    await shop.ingest();
    deliver(shop, ROWS.slice(1));
    const run = await shop.ingest();
    expect(run).toMatchObject({ exitCode: 7, problems: [{ code: 'DAS702' }] });
    expect(run.problems[0].details[0]).toMatch(/orders.odcs.yaml:\d+ {2}no negatives {2}the query gave 1; must be 0/);
    expect(await current(shop)).toEqual([1, 2]);
    expect(await shop.sql('SELECT name, passed, observed FROM _das.checks WHERE load_id = 2 ORDER BY name')).toEqual([
      ['no negatives', false, '1'],
      ['rowCount', false, '3'],
    ]);
    expect((await shop.ingest()).exitCode).toBe(7);
    deliver(shop, ROWS.slice(1, 3));
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await current(shop)).toEqual([2, 3]);
  });

  test('sees the rows that would be current, and neither old versions nor deleted keys', async () => {
    const shop = orders();
    await shop.ingest();
    const total = sql('total', 'SELECT sum(amount) FROM orders;', { mustBe: 21.5, severity: 'Error' });
    define(shop, { object: { quality: [NO_NEGATIVES, total, { metric: 'rowCount', mustBe: 3, severity: 'error' }] } });
    expect((await shop.ingest()).exitCode).toBe(7);
    deliver(shop, ['1,open,10.50,2026-01-01', '4,paid,3,9999-12-31', '5,open,8,']);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, outcome: 'promoted' });
    expect((await check(shop.workspace())).exitCode).toBe(0);
  });

  test('lets a refused first load through once the rule is changed, and a replay skips checks', async () => {
    const shop = guarded();
    expect((await shop.ingest()).exitCode).toBe(7);
    expect(await current(shop)).toEqual([]);
    expect((await check(shop.workspace())).problems[0].message).toContain('there is no load to check');
    define(shop);
    expect((await shop.promote()).exitCode).toBe(0);
    define(shop, { object: { quality: [NO_NEGATIVES] } });
    expect(await shop.rebuild()).toMatchObject({ exitCode: 0, checks: [] });
    expect(await current(shop)).toEqual([1, 2, 3, 4]);
  });

  test('gives a dry run the outcome of the real one', async () => {
    const shop = guarded();
    expect((await shop.ingest({ dryRun: true })).exitCode).toBe(7);
    await shop.land();
    deliver(shop, ROWS.slice(0, 2));
    await shop.land();
    const expected = { exitCode: 0, counts: { new: 2, deleted: 0 } };
    expect(await shop.promote({ dryRun: true })).toMatchObject(expected);
    expect(await shop.promote()).toMatchObject(expected);
  });

  test('that makes no sense is an error in the contract, where one that warns fails by itself', async () => {
    const slips = [
      [{ metric: 'nulValues', mustBe: 0 }, 'did you mean nullValues?'],
      [{ metric: 'nullValues', mustbe: 0 }, 'did you mean mustBe?'],
      [{ metric: 'nullValues', mustBeBetween: 3 }, 'a list of two numbers'],
      [{ metric: 'invalidValues', mustBe: 0 }, 'arguments.validValues'],
      [{ metric: 'duplicateValues', arguments: { properties: ['amont'] } }, 'did you mean amount?'],
      [{ metric: 'duplicateValues', arguments: { columns: ['amount'] } }, 'has no argument columns'],
      [{ metric: 'missingValues', arguments: { missingValue: ['N/A'] } }, 'did you mean missingValues?'],
      [{ type: 'sql', query: 'SELECT 1' }, 'no operator'],
    ];
    const words = slips.map(([, text]) => expect.stringContaining(text));
    const shop = orders({ on: { status: { quality: slips.map(([rule]) => rule) } } });
    const run = await shop.ingest();
    expect([run.exitCode, run.checks]).toMatchObject([0, words.map((detail) => ({ passed: false, detail }))]);
    define(shop, { on: { status: { quality: slips.map(([rule]) => ({ ...rule, severity: 'error' })) } } });
    expect(await shop.ingest()).toMatchObject({ exitCode: 3, problems: words.map((message) => ({ message })) });
    define(shop, { object: { quality: [{ ...NO_NEGATIVES, severity: 'eror' }] } });
    expect((await shop.ingest()).problems).toMatchObject([{ help: 'did you mean error?' }]);
  });
});

describe('a sql rule', () => {
  test('can neither write nor read a file', async () => {
    const shop = orders();
    await shop.ingest();
    const [file, copy] = [shop.path('data/orders.csv'), shop.path('copy.csv')];
    const queries = [
      'DELETE FROM das_shop.orders',
      'SELECT 0; DROP VIEW das_shop.orders__current',
      'SELECT 0); DELETE FROM das_shop.orders; SELECT (0',
      'WITH gone AS (DELETE FROM das_shop.orders RETURNING *) SELECT count(*) FROM gone',
      `WITH made AS (COPY das_shop.orders TO '${copy}') SELECT count(*) FROM made`,
      `SELECT count(*) FROM read_csv('${file}')`,
      `SELECT count(*) FROM '${file}'`,
      `SELECT count(*) FROM "${file.slice(0, -4)}".csv`,
      `SELECT (WITH "${file}" AS (SELECT 1) SELECT count(*) FROM "${file}") + count(*) FROM "${file}"`,
      "SELECT count(*) FROM query('FROM orders')",
      "SELECT nextval('numbers')",
    ];
    define(shop, { object: { quality: queries.map((query) => sql('rule', query, { mustBeGreaterOrEqualTo: 0 })) } });
    const { checks } = await shop.ingest();
    expect(checks).toMatchObject(queries.map(() => ({ passed: false, observed: null })));
    expect([await current(shop), existsSync(copy)]).toEqual([[1, 2, 3, 4], false]);
  });

  test('is written as ODCS examples and people write it', async () => {
    const queries = [
      'select count(*) from Orders where {property} is not null -- a remark',
      // biome-ignore lint/suspicious/noTemplateCurlyInString: ODCS 3.0 spells its placeholders so.
      'SELECT count(${column}) FROM "${table}"; /* done */',
      'WITH orders AS (FROM orders WHERE amount IS NOT NULL) SELECT count(*) FROM orders',
      'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT max(i) FROM n',
      'SELECT count(o.amount) FROM das_shop.orders__current o JOIN orders__history h USING (id)',
      "SELECT count(orders.amount) FROM orders WHERE status IS DISTINCT FROM ';'",
    ];
    const quality = [
      ...queries.map((query) => sql('three', query, { mustBe: 3, severity: 'error' })),
      sql('yes', 'SELECT true', { mustBe: true }),
    ];
    const { checks } = await orders({ on: { amount: { quality } } }).ingest();
    expect(checks.filter(({ passed }) => !passed)).toEqual([]);
    expect(checks).toHaveLength(7);
  });

  test('means the current rows by {schema}.{table}, and fails on 0/0', async () => {
    const quality = [
      sql('negatives', 'SELECT count(*) FROM {schema}.{table} WHERE amount < 0'),
      sql('versions', 'SELECT count(*) FROM {schema}.orders WHERE amount < 0'),
      sql('share', 'SELECT count(day) / count(*) FROM orders WHERE id < 0', { mustNotBe: 0 }),
    ];
    const shop = orders({ object: { quality } });
    await shop.ingest();
    deliver(shop, [...ROWS.slice(0, 3), '4,paid,3,']);
    expect(found(await shop.ingest())).toMatchObject({
      negatives: ['0', true],
      versions: ['1', false],
      share: [expect.stringContaining('nan'), false],
    });
  });

  test("shows a count of a classified column, but no whole row and no text of another contract's table", async () => {
    const quality = [
      sql('row', 'SELECT max(orders::VARCHAR) FROM orders'),
      sql('kinds', 'SELECT count(DISTINCT status) FROM orders'),
      sql('total', 'SELECT sum(amount) FROM orders'),
    ];
    const shop = orders({ on: { status: { classification: 'confidential' } }, object: { quality } });
    const object = { quality: [sql('other', 'SELECT max(status) FROM orders')] };
    define(shop, { table: 'users', columns: { id: 'integer' }, object });
    shop.write('data/users.csv', 'id\n1\n');
    await shop.ingest();
    expect(await shop.sql('SELECT name, observed FROM _das.checks ORDER BY name')).toEqual([
      ['kinds', '3'],
      ['other', '(hidden)'],
      ['row', '(hidden)'],
      ['total', '18.00'],
    ]);
  });

  test('that breaks fails without showing a value, and stops the load only as an error', async () => {
    const quality = [
      sql('cast', 'SELECT sum(status::INTEGER) FROM orders'),
      sql('rows', 'SELECT id FROM orders'),
      sql('nothing', 'SELECT max(id) FROM orders WHERE false'),
      sql('secret', 'SELECT max(status) FROM orders'),
    ];
    const on = { status: { classification: 'confidential' } };
    const shop = orders({
      on,
      object: { quality: [...quality, { metric: 'rowCount', mustBe: 4, severity: 'error' }] },
    });
    const run = await shop.ingest();
    expect([run.exitCode, run.checks.map(({ passed }) => passed)]).toEqual([0, [false, false, false, false, true]]);
    expect(JSON.stringify([run, await shop.sql('FROM _das.checks')])).not.toMatch(/open\b|paid|N\/A/);
    define(shop, { on, object: { quality: quality.map((rule) => ({ ...rule, severity: 'error' })) } });
    deliver(shop, ROWS.slice(0, 3));
    expect((await shop.ingest()).exitCode).toBe(7);
    expect(await current(shop)).toEqual([1, 2, 3, 4]);
  });
});

test('a pattern that RE2 cannot read fails its own rule, and costs a load only as an error', async () => {
  const rule = { metric: 'invalidValues', arguments: { pattern: 'a(?=b)' } };
  const object = { quality: [{ metric: 'rowCount', mustBeGreaterThan: 0, severity: 'error' }] };
  const shop = orders({ on: { status: { quality: [rule, { metric: 'nullValues', mustBe: 1 }] } }, object });
  const run = await shop.ingest();
  expect([run.exitCode, run.checks.map(({ passed }) => passed)]).toEqual([0, [false, true, true]]);
  define(shop, { on: { status: { quality: [{ ...rule, severity: 'error' }] } } });
  deliver(shop, ROWS.slice(1));
  expect(await shop.ingest()).toMatchObject({ exitCode: 7, checks: [{ detail: expect.stringContaining('(?=') }] });
});

test('rules reach into structs, lists and child tables', async () => {
  const quality = [{ metric: 'nullValues', mustBe: 0 }];
  const member = (name, physicalType, rest) => ({ name, physicalType, quality, ...rest });
  const items = { logicalType: 'object', properties: [member('sku', 'varchar', { unique: true })] };
  const typed = { typed: true };
  const relationships = [{ to: 'order_lines.lines_position' }];
  const columns = {
    id: 'integer',
    returned: { type: 'integer', relationships },
    buyer: { logicalType: 'object', properties: [member('city', 'varchar')], das: typed },
    tags: { logicalType: 'array', items: { logicalType: 'string', quality } },
    gifts: { logicalType: 'array', items, das: typed },
    lines: {
      logicalType: 'array',
      items,
      quality: [sql('lines', 'SELECT count(*) FROM {object}', { mustBeLessThan: 4, severity: 'error' })],
      das: { child_table: 'order_lines' },
    },
    extra: { type: 'json', logicalType: 'object', properties: [member('note', 'varchar')] },
  };
  const shop = project();
  define(shop, { columns, spec_ref: { path: 'orders.jsonl' } });
  const skus = [{ sku: 'a' }, { sku: 'a' }, { sku: null }];
  const record = {
    id: 1,
    returned: 3,
    buyer: { city: null },
    tags: ['x', null, null],
    gifts: skus,
    lines: skus,
    extra: {},
  };
  shop.write('data/orders.jsonl', JSON.stringify(record));
  expect(found(await shop.ingest())).toEqual({
    'returned in order_lines': ['1', false],
    'buyer.city nullValues': ['1', false],
    'tags[] nullValues': ['2', false],
    'gifts[].sku unique': ['1', false],
    'gifts[].sku nullValues': ['1', false],
    'order_lines: sku unique': ['1', false],
    'order_lines: sku nullValues': ['1', false],
    lines: ['3', true],
    'extra quality': [null, null],
  });
  shop.write('data/orders.jsonl', JSON.stringify({ ...record, lines: [...skus, { sku: 'b' }] }));
  expect((await shop.ingest()).exitCode).toBe(7);
  expect(await shop.sql('SELECT count(*)::INTEGER FROM das_shop.order_lines')).toEqual([[3]]);
});

test('a relationship is followed after all commits, through renames, and skipped while its target has no load', async () => {
  const shop = orders({ on: { status: { relationships: [{ to: 'statuses.code' }] } } });
  const columns = { id: { type: 'varchar', physicalName: 'Code' } };
  expect(found(await shop.ingest())).toEqual({ 'status in statuses': [null, null] });
  define(shop, { table: 'statuses', columns });
  shop.write('data/statuses.csv', 'Code\nopen\npaid\n');
  expect(found(await shop.ingest({ selectors: ['shop.orders'] }))).toEqual({ 'status in statuses': [null, null] });
  const run = await shop.ingest();
  expect([run.exitCode, found(run)]).toEqual([0, { 'status in statuses': ['1', false] }]);

  const strict = [{ property: 'das.severity', value: 'error' }];
  const to = 'statuses.odcs.yaml#/schema/statuses/properties/id';
  define(shop, { object: { relationships: [{ from: 'orders.status', to, customProperties: strict }] } });
  expect((await shop.ingest({ selectors: ['shop.orders'] })).exitCode).toBe(7);
  shop.write('data/statuses.csv', 'Code\nopen\npaid\nN/A\n');
  expect((await shop.ingest()).exitCode).toBe(0);
});

test('latency is the age of the newest value up to today, or else of the newest load', async () => {
  const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
  const slaProperties = [
    { id: 'three', property: 'latency', value: 3, unit: 'd', element: 'orders.day' },
    { id: 'one', property: 'freshness', value: 24, unit: 'hours', element: 'day' },
    { id: 'load', property: 'latency', value: '1h' },
    { id: 'foreign', property: 'latency', value: 3, unit: 'd', element: 'customers.day' },
    { property: 'retention', value: 3, unit: 'y' },
  ];
  const shop = orders({ top: { slaProperties } }, [`1,open,1,${daysAgo(3)}`, '2,open,1,9999-12-31']);
  const passed = async () => (await shop.ingest()).checks.map((result) => result.passed);
  expect(await passed()).toEqual([true, false, true, false]);
  expect(await passed()).toEqual([true, false, true, false]);
});

test("a number from another contract's table is judged, and not shown", async () => {
  const shop = orders({ object: { quality: [sql('pay', 'SELECT max(salary) FROM staff', { mustBeLessThan: 10 })] } });
  define(shop, { table: 'staff', columns: { id: 'integer', salary: { type: 'integer', classification: 'secret' } } });
  shop.write('data/staff.csv', 'id,salary\n1,98765\n');
  expect(found(await shop.ingest())).toEqual({ pay: ['(hidden)', false] });
});

test('while a breaking edit waits, its rules are not tried on the former table', async () => {
  const shop = orders();
  await shop.ingest();
  const columns = { id: 'integer', total: { type: 'decimal(20,2)', physicalName: 'amount' } };
  define(shop, { columns, on: { total: { quality: [{ metric: 'nullValues', severity: 'error' }] } } });
  expect(await shop.ingest()).toMatchObject({ problems: [{ code: 'DAS402' }], checks: [] });
});
