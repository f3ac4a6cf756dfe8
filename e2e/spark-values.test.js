import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { parseType } from '../src/model/column-type.ts';
import { identifier } from '../src/model/sql.ts';
import { typedValue } from '../src/promote/convert.ts';
import { rowHash } from '../src/promote/row-hash.ts';
import { EVERYWHERE, ONLY_IN } from '../test/support/conversions.js';
import { LONG_RUNS } from './support/spark.js';
import { bothEngines } from './support/spark-values.js';

const engines = await bothEngines();
afterAll(engines.close);

async function expectAlike(cases) {
  const { duckdb, spark } = await engines.judge(cases);
  expect(duckdb).toHaveLength(cases.flatMap(({ texts }) => texts).length);
  expect(spark).toEqual(duckdb);
}

/** Spark has no such dates, and refuses them. */
const isFar = (text) => /infinity|BC|^\d{5,}-/.test(text);
const casesOf = (table, encoding) =>
  table.map(([column, taken, refused]) => ({
    column,
    encoding,
    texts: [...Object.keys(taken), ...refused].filter((text) => encoding !== 'sql' || !isFar(text)),
  }));

describe.skipIf(!LONG_RUNS)('with DAS_TEST_SPARK=all, as they take minutes', () => {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 5, numRuns });

  test('every awkward value has the same text, value and verdict on both engines', () =>
    expectAlike([...casesOf([...EVERYWHERE, ...ONLY_IN.text], 'text'), ...casesOf(ONLY_IN.sql, 'sql')]));

  test('the pinned rows have their hashes, but for those that Spark has no type for', async () => {
    const { vectors } = JSON.parse(readFileSync(new URL('../test/row-hash-vectors.json', import.meta.url), 'utf8'));
    const isHeld = ([, type, value]) =>
      !type.includes('struct') &&
      !/\[\]\[\]/.test(type) &&
      !(/date|time/.test(type) && isFar(value)) &&
      !/^-?\d{39}$/.test(type === 'hugeint' && value);
    // One query for each set of columns, over a JSON list of each row's texts.
    const shapes = new Map();
    for (const { row, hash } of vectors.filter(({ row }) => row.every(isHeld))) {
      const shape = JSON.stringify(row.map(([name, type]) => [name, type]));
      const texts = row.map(([, , value]) => (Array.isArray(value) ? JSON.stringify(value) : value));
      shapes.set(shape, [...(shapes.get(shape) ?? []), JSON.stringify([hash, ...texts])]);
    }
    const reading = { formats: [], nullValues: [], allowLossy: false };
    const queries = [...shapes.keys()].map((shape, nth) => {
      const columns = JSON.parse(shape).map(([name, type]) => ({ name, type: parseType(type), path: [], reading }));
      const values = columns.map(
        (column, index) => `${typedValue(`texts[${index + 2}]`, column, 'sql')} AS ${identifier(column.name)}`,
      );
      return `SELECT pinned, ${rowHash(columns)} AS hash FROM (SELECT texts[1] AS pinned, ${values}
      FROM (SELECT from_json(landed, '["VARCHAR"]') AS texts FROM "#incoming" WHERE nth = ${nth}))`;
    });
    const { spark } = await engines.answers([...shapes.values()], queries.join(' UNION ALL '));
    const rows = spark.map((row) => JSON.parse(row));
    expect(rows.length).toBeGreaterThanOrEqual(82);
    expect(rows.filter(({ pinned, hash }) => pinned !== hash)).toEqual([]);
  });

  test.each([
    ['date', 'infinity', 'an infinite date'],
    ['json', '{"a":1,"a":2}', 'repeats a key'],
  ])('%s %s is refused by name', async (column, text, cause) => {
    await expect(engines.judge([{ column, texts: [text], encoding: 'sql' }])).rejects.toThrow(cause);
  });

  test('damaged values', () => {
    const pieces = fc.constantFrom(...'019.-+eZT :"\\[]{},\n\0é😀', '9'.repeat(400), '');
    const damaged = ({ texts, ...rest }) => {
      const splice = fc
        .tuple(fc.constantFrom(...texts), fc.nat(35), fc.nat(2), pieces)
        .map(([text, start, cut, piece]) => text.slice(0, start) + piece + text.slice(start + cut));
      return { ...rest, texts: sample(splice, 400).filter((text) => text.isWellFormed()) };
    };
    return expectAlike(casesOf(EVERYWHERE, 'text').map(damaged));
  });

  test('random floats and JSON', () => {
    const powers = fc.integer({ min: -1074, max: 1023 }).map((power) => 2 ** power);
    const eighths = fc.integer({ min: 2 ** 20, max: 2 ** 24 }).map((whole) => whole / 8);
    const spelled = (number) =>
      fc.tuple(number, fc.nat(21)).map(([value, digits]) => (digits ? value.toPrecision(digits) : String(value)));
    const awkward = fc.string({ unit: fc.constantFrom(...'"\\|,]1aé😀ｚ\n\u001f\u007f\u2028\uffff'), maxLength: 4 });
    const json = fc
      .oneof(fc.jsonValue(), fc.dictionary(awkward, awkward))
      .map((value) => JSON.stringify(value, null, 1));
    return expectAlike([
      { column: 'double', texts: sample(spelled(fc.oneof(fc.double(), powers, eighths)), 3000) },
      { column: 'float', texts: sample(spelled(fc.oneof(fc.float(), powers, eighths)), 3000) },
      { column: 'json', texts: sample(json, 1500) },
      {
        column: { type: 'json', das: { path: 'v.a' } },
        texts: sample(
          json.map((text) => `{"a":${text}}`),
          1000,
        ),
      },
    ]);
  });

  test('limits', () => {
    const limited = (type, logicalTypeOptions, ...texts) => ({
      column: { type, logicalTypeOptions },
      texts: [null, ...texts],
    });
    const patterns = ['^a.b$', '^\\S+\\s\\w$', '\\bk\\b', '^[^[&&a]{2}$', '^\\u00e9|\\u{1F600}$'];
    const words = ['a\rb', 'a\nb', 'axb\n', 'a\vb', 'a b', 'ék', 'k', 'kk', '[&', 'éx', 'x😀'];
    return expectAlike([
      limited('decimal(4,4)', { minimum: 0.1, multipleOf: 0.05 }, '0.05', '0.12', '0.15', '-0.15'),
      limited('double', { multipleOf: 0.1, minimum: 0 }, '0.3', '1e25', '0.35', '1e-30', 'NaN', '-0', '-5e-324'),
      limited('float', { multipleOf: 0.1, maximum: 0.3, minimum: -1e39 }, '0.3', '0.35', 'Infinity'),
      limited('ubigint', { format: 'i64' }, '9223372036854775807', '9223372036854775808', '18446744073709551616'),
      limited('date', { minimum: '2024-01-02 10:00' }, '2024-01-03', '2024-01-02'),
      limited('time', { maximum: '17:00' }, '17:00:00', '17:00:00.1', '9:00'),
      limited('timestamp', { maximum: '2024-01-02T10:00+02:00' }, '2024-01-02 08:00', '2024-01-02 08:01'),
      limited(
        'timestamptz',
        { minimum: '2024-01-02', defaultTimezone: 'Asia/Tokyo' },
        '2024-01-02',
        '2024-01-01 14:59Z',
      ),
      limited(
        'timestamp_ns',
        { minimum: '0001-01-01', maximum: '2024-01-02' },
        '2024-01-02',
        '2024-01-02 00:00:00.000000001',
      ),
      limited('varchar', { minLength: 2, format: 'email' }, '😀', 'a@b', 'a\v@b', 'a @b'),
      limited('blob', { maxLength: 1 }, '\\xff', '\\x0000'),
      limited('integer[]', { uniqueItems: true, minItems: 1 }, '[]', '[1,2,null]', '[1,1.0]', '[null,null]'),
      limited('json', { uniqueItems: true, maxItems: 2 }, '[1,"1"]', '[{"a":1,"b":2},{"b":2,"a":1}]', '[1,2,3]', '{}'),
      limited('json', { required: ["it's"], maxProperties: 1 }, `{"it's":null}`, '{"a":1,"b":2}', '[]'),
      ...patterns.map((pattern) => limited('varchar', { pattern }, ...words)),
    ]);
  });

  test("services' own spellings", () => {
    const ticks = [
      '/Date(0)/',
      '/Date(-1+0130)/',
      '/Date(1700000000123-0060)/',
      '/Date(9999999999999999)/',
      '/Date(x)/',
    ];
    return expectAlike(
      ['json', 'odata'].flatMap((encoding) => [
        { column: 'timestamptz', texts: ticks, encoding },
        { column: 'time', texts: ['PT1H2M3.5S', 'PT', 'P0DT25H', 'PT5M'], encoding },
        { column: 'double', texts: ['INF', '-INF'], encoding },
        { column: 'blob', texts: ['-_8', 'aGk', 'a'], encoding },
      ]),
    );
  });

  test('a hugeint of 39 digits is refused by name', async () => {
    await expect(engines.judge([{ column: 'hugeint', texts: ['1e38'] }])).rejects.toThrow('39 digits');
  });

  test.each(['Europe/Amsterdam', 'America/Asuncion'])(
    'a time in %s is the same instant, or is refused',
    async (defaultTimezone) => {
      const column = { type: 'timestamptz', logicalTypeOptions: { defaultTimezone } };
      await expectAlike([{ column, texts: ['2010-07-01 12:00', '2010-10-31 02:30', '2010-04-10 23:30'] }]);
      for (const text of ['0001-01-01', '1900-01-01', '2030-07-01', '9999-12-31']) {
        const answers = await engines.judge([{ column, texts: [text] }]).catch((error) => error);
        if (answers instanceof Error) expect(answers.message).toContain(`other rules for ${defaultTimezone}`);
        else expect(answers.spark).toEqual(answers.duckdb);
      }
    },
  );
});
