import * as XLSX from '@e965/xlsx';
import ExcelJS from 'exceljs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { format } from '../src/sources/files/excel/format.ts';
import { readerOf, refusal } from './support/read-format.js';
import { date, error, raw, styled, workbookParts, xlsx, zip } from './support/xlsx.js';

const read = readerOf(format, 'book.xlsx');
const SHEET = 'xl/worksheets/sheet1.xml';
const PLAIN = { Data: [['id', 'name'], ...[1, 2, 3].map((id) => [id, `part ${id}`])] };

async function cellText(cell, options) {
  const { rows } = await read(
    xlsx(
      {
        Data: [
          ['id', 'value'],
          ['A', cell],
        ],
      },
      options,
    ),
  );
  return rows[0][1];
}

function edited(sheets, path, edit, options) {
  const parts = workbookParts(sheets, options);
  return zip({ ...parts, [path]: edit(parts[path]) });
}

function xls(rows, from1904 = false) {
  const book = XLSX.utils.book_new(XLSX.utils.aoa_to_sheet(rows), 'Data');
  return XLSX.write({ ...book, Workbook: { WBProps: { date1904: from1904 } } }, { type: 'buffer', bookType: 'xls' });
}

test.each([
  ['0.30000000000000004', '0.3'],
  ['0.59999999999999998', '0.6'],
  ['9.9999999999994316E-2', '0.1'],
  ['5.5511151231257827E-17', '0'],
  ['0.100000000000001', '0.100000000000001'],
  ['0.10000000012345678', '0.100000000123457'],
  ['1.2345678901234567E-12', '0.00000000000123456789012346'],
  ['1234.5599999999999', '1234.56'],
  ['0.33333333333333331', '0.333333333333333'],
  ['0.123456789012345', '0.123456789012345'],
  ['123456789012.30002', '123456789012.3'],
  ['9999999999999.9902', '9999999999999.99'],
  ['99999999999999.99', '99999999999999.99'],
  ['1234567890123.456', '1234567890123.456'],
  ['12345678901234567.89', '12345678901234567.89'],
  ['9007199254740993', '9007199254740993'],
  ['1.23456789012345E+17', '123456789012345000'],
  ['1E+21', '1000000000000000000000'],
  ['1.4999999999999999E-7', '0.00000015'],
  ['1.5E-300', '1.5e-300'],
  ['12.0', '12'],
  ['-0', '0'],
])('the stored number %s reads as %s', async (stored, shown) => {
  expect(await cellText(styled(stored, 0))).toBe(shown);
});

test.each([
  [46053, 14, '2026-01-31'],
  [46053, 31, '2026-01-31'],
  [46053, '[$-F800]dddd\\,\\ mmmm\\ dd', '2026-01-31'],
  [46053, 'mmm-yy', '2026-01-31'],
  [46053.5, 'dd.mm.yyyy', '2026-01-31 12:00:00'],
  [46053, 22, '2026-01-31 00:00:00'],
  [46053.99999999999, 22, '2026-02-01 00:00:00'],
  [46053.0000014236, 'yyyy-mm-dd hh:mm:ss.000', '2026-01-31 00:00:00.123'],
  [0.354166666666667, 'h:mm AM/PM', '08:30:00'],
  [46053.25, 'h:mm', '2026-01-31 06:00:00'],
  [1.5, '[h]:mm', '36:00:00'],
  [59, 14, '1900-02-28'],
  [60, 14, '1900-02-29'],
  [61, 14, '1900-03-01'],
  [0, 14, '1900-01-00'],
  [2958465, 14, '9999-12-31'],
  [20260131, 14, '20260131'],
  [12.5, '0.0 "days"', '12.5'],
  [12.5, '[Red]#,##0.00\\ \\m;_d', '12.5'],
  [12.5, '#,##0.00 USD', '12.5'],
  [12.5, 'General', '12.5'],
  [0.059, '0.0%', '0.059'],
  [1067, '00000', '01067'],
  [1067, '00000;@', '01067'],
  [12345678, '00000\\-0000', '01234-5678'],
  [7, '000-00-0000', '000-00-0007'],
  [123456, '00-00', '1234-56'],
])('%s under the format %s reads as %s', async (stored, code, shown) => {
  expect(await cellText(styled(stored, code))).toBe(shown);
});

test.each([
  ['runs', raw('<is><r><t>big </t></r><r><rPr><b/></rPr><t>bolt</t></r></is>', ' t="inlineStr"'), 'big bolt'],
  ['a phonetic guide', raw('<is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is>', ' t="inlineStr"'), '東京'],
  ['escapes', raw('<is><t>a_x000D_b _x005F_x000D_ &amp;</t></is>', ' t="inlineStr"'), 'a\rb _x000D_ &'],
  [
    'an end tag in CDATA',
    raw('<is><t><![CDATA[</row><row r="9"></row>]]></t></is>', ' t="inlineStr"'),
    '</row><row r="9"></row>',
  ],
  ['an ISO date', raw('<v>2026-01-31T08:30:00Z</v>', ' t="d"'), '2026-01-31 08:30:00'],
  ['a truth value', true, 'TRUE'],
  ['an error', error('#REF!'), '#REF!'],
  ["a formula's result", raw('<f>A1&amp;2</f><v>7</v>'), '7'],
  ["a shared formula's result", raw('<f t="shared" si="0"/><v>7</v>'), '7'],
  ['a formula that gives no text', raw('<f>""</f><v></v>', ' t="str"'), null],
  ['a formula with no result', raw('<f>1+1</f>'), '#NOT_CALCULATED!'],
  ['a formula with an empty result', raw('<f>1+1</f><v/>'), '#NOT_CALCULATED!'],
])('a cell with %s', async (_, cell, shown) => {
  expect(await cellText(cell)).toBe(shown);
});

test('the 0 that a program stores in place of a result is no result', async () => {
  const cell = raw('<f>1+1</f><v>0</v>');
  expect(await cellText(cell, { settings: '<calcPr fullCalcOnLoad="1"/>' })).toBe('#NOT_CALCULATED!');
  expect(await cellText(cell)).toBe('0');
});

test('an .xls knows the built-in East Asian dates', async () => {
  const bytes = xls([
    ['id', 'day'],
    ['A', { t: 'n', v: 46053, z: 'd-mmm-yy' }],
  ]);
  // The cell's style record, with the built-in format 15.
  bytes[bytes.indexOf(Buffer.from('e000140000000f00', 'hex')) + 6] = 31;
  expect(XLSX.read(bytes, { cellNF: true }).Sheets.Data.B2.z).not.toBe('d-mmm-yy');
  expect((await read(bytes)).rows).toEqual([['A', '2026-01-31']]);
});

test('dates count from 1904 where the workbook says so', async () => {
  expect(await cellText(date(44591), { settings: '<workbookPr date1904="1"/>' })).toBe('2026-01-31');
  const rows = [
    ['id', 'day'],
    ['A', { t: 'n', v: 44591, z: 'dd.mm.yyyy' }],
  ];
  expect((await read(xls(rows, true))).rows).toEqual([['A', '2026-01-31']]);
});

test.each([
  ['prefixes', (xml) => xml.replace(/<(\/?)/g, '<$1x:').replace('xmlns=', 'xmlns:x=')],
  ['no addresses', (xml) => xml.replace(/ r="\w+"/g, '')],
  ['indentation', (xml) => xml.replaceAll('><', '>\r\n  <')],
  ['single quotes', (xml) => xml.replaceAll('"', "'")],
  [
    'a row in a comment',
    (xml) => xml.replace('<row r="3"', '<!-- </row><row r="3"><c r="A3"><v>9</v></c></row> -->$&'),
  ],
  ['a wrong dimension', (xml) => xml.replace('<sheetData>', '<dimension ref="A1"/>$&')],
  ['UTF-16', (xml) => Buffer.from(`\ufeff${xml}`, 'utf16le')],
])('a sheet written with %s reads the same', async (_, edit) => {
  expect((await read(edited(PLAIN, SHEET, edit))).rows).toEqual(PLAIN.Data.slice(1).map((row) => row.map(String)));
});

test.each([false, true])('no character is split between chunks (inline: %s)', async (inline) => {
  const rows = Array.from({ length: 3000 }, (_, id) => [String(id), null, `${'Größe 😀東'.repeat(12)}${id}`]);
  expect((await read(xlsx({ Data: [['id', 'gap', 'name'], ...rows] }, { inline }))).rows).toEqual(rows);
});

describe('generated tables come back as they were written', () => {
  const words = fc.string({ unit: 'grapheme', maxLength: 12 }).map((text) => `<${text}&`);
  const cents = fc.bigInt(-(10n ** 14n), 10n ** 14n).map((count) => Number(`${count}e-2`));
  const days = fc.integer({ min: 61, max: 2958465 });
  const tables = fc.array(fc.tuple(words, fc.option(cents), days, fc.boolean()), { minLength: 1, maxLength: 15 });
  const header = ['name', 'amount', 'day', 'paid'];
  const dateOf = (serial) => new Date(Date.UTC(1899, 11, 30 + serial));
  const withDates = (rows, cellOf) => [
    header,
    ...rows.map(([name, amount, day, paid]) => [name, amount, cellOf(day), paid]),
  ];
  const writers = {
    'shared strings': (rows) => xlsx({ Data: withDates(rows, date) }),
    'inline strings': (rows) => xlsx({ Data: withDates(rows, date) }, { inline: true }),
    exceljs: (rows) => {
      const book = new ExcelJS.Workbook();
      book.addWorksheet('Data').addRows(withDates(rows, dateOf));
      return book.xlsx.writeBuffer();
    },
    '.xls': (rows) => xls(withDates(rows, (v) => ({ t: 'n', v, z: 'yyyy-mm-dd' }))),
  };

  test.each(Object.keys(writers))('%s', (writer) =>
    fc.assert(
      fc.asyncProperty(tables, async (rows) => {
        const shown = rows.map(([name, amount, day, paid]) => [
          name,
          amount === null ? null : String(amount),
          dateOf(day).toISOString().slice(0, 10),
          paid ? 'TRUE' : 'FALSE',
        ]);
        expect((await read(await writers[writer](rows))).rows).toEqual(shown);
      }),
      { seed: 4, numRuns: 25 },
    ),
  );
});

describe('a file that cannot be read is refused', () => {
  const many = [['id', 'name'], ...Array.from({ length: 400 }, (_, id) => [id, `part ${id}`])];

  test.each([
    ['.xlsx', xlsx({ Data: many })],
    ['.xls', xls(many)],
  ])('a truncated %s', async (_, bytes) => {
    for (let length = 9; length < bytes.length - 512; length += Math.ceil(bytes.length / 40))
      expect(await refusal(read(bytes.subarray(0, length)))).toMatch(/^DAS603 book.xlsx the workbook is damaged/);
  });

  test('a flipped bit gives the same rows, or a refusal', async () => {
    const bytes = xlsx(PLAIN);
    const { rows } = await read(bytes);
    for (let at = 0; at < bytes.length; at += 13) {
      const result = await read(bytes.map((byte, index) => (index === at ? byte ^ 4 : byte))).catch((cause) => cause);
      if (result.problems) expect(result.problems[0].code).toBe('DAS603');
      else expect(result.rows, `byte ${at}: ${result.stack}`).toEqual(rows);
    }
  });

  const encrypted = () => {
    const container = XLSX.CFB.utils.cfb_new();
    XLSX.CFB.utils.cfb_add(container, 'EncryptionInfo', Buffer.alloc(64, 4));
    XLSX.CFB.utils.cfb_add(container, 'EncryptedPackage', Buffer.alloc(64, 7));
    return XLSX.CFB.write(container, { type: 'buffer' });
  };
  const declaring = (size) => zip(workbookParts(PLAIN), (part) => (part.path === SHEET ? { ...part, size } : part));

  test.each([
    ['encrypted', encrypted, /the workbook is encrypted/],
    ['CSV', () => Buffer.from('id,name\n1,bolt\n'), /no workbook.*rename it to \.csv/],
    ['HTML', () => Buffer.from('<html><table>'), /HTML or XML.*save it as \.xlsx/],
    ['empty', () => Buffer.alloc(0), /the file is empty/],
    ['another zip', () => zip({ 'content.xml': '<a/>' }), /no \.xlsx workbook/],
    [
      'a sheet that ends early',
      () => edited(PLAIN, SHEET, (xml) => xml.split('<row r="4"')[0]),
      /ends before its elements are closed/,
    ],
    ['a missing string', () => edited(PLAIN, 'xl/sharedStrings.xml', () => '<sst/>'), /text of column A is missing/],
    ['rows out of order', () => edited(PLAIN, SHEET, (xml) => xml.replace('r="4"', 'r="2"')), /out of order/],
    ['a part that expands without end', () => declaring(2 ** 31), /more than 200 times its size/],
    ['a part that hides its size', () => declaring(10), /larger than it declares/],
    ['deep nesting', () => edited(PLAIN, SHEET, (xml) => xml.replace('<v>', '<a>'.repeat(1e5))), /nested deeper/],
    ['an endless cell', () => xlsx({ Data: [['a'], ['x'.repeat(1_100_000)]] }), /more than 1,000,000 characters/],
    [
      'too many shared strings',
      () => zip(workbookParts(PLAIN), (part) => (/sharedS/.test(part.path) ? { ...part, size: 2 ** 30 } : part)),
      /more than 512 MiB/,
    ],
  ])('%s', async (_, bytes, cause) => {
    expect(await refusal(read(bytes()))).toMatch(cause);
  });
});
