import fc from 'fast-check';
import { BSON, Decimal128 } from 'mongodb';
import { expect, test } from 'vitest';
import { writeDocument } from '../src/sources/mongo/extended-json.ts';
import { ByteBuffer } from '../src/sources/records/byte-buffer.ts';

function written(value) {
  const out = new ByteBuffer();
  writeDocument(out, Buffer.from(BSON.serialize({ value })));
  return JSON.parse(out.written).value;
}

const check = (values, expected) =>
  fc.assert(
    fc.property(values, (value) => void expect(written(value)).toEqual(expected(value))),
    { seed: 5, numRuns: 2000 },
  );

test('a decimal is spelled as the driver spells it', () => {
  const coefficient = fc.oneof(fc.bigInt(0n, 99_999n), fc.bigInt(0n, 2n ** 54n), fc.bigInt(0n, 10n ** 34n - 1n));
  const spelled = fc
    .tuple(fc.constantFrom('', '-'), coefficient, fc.integer({ min: -9, max: 2 }))
    .map(([sign, digits, exponent]) => `${sign}${digits}E${exponent}`);
  const decimals = fc.oneof(spelled, fc.constantFrom('NaN', '-Infinity', '-0.00')).map(Decimal128.fromString);
  check(decimals, (value) => ({ $numberDecimal: value.toString() }));
});

test('a date from 1970 to 9999 is in ISO form', () => {
  const dates = fc.date({ min: new Date(0), max: new Date('9999-12-31T23:59:59.999Z'), noInvalidDate: true });
  check(dates, (value) => ({ $date: value.toISOString() }));
});

test('text and nesting come back whole', () => {
  const text = fc.string({ unit: 'binary' });
  check(
    fc.array(
      fc.dictionary(
        text.filter((name) => !name.includes('\0') && name !== '__proto__'),
        text,
        { noNullPrototype: true },
      ),
    ),
    (value) => value,
  );
});
