import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { ordersIn } from './stand-ins/catalogs.js';
import { project } from './support/project.js';

const same = (...texts) => texts.map((text) => [text, text]);
const NINES = `${'9'.repeat(18)}.${'9'.repeat(20)}`;
const TEXTS = same('\ufeff"a", \\N\r\n', '', ' 😀 日本語 ');
const BYTES = [
  [Buffer.from([0, 255]), '00FF'],
  [Buffer.alloc(0), ''],
];
const FLOATS = [
  [Math.fround(0.1), '0.1'],
  [Math.fround(3.4028234e38), '3.4028235e+38'],
  [2 ** -149, '1e-45'],
];
const DOUBLES = [
  [0.1 + 0.2, '0.30000000000000004'],
  [Number.MAX_VALUE, '1.7976931348623157e308'],
  [5e-324, '5e-324'],
];
const SEVEN_DIGITS = [
  ['9999-12-31 23:59:59.9999999', '9999-12-31 23:59:59.999999'],
  ['0001-01-01 00:00:00.0000000', '0001-01-01 00:00:00'],
];

/** `[the catalog's type, physicalType, ...[what the server sends by its manual, the text in the warehouse]]` each. */
const TYPES = {
  mssql: [
    [['bit'], 'boolean', [true, 'true'], [false, 'false']],
    [['tinyint'], 'utinyint', ...same('255')],
    [['bigint'], 'bigint', ...same('-9223372036854775808', '9007199254740993')],
    [['decimal', 17, 38, 20], 'decimal(38,20)', ...same(NINES, `500.${'0'.repeat(20)}`)],
    [['money'], 'decimal(19,4)', ...same('-922337203685477.5808')],
    [['smallmoney'], 'decimal(10,4)', ...same('214748.3647')],
    [['real'], 'float', ...FLOATS],
    [['float'], 'double', ...DOUBLES],
    [['nvarchar', 40], 'varchar', ...TEXTS],
    [['varbinary', -1], 'blob', ...BYTES],
    [['date'], 'date', ...same('0001-01-01', '9999-12-31')],
    [['time', 5, 16, 7], 'time', ['23:59:59.9999999', '23:59:59.999999']],
    [['datetime'], 'timestamp', ...same('1753-01-01 00:00:00.003', '9999-12-31 23:59:59.997')],
    [['datetime2', 8, 27, 7], 'timestamp', ...SEVEN_DIGITS],
    [
      ['datetimeoffset', 10, 34, 7],
      'timestamptz',
      ['2026-03-29 02:30:00.1234567+14:00', '2026-03-28 12:30:00.123456+00'],
      ['9999-12-31 23:59:59.9999999+00:00', '9999-12-31 23:59:59.999999+00'],
    ],
    [['uniqueidentifier'], 'uuid', ...same('6f9619ff-8b86-d011-b42d-00c04fc964ff')],
    [['timestamp', 8], 'bigint', ...same('2001')],
    [['vector', 16], 'varchar', ...same('[1.0000000e+000,-2.5000000e-001]')],
    [['hierarchyid', 892], 'varchar', ...same('/1/3.1/')],
  ],
  oracle: [
    [['NUMBER', 18, 0], 'bigint', ...same('-999999999999999999')],
    [['NUMBER', 38, 0], 'decimal(38,0)', ...same('9'.repeat(38))],
    [['NUMBER', 38, 20], 'decimal(38,20)', ...same(NINES), ['-.5', `-0.5${'0'.repeat(19)}`]],
    [['NUMBER', 5, -2], 'decimal(7,0)', ...same('9999900')],
    [['NUMBER', 2, 5], 'decimal(5,5)', ['.00099', '.00099']],
    [
      ['NUMBER', 0, -127],
      'decimal(38,10)',
      ['9007199254740993', '9007199254740993.0000000000'],
      ['.1', '0.1000000000'],
    ],
    [['NUMBER', 0, -127], 'varchar', ...same(`.${'3'.repeat(40)}`)],
    [['NUMBER', 126, -127], 'varchar', ...same('1E+125')],
    [['BINARY_FLOAT'], 'float', ...FLOATS],
    [['BINARY_DOUBLE'], 'double', ...DOUBLES, [NaN, 'NaN'], [-Infinity, '-Infinity'], [-0, '-0.0']],
    [['VARCHAR', 20], 'varchar', ...TEXTS],
    [['BLOB'], 'blob', ...BYTES],
    [['BOOLEAN'], 'boolean', [true, 'true']],
    [['DATE'], 'timestamp', ...same('9999-12-31 23:59:59'), ['4712-01-01 00:00:00 BC', '4712-01-01 (BC) 00:00:00']],
    [['TIMESTAMP', 9], 'timestamp', ['9999-12-31 23:59:59.999999999', '9999-12-31 23:59:59.999999']],
    [['TIMESTAMP_TZ', 6], 'timestamptz', ['2026-01-31 08:00:00.000001000-03:30', '2026-01-31 11:30:00.000001+00']],
    [['TIMESTAMP_LTZ', 0], 'timestamptz', ['2026-01-31 08:00:00.000000000+00:00', '2026-01-31 08:00:00+00']],
    [['INTERVAL_DS'], 'varchar', ...same('+01 02:03:04.000005')],
    [['JSON'], 'json', ...same('{"n":9007199254740993}')],
  ],
  hana: [
    [['BOOLEAN'], 'boolean', [1, 'true'], [0, 'false']],
    [['TINYINT'], 'utinyint', ...same('255')],
    [['BIGINT'], 'bigint', ...same('9223372036854775807')],
    [['DECIMAL', 38, 20], 'decimal(38,20)', ...same(NINES)],
    [['DECIMAL', 34], 'decimal(38,10)', ['1.5E+3', '1500.0000000000']],
    [['SMALLDECIMAL', 16], 'varchar', ...same('1E-369')],
    [['REAL'], 'float', ...FLOATS],
    [['DOUBLE'], 'double', ...DOUBLES],
    [['NVARCHAR', 20], 'varchar', ...TEXTS],
    [['NCLOB'], 'varchar', ...TEXTS.map(([nclob]) => [{ nclob }, nclob])],
    [['TEXT'], 'varchar', [{ nclob: 'é' }, 'é']],
    [['VARBINARY', 16], 'blob', ...BYTES],
    [['BLOB'], 'blob', ...BYTES.map(([blob, hex]) => [{ blob }, hex])],
    [['DATE'], 'date', ...same('9999-12-31'), ['', null], ['0000-00-00', null]],
    [['TIME'], 'time', ...same('23:59:59', '24:00:00')],
    [['SECONDDATE'], 'timestamp', ...same('0001-01-01 00:00:00')],
    [['TIMESTAMP'], 'timestamp', ...SEVEN_DIGITS],
  ],
};

const propertiesOf = (shop) => parse(shop.read('contracts/shop/orders.odcs.yaml')).schema[0].properties;

function asText({ name, physicalType }) {
  if (physicalType === 'blob') return `hex(${name})`;
  return physicalType === 'double' ? `to_json(${name})::VARCHAR` : `${name}::VARCHAR`;
}

describe.each(Object.keys(TYPES))('%s', (engine) => {
  test('each type gets its contract, and what the server sends for it arrives exactly', async () => {
    vi.stubEnv('TZ', 'Asia/Kathmandu');
    onTestFinished(() => vi.unstubAllEnvs());
    const cases = Object.fromEntries(TYPES[engine].map((entry, index) => [`C${index}`, entry]));
    const ids = [0, 1, 2, 3, 4, 5, 6];
    const { url } = await ordersIn(engine, {
      columns: Object.fromEntries(Object.entries(cases).map(([name, [type]]) => [name, type])),
      rows: (names) =>
        ids.map((id) => names.map((name) => (name === 'ID' ? String(id) : (cases[name][id + 2]?.[0] ?? null)))),
    });
    const shop = project({ url });
    expect((await shop.bootstrap()).flatMap(({ problems }) => problems)).toEqual([]);
    expect((await shop.ingest()).problems).toEqual([]);

    const columns = propertiesOf(shop).slice(1);
    const rows = await shop.sql(
      `SELECT json_array(${columns.map(asText)})::VARCHAR FROM das_shop.orders__current ORDER BY id`,
    );
    expect(columns.map(({ physicalType }, at) => [physicalType, rows.map(([json]) => JSON.parse(json)[at])])).toEqual(
      TYPES[engine].map(([, type, ...pairs]) => [type, ids.map((id) => pairs[id]?.[1] ?? null)]),
    );
  });
});

test('a key with seven fraction digits is text, so that no two keys become one', async () => {
  const keys = ['2026-01-31 08:00:00.0000001', '2026-01-31 08:00:00.0000002'];
  const { url } = await ordersIn('mssql', {
    columns: { ID: ['datetime2', 8, 27, 7] },
    rows: () => keys.map((key) => [key]),
  });
  const shop = project({ url });
  await shop.bootstrap();
  await shop.ingest();
  expect((await shop.sql('SELECT id FROM das_shop.orders__current ORDER BY id')).flat()).toEqual(keys);
});

test('bootstrap gives keys, references and comments, offers no table twice, and names what it leaves out', async () => {
  const { url, statements } = await ordersIn('oracle', {
    columns: { PARENT: ['NUMBER', 9, 0], SCAN: ['BFILE'] },
    tables: [
      ['ERP', 'ORDERS', '1', '1', null, null],
      ['ERP', 'ALIAS', '1', '1', 'ERP', 'ORDERS'],
      ['ERP', 'LEDGER', '1', '1', 'GL', 'LINES'],
      ['ERP', 'PACKAGE', '1', '1', 'GL', 'POSTING'],
      ['GL', 'LINES', '0', '0', null, null],
    ],
    indexes: [
      ['MAY_BE_NULL', 'PARENT', '1'],
      ['REPEATS', 'ID', '0'],
      ['REPEATS', 'PARENT', '0'],
      ['UNIQUE', 'ID', '1'],
    ],
    references: [['FK', 'PARENT', 'ERP', 'ORDERS', 'ID']],
  });
  const shop = project({ url });
  const found = await shop.bootstrap();
  expect(found.map(({ name }) => name).sort()).toEqual(['LEDGER', 'ORDERS']);
  expect(found[0].notices).toEqual([expect.stringContaining('SCAN is left out')]);
  expect(statements.join()).toContain("c.owner = 'GL' AND c.table_name = 'LINES'");
  expect(propertiesOf(shop)).toMatchObject([
    { name: 'id', primaryKey: true, description: 'About ID' },
    { name: 'parent' },
  ]);
  expect(shop.read('contracts/shop/orders.odcs.yaml')).toMatch(/What was ordered.*relationships/s);
});

test('Oracle tells an empty LOB from NULL, though the driver gives NULL for both', async () => {
  const { url, statements } = await ordersIn('oracle', {
    columns: { NOTE: ['CLOB'], SCAN: ['BLOB'] },
    rows: () => [
      ['1', null, null, '00'],
      ['2', null, null, '10'],
      ['3', 'a', null, '11'],
    ],
  });
  const shop = project({ url });
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT note, hex(scan) FROM das_shop.orders__current ORDER BY id')).toEqual([
    [null, null],
    ['', null],
    ['a', ''],
  ]);
  expect(statements.join()).toMatch(/"SCAN", CASE WHEN "NOTE" IS NULL .* CASE WHEN "SCAN" IS NULL .* END FROM "ERP"/);
});

test.each([
  ['mssql', ['json', -1]],
  ['oracle', ['JSON']],
])('%s bootstrap excludes the members of JSON that are named like a secret', async (engine, type) => {
  const row = { ID: '1', OPTIONS: '{"mail":{"host":"a","password":"hunter2"}}' };
  const { url } = await ordersIn(engine, {
    columns: { OPTIONS: type },
    rows: (names) => [names.map((name) => row[name])],
  });
  const shop = project({ url });
  await shop.bootstrap();
  expect((await shop.ingest()).problems).toEqual([]);
  expect(await shop.sql('SELECT options::VARCHAR FROM das_shop.orders__current')).toEqual([['{"mail":{"host":"a"}}']]);
});
