import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { format } from '../src/sources/files/pdf/format.ts';
import { pdf, picture, rule, table, text } from './support/pdf.js';
import { project } from './support/project.js';
import { readerOf, refusal } from './support/read-format.js';

const read = readerOf(format, 'report.pdf');
const edges = [40, 120, 300, 380, 480];
const HEADER = ['Order No', 'Customer', 'Qty', 'Amount'];
const ROWS = [
  ['1001', 'Acme Ltd', '3', '1,250.50'],
  ['1002', 'Müller & Söhne', '', '17.00'],
  ['1003', 'Initech', '12', '-4.25'],
  ['1004', 'Hooli', '7', '99.90'],
];
const ORDERS = [HEADER, ...ROWS];
const furniture = (page) => [
  text(40, 30, 'Acme Ltd'),
  text(400, 30, '2026-02-01'),
  text(400, 810, `Page ${page} of 2`),
];

async function expectTable(pages, [fields, ...rows], pins) {
  expect(await read(pdf(pages), pins)).toMatchObject({ fields, rows });
}

describe.each([
  ['ruled', true],
  ['unruled', false],
])('a table that is %s', (_, ruled) => {
  const drawn = (rows, options) => table(rows, { edges, ruled, ...options });

  test('is read apart from the text around it', async () => {
    const above = [text(40, 50, 'Orders in January'), text(40, 75, 'Customer no:'), text(200, 75, '4711')];
    const below = text(40, 260, 'All amounts are net of tax, and may change at any time.');
    await expectTable([[...above, drawn(ORDERS, { top: 100 }), below]], ORDERS);
  });

  test.each([true, false])('goes on over pages (header repeated: %s)', async (hasHeader) => {
    const second = drawn([...(hasHeader ? [HEADER] : []), ...ROWS.slice(3)], { hasHeader });
    await expectTable(
      [
        [furniture(1), drawn(ORDERS.slice(0, 4))],
        [furniture(2), second],
      ],
      ORDERS,
    );
  });

  test('keeps wrapped cells and names whole', async () => {
    const rows = [
      ['Order\nNo', 'Customer', 'Qty', 'Net\nAmount'],
      ['1000', 'Umbrella Trading\nand Sons', '1', '2.00'],
      ...ROWS,
      ['1005', 'Stark\nIndustries', '1', '2.00'],
    ];
    await expectTable(
      [[drawn(rows)]],
      rows.map((cells) => cells.map((cell) => cell.replace('\n', ' '))),
    );
  });

  test('may hold only text, or have an empty column', async () => {
    const people = [
      ['Name', 'City', 'Team', 'Role'],
      ['Ann Lee', 'Oslo', 'Sales', 'Lead'],
      ['Bob', 'Rome', '', 'Clerk'],
      ['Cy', 'Rio', 'IT', 'Lead'],
    ];
    await expectTable([[drawn(people)]], people);
    const rows = [HEADER, ...ROWS.map((cells) => cells.with(1, ''))];
    await expectTable([[drawn(rows)]], rows);
  });

  test('is read on a page that is drawn sideways', async () => {
    await expectTable([['0 1 -1 0 842 0 cm', drawn(ORDERS, { top: 300 })]], ORDERS);
  });

  test('does not load its totals row', async () => {
    const pages = [[drawn([...ORDERS, ['Total', '', '22', '1,363.15']])]];
    expect(await refusal(read(pdf(pages)))).toMatch(/report.pdf\[page 1\]:5 .*totals_row: skip/);
    await expectTable(pages, ORDERS, { totals_row: 'skip' });
  });

  test.each([
    ['above', ['1005', 'Stark', '1', '2.00'], ['', 'Industries', '', '']],
    ['below', ['1005', 'Stark', '', ''], ['', 'Industries', '1', '2.00']],
  ])('keeps a row whole over a page break, with its values %s', async (_, start, rest) => {
    const pages = [[drawn([...ORDERS, start])], [drawn([HEADER, rest, ...ROWS])]];
    await expectTable(pages, [...ORDERS, ['1005', 'Stark Industries', '1', '2.00'], ...ROWS]);
  });

  test('is refused where a page starts with a word that may belong to the page before', async () => {
    const pages = [[drawn(ORDERS)], [drawn([HEADER, ['Ltd', '', '', ''], ...ROWS])]];
    expect(await refusal(read(pdf(pages)))).toMatch(/\[page 2\] .*for sure/);
  });

  test('does not load the heading of a group', async () => {
    const rows = ORDERS.toSpliced(3, 0, ['South', '', '', '']);
    expect(await refusal(read(pdf([[drawn(rows)]])))).toMatch(/\[page 1\]:3 .*group_headings: skip/);
    await expectTable([[drawn(rows)]], ORDERS, { group_headings: 'skip' });
    await expectTable([[drawn(rows)]], rows, { group_headings: 'keep' });
  });

  test('comes back as it was generated', () => {
    const name = fc.array(fc.stringMatching(/^[A-Z][b-df-hj-km-np-tv-z]{1,6}$/), { minLength: 1, maxLength: 3 });
    const cells = fc.tuple(name, fc.option(fc.nat(99999)), fc.integer({ min: -1e7, max: 1e7 }));
    return fc.assert(
      fc.asyncProperty(
        fc.array(cells, { minLength: 2, maxLength: 30 }),
        fc.integer({ min: 2, max: 12 }),
        fc.nat(10),
        async (records, perPage, padding) => {
          const rows = records.map(([words, count, cents], index) => [
            `A-${index}`,
            words.join(' '),
            String(count ?? ''),
            (cents / 100).toFixed(2),
          ]);
          const pages = [];
          for (let at = 0; at < rows.length; at += perPage)
            pages.push([drawn([HEADER, ...rows.slice(at, at + perPage)], { padding })]);
          await expectTable(pages, [HEADER, ...rows]);
        },
      ),
      { seed: 4, numRuns: 30 },
    );
  });
});

test('rows under the heading of a group are not lost to another table', async () => {
  const more = [['Region South', '', '', 'signed by Ann'], ...ROWS];
  await expectTable(
    [[table(ORDERS, { edges: [20, ...edges.slice(1)] })], [table(more, { edges: [20, ...edges.slice(1)] })]],
    [...ORDERS, ...more],
  );
});

test('rules part values that nearly touch', async () => {
  const rows = [
    ['Qty', 'Code', 'Cost'],
    ['120', 'A1234', '300'],
    ['7', 'B1234', '45'],
  ];
  await expectTable([[table(rows, { edges: [40, 62, 94, 122], inset: 1, ruled: true })]], rows);
});

test('a cell that spans rows fills each of them', async () => {
  const rows = [
    ['Region', 'City', 'Sales'],
    ['North', 'Oslo', '10'],
    ['', 'Bergen', '25'],
    ['South', 'Rome', '30'],
  ];
  const drawn = table(rows, { edges: edges.slice(0, 4), ruled: true }).filter(
    (line) => line !== rule(40, 120, 380, 120),
  );
  await expectTable([[drawn, rule(120, 120, 380, 120)]], rows.with(2, ['North', 'Bergen', '25']));
});

test('an amount that spans rows is not read twice unasked', async () => {
  const rows = ORDERS.with(2, ROWS[1].with(2, '5').with(3, ''));
  const drawn = table(rows, { edges, ruled: true }).filter((line) => line !== rule(40, 120, 480, 120));
  const pages = [[drawn, rule(40, 120, 380, 120)]];
  expect(await refusal(read(pdf(pages)))).toMatch(/a number in Amount spans several rows/);
  await expectTable(pages, rows, { merged: { Amount: 'once' } });
});

test('a report that is laid out with spaces is read', async () => {
  const lines = ORDERS.map(
    ([id, name, count, amount]) => id.padEnd(10) + name.padEnd(16) + count.padStart(3) + amount.padStart(10),
  );
  const page = lines.toSpliced(1, 0, '-'.repeat(39)).map((line, index) => text(40, 80 + 12 * index, line));
  await expectTable([page], ORDERS);
});

test('`pdf_table` and `pages` choose among tables', async () => {
  const returns = [
    ['Return', 'Reason', 'Credit'],
    ['1', 'Broken', '5.00'],
    ['2', 'Late', '6.00'],
  ];
  const pages = [[table(ORDERS, { edges }), table(returns, { edges, top: 220 })], [picture]];
  await expectTable(pages, returns, { pages: 1, pdf_table: 2 });
  expect(await refusal(read(pdf(pages), { pages: '1' }))).toMatch(/several tables.*pdf_table/);
  expect(await refusal(read(pdf(pages), { pages: '2-3' }))).toMatch(/there are no pages 2-3: the PDF has 2 pages/);
});

describe('is refused', () => {
  const orders = (rows, options) => table([...ORDERS.slice(0, 3), ...rows, ...ORDERS.slice(3)], { edges, ...options });
  const long = ['1009', 'A name that runs on into the next cell', '', '5.00'];
  const locked = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'1'.repeat(64)}> /U <${'2'.repeat(64)}> >> /ID [<01> <01>]`;

  test.each([
    ['a scan', pdf([[picture]]), /page 1 is a scan/],
    ['a scan with recognised text', pdf([[picture, '3 Tr', table(ORDERS, { edges })]]), /page 1 is a scan/],
    [
      'a scanned page among others',
      pdf([[table(ORDERS, { edges })], [picture, text(40, 30, 'Scanned')]]),
      /page 2 is a scan/,
    ],
    ['prose', pdf([[text(40, 80, 'Dear customer,'), text(40, 92, 'thank you.')]]), /has no table/],
    [
      'text across two columns',
      pdf([[orders([long.with(1, `${long[1]} too`)])]]),
      /\[page 1\] .*cannot be read for sure/,
    ],
    ['text across a rule', pdf([[orders([long], { ruled: true })]]), /cannot be read for sure/],
    ['a value under no heading', pdf([[orders([]), text(520, 113, '77')]]), /under no heading/],
    [
      'a line that may be a row or a part of one',
      pdf([[table([['Name', 'Qty'], ['Acme', '1'], ['North'], ['Hooli', '2']], { edges, padding: 0 })]]),
      /a row of its own/,
    ],
    [
      'a page whose columns have moved',
      pdf([[table(ORDERS, { edges })], [table(ROWS, { edges: edges.map((x) => x + 50), hasHeader: false })]]),
      /for sure/,
    ],
    [
      'rows above the first header',
      pdf([[table(ROWS, { edges, hasHeader: false })], [table(ORDERS, { edges })]]),
      /under no header/,
    ],
    [
      'a repeated header with more words',
      pdf([
        [table(ORDERS, { edges })],
        [table([HEADER, ['(cont.)', '', '', 'carried forward'], ...ROWS], { edges, padding: 2 })],
      ]),
      /\[page 2\] .*for sure/,
    ],
    ['an encrypted file', pdf([[table(ORDERS, { edges })]], { trailer: locked }), /is encrypted/],
    ['another kind of file', Buffer.from('id,name\n'), /no PDF file/],
  ])('%s', async (_, bytes, cause) => {
    expect(await refusal(read(bytes))).toMatch(cause);
  });

  test('a flipped bit in a page', async () => {
    const bytes = pdf([[table(ORDERS, { edges })]], { isPacked: true });
    expect((await read(bytes)).rows).toEqual(ROWS);
    for (let at = bytes.indexOf('stream') + 40; at < bytes.indexOf('endstream') - 1; at += 19)
      expect(await refusal(read(Buffer.from(bytes).fill(bytes[at] ^ 4, at, at + 1)))).toMatch(/the PDF is damaged/);
  });

  test('a page that expands without end', async () => {
    expect(await refusal(read(pdf([[' '.repeat(2 ** 27 + 1)]], { isPacked: true })))).toMatch(/more than 128 MiB/);
  });

  test('a truncated file', async () => {
    const bytes = pdf([[table(ORDERS, { edges })], [table(ORDERS, { edges })]]);
    for (let length = 20; length < bytes.length - 1; length += 97)
      expect(await refusal(read(bytes.subarray(0, length)))).toMatch(/^DAS603 report.pdf the PDF is damaged/);
  });
});

test('a PDF bootstraps and ingests, and a bad value is named by page and row', async () => {
  const shop = project();
  const report = (last) =>
    pdf([[table(ORDERS, { edges })], [table([HEADER, ['1005', 'Stark', '2', last]], { edges })]]);
  shop.write('data/orders.pdf', report('8.00'));
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT sum(amount), count(qty)::INTEGER FROM das_shop.orders__current')).toEqual([
    ['1371.15', 4],
  ]);
  shop.write('data/orders.pdf', report('8.005'));
  expect((await shop.ingest()).problems[0].details[0]).toMatch(/^orders.pdf\[page 2\]:1 {2}amount {2}"8.005"/);
});
