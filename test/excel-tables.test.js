import { describe, expect, test } from 'vitest';
import { format } from '../src/sources/files/excel/format.ts';
import { project } from './support/project.js';
import { readerOf, refusal } from './support/read-format.js';
import { date, error, raw, styled, xlsx } from './support/xlsx.js';

const read = readerOf(format, 'book.xlsx');
const HEADER = ['Order No', 'Customer', 'Amount', 'Day'];
const ROWS = [
  [1, 'Acme', 10.5, date(46053)],
  [2, 'Müller', 1.234, date(46054)],
  [3, 'Initech', 7, date(46055)],
];
const ORDERS = [HEADER, ...ROWS];
const LANDED = [
  ['1', 'Acme', '10.5', '2026-01-31'],
  ['2', 'Müller', '1.234', '2026-02-01'],
  ['3', 'Initech', '7', '2026-02-02'],
];
const COLUMNS = { order_no: 'integer', customer: 'varchar', amount: 'decimal(12,3)', day: 'date' };
const indented = (rows, by) => rows.map((row) => [...Array(by).fill(null), ...row]);
const told = ({ problems }) =>
  problems.flatMap(({ message, details = [], help }) => [message, ...details, help]).join('\n');

function shopWith(sheets, columns = COLUMNS, { spec_ref, ...options } = {}) {
  const shop = project();
  shop.write('data/book.xlsx', xlsx(sheets));
  shop.contract('orders', columns, { key: ['order_no'], ...options, spec_ref: { path: 'book.xlsx', ...spec_ref } });
  return { ...shop, current: (select) => shop.sql(`SELECT ${select} FROM das_shop.orders__current ORDER BY order_no`) };
}

describe('the table is found', () => {
  test.each([
    ['under a title', { rows: [['Orders'], [], ...ORDERS], merges: ['A1:D1'] }],
    ['away from the corner', [[], ...indented(ORDERS, 6)]],
    ['to the right of its title', [['Orders'], [], ...indented(ORDERS, 1)]],
    ['with blank rows in it', [HEADER, ROWS[0], [], [' '], ROWS[1], ROWS[2]]],
    ['with its header repeated', [HEADER, ROWS[0], [], HEADER, ROWS[1], ROWS[2]]],
    ['under group names', { rows: [['Who', null, 'What'], ...ORDERS], merges: ['A1:B1', 'C1:D1'] }],
    [
      'under a header of two rows',
      {
        rows: [['Order No', 'Customer', 'Sale'], [null, null, 'Amount', 'Day'], ...ROWS],
        merges: ['A1:A2', 'B1:B2', 'C1:D1'],
      },
    ],
    ['with spacers between its columns', ORDERS.map((row) => row.flatMap((cell) => [cell, null, null]))],
    ['under loose notes', [['Lots', 'of', null, 'notes'], ['on', 'top'], ...ORDERS]],
    ['beside a remark', [HEADER, [...ROWS[0], null, 'ask Ann'], ROWS[1], ROWS[2]]],
  ])('%s', async (_, sheet) => {
    expect(await read(xlsx({ Data: sheet }))).toMatchObject({ fields: HEADER, rows: LANDED });
  });

  test('within a range, and a row right under it is named', async () => {
    const bytes = xlsx({ Data: [[9, 9, 9, 9, 9, 9], ...ORDERS.map((row) => [9, ...row, 9])] });
    expect((await read(bytes, { range: 'B2:E' })).rows).toEqual(LANDED);
    const { rows, notices } = await read(bytes, { range: '$B$2:$E$4' });
    expect(rows).toEqual(LANDED.slice(0, 2));
    expect(notices).toEqual([expect.stringMatching(/row 5 has values right under the range/)]);
    expect(await refusal(read(bytes, { range: 'E2:B' }))).toMatch(/the range E2:B cannot be read/);
  });
});

test('a merged value fills the rows that it spans, and only its first column', async () => {
  const rows = [
    ['region', 'city', 'sales'],
    ['North', 'Oslo', 1],
    ['hidden', 'Bergen', 2],
    ['Abroad', null, 7],
  ];
  expect((await read(xlsx({ Data: { rows, merges: ['A2:A3', 'A4:B4'] } }))).rows).toEqual([
    ['North', 'Oslo', '1'],
    ['North', 'Bergen', '2'],
    ['Abroad', null, '7'],
  ]);
});

test('a name that repeats takes that of its group', async () => {
  const rows = [
    [null, 'Plan', null, 'Actual'],
    ['item', 'qty', 'cost', 'qty', 'cost'],
    ['bolt', 1, 2, 3, 4],
    ['nut', 5, 6, 7, 8],
  ];
  const { fields } = await read(xlsx({ Data: { rows, merges: ['B1:C1', 'D1:E1'] } }));
  expect(fields).toEqual(['item', 'Plan qty', 'Plan cost', 'Actual qty', 'Actual cost']);
});

test('a row that has slipped sideways does not land as a record', async () => {
  const { rows } = await read(xlsx({ Data: [...ORDERS, [null, 4, 'Hooli', 5, date(46056)]] }));
  expect(rows.at(-1)).toMatch(/E5 is under no heading/);
});

test.each([
  ['totals_row', [['Total', null, raw('<f>SUM(C2:C4)</f><v>18.734</v>')]]],
  ['totals_row', [[null, null, raw('<f>SUM(C2:C4)</f><v>18.734</v>')]]],
  ['footnotes', [[], ['All amounts are net.']]],
  ['footnotes', [['Checked'], [null, null, 'by Ann']]],
])('what follows the table needs %s', async (pin, below) => {
  const bytes = xlsx({ Data: [...ORDERS, ...below] });
  expect(await refusal(read(bytes))).toMatch(new RegExp(`book.xlsx\\[Data\\]:[56] .*${pin}: skip`));
  expect((await read(bytes, { [pin]: 'skip' })).rows).toEqual(LANDED);
});

test('a last record with few cells is no footnote', async () => {
  const { rows } = await read(xlsx({ Data: [...ORDERS, [null, 'Hooli']] }), { footnotes: 'skip' });
  expect(rows).toEqual([...LANDED, [null, 'Hooli', null, null]]);
});

test('nor are last records that mark their missing values', async () => {
  const marked = [
    [null, 'Hooli', 'n/a', null],
    [null, 'Stark', '-', null],
  ];
  expect((await read(xlsx({ Data: [...ORDERS, ...marked] }), { footnotes: 'skip' })).rows).toEqual([
    ...LANDED,
    ...marked,
  ]);
});

test.each(['A:D', '1:4', 'A1'])('the open range %s', async (range) => {
  expect((await read(xlsx({ Data: ORDERS }), { range })).rows).toEqual(LANDED);
});

test('a second table under the first is refused', async () => {
  const bytes = xlsx({ Data: [...ORDERS, [], ['Return', 'Reason', 'Credit'], [1, 'broken', 5]] });
  expect(await refusal(read(bytes))).toMatch(/\[Data\]:6 .*another table.*range/);
  expect((await read(bytes, { range: 'A6:C' })).rows).toEqual([['1', 'broken', '5']]);
});

describe('sheet', () => {
  const sheetOf = (name) => [
    ['name', 'count'],
    [name, 1],
  ];
  const bytes = xlsx({
    Lookup: { rows: sheetOf('lookup'), state: 'hidden' },
    Chart: { rows: [], kind: 'chartsheet' },
    'Sales Jan ': sheetOf('jan'),
    'Sales Feb': sheetOf('feb'),
    'Sales Mar': [],
    '../x': sheetOf('x'),
  });

  test.each([
    ['sales jan', ['jan']],
    ['../x', ['x']],
    ['Lookup', ['lookup']],
    ['Sales *', ['jan', 'feb']],
    ['*', ['jan', 'feb', 'x']],
    [2, ['feb']],
  ])('%s reads %j', async (sheet, names) => {
    expect((await read(bytes, { sheet })).rows.map(([name]) => name)).toEqual(names);
  });

  test.each([
    ['Sales', /no sheet "Sales".*"Lookup" \(hidden\), "Sales Jan "/],
    [5, /no sheet at position 5/],
    [undefined, /several sheets/],
    ['Sales Mar', /no header/],
  ])('%s is refused', async (sheet, cause) => {
    expect(await refusal(read(bytes, { sheet }))).toMatch(cause);
  });

  test('a pattern joins sheets whose headers differ in spelling, and names the sheet of a bad row', async () => {
    const later = (amount) => [
      ['DAY', 'amount', 'order_no', 'customer'],
      [date(46056), amount, 4, 'Hooli'],
    ];
    const spec_ref = { sheet: 'Q?', inject: { quarter: 'sheet' } };
    const shop = shopWith({ Q1: ORDERS, Q2: later('many') }, { ...COLUMNS, quarter: 'varchar' }, { spec_ref });
    expect(told(await shop.ingest())).toMatch(/book.xlsx\[Q2\]:2 {2}amount {2}"many" is not a decimal/);
    shop.write('data/book.xlsx', xlsx({ Q1: ORDERS, Q2: later(9).map((row) => row.slice(1)) }));
    expect(told(await shop.ingest())).toMatch(/book.xlsx\[Q2\] has no one field day/);
    shop.write('data/book.xlsx', xlsx({ Q1: ORDERS, Q2: later(9) }));
    expect((await shop.ingest()).problems).toEqual([]);
    expect((await shop.current('quarter, customer, amount')).slice(2)).toEqual([
      ['Q1', 'Initech', '7.000'],
      ['Q2', 'Hooli', '9.000'],
    ]);
  });
});

describe('under a contract', () => {
  test('a decimal mark and a date format bear on text alone, also when they are set after landing', async () => {
    const sheets = { Data: [...ORDERS, [4, 'Hooli', '1.234', '2026-01-02'], [5, 'Umbrella', '2,5', '2026-13-01']] };
    const shop = shopWith(sheets);
    expect(told(await shop.ingest())).toMatch(/"2,5" is not a decimal/);
    const amount = { type: 'decimal(12,3)', das: { decimal_mark: ',' } };
    const day = { type: 'date', das: { format: 'yyyy-dd-MM' } };
    shop.contract('orders', { ...COLUMNS, amount, day }, { key: ['order_no'], spec_ref: { path: 'book.xlsx' } });
    expect((await shop.promote()).problems).toEqual([]);
    expect(await shop.current('amount, day')).toEqual([
      ['10.500', '2026-01-31'],
      ['1.234', '2026-02-01'],
      ['7.000', '2026-02-02'],
      ['1234.000', '2026-02-01'],
      ['2.500', '2026-01-13'],
    ]);
  });

  test('an error, a formula with no result and a false day are violations', async () => {
    const bad = [
      [4, error('#REF!'), 1, date(46053)],
      [5, 'Hooli', raw('<f>C2*2</f>'), date(46053)],
      [6, 'Hooli', 1, date(60)],
    ];
    const report = told(await shopWith({ Data: [...ORDERS, ...bad] }).ingest());
    expect(report).toMatch(/book.xlsx\[Data\]:5 {2}customer {2}"#REF!" is an error cell/);
    expect(report).toMatch(/:6 {2}amount {2}"#NOT_CALCULATED!"/);
    expect(report).toMatch(/:7 {2}day {2}"1900-02-29" is not a date/);
  });

  test('an error is not hidden by a mask, and an error in the key deletes nothing', async () => {
    const shop = shopWith({ Data: ORDERS }, COLUMNS, { key: ['customer'], on_error: 'dead_letter' });
    await shop.ingest();
    shop.write('data/book.xlsx', xlsx({ Data: ORDERS.with(1, ROWS[0].with(1, error('#N/A'))) }));
    expect((await shop.ingest()).counts).toMatchObject({ rejected: 1, deleted: 0, new: 0 });
    const fates = (fields) => fields.map((field) => (field === 'Customer' ? () => 'masked' : 'keep'));
    const { rows } = await read(xlsx({ Data: [...ORDERS, [4, error('#N/A'), 1, date(46053)]] }), {}, { fates });
    expect(rows.at(-1)).toBe('Customer holds the error #N/A');
  });

  test('an error passes where it is a null value, is in no column, or is only text', async () => {
    const rows = [
      [...HEADER, 'Check'],
      [1, error('#N/A'), 1, date(46053), error('#REF!')],
      [2, '#REF!', 1, date(46053), 1],
    ];
    const shop = shopWith(
      { Data: rows },
      { ...COLUMNS, customer: { type: 'varchar', das: { null_values: ['#N/A'] } } },
    );
    expect((await shop.ingest()).problems).toEqual([]);
    expect(await shop.current('customer')).toEqual([[null], ['#REF!']]);
  });
});

test('bootstrap writes a contract for each visible sheet with a table, typed by its cells', async () => {
  const shop = project();
  const kinds = [
    ['id', 'weight', 'at', 'opens', 'paid', 'office', 'count', 'rate'],
    [1, 1.234, styled(46053, 22), styled(0.5, 20), true, styled(1067, '00000'), 1, '1,5'],
    [2, 2.345, styled(46054, 22), styled(0.25, 20), false, styled(20095, '00000'), 2, 1.234],
    [3, 0.1 + 0.2, styled(46055, 22), styled(0.75, 20), true, styled(80331, '00000'), 'many', 2],
  ];
  const sheets = {
    Kinds: [...kinds, [], ['Counted by hand']],
    Bare: [
      [1, 2.5],
      [3, 4.5],
    ],
    Months: [
      ['item', date(46023), date(46054)],
      ['bolt', 1, 2],
      ['nut', 3, 4],
    ],
    Hidden: { rows: ORDERS, state: 'hidden' },
    Empty: [],
  };
  shop.write('data/book.xlsx', xlsx(sheets));
  shop.write('data/~$book.xlsx', 'a lock');
  const { stdout, stderr } = await shop.cli('contract', 'bootstrap', 'shop');
  expect(stdout + stderr).toMatch(/count: kept as text.*G4/);
  expect(stdout + stderr).toMatch(/\[Hidden\].*hidden/);
  const { resources, problems } = await shop.ingest();
  expect([problems, resources.length]).toEqual([[], 3]);
  const types = await shop.sql('SELECT column_type FROM (DESCRIBE das_shop.book_kinds) LIMIT 8');
  expect(types.join(' ')).toBe('BIGINT DECIMAL(18,5) TIMESTAMP TIME BOOLEAN VARCHAR VARCHAR DECIMAL(18,5)');
  expect(await shop.sql('SELECT rate::DOUBLE, office FROM das_shop.book_kinds WHERE id < 3 ORDER BY id')).toEqual([
    [1.5, '01067'],
    [1.234, '20095'],
  ]);
  expect(await shop.sql('SELECT sum(column_2)::DOUBLE FROM das_shop.book_bare')).toEqual([[7]]);
  expect(await shop.sql('SELECT item FROM das_shop.book_months ORDER BY 1')).toEqual([['bolt'], ['nut']]);
});

describe('a number that is merged over rows', () => {
  const rows = [
    ['Order', 'Day', 'Customer No', 'Item', 'Freight'],
    [1, date(46053), 4711, 'Bolt', 30],
    [null, null, null, 'Nut'],
    [2, date(46054), 4712, 'Bolt', 5],
  ];
  const bytes = xlsx({ Data: { rows, merges: ['A2:A3', 'B2:B3', 'C2:C3', 'E2:E3'] } });
  const second = ['1', '2026-01-31', '4711', 'Nut'];

  test('needs a decision, unless it is a label', async () => {
    expect(await refusal(read(bytes))).toMatch(/book.xlsx\[Data\]:3 a number in Freight .*merged: \{ "Freight": once/);
    expect((await read(bytes, { merged: { freight: 'once' } })).rows[1]).toEqual([...second, null]);
    expect((await read(bytes, { merged: { Freight: 'repeat' }, range: 'B:E' })).rows[1].at(-1)).toBe('30');
  });

  test('adds up once after bootstrap, also in a series', async () => {
    const shop = project();
    shop.write('data/orders_2026-01.xlsx', xlsx({ Data: [rows[0], [3, date(46020), 4713, 'Nut', 7]] }));
    shop.write('data/orders_2026-02.xlsx', bytes);
    const [{ notices }] = await shop.bootstrap();
    expect(notices.join()).toMatch(/Freight: a number that spans rows is read in the first/);
    await shop.ingest();
    expect(await shop.sql('SELECT sum(freight)::INTEGER FROM das_shop.orders__current')).toEqual([[42]]);
  });
});

test.each([
  [
    'the same names',
    [
      ['Item', 'Qty', null, 'Item', 'Qty'],
      ['a', 1, null, 'c', 3],
      ['b', 2, null, 'd', 4],
    ],
  ],
  [
    'other lengths',
    [
      ['Item', 'Qty', null, 'Currency', 'Rate'],
      ['a', 1, null, 'USD', 1.1],
      ['b', 2, null, 'GBP', 0.8],
      ['c', 3],
      ['d', 4],
    ],
  ],
  [
    'a key each',
    [
      ['Customer ID', 'Name', null, 'SKU', 'Product'],
      [1, 'Acme', null, 'A9', 'Bolt'],
      [2, 'Initech', null, 'A10', 'Nut'],
    ],
  ],
  [
    'labels and figures each',
    [
      ['Region', 'Sales', null, 'Product', 'Units'],
      ['South', 10, null, 'Nut', 3],
      ['North', 20, null, 'Bolt', 5],
    ],
  ],
])('bootstrap does not join tables that stand side by side, with %s', async (_, rows) => {
  const shop = project();
  shop.write('data/book.xlsx', xlsx({ Data: rows }));
  expect(JSON.stringify(await shop.bootstrap())).toMatch(/side by side, in A:B and D:E/);
  expect((await read(xlsx({ Data: rows }), { range: 'D:E' })).rows).toHaveLength(2);
});

test('a spacer before figures, or before a key of another table, parts no tables', async () => {
  const rows = [
    ['Order No', 'Note', null, 'Customer ID', 'Name', null, 'Qty', 'Amount'],
    [1, 'rush', null, 7, 'Acme', null, 1, 2.5],
    [2, 'gift', null, 3, 'Initech', null, 2, 4.5],
  ];
  expect((await read(xlsx({ Data: rows }))).fields).toHaveLength(6);
});

test('a pivot from pandas is refused at the names of its index', async () => {
  const rows = [
    [null, null, 'amount', null, 'qty'],
    [null, 'year', 2025, 2026, 2025, 2026],
    ['region', 'product'],
    ['North', 'Bolt', 1.5, 2.5, 3, 4],
    [null, 'Nut', 5.5, 6.5, 7, 8],
  ];
  const book = xlsx({ Data: { rows, merges: ['C1:D1', 'E1:F1', 'A4:A5'] } });
  expect(await refusal(read(book))).toMatch(/\[Data\]:3 .*pivot's index/);
});

describe('a total that is a formula', () => {
  const subtotal = (result) => raw(`<f>SUBTOTAL(9,C2:C4)</f>${result}`);

  test.each([
    ['with no saved result', ['Total', null, subtotal('')]],
    ['of filtered rows, with no label', [null, null, subtotal('<v>17.5</v>')]],
    ['in a row that is not plain', [null, null, raw('\n<f>SUBTOTAL(109,C2:C4)</f><v>17.5</v>')]],
  ])('%s is left out', async (_, total) => {
    const shop = project();
    shop.write('data/orders.xlsx', xlsx({ Data: [...ORDERS, total] }));
    expect(await shop.bootstrap()).toMatchObject([{ rows: 3, key: ['Order No'] }]);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: 3 } });
  });

  test('is a running total where the records have it too', async () => {
    const rows = [
      [1, 'Acme'],
      [2, 'Bolt'],
      [null, null],
    ].map((row, index) => [...row, subtotal(`<v>${7 ** index}</v>`)]);
    expect((await read(xlsx({ Data: [HEADER.slice(0, 3), ...rows] }))).rows).toHaveLength(3);
  });
});
