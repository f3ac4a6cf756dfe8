import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rangePattern } from '../generators/rows/range-pattern.ts';
import { spellingOf } from '../generators/rows/spellings.ts';
import { parseType } from '../src/model/column-type.ts';
import { columnFor, compile, judgesOf, richShop, rowsOf, typedRows } from './support/generated.js';
import { project } from './support/project.js';

const BAD_VALUES = {
  boolean: ['true', 1],
  tinyint: [128, 1.5, '1'],
  uinteger: [-1, 4294967296],
  bigint: [1, '9223372036854775808', '-9223372036854775809', '1.0', '01', ''],
  ubigint: ['-1'],
  'decimal(12,2)': [1.25, '1.005', '10000000000.00', '1,25', '1.25\n'],
  double: ['1.5', 'nan'],
  'varchar(2)': ['abc', 12],
  date: ['2023-02-29', '1900-02-29', '2024-04-31', '02.01.2024', '2024-01-02 00:00:00'],
  time: ['25:00:00', '10:00'],
  timestamp: ['2024-01-02', '2024-01-02 10:00:00.1234567', '2024-01-02 10:00:00+00'],
  timestamptz: ['2024-01-02 10:00:00'],
  uuid: ['0'],
  blob: ['ÿ'],
  json: [{}],
  'bigint[]': ['[]', [1]],
};
const BAD_ORDERS = [
  ...[null, undefined, '0.00', '-1.00', '1250.76'].map((amount) => ({ amount })),
  { code: 'a-1' },
  { ship: { city: null, tags: [] } },
  { ship: { city: 'Lund', tags: [['soon']] } },
  { ship: { city: 'Lund', tags: [], more: 1 } },
  { amuont: '1.00' },
  { _deleted: 0 },
];

test('types and schemas take every real row, and refuse bad ones', async () => {
  const shop = await richShop();
  const judges = await judgesOf(shop);
  expect(judges.size).toBe(5);
  const typed = [];
  for (const [table, { type, verdicts }] of judges) {
    const history = await rowsOf(shop, `${table}__history`);
    expect(history.length).toBeGreaterThan(2);
    for (const row of [...history, ...(await rowsOf(shop, `${table}__current`))])
      expect(verdicts(row), JSON.stringify(row)).toEqual([true, true]);
    typed.push([type, history]);
  }

  const refuses = async (table, changes) => {
    const [row] = await rowsOf(shop, table);
    for (const change of changes)
      expect(judges.get(table).verdicts({ ...row, ...change }), JSON.stringify(change)).toEqual([false, false]);
  };
  await refuses(
    'types',
    Object.entries(BAD_VALUES).flatMap(([type, values]) => values.map((value) => ({ [columnFor(type)]: value }))),
  );
  await refuses('orders', BAD_ORDERS);
  const [row] = await rowsOf(shop, 'types');
  const [[a_double, a_float]] = await shop.sql("SELECT 'nan'::DOUBLE, '-inf'::FLOAT");
  expect(judges.get('types').verdicts({ ...row, a_double, a_float })).toEqual([true, true]);

  const wrong = "// @ts-expect-error\nexport const amount: types.OrdersRow['amount'] = 1.5;\n";
  shop.write('code/use.ts', typedRows(typed) + wrong);
  expect(await compile(shop.root, ['code/use.ts'], '--noEmit', '--skipLibCheck')).toBe('');
});

test('the patterns take the far ends of time, as a database may send them', async () => {
  const shop = project();
  shop.write('data/a.csv', 'id\n1\n');
  shop.contract('a', { id: 'integer' }, { spec_ref: { path: 'a.csv' } });
  await shop.ingest();
  const far = ['infinity', '-infinity', '0005-02-29 (BC)', '0044-03-15 (BC)', '12000-02-29', '0004-02-29'];
  const cases = [
    ...['date', 'timestamp', 'timestamptz'].flatMap((type) => far.map((text) => [type, text])),
    ['time', '24:00:00'],
  ];
  const [values] = await shop.sql(`SELECT ${cases.map(([type, text]) => `'${text}'::${type}`)}`);
  for (const [index, [type]] of cases.entries())
    expect(values[index]).toMatch(new RegExp(spellingOf(parseType(type)).pattern, 'u'));
});

test('a range pattern matches just the numbers of its range', () => {
  const units = fc.oneof(fc.bigInt(-1200n, 1200n), fc.bigInt(-(10n ** 20n), 10n ** 20n));
  const spell = (value, scale) => {
    const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
    return (value < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
  };
  const holds = (least, most, other, scale) => {
    const pattern = new RegExp(rangePattern(least, most, scale), 'u');
    const values = [least - 1n, least, most, most + 1n, (least + most) / 2n, other, 0n];
    return values.every((value) => pattern.test(spell(value, scale)) === (value >= least && value <= most));
  };
  fc.assert(fc.property(units, units, units, fc.nat(4), holds), { seed: 6, numRuns: 500 });
});
