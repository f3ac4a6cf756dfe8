import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TYPE_NAMES } from '../src/model/column-type.ts';
import { rowHash } from '../src/promote/row-hash.ts';
import { columnOf, judge, outcomes, VIOLATION } from './support/values.js';

const lossy = (type) => ({ type, das: { allow_lossy: true } });
const spelled = (type, format) => ({ type, das: { format } });
const inBerlin = (das) => ({ type: 'timestamptz', logicalTypeOptions: { defaultTimezone: 'Europe/Berlin' }, das });
const at = (type, path) => ({ type, physicalName: 'doc', das: { path } });
const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const NO_NUMBERS = [
  '0x10',
  '0b1',
  '1_000',
  '1,000',
  '1 000',
  '1e',
  'e5',
  '.',
  '-',
  '--1',
  '1-',
  '١٢',
  '12abc',
  '$5',
  'true',
  '1\n',
];
const NO_MOMENTS = [
  'epoch',
  'now',
  '31-12-24',
  '24-12-31',
  '2024-1-2',
  '2024/01/02',
  '20240102',
  '2023-02-29',
  '2024-13-01',
  '0000-00-00',
  '0000-01-01',
  '2024-01-02x',
  '2024-01-02 24:30:00',
  '2024-01-02 23:59:60',
  '2024-01-02 10:00:00 PM',
  '2024-01-02 10:00:00 Europe/Berlin',
  '2024-01-02 10:00:00+99',
];

/** A column, the texts that it takes with their values, and the texts that it refuses. */
const EVERYWHERE = [
  [
    'integer',
    {
      12: '12',
      '+7': '7',
      '007': '7',
      '-0': '0',
      '12.0': '12',
      '1.25E+3': '1250',
      '0.000001e6': '1',
      '1e0003': '1000',
      '-2147483648': '-2147483648',
    },
    ['1.5', '1e-1', '2147483648', '1e400', 'NaN', ...NO_NUMBERS],
  ],
  ['utinyint', { 255: '255', '-0': '0', '-0.0': '0' }, ['256', '-1']],
  [
    'bigint',
    { '9007199254740993': '9007199254740993', '9.007199254740993e15': '9007199254740993' },
    ['9223372036854775808'],
  ],
  [
    'decimal(12,2)',
    { '1.2505E+03': '1250.50', '.5': '0.50', '5.': '5.00', '1.500000': '1.50', '-0.00': '0.00' },
    ['1.005', '1e-3', '10000000000', 'NaN', 'Infinity', ...NO_NUMBERS],
  ],
  [
    'double',
    {
      0.1: '0.1',
      '0.10000000000000001': '0.1',
      '1e308': '1e+308',
      '5e-324': '5e-324',
      '-0': '-0.0',
      NaN: 'nan',
      '-Infinity': '-inf',
    },
    ['1e400', '1e-400', '9007199254740993', '0.12345678901234567890', 'inf', ...NO_NUMBERS],
  ],
  [
    'float',
    { 0.1: '0.1', '3.4028235e+38': '3.4028235e+38', 16777216: '16777216.0' },
    ['1e39', '1e-50', '16777217', '0.123456789', ...NO_NUMBERS],
  ],
  [lossy('integer'), { 1.5: '2', '-2.5': '-3', '4e-1': '0' }, ['2147483647.5', '0x10']],
  [lossy('decimal(4,2)'), { 1.005: '1.01', '1e-999': '0.00' }, ['99.995', '100']],
  [lossy('double'), { '9007199254740993': '9007199254740992.0', '1e-400': '0.0' }, ['1e400']],
  [
    { type: 'decimal(12,2)', das: { decimal_mark: ',' } },
    { '1.234,50': '1234.50', '17,5': '17.50', '1 234,5': '1234.50', 1.234: '1234.00', '-,5': '-0.50' },
    ['1.5', '1,234.50', '12.34,5', '0.123', '1,005', ',', '1,2,3'],
  ],
  [
    { type: 'decimal(12,3)', das: { decimal_mark: ',', path: 'v.a' } },
    { '{"a":"1.234,5"}': '1234.500' },
    ['{"a":1.234}'],
  ],
  [{ type: 'decimal(12,3)[]', das: { decimal_mark: ',' } }, { '["1,5", 2]': '[1.500, 2.000]' }, ['[1.234]']],
  [
    { type: 'double', das: { decimal_mark: '.' } },
    { '1,234.5': '1234.5', "1'234'567": '1234567.0', NaN: 'nan' },
    ['1,5', '1.234,5', '1,23,456'],
  ],
  [
    'boolean',
    { TRUE: 'true', t: 'true', Yes: 'true', 1: 'true', f: 'false', N: 'false', 0: 'false' },
    ['3', '-1', 'on', '1.0', 'tru', 'yeſ'],
  ],
  ['varchar(2)', { ab: 'ab', '😀é': '😀é' }, ['abc']],
  ['varchar', { '007': '007', NULL: 'NULL', 'a\0b': 'a\0b', "it's": "it's" }, []],
  [
    'date',
    {
      '2024-02-29': '2024-02-29',
      '0001-01-01': '0001-01-01',
      '9999-12-31': '9999-12-31',
      '2024-01-02T00:00:00.000Z': '2024-01-02',
    },
    ['2024-01-02 10:00:00', '2024-01-02 00:00:00+02:00', ...NO_MOMENTS],
  ],
  [lossy('date'), { '2024-01-02 23:30:00-05:00': '2024-01-02', '2024-01-02 23:30+02': '2024-01-02' }, NO_MOMENTS],
  [
    'time',
    { '10:00': '10:00:00', '9:05:01': '09:05:01', '24:00:00': '24:00:00', '10:00:00.1234560': '10:00:00.123456' },
    ['10:00:00 PM', '10:00:00+02', '25:00', '10:60', '10', '10:00:00.1234567', '2024-01-02 10:00:00'],
  ],
  [lossy('time'), { '23:59:59.9999999': '23:59:59.999999' }, ['10:00:00+02']],
  [
    'timestamp',
    {
      '2024-01-02': '2024-01-02 00:00:00',
      '2024-01-02T10:00': '2024-01-02 10:00:00',
      '2024-01-02T10:00Z': '2024-01-02 10:00:00',
      '2024-01-02 10:00:00 UTC': '2024-01-02 10:00:00',
      '0001-01-01 00:00:00.0000000': '0001-01-01 00:00:00',
    },
    ['2024-01-02 10:00:00+02:00', '2024-01-02 10:00:00.1234567', ...NO_MOMENTS],
  ],
  [
    lossy('timestamp'),
    { '9999-12-31 23:59:59.9999999': '9999-12-31 23:59:59.999999', '2024-01-02 10:00:00+02:00': '2024-01-02 08:00:00' },
    NO_MOMENTS,
  ],
  [
    'timestamp_ns',
    { '1969-12-31 23:59:59.999999999': '1969-12-31 23:59:59.999999999' },
    ['0001-01-01', '9999-12-31', '2024-01-02 10:00:00.1234567891', '2024-01-02 10:00:00+02', ...NO_MOMENTS],
  ],
  [
    'timestamptz',
    {
      '2024-01-02T10:00:00+05:30': '2024-01-02 04:30:00+00',
      '2024-01-02T10:00+02:00': '2024-01-02 08:00:00+00',
      '2024-01-02T10:00Z': '2024-01-02 10:00:00+00',
      '2024-01-02 10:00:00 -0030': '2024-01-02 10:30:00+00',
      '1890-01-01 00:00:00+05:21:10': '1889-12-31 18:38:50+00',
      '1500-03-01 00:00:00Z': '1500-03-01 00:00:00+00',
    },
    ['2024-01-02 10:00:00', '2024-01-02', ...NO_MOMENTS],
  ],
  [
    inBerlin(),
    {
      '2024-07-01 12:00': '2024-07-01 10:00:00+00',
      '2024-01-01': '2023-12-31 23:00:00+00',
      '2024-10-27 02:30:00': '2024-10-27 01:30:00+00',
      '2024-07-01 12:00:00Z': '2024-07-01 12:00:00+00',
    },
    ['2024-03-31 02:30:00', ...NO_MOMENTS],
  ],
  [
    spelled('date', ['dd.MM.yyyy', '%d %b %y']),
    { '1.2.2024': '2024-02-01', '31 dec 69': '1969-12-31', '1 Jan 68': '2068-01-01', '2024-02-01': '2024-02-01' },
    ['1.2.24', '31.2.2024', '1.2.2024 10:00', '1.1.0000', '1 Foo 24'],
  ],
  [spelled('date', 'yyyyMMdd'), { 20240102: '2024-01-02' }, ['2024012', '00000000']],
  [spelled('date', "dd''MM''yyyy"), { "01'02'2024": '2024-02-01' }, ['01022024']],
  [spelled('time', 'h:mm:ss a'), { '10:00:00 PM': '22:00:00', '12:00:00 am': '00:00:00' }, ['13:00:00 PM']],
  [
    spelled('timestamp', 'M/d/yyyy HH:mm:ss.SSS'),
    { '1/2/2024 10:00:00.5': '2024-01-02 10:00:00.5' },
    ['1/2/2024 10:00:00.1234567'],
  ],
  [
    spelled('timestamp', 'dd.MM.yyyy HH:mmXXX'),
    { '02.01.2024 10:00+00:00': '2024-01-02 10:00:00' },
    ['02.01.2024 10:00+02:00'],
  ],
  [
    spelled('timestamptz', 'dd.MM.yyyy HH:mmXXX'),
    { '02.01.2024 10:00+02:00': '2024-01-02 08:00:00+00', '02.01.2024 10:00Z': '2024-01-02 10:00:00+00' },
    ['02.01.2024 10:00'],
  ],
  [
    inBerlin({ format: ["yyyy-MM-dd'T'HH:mm:ss'Z'", 'dd.MM.yyyy HH:mm'] }),
    { '2024-01-02T10:00:00Z': '2024-01-02 10:00:00+00', '02.01.2024 10:00': '2024-01-02 09:00:00+00' },
    [],
  ],
  [
    'uuid',
    { [UUID.toUpperCase()]: UUID, [`{${UUID}}`]: UUID, [UUID.replaceAll('-', '')]: UUID },
    [`{${UUID}`, `${UUID}}`, UUID.slice(1), `-${UUID}`],
  ],
  [
    'blob',
    { '\\x00ff': '\\x00\\xFF', '\\x': '', 'aGk=': 'hi', 'aA==': 'h', aGV5: 'hey' },
    ['\\x0', '\\xzz', 'aGk', 'aB==', 'a===', 'é', '===='],
  ],
  [
    'json',
    {
      '{"b": 12345678901234567.89}': '{"b": 12345678901234567.89}',
      '1e999': '1e999',
      null: 'null',
      '["NaN,]\\"inf"]': '["NaN,]\\"inf"]',
    },
    [
      '[1,]',
      '{"a":1,\n}',
      'NaN',
      '[-Infinity]',
      '["\\\\",nan]',
      "{'a':1}",
      '{a:1}',
      '01',
      '1 2',
      '[1] // c',
      '"\\ud800"',
      '"a\tb"',
      'abc',
    ],
  ],
  [
    'decimal(20,2)[]',
    { '[12345678901234567.89, null, "1.5"]': '[12345678901234567.89, NULL, 1.50]', '[]': '[]' },
    ['[1.005]', '[[1]]', '[{}]', '[true]', '[1,]', '{1,2}', '1', 'null', '[""]'],
  ],
  ['varchar[]', { '["a1", 0.0000001, null, "", " b"]': "[a1, 0.0000001, NULL, '', ' b']" }, ['[NaN]', '"a"']],
  [spelled('date[]', 'dd.MM.yyyy'), { '["1.2.2024"]': '[2024-02-01]' }, ['["epoch"]']],
  ['json[]', { '["{\\"a\\": 1.10}", null]': '[{"a": 1.10}, NULL]' }, ['["[1,]"]']],
  [
    { type: 'integer', das: { null_values: ['n/a', -1, "it's"] } },
    { 'n/a': null, '-1': null, "it's": null, '-10': '-10' },
    ['N/A'],
  ],
  [
    at('decimal(20,2)', 'a.b[1]'),
    {
      '{"a":{"b":[0,12345678901234567.89]}}': '12345678901234567.89',
      '{"a":{"b":{"1":"2"}}}': '2.00',
      '{"a":null}': null,
      '{"a":{"b":[0,null]}}': null,
    },
    ['{"a":{"b":[0,[]]}}', '{"a":', '{"a":{"b":[0,1,]}}'],
  ],
  [
    at('varchar', 'a'),
    {
      '{"a":0.0000001}': '0.0000001',
      '{"a":"|x\\"1|"}': '|x"1|',
      '{"a":"null"}': 'null',
      '{"a":{"n":1.10,"s":"1|"}}': '{"n":1.10,"s":"1|"}',
      '{"\\u0061":true}': 'true',
    },
    [],
  ],
  [
    at('json', 'years.2024'),
    { '{"years":{"2024":[1.10,"1.10",{"":""}]}}': '[1.10,"1.10",{"":""}]', '{"years":{}}': null },
    [],
  ],
  [at('integer[]', `"it's.a/b~*"`), { '{"it\'s.a/b~*":[1,2]}': '[1, 2]' }, []],
];

const ONLY_IN = {
  text: [
    ['integer', { ' 1\t': '1', '\u00a01': '1', '': null, '  ': null }, []],
    ['varchar', { ' a b ': 'a b', '': null, 'a\u00a0b': 'a\u00a0b', '\na\n': '\na\n' }, []],
    [{ type: 'varchar', das: { trim: false } }, { ' a ': ' a ', ' ': ' ', '': null }, []],
    [
      { type: 'date', das: { null_values: '0000-00-00' } },
      { ' 0000-00-00 ': null },
      ['infinity', '0044-03-15 BC', '12345-01-01'],
    ],
    [{ type: 'varchar', required: true, das: { null_values: '-' } }, { a: 'a' }, ['', ' ', '-', null]],
  ],
  sql: [
    ['integer', {}, ['', ' 1']],
    [{ type: 'varchar', required: true }, { ' a ': ' a ', '': '' }, [null]],
    [{ type: 'varchar', das: { trim: true } }, { ' a ': 'a', ' ': '' }, []],
    [
      'date',
      { infinity: 'infinity', '0044-03-15 BC': '0044-03-15 (BC)', '5874897-12-31': '5874897-12-31' },
      ['9999999-12-31'],
    ],
    ['timestamp', { '-infinity': '-infinity', '0044-03-15 10:00:00.5 BC': '0044-03-15 (BC) 10:00:00.5' }, []],
    ['timestamp_ns', { infinity: 'infinity' }, ['0044-03-15 10:00:00 BC']],
    ['timestamptz', { '0044-03-15 10:00:00+00 BC': '0044-03-15 (BC) 10:00:00+00' }, []],
  ],
};

describe.each(['text', 'sql'])('under the %s encoding', (encoding) => {
  test.each([...EVERYWHERE, ...ONLY_IN[encoding]])('%j is exact or a violation', async (column, taken, refused) => {
    const expected = [...Object.entries(taken), ...refused.map((text) => [text, VIOLATION])];
    const texts = expected.map(([text]) => text);
    expect(await outcomes(column, texts, encoding)).toEqual(expected);
  });
});

test('no text makes a conversion throw, and none but an empty one becomes NULL', async () => {
  const known = EVERYWHERE.flatMap(([, taken, refused]) => [...Object.keys(taken), ...refused]);
  const splice = fc
    .tuple(fc.constantFrom(...known), fc.nat(30), fc.nat(2), fc.constantFrom(...'09.-e:"\\[,\0é', '9'.repeat(400), ''))
    .map(([text, start, cut, piece]) => text.slice(0, start) + piece + text.slice(start + cut));
  const texts = [...known, ...fc.sample(splice, { seed: 1, numRuns: 2500 })].filter(
    (text) => text.isWellFormed() && text.trim(),
  );
  const scalars = TYPE_NAMES.map((name) => name.replace('p,s', '38,10'));
  const columns = [...scalars, ...scalars.map(lossy), inBerlin({ format: 'd.M.yyyy' }), 'timestamp_ns[]', 'blob[]'];
  for (const [index, column] of columns.entries()) {
    const judged = await judge(column, texts, index % 2 ? 'text' : 'sql', 'v IS NULL');
    expect(texts.filter((_, row) => judged[row].value !== judged[row].reasons.length > 0)).toEqual([]);
  }
});

test('the furthest dates of a database make no conversion, bound or hash throw', async () => {
  const days = ['294247-01-10', '294276-12-31', '5874897-12-31', '9999999-01-01'];
  const texts = [...days, '290309-12-22'].flatMap((day) =>
    ['', ' 04:00:54', ' 04:00:54-15', ' 00:00:00+15'].flatMap((time) => [day + time, `${day}${time} BC`]),
  );
  for (const type of ['date', 'timestamp', 'timestamp_ns', 'timestamptz']) {
    const column = {
      ...lossy(type),
      logicalTypeOptions: { minimum: '2000-01-01', maximum: '2100-01-01', defaultTimezone: 'America/New_York' },
    };
    const judged = await judge(column, texts, 'sql', rowHash([columnOf(column)]));
    expect(judged.map(({ reasons }) => reasons.length)).toEqual(texts.map(() => 1));
  }
});

test.each(['dd.MM', 'yyyy-mm-dd', 'yyyy-MM-dd hh:mm', 'dd.MM.yyyy dd', '%Y-%m-%Q'])(
  '%s is refused as a date pattern',
  (format) => {
    expect(() => columnOf(spelled('timestamp', format))).toThrow('is not a whole date pattern');
  },
);

test.each(['HH:mmXXX', 'dd.MM.yyyy HH:mm'])('%s is refused for a time, which would drop a part of it', (format) => {
  expect(() => columnOf(spelled('time', format))).toThrow('is not a whole date pattern');
});
