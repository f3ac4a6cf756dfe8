import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { read, refusal } from './support/csv.js';
import { project } from './support/project.js';

const PLAIN = 'name,city,amount\nZoë,Rome,5\nBob,Oslo,7\n';
const TABLE = [
  ['name', 'city', 'amount'],
  ['Zoë', 'Rome', '5'],
  ['Bob', 'Oslo', '7'],
];
const utf16 = Buffer.from(`\uFEFF${PLAIN}`, 'utf16le');

describe.each([
  ['no contract', []],
  ['a contract', TABLE[0]],
])('with %s', (_, columns) => {
  test.each(
    Object.entries({
      CRLF: PLAIN.replaceAll('\n', '\r\n'),
      CR: PLAIN.replaceAll('\n', '\r'),
      'a DOS end-of-file mark': `${PLAIN}\x1a`,
      'no last line end': PLAIN.trim(),
      'a byte-order mark': `\uFEFF${PLAIN}`,
      'UTF-16LE': utf16,
      'UTF-16BE': Buffer.from(utf16).swap16(),
      gzip: gzipSync(PLAIN),
      'gzipped UTF-16': gzipSync(utf16),
      'joined gzip files': Buffer.concat([gzipSync(PLAIN.slice(0, 30)), gzipSync(PLAIN.slice(30))]),
      semicolons: PLAIN.replaceAll(',', ';'),
      tabs: PLAIN.replaceAll(',', '\t'),
      pipes: PLAIN.replaceAll(',', '|'),
      'a sep= line': `sep=^\n${PLAIN.replaceAll(',', '^')}`,
      'single quotes': PLAIN.replace(/[^,\n]+/g, "'$&'"),
      'quotes after spaces': PLAIN.replace(/[^,\n]+/g, ' "$&"'),
      'trailing separators': PLAIN.replaceAll('\n', ',\n'),
      'trailing separators on rows alone': PLAIN.replace(/\d\n/g, (end) => `${end[0]},\n`),
      'blank rows': `\n${PLAIN.replace('Bob', '\n  \n,,\nBob')},,\n\n`,
      'a title': `Sales, by name\n\n${PLAIN}`,
      'a padded title': `Sales,,\n,,\n${PLAIN}`,
      'export details': `Exported,2024-01-31\nBy,Ann\n${PLAIN}`,
      'group names': `Who,,How much\n${PLAIN}`,
      'a second header, as after joining files': PLAIN.replace('Bob', 'name,city,amount\nBob'),
      'a second header with its own mark and line end': PLAIN.replace('Bob', '\uFEFFname,city,amount\r\nBob'),
    }),
  )('%s changes nothing', async (_, content) => {
    expect(await read(content, { columns })).toEqual(TABLE);
  });

  test.each([
    ['totals_row', `${PLAIN}Total,,12\n`, 4, ['Total', '', '12']],
    ['totals_row', `${PLAIN}\r\n,"Grand Total:","$1,200.00"`, 5, ['', 'Grand Total:', '$1,200.00']],
    ['units_row', PLAIN.replace('Zoë', ',,EUR\nZoë'), 2, ['', '', 'EUR']],
    ['units_row', PLAIN.replace('Zoë', 'text,text,(kg)\nZoë'), 2, ['text', 'text', '(kg)']],
    ['units_row', PLAIN.replace('Zoë', '----,----,------\nZoë'), 2, ['----', '----', '------']],
    ['footnotes', `${PLAIN}Source: the till,,\nof the shop,,\n`, 4, ['Source: the till', '', '']],
  ])('%s is named until the contract decides', async (setting, content, line, row) => {
    expect(await refusal(content, { columns })).toMatchObject({
      code: 'DAS603',
      place: `t.csv:${line}`,
      help: expect.stringContaining(`${setting}: skip`),
    });
    expect(await read(content, { columns, [setting]: 'skip' })).toEqual(TABLE);
    expect(await read(content, { columns, [setting]: 'keep' })).toContainEqual(row);
    expect(await read(PLAIN, { columns, [setting]: 'skip' })).toEqual(TABLE);
  });
});

test.each([
  [
    'decimal commas',
    'a;b\n1,5;2,5\n3,5;4,5\n',
    [
      ['a', 'b'],
      ['1,5', '2,5'],
      ['3,5', '4,5'],
    ],
  ],
  [
    'commas in a header',
    'size, cm;b\n1,5;x\n3,5;y\n',
    [
      ['size, cm', 'b'],
      ['1,5', 'x'],
      ['3,5', 'y'],
    ],
  ],
  ['one column of decimal commas', 'a\n1,5\n2,5\n3,5\n', [['a'], ['1,5'], ['2,5'], ['3,5']]],
  ['one column with a stray delimiter', 'a\nx\ny;z\nw\n', [['a'], ['x'], ['y;z'], ['w']]],
  [
    'years as headings',
    'land,2023,2024\nNO,1,2\n',
    [
      ['land', '2023', '2024'],
      ['NO', '1', '2'],
    ],
  ],
  [
    'an unnamed index',
    ',a\n0,x\n1,y\n',
    [
      ['column_1', 'a'],
      ['0', 'x'],
      ['1', 'y'],
    ],
  ],
  [
    'repeated names',
    'a,a,a_2\n1,2,3\n',
    [
      ['a', 'a_2_', 'a_2'],
      ['1', '2', '3'],
    ],
  ],
  [
    'an empty last column',
    'a,b,c\n1,2,\n3,4,\n',
    [
      ['a', 'b', 'c'],
      ['1', '2', ''],
      ['3', '4', ''],
    ],
  ],
  [
    'a line break in a name',
    '"a\nb",c\n1,2\n',
    [
      ['a\nb', 'c'],
      ['1', '2'],
    ],
  ],
  [
    'a # row',
    'a,b\n#1,x\n2,y\n',
    [
      ['a', 'b'],
      ['#1', 'x'],
      ['2', 'y'],
    ],
  ],
  [
    'an inch mark',
    'a,b\n5" pipe,x\n',
    [
      ['a', 'b'],
      ['5" pipe', 'x'],
    ],
  ],
  ['only a header', 'a,b', [['a', 'b']]],
  [
    'Total inside a value',
    'a,b\n1,"x\nTotal,5"\n',
    [
      ['a', 'b'],
      ['1', 'x\nTotal,5'],
    ],
  ],
  [
    'Total in a name',
    'a,b\nUp,2009\nTotal Recall,1990\n',
    [
      ['a', 'b'],
      ['Up', '2009'],
      ['Total Recall', '1990'],
    ],
  ],
  [
    'a price with its sign',
    'a,b\nx,$5\ny,6\nz,7\n',
    [
      ['a', 'b'],
      ['x', '$5'],
      ['y', '6'],
      ['z', '7'],
    ],
  ],
])('%s', async (_, content, table) => {
  expect(await read(content)).toEqual(table);
});

test.each([
  ['an empty file', '\n\n', {}, 't.csv', /file is empty/],
  ['no header', '1,2,3\n4,5,6\n', {}, 't.csv:1', /looks like data.*header_row/],
  ['no header, and mostly text', 'Ann,Rome,5\nBob,Oslo,7\n', {}, 't.csv:1', /looks like data/],
  ['a title and no header', 'Sales\n1,2,3\n4,5,6\n', {}, 't.csv:2', /looks like data/],
  ['a sorted file', 'Ann,5\nname,n\nzoe,7\n', { columns: ['name', 'n'] }, 't.csv:1', /above the header on line 2/],
  ['a sorted column', 'Ann\nname\nzoe\n', { columns: ['name'] }, 't.csv:1', /above the header/],
  ['a code page', Buffer.from(PLAIN, 'latin1'), {}, 't.csv:2', /not valid UTF-8.*encoding: windows-1252/],
  ['UTF-8 under a code page', 'a,b\n1,Zoë', { encoding: 'windows-1252' }, 't.csv', /would be garbled/],
  ['UTF-16 with no mark', utf16.subarray(2), {}, 't.csv', /encoding: utf-16le/],
  ['half a UTF-16 character', utf16.subarray(0, -1), {}, 't.csv', /not valid utf-16le/],
])('%s is refused with its cause', async (_, content, options, place, cause) => {
  const problem = await refusal(content, options);
  expect(problem).toMatchObject({ code: 'DAS603', place });
  expect(`${problem.message} ${problem.help}`).toMatch(cause);
});

test('a declared code page is decoded, and a byte-order mark overrides it', async () => {
  const encoding = 'windows-1252';
  expect(await read(Buffer.from('a,b\n\x80,\x93\xe9\n', 'latin1'), { encoding })).toEqual([
    ['a', 'b'],
    ['€', '“é'],
  ]);
  expect(await read(`\uFEFF${PLAIN}`, { encoding })).toEqual(TABLE);
});

test('ragged rows and stray quotes name the setting that reads them', async () => {
  expect((await read('a,b,c\n1,2,3\n4,5\n'))[2]).toMatch(/^3: the row has 2 fields.*short_rows: pad/);
  expect((await read('a,b,c\n1,2,3\n4,5\n', { short_rows: 'pad' }))[2]).toEqual(['4', '5', '']);
  expect((await read('a,b\n1,2\n3,4\n5,6,7\n'))[3]).toBe('4: the row has 3 fields, and the header has 2');
  expect((await read('a,b\n1,2,3\n4,5,6\n'))[1]).toBe('2: the row has 3 fields, and the header has 2');
  expect((await read('a\tb\n"x" y\t1\nz\t2\n'))[1]).toMatch(/^2: text follows a closing quote.*quote: ''/);
  expect((await read('a\tb\n"x" y\t1\n', { quote: '' }))[1]).toEqual(['"x" y', '1']);
});

test('quotes behind a backslash name the setting that reads them', async () => {
  const content = String.raw`a,b
1,"say \"hi\", twice"
2,"C:\\temp\\"
3,"x\y ""z"""
`;
  expect((await read(content))[1]).toMatch(/^2: .*escape: backslash/);
  const values = (await read(content, { escape: 'backslash' })).map(([, value]) => value);
  expect(values).toEqual(['b', 'say "hi", twice', 'C:\\temp\\', 'x\\y "z"']);
});

test.each([-5, 40, 20_000])('a totals row is found %i bytes past a chunk boundary', async (past) => {
  const rows = Math.floor((2 ** 20 + past) / 1000);
  const content = `a,b\n${`${'x'.repeat(997)},1\n`.repeat(rows)}`;
  const filler = `${'y'.repeat(2 ** 20 + past - content.length - 3)},1\n`;
  expect(await refusal(`${content}${filler}Total,${rows + 1}\n`)).toMatchObject({ place: `t.csv:${rows + 3}` });
});

test('a totals row that appears one night stops the load; once skipped, it is reported', async () => {
  const shop = project();
  const columns = { name: 'varchar', city: 'varchar', amount: 'bigint' };
  shop.contract('sales', columns);
  shop.write('data/sales.csv', `${PLAIN}Total,,12\n`);
  expect(await shop.ingest()).toMatchObject({ exitCode: 6, problems: [{ place: 'sales.csv:4' }] });

  shop.contract('sales', columns, { spec_ref: { totals_row: 'skip' } });
  expect((await shop.ingest()).notices).toEqual([
    'sales.csv: line 4 is a totals row, and is left out (totals_row: skip)',
  ]);
  expect(await shop.sql('SELECT sum(amount) FROM das_shop.sales__current')).toEqual([['12']]);
});

test('headers match a contract in any case, spacing and order', async () => {
  const shop = project();
  shop.contract('sales', { order_id: 'bigint', e_mail: 'varchar' });
  shop.write('data/SALES.CSV', ' E-Mail ;Order ID\n a@example.com ;1\n');
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await shop.sql('SELECT order_id, e_mail FROM das_shop.sales__current')).toEqual([['1', 'a@example.com']]);
});

const tables = fc.integer({ min: 2, max: 5 }).chain((width) => {
  const text = fc.string({ unit: fc.constantFrom(...'ab7 ,;|\t"\'\\\n\ré€名😀#='), maxLength: 6 });
  const rows = fc.array(fc.array(text, { minLength: width - 1, maxLength: width - 1 }), { maxLength: 12 });
  const header = Array.from({ length: width }, (_, index) => `field_${index}`);
  return rows.map((all) => [header, ...all.map((cells, index) => [`${index}`, ...cells])]);
});

const forms = fc.record({
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  quotesAll: fc.boolean(),
  title: fc.constantFrom('', 'Report\n\n'),
  encode: fc.constantFrom(
    String,
    (text) => `\uFEFF${text}`,
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    gzipSync,
  ),
});

function saved(table, { delimiter, lineEnd, quotesAll, title, encode }) {
  const quoted = (cell) =>
    quotesAll || /["\r\n]/.test(cell) || cell.includes(delimiter) ? `"${cell.replaceAll('"', '""')}"` : cell;
  return encode(title + table.map((cells) => cells.map(quoted).join(delimiter) + lineEnd).join(''));
}

test('any table comes back as it was saved, with a contract or without', async () => {
  const property = fc.asyncProperty(tables, forms, async (table, form) => {
    for (const columns of [[], table[0]]) expect(await read(saved(table, form), { columns })).toEqual(table);
  });
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test('a gzip file that is cut off anywhere, or damaged, is refused', async () => {
  const whole = gzipSync(PLAIN);
  const damaged = Buffer.from(whole).fill(0, whole.length - 8, whole.length - 4);
  for (const content of [damaged, ...Array.from({ length: whole.length - 2 }, (_, cut) => whole.subarray(0, cut + 2))])
    expect(await refusal(content)).toMatchObject({
      code: 'DAS603',
      message: expect.stringContaining('cut off or damaged'),
    });
});

test('a quoted file that is cut off anywhere gives whole rows or an error, and never part of a value', async () => {
  const header = 'name,city,amount\n';
  const body = '"Zoë","Rome","5"\n"Bob","Oslo","7"\n';
  for (let cut = 0; cut < body.length; cut++) {
    // Cut after its last separator, a row cannot be told from one whose last value is empty.
    if (body[cut - 1] === ',') continue;
    const rows = await read(header + body.slice(0, cut), { columns: TABLE[0] });
    const whole = rows.filter((row) => typeof row !== 'string');
    expect(whole).toEqual(TABLE.slice(0, whole.length));
    expect(rows).toHaveLength(1 + body.slice(0, cut).split('\n').filter(Boolean).length);
  }
});

test('a gzip file that unpacks without end is refused', async () => {
  const spaces = gzipSync(Buffer.alloc(2 ** 24, ' '));
  expect(await refusal(Buffer.concat([gzipSync(PLAIN), ...Array(64).fill(spaces)]))).toMatchObject({
    code: 'DAS603',
    message: expect.stringContaining('limit'),
  });
});

test('a code that is written as a formula, for Excel to spare its zeros, is that code', async () => {
  expect(await read('code,note\n="00123",a="b"\n="",="a"&"b"\n')).toEqual([
    ['code', 'note'],
    ['00123', 'a="b"'],
    ['', '="a"&"b"'],
  ]);
});
