import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { CORPUS } from './support/corpus.js';
import { odcsErrors } from './support/odcs.js';
import { project } from './support/project.js';

const quoted = (value) => `"${value.replaceAll('"', '""')}"`;

/** A file from `[name, values]` pairs. Short columns repeat their values. */
function csv(columns, delimiter = ',') {
  const length = Math.max(...columns.map(([, values]) => values.length));
  const rows = Array.from({ length }, (_, row) => columns.map(([, values]) => values[row % values.length]));
  return [columns.map(([name]) => name), ...rows].map((cells) => `${cells.map(quoted).join(delimiter)}\n`).join('');
}

async function propose(content, file = 'orders.csv') {
  const shop = project();
  shop.write(`data/${file}`, content);
  const [resource] = await shop.bootstrap();
  expect(resource.problems).toEqual([]);
  const text = shop.read(resource.file);
  if (CORPUS) expect(odcsErrors(text)).toEqual([]);
  return { shop, ...resource, text, columns: parse(text).schema[0].properties };
}

/** Name, values, the type to propose, and what the table then holds where that is not the values themselves. */
const TYPED = [
  ['count', ['1', '-20'], 'bigint'],
  ['branch', ['20095', '01234'], 'varchar'],
  ['zip', ['20095', '80331'], 'varchar'],
  ['dialled', ['+4930', '+4940'], 'varchar'],
  ['card', ['12345678901234567890', '1'], 'varchar'],
  ['batch', ['12E34', '7'], 'varchar'],
  ['price', ['5', '7'], 'decimal(18,2)', ['5.00', '7.00']],
  ['amount', ['12345678901234567.89', '-0.5'], 'decimal(38,2)', ['12345678901234567.89', '-0.50']],
  ['cost', ['1.2505E+03', '7.25'], 'decimal(18,2)', ['1250.50', '7.25']],
  ['fee', ['1,250.50', '7'], 'decimal(18,2)', ['1250.50', '7.00']],
  ['debit', ['1.250,50', '7'], 'decimal(18,2)', ['1250.50', '7.00']],
  ['credit', ['5 EUR', '7'], 'varchar'],
  ['balance', ['(1,250.50)', '\u22127'], 'decimal(18,2)', ['-1250.50', '-7.00']],
  ['tax', ['1.250,50-', '7'], 'decimal(18,2)', ['-1250.50', '7.00']],
  ['moved', ['5-', '7'], 'bigint', ['-5', '7']],
  ['see', ['(1)', '(2)'], 'varchar'],
  ['weight', ['1.5', '.25'], 'decimal(18,4)', ['1.5000', '0.2500']],
  ['mass', ['1.5e-30', '2.5'], 'double'],
  ['stock', ['n/a', ' 7 '], 'bigint', [null, '7']],
  ['country', ['NA', 'NO'], 'varchar'],
  ['lines', ['5\n', '7'], 'varchar'],
  ['paid', ['TRUE', 'false'], 'boolean', ['true', 'false']],
  ['due', ['2024-02-29', '2024-01-01'], 'date'],
  ['posting_date', ['20240229', '00000000'], 'date', ['2024-02-29', null]],
  ['batch_day', ['20240229', '20241301'], 'bigint'],
  ['born', ['31.01.55', '01.02.03'], 'varchar'],
  ['item_id', ['11.0', '12.0'], 'bigint', ['11', '12']],
  ['qty', ['1.0', '1.5'], 'decimal(18,4)', ['1.0000', '1.5000']],
  ['ship_date', ['46037', '46038'], 'bigint'],
  ['never', ['2023-02-29', '2024-01-01'], 'varchar'],
  ['sent', ['31/01/2024', '1/2/2024'], 'date', ['2024-01-31', '2024-02-01']],
  ['named', ['31 Jan 2024', '1 FEB 2024'], 'date', ['2024-01-31', '2024-02-01']],
  [
    'seen',
    ['2024-01-31T10:00:00.123456', '2024-01-31'],
    'timestamp',
    ['2024-01-31 10:00:00.123456', '2024-01-31 00:00:00'],
  ],
  [
    'zoned',
    ['2024-01-31T10:00:00+02:00', '2024-01-31 10:00Z'],
    'timestamptz',
    ['2024-01-31 08:00:00+00', '2024-01-31 10:00:00+00'],
  ],
  ['mixed', ['2024-01-31T10:00:00+02:00', '2024-01-31 10:00'], 'varchar'],
  ['late', ['31/01/2024 13:00 PM', '31/01/2024 01:00 PM'], 'varchar'],
  ['nothing', ['', ''], 'varchar', [null, null]],
];

test('the proposed types lose nothing, and load unedited', async () => {
  const { shop, columns, notices } = await propose(csv(TYPED));
  expect(columns.map(({ name, physicalType }) => [name, physicalType])).toEqual(
    TYPED.map(([name, , type]) => [name, type]),
  );
  expect(notices).toEqual([
    expect.stringMatching(/^credit: Kept as text/),
    'stock: These are read as NULL: n/a',
    'posting_date: These are read as NULL: 00000000',
    expect.stringMatching(/^born: .*two digits/),
    expect.stringMatching(/^ship_date: .*day numbers/),
  ]);
  expect((await shop.ingest()).problems).toEqual([]);
  const rows = await shop.sql(
    `SELECT ${TYPED.map(([name]) => `"${name}"::VARCHAR`)} FROM das_shop.orders__current ORDER BY _seq`,
  );
  expect(rows).toEqual([0, 1].map((row) => TYPED.map(([, values, , held = values]) => held[row])));
});

test('whatever is proposed for odd values loads unedited', async () => {
  const of = (...choices) => fc.constantFrom(...choices);
  const joined = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(''));
  const clock = of(
    '',
    '',
    ' 0:00',
    ' 23:59:59',
    ' 12:61',
    ' 12:00 AM',
    ' 0:30 PM',
    'T10:00:00.1234567',
    ' 10:00:00.5',
    ' 10:00 UTC',
    'T10:00-0530',
  );
  const kinds = [
    joined(
      of('', '-', ' '),
      of('0', '7', '999999999999999999', '1,234', '1.234', "1'234", '1 234', ''),
      of('', '.5', ',5', '.1234567890123456789', 'e+20', '.5E-07'),
    ),
    joined(
      of(
        '0001-01-01',
        '9999-12-31',
        '2024-02-29',
        '13/1/2024',
        '1.13.2024',
        '2024/1/2',
        '3 May 2024',
        'JUNE 3, 2024',
        '3-Foo-2024',
      ),
      clock,
    ),
    of('true', 'FALSE', '23:59:59.5', '00:00:00', '24:00:00'),
  ].map((kind) =>
    fc.array(fc.oneof({ weight: 6, arbitrary: kind }, of('', 'NaN', '-')), { minLength: 1, maxLength: 2 }),
  );
  const columns = fc
    .sample(fc.oneof(...kinds), { seed: 11, numRuns: 150 })
    .map((values, index) => [`c${index}${index % 3 ? '' : '_amount'}`, values]);
  const { shop, columns: proposed } = await propose(csv(columns));
  expect(proposed.filter(({ physicalType }) => physicalType !== 'varchar').length).toBeGreaterThan(30);
  expect((await shop.ingest()).problems).toEqual([]);
});

test.each([
  [['01/02/2024', '03/04/2024'], ',', 'das.format: dd/MM/yyyy or das.format: MM/dd/yyyy'],
  [['01.02.2024', '03.04.2024'], ';', 'das.format: dd.MM.yyyy or das.format: MM.dd.yyyy'],
  [['1,234', '5'], ',', 'das.decimal_mark'],
  [['1.234', '5'], ';', 'das.decimal_mark'],
])('%j can be read two ways, so it stays text', async (values, delimiter, setting) => {
  const { columns, notices } = await propose(
    csv(
      [
        ['a', ['x']],
        ['b', values],
      ],
      delimiter,
    ),
  );
  expect(columns[1].physicalType).toBe('varchar');
  expect(notices).toEqual([expect.stringContaining(setting)]);
});

test('another column of the file settles the order of day and month, unless a third disagrees', async () => {
  const days = [
    ['a', ['01/02/2024']],
    ['b', ['01/31/2024']],
    ['c', ['31/01/2024']],
  ];
  expect((await propose(csv(days.slice(0, 2)))).columns[0].customProperties).toEqual([
    { property: 'das.format', value: 'MM/dd/yyyy' },
  ]);
  expect((await propose(csv(days))).columns[0].physicalType).toBe('varchar');
});

test.each([
  ['name,ID\na,1\nb,2\n', ['ID']],
  ['customer_id,OrderNo\n1,1\n2,2\n', ['OrderNo']],
  ['id,a\n1,x\n1.0,y\n', []],
  ['id,a\n1,x\n,y\n', []],
  ['id,a\n1,x\nNULL,y\n', []],
  ['id,a\n1000,x\n"1,000",y\n"1,000,000",z\n', []],
  ['id,a\n007,x\n7,y\n', ['id']],
  ['name,customer_id\na,1\nb,2\n', []],
  ['api_key,a\nk1,x\nk2,y\n', []],
  ['id,a\n', []],
])('the key of %j is %j', async (content, key) => {
  expect((await propose(content)).key).toEqual(key);
});

test('fields named like secrets never land, whatever they hold', async () => {
  const { shop, columns, notices } = await propose(
    'id,Password,Password,apiKey,has_token\n1,777001,hunter2,hunter3,true\n',
  );
  expect(columns.map(({ name }) => name)).toEqual(['id', 'has_token']);
  expect(notices).toEqual(['excluded, as named like a secret: Password, Password_2, apiKey']);
  await shop.ingest();
  const parts = readdirSync(shop.path('landing'), { recursive: true }).filter((name) => name.endsWith('.gz'));
  const landed = parts.map((name) => JSON.parse(gunzipSync(readFileSync(join(shop.path('landing'), name))))._data);
  expect(landed).toEqual([{ id: '1', has_token: 'true' }]);
});

test('odd header names stay apart', async () => {
  const names = [
    'a!b',
    'a%b',
    'Id',
    'ID',
    '_deleted',
    '__proto__',
    'constructor',
    '名前',
    'Größe',
    '%',
    '',
    'order',
    'no',
    '2024',
    'a.b',
    'a/b~',
    `it's "x"`,
    '$',
    '_pos',
    'x'.repeat(300),
  ];
  const { shop, columns } = await propose(csv(names.map((name, index) => [name, [`v${index}`]])));
  expect(columns.slice(0, 9).map(({ name }) => name)).toEqual([
    'a_b',
    'a_b_2',
    'id',
    'id_2',
    'deleted',
    'proto',
    'constructor',
    '名前',
    'größe',
  ]);
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql(`SELECT ${columns.map(({ name }) => `"${name}"`)} FROM das_shop.orders__current`)).toEqual([
    names.map((_, index) => `v${index}`),
  ]);
});

test('odd file names and subfolders each get their own table, once', async () => {
  const tables = {
    'x.csv': 'x_csv',
    'x.tsv': 'x_tsv',
    'x__current.csv': 'x_current',
    'a[1].csv': 'a_1',
    'a1.csv': 'a1',
    'Order (copy).CSV': 'order_copy',
    '2024/売上.csv': '2024_売上',
    '%.csv': 'resource',
  };
  const shop = project();
  for (const file of [...Object.keys(tables), '.hidden.csv', '~$x.csv', 'notes.txt'])
    shop.write(`data/${file}`, `file\n${file}\n`);
  expect(await shop.bootstrap()).toHaveLength(8);
  expect((await shop.bootstrap()).map(({ outcome }) => outcome)).toEqual(Array(8).fill('exists'));
  expect((await shop.ingest()).problems).toEqual([]);
  const files = Object.values(tables).map((table) => `(SELECT file FROM das_shop."${table}__current")`);
  expect(await shop.sql(`SELECT ${files}`)).toEqual([Object.keys(tables)]);

  shop.remove('data/a[1].csv');
  expect((await shop.land()).problems).toMatchObject([
    { message: expect.stringContaining('there is no file a[1].csv') },
  ]);
});

test.each([
  ['./in (old)/a.csv', ['a']],
  ['./in (old)/b.txt', ['b']],
  ['./in (old)/*', ['a', 'b', 'c (2)']],
  ['./in (old)/*.txt', ['b']],
  ['./in (old)/* (2).csv', ['c (2)']],
  ['./in (old)/**/*.csv', ['a', 'c (2)', 'sub/d']],
])('the endpoint %s stands for %j', async (url, names) => {
  const shop = project({ url });
  for (const file of ['a.csv', 'b.txt', 'c (2).csv', 'sub/d.csv']) shop.write(`in (old)/${file}`, 'id,qty\n1,5\n');
  expect((await shop.bootstrap()).map(({ name }) => name)).toEqual(names);
  expect((await shop.land()).resources.map(({ counts }) => counts.landed)).toEqual(names.map(() => 1));
});

test('units, totals and notes are named, left out by the contract, and spoil no type', async () => {
  const { shop, columns, notices } = await propose(
    'id;amount\n;€\n1;1.000,50\n2;2,00\nSumme;1.002,50\n\nQuelle: Kasse\n',
  );
  expect(notices.map((notice) => notice.replace(/,.*/, ''))).toEqual([
    'line 2 is a row of units',
    'line 5 is a totals row',
    'line 7 is a footnote',
  ]);
  expect(columns.map(({ physicalType }) => physicalType)).toEqual(['bigint', 'decimal(18,2)']);
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { landed: 2 } });
});

test('a last row named Total that is no sum is kept, and named', async () => {
  const { shop, notices } = await propose('company,staff\nShell,90\nTotal,100\n');
  expect(notices).toEqual([expect.stringMatching(/^line 3 .* is read as data/)]);
  expect((await shop.land()).counts.landed).toBe(2);
});

test('a subtotal among the rows is named', async () => {
  const { notices } = await propose('city,sold\nRome,1\nSubtotal,1\nOslo,2\n');
  expect(notices).toEqual([expect.stringMatching(/^line 3 is a subtotal/)]);
});

test('_source.yml settles what a file cannot tell, and one bad file stops no other', async () => {
  const shop = project();
  shop.write('data/a.csv', 'land^1^2\nNO^5^6\n');
  shop.write('data/b.csv', '');
  shop.write('contracts/shop/_source.yml', 'type: filesystem\nendpoint: data\ndelimiter: ^\nheader_row: 1\n');
  expect(await shop.bootstrap()).toMatchObject([{ outcome: 'written', columns: 3 }, { outcome: 'failed' }]);
  expect((await shop.land()).counts.landed).toBe(1);
});
