import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TYPE_NAMES } from '../src/model/column-type.ts';
import { rowHash } from '../src/promote/row-hash.ts';
import { EVERYWHERE, inBerlin, lossy, ONLY_IN, spelled } from './support/conversions.js';
import { columnOf, judge, outcomes, VIOLATION } from './support/values.js';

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
