import { expect, test } from 'vitest';
import { columnOf, judge } from './support/values.js';

const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';

test.each([
  ['integer', { minimum: 1 }, ['1'], ['0'], 'is below the minimum of 1'],
  ['integer', { minimum: 1, exclusiveMinimum: true }, ['2'], ['1'], 'is not above 1'],
  [
    'bigint',
    { maximum: 9007199254740992n },
    ['9007199254740992'],
    ['9007199254740993'],
    'is above the maximum of 9007199254740992',
  ],
  ['decimal(12,2)', { exclusiveMaximum: 1e-7 }, ['0'], ['0.01'], 'is not below 1e-7'],
  ['decimal(12,2)', { multipleOf: 0.05 }, ['-0.15', '0'], ['0.12'], 'is not a multiple of 0.05'],
  ['double', { multipleOf: 0.1 }, ['0.3', '1e25'], ['0.35', '1e-30', 'NaN'], 'is not a multiple of 0.1'],
  ['float', { multipleOf: 0.1 }, ['0.3'], ['0.35'], 'is not a multiple of 0.1'],
  ['double', { minimum: 0 }, ['-0', 'Infinity'], ['-5e-324', 'NaN'], 'is below the minimum of 0'],
  ['float', { maximum: 0.1 }, ['0.1'], ['0.10001', 'NaN'], 'is above the maximum of 0.1'],
  ['float', { minimum: -1e39 }, ['-3e38'], ['NaN'], 'is below the minimum of -1e+39'],
  ['bigint', { format: 'u8' }, ['0', '255'], ['-1', '256'], 'does not fit u8'],
  ['hugeint', { format: 'u128' }, ['1e38'], ['-1'], 'does not fit u128'],
  ['date', { minimum: '2024-01-02 10:00' }, ['2024-01-03'], ['2024-01-02'], 'is below the minimum of 2024-01-02 10:00'],
  ['time', { maximum: '17:00' }, ['17:00:00'], ['17:00:01'], 'is above the maximum of 17:00'],
  [
    'timestamp',
    { maximum: '2024-01-02T10:00+02:00' },
    ['2024-01-02 08:00'],
    ['2024-01-02 08:01'],
    'is above the maximum',
  ],
  [
    'timestamptz',
    { minimum: '2024-01-02', defaultTimezone: 'Asia/Tokyo' },
    ['2024-01-02 00:00'],
    ['2024-01-01 14:59Z'],
    'is below the minimum',
  ],
  [
    'timestamp_ns',
    { minimum: '0001-01-01', maximum: '2024-01-02' },
    ['2024-01-02'],
    ['2024-01-02 00:00:00.000000001'],
    'is above the maximum',
  ],
  ['varchar', { minLength: 2 }, ['ab'], ['😀'], 'is shorter than 2 characters'],
  ['varchar', { maxLength: 1 }, ['😀'], ['ab'], 'is longer than 1 characters'],
  ['blob', { maxLength: 1 }, ['\\xff'], ['\\x0000'], 'is longer than 1 bytes'],
  ['varchar', { pattern: "^it's \\u00e9$" }, ["it's é"], ['its é'], "does not match ^it's \\u00e9$"],
  ['varchar', { pattern: '\\\\u0041' }, ['x\\u0041x'], ['A'], 'does not match'],
  ['varchar', { pattern: "'\\) OR true --" }, ["') OR true --"], ['a'], 'does not match'],
  ['varchar', { format: 'uuid' }, [UUID], [`${UUID}0`], 'is not in the format uuid'],
  ['varchar', { format: 'email' }, ['a@example.com'], ['a', 'a b@example.com'], 'is not in the format email'],
  ['varchar', { format: 'uri' }, ['urn:a'], ['/a'], 'is not in the format uri'],
  ['varchar', { format: 'ipv4' }, ['192.0.2.255'], ['192.0.2.256', '192.0.2'], 'is not in the format ipv4'],
  ['integer[]', { minItems: 1 }, ['[null]'], ['[]'], 'has fewer than 1 items'],
  ['json', { maxItems: 1 }, ['[[1,2]]'], ['[1,2]'], 'has more than 1 items'],
  ['integer[]', { uniqueItems: true }, ['[1,2,null]'], ['[1,1.0]', '[null,null]'], 'repeats an item'],
  [
    'json',
    { uniqueItems: true },
    ['[1,"1"]', '[12345678901234567.1,12345678901234567.2]'],
    ['[{"a":1,"b":2},{"b":2,"a":1}]'],
    'repeats an item',
  ],
  ['json', { minProperties: 1 }, ['{"a":1}'], ['{}'], 'has fewer than 1 properties'],
  ['json', { maxProperties: 1 }, ['{"a":1}'], ['{"a":1,"b":2}'], 'has more than 1 properties'],
  ['json', { required: ["it's"] }, [`{"it's":null}`], ['{"a":1}', '[]'], "lacks one of it's"],
])('%s with %o', async (type, logicalTypeOptions, kept, broken, reason) => {
  const judged = await judge({ type, logicalTypeOptions }, [null, ...kept, ...broken]);
  expect(judged.map(({ reasons }) => reasons)).toEqual([
    [],
    ...kept.map(() => []),
    ...broken.map(() => [expect.stringContaining(reason)]),
  ]);
});

test("the options of a list's items hold for each item", async () => {
  const column = {
    type: 'array',
    logicalType: 'array',
    items: { logicalType: 'integer', logicalTypeOptions: { minimum: 0 } },
  };
  const judged = await judge(column, ['[0,null]', '[]', null, '[1,-1]']);
  expect(judged.map(({ reasons }) => reasons)).toEqual([[], [], [], ['has an item that is below the minimum of 0']]);
});

test.each([
  ['integer', { minimum: '1) OR (true' }, 'does not suit'],
  ['time', { minimum: '25:99' }, 'does not suit'],
  ['timestamp', { maximum: '2024-01-02 25:00' }, 'does not suit'],
  ['timestamptz', { defaultTimezone: '+02:00' }, 'is an offset'],
  ['timestamptz', { defaultTimezone: "Europe/Berlin'" }, 'time zone'],
])('%s with %o is a bad contract', (type, logicalTypeOptions, message) => {
  expect(() => columnOf({ type, logicalTypeOptions })).toThrow(message);
});
