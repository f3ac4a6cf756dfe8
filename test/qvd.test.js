import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { format } from '../src/sources/files/qvd/format.ts';
import { contractOf, ingested, landedLines, landedText, rowsOf, typesOf } from './support/file-format.js';
import { project, scratchFolder } from './support/project.js';
import { qvdField, symbolTable, writeQvd } from './support/qvd.js';

const DATE = { tags: ['$numeric', '$integer', '$timestamp', '$date'] };
const STAMP = { tags: ['$numeric', '$timestamp'] };
const serial = (iso) => Date.parse(`${iso}Z`) / 86_400_000 + 25_569;

async function bootstrapped(fields) {
  const shop = project();
  await writeQvd(shop.path('data/orders.qvd'), fields);
  await shop.bootstrap();
  await ingested(shop);
  return shop;
}

async function landed(fields, header) {
  const path = join(scratchFolder(), 'orders.qvd');
  await writeQvd(path, fields, header);
  return landedLines(format, path);
}

describe('types and values', () => {
  // biome-ignore format: a table
  const CASES = [
    ['id', {}, [1, 2, -2147483648], 'bigint', ['1', '2', '-2147483648']],
    ['past_int32', {}, [2 ** 31, 2 ** 53 - 1, null], 'bigint', ['2147483648', '9007199254740991', null]],
    ['long_digits', {}, [[9007199254740992, '9007199254740993'], '123456789012345678', 1], 'bigint', ['9007199254740993', '123456789012345678', '1']],
    ['article', {}, [[7, '007'], [0, '0E68'], [12, '12']], 'varchar', ['007', '0E68', '12']],
    ['digits_as_text', { tags: ['$text'] }, ['1', '2', '3'], 'varchar', ['1', '2', '3']],
    ['note', {}, ['', ' a "b" \\\n', null], 'varchar', ['', ' a "b" \\\n', null]],
    ['mixed', {}, [[1.5, '1,50'], 'Größe 😀', 3], 'varchar', ['1,50', 'Größe 😀', '3']],
    ['month', {}, [[1, 'Jan'], [2, 'Feb'], [3, 'Mär']], 'varchar', ['Jan', 'Feb', 'Mär']],
    ['net', { format: 'MONEY', decimals: 2 }, [[1234.5, '1.234,50 €'], [1000, '1.000'], [-3, '(3,00)']], 'decimal(18,4)', ['1234.5000', '1000.0000', '-3.0000']],
    ['whole_money', { format: 'FIX', decimals: 2 }, [1, 2, 3], 'decimal(38,2)', ['1.00', '2.00', '3.00']],
    ['shown_short', {}, [[1.2345, '1.23'], [0.125, '13%'], [2, '2.00']], 'decimal(18,6)', ['1.234500', '0.125000', '2.000000']],
    ['computed', {}, [0.1 + 0.2, 1e300, 5e-324], 'double', ['0.30000000000000004', '1e+300', '5e-324']],
    ['parsed_by_qlik', {}, [[6.5511886764042355, '6.551188676404236'], 1, 2], 'double', ['6.551188676404236', '1.0', '2.0']],
    ['gaps', {}, [[5, '5'], '', 'NULL'], 'bigint', ['5', null, null]],
    ['day', DATE, [[43862, '01.02.2020'], 60, -1], 'date', ['2020-02-01', '1900-02-28', '1899-12-29']],
    ['far_day', { format: 'DATE' }, [-693593, 2958465, null], 'date', ['0001-01-01', '9999-12-31', null]],
    ['untagged_day', {}, [[43862, '2/1/20'], '', [43863, '2020-02-02']], 'date', ['2020-02-01', null, '2020-02-02']],
    ['stamp', STAMP, [serial('2020-02-01T23:59:59.999'), serial('9999-12-31T23:59:59'), 43862], 'timestamp', ['2020-02-01 23:59:59.999', '9999-12-31 23:59:59', '2020-02-01 00:00:00']],
    ['fine_stamp', STAMP, [43862 + 1 / 86400e6, [43861.4166666667, '31.01.2020 10:00'], [43862, '2020-02-01 00:00:00.000001']], 'timestamp', ['2020-02-01 00:00:00.000001', '2020-01-31 10:00:00', '2020-02-01 00:00:00.000001']],
    ['day_with_time', { format: 'DATE' }, [[43862.5, '01.02.2020'], 43862, null], 'timestamp', ['2020-02-01 12:00:00', '2020-02-01 00:00:00', null]],
    ['clock', {}, [[0.75, '6:00 PM'], [1 / 3, '08:00:00'], [0, '00:00']], 'time', ['18:00:00', '08:00:00', '00:00:00']],
    ['span', { format: 'INTERVAL' }, [[1.5, '36:00:00'], [0.25, '06:00:00'], 2], 'double', ['1.5', '0.25', '2.0']],
    ['constant', {}, ['x', 'x', 'x'], 'varchar', ['x', 'x', 'x']],
    ['never_set', { format: 'DATE' }, [null, null, null], 'date', [null, null, null]],
  ];

  test('come from the header, the tags and the symbols, with no digit lost', async () => {
    const shop = await bootstrapped(CASES.map(([name, options, values]) => qvdField(name, values, options)));
    expect(typesOf(shop, 'orders')).toEqual(Object.fromEntries(CASES.map(([name, , , type]) => [name, type])));
    const rows = await rowsOf(shop, 'orders');
    expect(CASES.map(([name], index) => [name, rows.map((row) => row[index])])).toEqual(
      CASES.map(([name, , , , values]) => [name, values]),
    );
    expect(contractOf(shop, 'orders').schema[0].properties[0].primaryKey).toBe(true);
  });

  test('a field whose one symbol is in two rows is no key', async () => {
    const shop = await bootstrapped([qvdField('id', [1, 2, 1], { comment: 'The order' }), qvdField('n', [1, 2, 3])]);
    expect(contractOf(shop, 'orders').schema[0].properties[0]).toEqual(
      expect.objectContaining({ description: 'The order' }),
    );
    expect(shop.read('contracts/shop/orders.odcs.yaml')).not.toMatch(/^ +primaryKey/m);
  });

  test('either half of a dual can be read, also after the file is gone', async () => {
    const shop = project();
    await writeQvd(shop.path('data/orders.qvd'), [qvdField('Month', [[1, 'Jan'], 2, null])]);
    shop.contract('orders', { month: 'integer' });
    await ingested(shop);
    shop.remove('data/orders.qvd');
    shop.contract('orders', {
      month: { type: 'integer', physicalName: 'Month' },
      label: { type: 'varchar', physicalName: 'Month' },
    });
    await shop.rebuild();
    expect(await rowsOf(shop, 'orders')).toEqual([
      ['1', 'Jan'],
      ['2', '2'],
      [null, null],
    ]);
  });
});

test('exclude, mask, filter and inject apply, and neither half of a hidden dual lands', async () => {
  const shop = project({ env: { DAS_MASK_KEY: 'k' } });
  await writeQvd(shop.path('data/orders.qvd'), [
    qvdField('id', [1, 2]),
    qvdField('pin', [[4711, 'PIN 4711'], null]),
    qvdField('salary', [[98765, '98.765'], 55555]),
  ]);
  shop.contract(
    'orders',
    { id: 'integer', salary: { type: 'varchar', das: { mask: true } }, origin: 'varchar' },
    { exclude: ['pin'], filter: 'id < 2', spec_ref: { path: 'orders.qvd', inject: { origin: 'file' } } },
  );
  await ingested(shop);
  expect(await rowsOf(shop, 'orders')).toEqual([['1', expect.stringMatching(/^[\da-f]{64}$/), 'orders.qvd']]);
  expect(landedText(shop).replace(/[\da-f]{64}/g, '')).not.toMatch(/4711|765|55555/);
});

test('generated tables come back as they went in', async () => {
  const number = fc.oneof(fc.integer(), fc.double({ noNaN: true }));
  const text = fc.string({ unit: 'binary' }).map((value) => value.replaceAll('\0', ''));
  const value = fc.oneof(
    fc.constant(null),
    text,
    number,
    fc.tuple(
      number,
      text.map((label) => `#${label}`),
    ),
  );
  const column = (rows) =>
    fc.record({
      values: fc.array(value, { minLength: rows, maxLength: rows }),
      width: fc.option(fc.integer({ min: 6, max: 32 }), { nil: undefined }),
    });
  const table = fc.nat(30).chain((rows) => fc.array(column(rows), { minLength: 1, maxLength: 6 }));
  await fc.assert(
    fc.asyncProperty(table, async (columns) => {
      const name = (index) => `<f "${index}">`;
      const lines = await landed(columns.map(({ values, width }, index) => qvdField(name(index), values, { width })));
      columns.forEach(({ values }, index) => {
        const back = lines.map(({ _data: { [name(index)]: cell }, _shown: { [name(index)]: shown } = {} }, row) => {
          if (shown !== undefined) return [Number(cell), shown];
          return typeof values[row] === 'number' ? Number(cell) : cell;
        });
        expect(back).toEqual(values);
      });
    }),
    { seed: 4, numRuns: 150 },
  );
});

test('symbols in any order, over many blocks and longer than a window, reach their rows', async () => {
  const count = 30_000;
  const symbols = Array.from({ length: count }, (_, index) => (index === 9 ? 'é'.repeat(100_000) : `ü${index}`));
  const orders = [(row) => row, (row) => count - 1 - row, (row) => (row * 7919) % count, (row) => row % 2500];
  const table = symbolTable(symbols);
  const lines = await landed(
    orders.map((order, index) => ({ name: `f${index}`, table, count, places: symbols.map((_, row) => order(row)) })),
  );
  expect(lines).toHaveLength(count);
  const wrong = lines.filter(({ _data }, row) =>
    orders.some((order, index) => _data[`f${index}`] !== symbols[order(row)]),
  );
  expect(wrong).toEqual([]);
});

describe('a file that cannot be read', () => {
  const FIELDS = [qvdField('id', [1, 2, 3]), qvdField('name', ['a', [1.5, 'b'], null])];

  test('is refused wherever it is cut off', async () => {
    const path = join(scratchFolder(), 'orders.qvd');
    await writeQvd(path, FIELDS);
    const whole = readFileSync(path);
    for (let length = 0; length < whole.length; length++) {
      writeFileSync(path, whole.subarray(0, length));
      await expect(landedLines(format, path)).rejects.toMatchObject({
        problems: [{ code: 'DAS603', place: 'orders.qvd' }],
      });
    }
  });

  const withTable = (bytes, count = 1) => [{ name: 'a', table: Buffer.from(bytes), count, places: [0] }];
  test.each([
    ['an unknown kind of symbol', withTable([3, 0]), {}, /value 1 of the field a is of no known kind/],
    ['a text with no end', withTable([4, 65]), {}, /runs past the end of its table/],
    ['more symbols than its header counts', withTable([4, 65, 0, 4, 66, 0]), {}, /ends before its table does/],
    ['bytes that are no UTF-8', withTable([4, 0xfc, 0]), {}, /is not UTF-8/],
    ['a row past the symbols', [{ ...FIELDS[0], places: [0, 3, 1] }], {}, /row 2 refers to a value that id does not/],
    ['a wrong count of rows', FIELDS, { NoOfRecords: 2 }, /counts other rows/],
    ['a field wider than its row', FIELDS, { RecordByteSize: 0, Length: 0 }, /puts the field id where it cannot be/],
    ['one name twice', [FIELDS[0], FIELDS[0]], {}, /no name of its own/],
    ['encryption', FIELDS, { EncryptionInfo: '<KeyId>1</KeyId>' }, /is encrypted/],
  ])('with %s says so', async (_, fields, header, message) => {
    await expect(landed(fields, header)).rejects.toThrow(message);
  });
});
