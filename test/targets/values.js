const quoted = (...texts) => texts.map((text) => JSON.stringify(text));

const MEMBERS = Object.entries({ hugeint: 'hugeint', 'at time': 'timestamp', doc: 'json', sizes: 'ubigint[]' }).map(
  ([name, physicalType]) => ({ name, physicalType }),
);

/** By column: its type, and its extremes as JSON. Those that no statistics can bound come third. */
export const VALUES = {
  tiny: ['tinyint', ['-128', '127']],
  small: ['smallint', ['-32768', '32767']],
  int: ['integer', ['-2147483648', '2147483647']],
  big: ['bigint', ['-9223372036854775808', '9223372036854775807']],
  huge: ['hugeint', quoted('-170141183460469231731687303715884105728', '170141183460469231731687303715884105727')],
  utiny: ['utinyint', ['0', '255']],
  usmall: ['usmallint', ['0', '65535']],
  uint: ['uinteger', ['0', '4294967295']],
  ubig: ['ubigint', ['0', '18446744073709551615']],
  money: ['decimal(12,2)', quoted('-0.01', '9999999999.99')],
  fraction: ['decimal(4,4)', quoted('-0.0001', '0.9999')],
  wide: ['decimal(38,20)', quoted('-999999999999999999.99999999999999999999', '0.10000000000000000001')],
  single: ['float', quoted('-0.0', '3.4028235e38', 'NaN')],
  double: ['double', quoted('5e-324', '1.7976931348623157e308', '-Infinity')],
  flag: ['boolean', ['false', 'true']],
  day: ['date', quoted('0001-01-01', '9999-12-31')],
  clock: ['time', quoted('00:00:00', '23:59:59.999999')],
  local: ['timestamp', quoted('0001-01-01 00:00:00', '9999-12-31 23:59:59.999999', '1969-12-31 23:59:59.000001')],
  nanos: ['timestamp_ns', quoted('1678-01-01 00:00:00.000000001', '2262-01-01 00:00:00.999999999')],
  moment: ['timestamptz', quoted('1969-12-31 23:59:59.999999Z', '2026-03-29 02:30:00.000501+02:00')],
  uid: ['uuid', quoted('00000000-0000-0000-0000-000000000000', 'ffffffff-ffff-ffff-ffff-ffffffffffff')],
  bytes: ['blob', quoted('', 'AP9c')],
  document: ['json', ['{"a":[1.10,12345678901234567890.1]}', '["é"]']],
  text: ['varchar', quoted('', `${'😀'.repeat(40)}"\\\n`, `${'z'.repeat(32)}\u{10FFFF}z`)],
  'a b.c,(d)="e"': ['varchar', quoted('x', 'y')],
  filename: ['varchar', quoted('x', 'y')],
  名前: ['uuid[]', ['[]', '["ffffffff-ffff-ffff-ffff-ffffffffffff",null]']],
  parts: [
    { logicalType: 'array', items: { logicalType: 'object', properties: MEMBERS }, das: { typed: true } },
    [
      '[null]',
      '[{"hugeint":"170141183460469231731687303715884105727","at time":"2026-01-01 00:00:00.000001","doc":{"a":1},"sizes":[18446744073709551615]}]',
    ],
  ],
};

/** Each night adds a row, with the next extreme of each column. The last has only NULLs. */
export const NIGHTS = 4;

export function deliverValues(shop, night) {
  const columns = Object.fromEntries(Object.entries(VALUES).map(([name, [type]]) => [name, type]));
  const options = { key: ['id'], spec_ref: { path: 'things.jsonl' } };
  shop.contract('things', { id: 'hugeint', ...columns }, options);
  const line = (row) =>
    `{"id":${row + 9},${Object.entries(VALUES).map(([name, [, values]]) => `${JSON.stringify(name)}:${values[row] ?? null}`)}}\n`;
  shop.write('data/things.jsonl', Array.from({ length: night }, (_, row) => line(row)).join(''));
}
