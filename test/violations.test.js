import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { project } from './support/project.js';

const cell = (text) => `"${text.replaceAll('"', '""')}"`;

/** A shop whose one order has this value, in a column `v`. */
function shopWith(column, value, options) {
  const shop = project();
  const define = (v) => shop.contract('orders', { id: 'integer', v }, { key: ['id'], ...options });
  define(column);
  shop.write('data/orders.csv', `id,v\n1,${cell(value)}\n`);
  return { ...shop, define };
}

const problemOf = (report) => report.problems[0];

test('a violation names file, line, column, value, type and fix', async () => {
  const shop = shopWith('decimal(12,2)', '');
  shop.write('data/orders.csv', `id,v,note\n1,2,"two\nlines"\n2,"1.234,50",\n,3,\n4,${'😀'.repeat(70)},\n5,1,a,b\n`);
  const report = await shop.ingest();
  expect(report.exitCode).toBe(6);
  expect(problemOf(report)).toEqual({
    code: 'DAS601',
    message: 'shop.orders: 4 of 5 rows break the contract; nothing was promoted',
    details: [
      'orders.csv:4  v  "1.234,50" is not a decimal(12,2)',
      'orders.csv:5  id  is empty, but required',
      `orders.csv:6  v  "${'😀'.repeat(60)}…" is not a decimal(12,2)`,
      expect.stringMatching(/^orders.csv:7 .*fields.*"5,1,a,b"$/),
    ],
    help: expect.stringMatching(
      /^these look like decimal commas. Set das.decimal_mark: "," on v in contracts\/shop\/orders.odcs.yaml:\d+, then run `das promote shop.orders`/,
    ),
  });
});

test.each([
  ['decimal(12,2)', '17,5', 'das.decimal_mark: ","', { das: { decimal_mark: ',' } }, '17.50'],
  ['integer', '1.234.567', 'das.decimal_mark: ","', { das: { decimal_mark: ',' } }, '1234567'],
  ['double', '1,234.5', 'das.decimal_mark: "."', { das: { decimal_mark: '.' } }, '1234.5'],
  ['integer', '1,234', 'decimals or thousands', { das: { decimal_mark: '.' } }, '1234'],
  ['decimal(12,2)', '1.005', 'das.allow_lossy', { das: { allow_lossy: true } }, '1.01'],
  ['double', '9007199254740993', 'Widen physicalType', { type: 'bigint' }, '9007199254740993'],
  ['decimal(4,2)', '123.45', 'change physicalType', { type: 'decimal(5,2)' }, '123.45'],
  ['varchar(2)', 'n/a', 'change physicalType', { type: 'varchar' }, 'n/a'],
  ['date', '0000-00-00', '"0000-00-00" to das.null_values', { das: { null_values: ['0000-00-00'] } }, null],
  ['date', '31.12.2024', 'das.format', { das: { format: 'dd.MM.yyyy' } }, '2024-12-31'],
  ['time', '1:05 PM', 'das.format', { das: { format: 'h:mm a' } }, '13:05:00'],
  ['date', '2024-12-31 10:00', 'physicalType: timestamp ', { type: 'timestamp' }, '2024-12-31 10:00:00'],
  [
    'timestamp',
    '2024-12-31 10:00:00.1234567',
    'das.allow_lossy',
    { das: { allow_lossy: true } },
    '2024-12-31 10:00:00.123456',
  ],
  [
    'timestamp',
    '2024-12-31 10:00+02:00',
    'physicalType: timestamptz',
    { type: 'timestamptz' },
    '2024-12-31 08:00:00+00',
  ],
  [
    'timestamptz',
    '2024-12-31 10:00',
    'defaultTimezone',
    { logicalTypeOptions: { defaultTimezone: 'Asia/Tokyo' } },
    '2024-12-31 01:00:00+00',
  ],
  ['timestamptz', '2023-02-29 10:00', 'change physicalType', { type: 'varchar' }, '2023-02-29 10:00'],
  [{ type: 'integer', das: { trim: false } }, ' 1', 'das.trim: true', { das: { trim: true } }, '1'],
  [{ type: 'integer', required: true }, '', 'drop `required`', { required: false }, null],
  [{ type: 'integer', logicalTypeOptions: { maximum: 1 } }, '2', 'loosen maximum', { logicalTypeOptions: {} }, '2'],
  [{ type: 'varchar', das: { path: 'v.a' } }, 'plain', 'remove das.path', { das: {} }, 'plain'],
])('%j holding %j: the advice "%s" works', async (column, value, advice, edit, loaded) => {
  const shop = shopWith(column, value);
  const { help } = problemOf(await shop.ingest());
  expect(help).toContain(advice);
  shop.define({ ...(typeof column === 'string' ? { type: column } : column), ...edit });
  const [, command] = /then run `das (\w+) shop.orders`/.exec(help);
  expect((await shop[command]()).exitCode).toBe(0);
  expect(await shop.sql('SELECT v::VARCHAR FROM das_shop.orders__current')).toEqual([[loaded]]);
});

test('the advice also works on a table that has history', async () => {
  const shop = shopWith('integer', '1');
  await shop.ingest();
  shop.write('data/orders.csv', 'id,v\n1,n/a\n');
  expect(problemOf(await shop.ingest()).help).toContain('then run `das promote');
  shop.define({ type: 'integer', das: { null_values: ['n/a'] } });
  expect((await shop.promote()).exitCode).toBe(0);
  shop.write('data/orders.csv', 'id,v\n1,1.25\n');
  expect(problemOf(await shop.ingest()).help).toContain('then run `das rebuild');
  shop.define({ type: 'decimal(12,2)', das: { null_values: ['n/a'] } });
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect(await shop.sql('SELECT v FROM das_shop.orders ORDER BY _load_id')).toEqual([['1.00'], [null], ['1.25']]);
});

test.each([
  ['a bad value', 'SECRET1,SECRET,{},1'],
  ['a value past a limit', 'SECRET1,77777,{},1'],
  ['a value that would be advice', 'SECRET1,0000-00-00SECRET,{},1'],
  ['a bad neighbour', 'SECRET1,1,"{""pin"":""SECRET""}",x'],
  ['a record with too many fields', 'SECRET1,1,{},1,SECRET'],
  ['a repeated key', 'SECRET1,1,{},1\nSECRET1,2,{},1'],
  ['a document that holds a classified field', 'SECRET1,1,"{""pin"":""SECRET"",}",1'],
])('classified values stay out of messages, verdicts and rejects: %s', async (_, rows) => {
  const shop = project();
  const classification = 'restricted';
  const columns = {
    id: { type: 'varchar', classification },
    salary: { type: 'integer', classification, logicalTypeOptions: { maximum: 9 } },
    doc: 'json',
    pin: { type: 'varchar', classification, das: { path: 'doc.pin' } },
    n: 'integer',
  };
  shop.write('data/staff.csv', `id,salary,doc,n\n${rows}\n`);
  shop.contract('staff', columns, { key: ['id'] });
  const failed = await shop.ingest();
  expect(problemOf(failed).code).toBe('DAS601');
  shop.contract('staff', columns, { key: ['id'], on_error: 'dead_letter' });
  const tolerated = await shop.promote();
  const listed = await das.rejects(shop.workspace());
  expect(listed.total).toBeGreaterThan(0);
  const records = readdirSync(shop.path('landing'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.gz'))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect(records.join()).toContain('DAS601');
  const everything = [failed, tolerated, listed, records, await shop.sql('FROM _das.rejects')];
  expect(JSON.stringify(everything)).not.toMatch(/SECRET|\b77777\b/);
});

test('a classification on a nested property hides the whole value', async () => {
  const column = { type: 'json', properties: [{ name: 'pin', classification: 'restricted' }] };
  const { details } = problemOf(await shopWith(column, '{"pin":1234,}').ingest());
  expect(details).toEqual(['orders.csv:2  v  (hidden) is not JSON']);
});

test('quotes in names, patterns and values stay text', async () => {
  const shop = project();
  const name = `it's "a" --`;
  shop.contract('orders', { [name]: { type: 'varchar', logicalTypeOptions: { pattern: `^'"$` } } }, { key: [name] });
  shop.write('data/orders.csv', `${cell(name)}\n${cell(`'"`)}\n${cell("');")}\n`);
  expect(problemOf(await shop.ingest()).details).toEqual([`orders.csv:3  ${name}  "');" does not match ^'"$`]);
});

test('a pattern that RE2 cannot run is a bad contract, with its place', async () => {
  const report = await shopWith({ type: 'varchar', logicalTypeOptions: { pattern: 'a{2000}' } }, 'a').ingest();
  expect(problemOf(report)).toMatchObject({ code: 'DAS304', place: expect.stringMatching(/orders.odcs.yaml:\d+/) });
});

test.each([
  ['arrays', '[', ']'],
  ['objects', '{"a":', '}'],
])('JSON of 100,000 nested %s loads', async (_, open, close) => {
  const deep = `${open.repeat(100_000)}1${close.repeat(100_000)}`;
  const shop = shopWith('json', deep);
  const whole = { type: 'json', logicalTypeOptions: { uniqueItems: true, maxProperties: 1 } };
  shop.contract('orders', { v: whole, inner: { type: 'varchar', das: { path: open === '[' ? 'v[0]' : 'v.a' } } });
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await shop.sql('SELECT strlen(v)::INTEGER, strlen("inner")::INTEGER FROM das_shop.orders')).toEqual([
    [deep.length, deep.length - open.length - 1],
  ]);
});
