/** By column: the type, values that every publisher carries, and values with the publishers that must refuse them. All are SQL. */
export const VALUES = {
  flag: ['boolean', ['true', 'false']],
  tiny: ['tinyint', ['-128', '127']],
  whole: ['bigint', ['-999999999999999', '100000000000000000'], { '9007199254740993': 'xlsx' }],
  unsigned: ['ubigint', ['0', '18000000000000000000'], { '18446744073709551615': 'xlsx' }],
  huge: [
    'hugeint',
    ['-1', "'12000000000000000000000000000000000000'"],
    { [`'${2n ** 127n - 1n}'`]: 'xlsx mongo parquet delta' },
  ],
  money: [
    'decimal(38,10)',
    ["'-0.0000000001'", "'1234567890123.45'"],
    { [`'${'1'.repeat(28)}.1234567891'`]: 'xlsx mongo' },
  ],
  share: ['decimal(2,2)', ['0.5', '-0.01']],
  single: ['float', ['0.1', '3.4028235e38', '1e-45']],
  real: ['double', ['0.1::DOUBLE + 0.2', '2.0 ** 81', '5e-324', '1e300'], { "'nan'": 'xlsx', "'-inf'": 'xlsx' }],
  words: [
    'varchar',
    [
      '\' a,"b"; Größe 日本 😀 \'',
      "'one' || chr(13) || chr(10) || 'two' || chr(9) || chr(1) || chr(10) || '\\.' || chr(10)",
      "'\\N'",
      "'NULL'",
      "'|_x000D_<&>\\\\n|'",
      "'007'",
      "''",
    ],
    { "'a' || chr(0)": 'postgres', "'=1+1'": 'csv', "repeat('😀', 16384)": 'xlsx' },
  ],
  day: [
    'date',
    ["'1900-03-01'", "'9999-12-31'"],
    { "'0001-01-01'": 'xlsx', "'0044-03-15 (BC)'": 'xlsx mongo postgres', "'infinity'": 'xlsx mongo' },
  ],
  clock: ['time', ["'00:00:00'", "'23:59:59.999'"], { "'10:00:00.000001'": 'xlsx' }],
  stamp: [
    'timestamp',
    ["'1969-12-31 23:59:59.999'", "'9999-12-31 23:59:59.999'"],
    { "'2024-01-01 00:00:00.000001'": 'xlsx mongo' },
  ],
  instant: ['timestamptz', ["'2024-03-31 02:30:00.5+02'"]],
  nanos: ['timestamp_ns', ["'2024-01-01 10:00:00.123'"], { "'2024-01-01 10:00:00.000000001'": 'xlsx mongo' }],
  uid: ['uuid', ["'ffffffff-0000-4000-8000-000000000001'"]],
  bytes: ['blob', ["'\\x00\\xFF\\x5C'"]],
  document: [
    'json',
    [`'{"b": 12345678901234567.891, "a": [1e2, 1.10, null, "x\\"y", 9007199254740993], "": {}}'`, `'"7"'`, "'[]'"],
    { 'to_json({a: chr(0)})': 'postgres' },
  ],
  tags: ['varchar[]', [`['a"b', 'c\\d', NULL, 'NULL', '', '{,}']`, '[]']],
  amounts: ['decimal(20,2)[]', ["['123456789012345678.91', NULL]"]],
  lines: [
    'struct(sku varchar, "unit price" decimal(18,4), weight double, on_day date, parts struct(n bigint)[])[]',
    [
      `[{sku: 'x', 'unit price': 12345678901234.5678, weight: 1e-7, on_day: '2024-02-29', parts: [{n: 9007199254740993}, NULL]}]`,
    ],
  ],
};

/** A query with a row for each value, and the columns for whose values a publisher must refuse a row. */
export function everyValue(publisher) {
  const cells = Object.entries(VALUES).flatMap(([column, [type, values, doubtful = {}]]) =>
    [...values, ...Object.keys(doubtful)].map((value) => ({
      column,
      select: `(${value})::${type} AS ${column}`,
      isRefused: doubtful[value]?.split(' ').includes(publisher) ?? false,
    })),
  );
  return {
    count: cells.length,
    refused: cells.flatMap(({ column, isRefused }) => (isRefused ? column : [])),
    sql: cells.map(({ select }, id) => `SELECT ${id} AS id, ${select}`).join('\nUNION ALL BY NAME '),
  };
}
