import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { project } from './support/project.js';

const ID = { id: 'integer' };
const current = (shop, columns = '*') => shop.sql(`SELECT ${columns} FROM das_shop.orders__current ORDER BY id`);
const problemOf = ({ problems: [problem] }) => [problem?.place, problem?.message, problem?.details].join(' ');

function withFile(name, content, columns, options = {}, env = {}) {
  const shop = project({ env });
  shop.write(`data/${name}`, content);
  shop.contract(
    'orders',
    { ...ID, ...columns },
    { key: ['id'], ...options, spec_ref: { path: name, ...options.spec_ref } },
  );
  return shop;
}

function landed(shop) {
  const folder = shop.path('landing');
  const parts = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.gz'));
  return parts.map((name) => gunzipSync(readFileSync(join(folder, name)))).join('');
}

const RECORDS = [
  { id: 1, name: 'Größe "3"', tags: ['a'] },
  { tags: [], id: 2, name: ' ' },
];
const lines = RECORDS.map((record) => JSON.stringify(record));

test.each([
  ['orders.json', JSON.stringify(RECORDS)],
  ['orders.json', `\uFEFF${JSON.stringify(RECORDS, null, 2).replaceAll('\n', '\r\n')}\r\n`],
  ['orders.json', Buffer.from(`\uFEFF${JSON.stringify(RECORDS, null, '\t')}`, 'utf16le')],
  ['orders.json', lines.join('\n')],
  ['orders.json', JSON.stringify({ meta: { tags: ['x'] }, data: { 'all orders': RECORDS }, total: 2 }, null, 1)],
  ['ORDERS.JSONL', `\n${lines.join('\r\n\r\n')}  `],
  ['orders.jsonl', JSON.stringify(RECORDS)],
  ['orders.ndjson.gz', gzipSync(`${lines.join('\n')}\n`)],
])('%s, form %#, bootstraps to the same table', async (name, content) => {
  const shop = project();
  shop.write(`data/${name}`, content);
  expect(await shop.bootstrap()).toMatchObject([{ outcome: 'written', key: ['id'], rows: 2 }]);
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await current(shop, 'id::INTEGER, name, to_json(tags)::VARCHAR')).toEqual([
    [1, 'Größe "3"', '["a"]'],
    [2, ' ', '[]'],
  ]);
});

test('each list of an object is a resource', async () => {
  const shop = project();
  shop.write('data/export.json', JSON.stringify({ orders: RECORDS, items: [{ sku: 'a' }] }));
  await shop.bootstrap();
  const { resources } = await shop.ingest();
  expect(resources.map(({ resource, counts }) => [resource, counts.new])).toEqual([
    ['shop.export_items', 1],
    ['shop.export_orders', 2],
  ]);
});

test('a number keeps its spelling, at the top and nested, and lands as it came', async () => {
  const digits = (maxLength) => fc.string({ unit: fc.constantFrom(...'0000123456789'), minLength: 1, maxLength });
  const number = fc
    .tuple(
      fc.constantFrom('', '-'),
      fc.oneof(fc.constant('0'), digits(9), digits(24)),
      fc.option(fc.oneof(digits(8), digits(22))),
      fc.constantFrom('', '', '', 'e5', 'E-07', 'e+400'),
    )
    .map(([sign, whole, fraction, exponent]) => `${sign}${BigInt(whole)}${fraction ? `.${fraction}` : ''}${exponent}`);
  const numbers = [
    '12345678901234567.89',
    '0.0000001',
    '0.0001',
    '-0',
    '-0.0',
    '1.0',
    '1.50',
    ...fc.sample(number, { seed: 3, numRuns: 5000 }),
  ];
  const records = numbers.map((text, id) => `{"id":${id},"n":${text},"o":{"n":[${text}]}}`);
  const shop = withFile('orders.jsonl', records.join('\n'), {
    n: 'varchar',
    o: 'json',
    inner: { type: 'varchar', das: { path: 'o.n[0]' } },
  });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await current(shop, 'n, o::VARCHAR, "inner"')).toEqual(numbers.map((text) => [text, `{"n":[${text}]}`, text]));
  expect(landed(shop)).toContain(`{"_data":${records[0]},`);
});

test('generated records come back whole, across many windows', async () => {
  const record = fc.record({
    text: fc.option(fc.string({ unit: 'binary', maxLength: 2000, size: 'max' })),
    any: fc.jsonValue({ maxDepth: 3 }),
  });
  const records = fc.sample(record, { seed: 11, numRuns: 1000 }).map((values, id) => ({ id, ...values }));
  const forms = {
    'orders.json': JSON.stringify({ skipped: records, rows: records }, null, 1),
    'orders.jsonl': records.map((each) => JSON.stringify(each)).join('\n'),
  };
  for (const [name, content] of Object.entries(forms)) {
    expect(content.length).toBeGreaterThan(1.1e6);
    const shop = withFile(
      name,
      content,
      { text: 'varchar', any: 'json' },
      { spec_ref: name.endsWith('l') ? {} : { json_path: '$.rows' } },
    );
    expect((await shop.ingest()).problems).toEqual([]);
    const rows = await current(shop, 'id, text, "any"::VARCHAR');
    expect(JSON.stringify(rows.map(([id, text, any]) => ({ id, text, any: JSON.parse(any) })))).toBe(
      JSON.stringify(records),
    );
  }
});

test('a file that is cut off anywhere lands nothing', async () => {
  const whole = '{"rows": [{"id": 1, "name": "é"}, {"id": 22}], "total": 2}';
  const shop = withFile('orders.json', '', {}, { spec_ref: { json_path: 'rows' } });
  for (let length = 1; length < Buffer.byteLength(whole); length++) {
    shop.write('data/orders.json', Buffer.from(whole).subarray(0, length));
    expect(problemOf(await shop.land())).toMatch(/^orders.json:1 .*(cut off|UTF-8)/);
  }
  expect(landed(shop)).toBe('');
});

test.each([
  ['[\n{"id": 1},\n{"id": 2,}\n]', /orders.json:3 .*expected a name/],
  ['[{"id": 1}\n{"id": 2}]', /orders.json:2 .*expected ,/],
  ['[{"id": NaN}]', /no NaN, so export null/],
  ['[{"id": -Infinity}]', /no Infinity/],
  [Buffer.from('[\n{"id": 1, "name": "Grüße"}]', 'latin1'), /orders.json:2 .*not valid UTF-8/],
  [`[{"id": 1, "deep": ${'['.repeat(1e6)}`, /nested deeper than the limit/],
  ['[{"id": 1}, 7]', /orders.json, record 2 .*not a JSON object/],
  ['[{"id": 1, "id": 2}, {"id": 3}]', /the field id twice/],
  ['[{"id": 1, "name": "\\ud83d"}, {"id": 3}]', /half of a Unicode character/],
  ['{"rows": [{"id": 1}]}', /has no field id/],
])('bad JSON %# is refused with its place', async (content, message) => {
  expect(problemOf(await withFile('orders.json', content, {}).ingest())).toMatch(message);
});

test('a path that leads nowhere is no empty table', async () => {
  const shop = withFile('orders.json', '{"data": [{"id": 1}]}', {}, { spec_ref: { json_path: '$.rows' } });
  expect(problemOf(await shop.ingest())).toMatch(/nothing at \$\.rows/);
});

test('a bad line of JSONL costs one row', async () => {
  const shop = withFile(
    'orders.jsonl',
    '{"id":1}\n{"id":\n2}\n{"id":3}{"id":4}\n{"id":5}\n{"id":6',
    {},
    { on_error: 'dead_letter' },
  );
  expect((await shop.ingest()).counts).toMatchObject({ landed: 6, new: 2, rejected: 4 });
  expect(await current(shop, 'id')).toEqual([[1], [5]]);
});

test('the order of members, spacing and escapes make no new version', async () => {
  const shop = withFile('orders.json', '[{"id":1,"o":{"a":1.10,"b":"é"}}]', { o: 'json' });
  await shop.ingest();
  shop.write('data/orders.json', '[{\n"o": {"b": "\\u00e9",\n"a": 1.10}, "\\u0069d": 1}]');
  expect((await shop.ingest()).counts).toMatchObject({ unchanged: 1, changed: 0 });
});

test('records may use a former name, and two names may differ by case', async () => {
  const content = '{"id":1,"was":"a","N":1.50,"n":"x"}\n{"id":2,"now":"b","N":2,"n":null}';
  const columns = {
    now: { type: 'varchar', das: { aliases: ['was'] } },
    big: { type: 'varchar', physicalName: 'N' },
    n: 'json',
  };
  const shop = withFile('orders.jsonl', content, columns);
  await shop.ingest();
  expect(await current(shop, 'now, big, n::VARCHAR')).toEqual([
    ['a', '1.50', '"x"'],
    ['b', '2', null],
  ]);
});

test('what is excluded or masked never lands: nested, in a late record, or in a bad line', async () => {
  const content = [
    '{"id":1,"pin":1.50,"login":{"user":"u","Password":"SECRET","rate":1.10}}',
    '{"id":2,"pin":"SECRET","token":"SECRET","login":[{"password":"SECRET"}]}',
    '{"id":3,"token":"SECRET"',
  ].join('\n');
  const options = { exclude: ['token', 'login.password'], on_error: 'dead_letter' };
  const shop = withFile(
    'orders.jsonl',
    content,
    { pin: { type: 'varchar', das: { mask: true } }, login: 'json' },
    options,
    { DAS_MASK_KEY: 'k' },
  );
  await shop.ingest();
  expect(await current(shop, 'length(pin)::INTEGER, login::VARCHAR')).toEqual([
    [64, '{"user":"u","rate":1.10}'],
    [64, '[{}]'],
  ]);
  expect(landed(shop)).not.toMatch(/SECRET|1\.50/);
});

test('bootstrap excludes a nested password', async () => {
  const shop = project();
  shop.write('data/orders.jsonl', '{"id":1,"login":{"user":"u","password":"SECRET"}}');
  await shop.bootstrap();
  await shop.ingest();
  expect(await current(shop, 'to_json(login)::VARCHAR')).toEqual([['{"user":"u"}']]);
  expect(landed(shop)).not.toContain('SECRET');
});

test('bootstrap gives each field a type that bends none of its values', async () => {
  const shop = project();
  const fields = {
    id: ['1', '2', 'BIGINT'],
    code: ['"007"', '"12"', 'VARCHAR'],
    digits: ['"7"', '"12"', 'VARCHAR'],
    zip: ['10115', '20095', 'BIGINT'],
    amount: ['12345678901234567.89', '1', 'DECIMAL(38,2)'],
    price: ['"19.90"', '""', 'DECIMAL(18,2)'],
    ratio: ['0.30000000000000004', '1e-7', 'DOUBLE'],
    huge: ['123456789012345678901234567890', '1', 'DECIMAL(38,0)'],
    day: ['"2026-01-31"', 'null', 'DATE'],
    at: ['"2026-01-31T10:00:00+02:00"', '"2026-01-31T10:00:00.1234567Z"', 'TIMESTAMP WITH TIME ZONE'],
    ticks: ['"/Date(0+0100)/"', '"/Date(-1)/"', 'TIMESTAMP WITH TIME ZONE'],
    flag: ['true', 'false', 'BOOLEAN'],
    mixed: ['1', '"one"', 'VARCHAR'],
    shapes: ['"one"', '{"a":1}', 'JSON'],
    never: ['null', 'null', 'VARCHAR'],
  };
  const record = (index) => `{${Object.entries(fields).map(([name, values]) => `"${name}":${values[index]}`)}}`;
  shop.write('data/orders.json', `[${record(0)},${record(1)}]`);
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  const types = await shop.sql(
    `SELECT column_name, data_type FROM duckdb_columns() WHERE table_name = 'orders' AND column_name NOT LIKE '\\_%' ESCAPE '\\'`,
  );
  expect(types).toEqual(Object.entries(fields).map(([name, [, , type]]) => [name, type]));
});

test.each([
  ['timestamptz', '/Date(1507075200123)/', '2017-10-04 00:00:00.123+00'],
  ['timestamptz', '/Date(0-0530)/', '1970-01-01 00:00:00+00'],
  ['timestamp', '/Date(-62135596800000)/', '0001-01-01 00:00:00'],
  ['timestamp', '/Date(0+0100)/', undefined],
  ['date', '/Date(-86400000)/', '1969-12-31'],
  ['date', '/Date(1000)/', undefined],
  ['date', '/Date(9999999999999999)/', undefined],
  ['time', 'PT14H06M40S', '14:06:40'],
  ['time', 'P0DT5.25S', '00:00:05.25'],
  ['time', 'PT25H', undefined],
  ['time', 'PT', undefined],
  ['double', '-INF', '-inf'],
  ['blob', '-_8', String.raw`\xFB\xFF`],
  ['blob', '+/8=', String.raw`\xFB\xFF`],
  ['blob', 'A', undefined],
  ['integer', '', undefined],
])('as a %s, "%s" is %s', async (type, text, value) => {
  const shop = withFile('orders.json', JSON.stringify([{ id: 1, value: text }]), { value: type });
  const { problems } = await shop.ingest();
  if (value === undefined) expect(problems).toMatchObject([{ code: 'DAS601' }]);
  else expect(await current(shop, 'value::VARCHAR')).toEqual([[value]]);
});

test('a glob takes CSV and JSON together, with a filter and the name of each file', async () => {
  const spec_ref = { path: 'part-*', inject: { origin: 'file' } };
  const shop = withFile(
    'part-1.csv',
    'ID,name\n1, a \n2,\n',
    { name: 'varchar', origin: 'varchar' },
    { spec_ref, filter: 'id <> 4' },
  );
  shop.write('data/part-2.json', '[{"id":3,"name":""},{"id":4,"name":"d"}]');
  expect((await shop.ingest()).counts).toMatchObject({ new: 3, filtered: 1 });
  expect(await current(shop, 'name, origin')).toEqual([
    ['a', 'part-1.csv'],
    [null, 'part-1.csv'],
    ['', 'part-2.json'],
  ]);
});

test.skipIf(!CORPUS)('the JSON files of the corpus load unedited (needs DAS_CORPUS)', async () => {
  const files = corpusFiles('json');
  expect(files).toHaveLength(2);
  for (const { path, rows, columns } of files) {
    const shop = project();
    copyFileSync(path, shop.path(`data/${basename(path)}`));
    expect(await shop.bootstrap()).toMatchObject([{ columns }]);
    expect((await shop.ingest()).counts.new).toBe(rows);
  }
});

test.each([
  ['indented', RECORDS.map((record) => JSON.stringify(record, null, 2)).join('\n')],
  ['parted by CR', lines.join('\r')],
])('JSONL whose records are %s is read', async (_, content) => {
  const shop = withFile('orders.jsonl', content, { name: 'varchar' });
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await current(shop)).toMatchObject(RECORDS.map(({ id, name }) => expect.arrayContaining([id, name])));
});

test('a file for each invoice gives a row for each, with its lines', async () => {
  const shop = project();
  for (const id of [1, 2, 3])
    shop.write(`data/orders_${id}.json`, JSON.stringify({ order_no: id, items: [{ no: 1 }, { no: 2 }] }));
  await shop.bootstrap();
  await shop.ingest();
  expect(
    await shop.sql(
      'SELECT order_no::INTEGER, json_array_length(items)::INTEGER FROM das_shop.orders__current ORDER BY 1',
    ),
  ).toEqual([1, 2, 3].map((id) => [id, 2]));
});

test.each([
  [{ request_id: 'x', items: RECORDS }, /took \$\.items .* not read: request_id$/],
  [{ id: 7, meta: { total: 2 }, data: RECORDS }, /took \$\.data .* not read: id, meta\.total$/],
  [{ company_code: '1000', orders: RECORDS }, /took \$\.orders .* not read: company_code$/],
])('what stands beside the records is named, form %#', async (content, notice) => {
  const shop = project();
  shop.write('data/orders.json', JSON.stringify(content));
  expect(await shop.bootstrap()).toMatchObject([{ rows: 2, notices: [expect.stringMatching(notice)] }]);
});

test('months stay one series where a list is empty in some', async () => {
  const shop = project();
  shop.write('data/api_2026-01.json', '{"value":[{"id":1}],"errors":[]}');
  shop.write('data/api_2026-02.json', '{"value":[{"id":2}],"errors":[{"text":"late"}]}');
  shop.write('data/api_2026-03.json', '{"value":[],"errors":[],"count":0}');
  await shop.bootstrap();
  const { resources } = await shop.ingest();
  expect(resources.map(({ resource, counts }) => [resource, counts.new])).toEqual([
    ['shop.api_2026_02_errors', 1],
    ['shop.api_value', 2],
  ]);
});

test('an amount with an exponent is still a decimal', async () => {
  const shop = project();
  shop.write('data/orders.jsonl', '{"id":1,"amount":1.250000075E7}\n{"id":2,"amount":-9.99e+01}');
  await shop.bootstrap();
  await shop.ingest();
  expect(await current(shop, 'amount')).toEqual([['12500000.75'], ['-99.90']]);
});

test('a file of only bad lines shows what is wrong with them', async () => {
  expect(problemOf(await withFile('orders.jsonl', '{"id": 1,}\n', {}).ingest())).toMatch(/orders.jsonl:1 .*not valid/);
});
