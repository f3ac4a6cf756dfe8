import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outcomes, VIOLATION } from './support/values.js';

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns });
const ten = (power) => 10n ** BigInt(power);
const signed = (name, bits) => [name, 0, -(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
const decimal = (precision, scale) => [
  `decimal(${precision},${scale})`,
  scale,
  1n - ten(precision),
  ten(precision) - 1n,
];

const EXACT_TYPES = [
  ...[
    signed('tinyint', 8n),
    signed('smallint', 16n),
    signed('integer', 32n),
    signed('bigint', 64n),
    signed('hugeint', 128n),
  ],
  ...[
    ['utinyint', 0, 0n, 255n],
    ['ubigint', 0, 0n, 2n ** 64n - 1n],
  ],
  ...[
    decimal(1, 0),
    decimal(4, 4),
    decimal(9, 1),
    decimal(12, 2),
    decimal(18, 17),
    decimal(19, 4),
    decimal(38, 0),
    decimal(38, 20),
    decimal(38, 38),
  ],
];

/** One of the many spellings of `units / 10^scale`. */
function spell(units, scale, { exponent, before, after }) {
  const places = scale + exponent;
  const digits =
    String(units < 0n ? -units : units).padStart(Math.max(places, 0) + 1, '0') + '0'.repeat(Math.max(-places, 0));
  const point = digits.length - Math.max(places, 0);
  const plain = `${'0'.repeat(before)}${digits.slice(0, point)}.${digits.slice(point)}${'0'.repeat(after)}`;
  return `${units < 0n ? '-' : ''}${plain.replace(/\.$/, '')}${exponent ? `e${exponent}` : ''}`;
}

const often0 = (other) => fc.oneof(fc.constant(0), other);
const zeros = often0(fc.constantFrom(1, 2, 20, 40, 300));
const spelling = fc.record({
  exponent: often0(fc.oneof(fc.integer({ min: -45, max: 45 }), fc.constantFrom(-900, 900))),
  before: zeros,
  after: zeros,
});

/** Numbers in and around a type's range, some with more places than it keeps. */
function numbers(scale, least, most) {
  const near = (edge) => fc.bigInt(edge - 2n, edge + 2n);
  const units = fc.oneof(near(least), near(most), near(0n), fc.bigInt(least, most), fc.bigInt(least * 20n, most * 20n));
  const tail = fc.oneof(
    fc.constant(''),
    fc.constantFrom('5', '49', `${'0'.repeat(45)}1`, `4${'9'.repeat(45)}`, '9'.repeat(45)),
  );
  return fc.tuple(units, tail, spelling).map(([whole, extra, how]) => {
    const fine = BigInt(`${whole}${extra}`);
    const rounded = whole + (extra >= '5' ? (whole < 0n ? -1n : 1n) : 0n);
    return { text: spell(fine, scale + extra.length, how), exact: extra ? undefined : whole, rounded };
  });
}

test.each(EXACT_TYPES)('%s agrees with BigInt arithmetic', async (type, scale, least, most) => {
  const cases = sample(numbers(scale, least, most), 600);
  const texts = cases.map(({ text }) => text);
  const expected = (field) =>
    cases.map(({ text, [field]: units }) => [text, units >= least && units <= most ? String(units) : VIOLATION]);
  const inUnits = "replace(v::VARCHAR, '.', '')::HUGEINT::VARCHAR";
  expect(await outcomes(type, texts, 'text', inUnits)).toEqual(expected('exact'));
  expect(await outcomes({ type, das: { allow_lossy: true } }, texts, 'sql', inUnits)).toEqual(expected('rounded'));
});

test.each(EXACT_TYPES.filter(([type]) => /tiny|huge|38|12/.test(type)))(
  'the bounds and steps of %s agree with BigInt arithmetic',
  async (type, scale, least, most) => {
    const plain = { exponent: 0, before: 0, after: 0 };
    const values = [least, least + 1n, -1n, 0n, 1n, 2n, 3n, 6n, most - 1n, most].filter((units) => units >= least);
    const check = async (logicalTypeOptions, keeps) => {
      const judged = await outcomes(
        { type, logicalTypeOptions },
        values.map((units) => spell(units, scale, plain)),
      );
      expect(values.filter((_, index) => judged[index][1] !== VIOLATION)).toEqual(values.filter(keeps));
    };
    // In tenths of the type's last place.
    for (const bound of [least * 10n - 5n, -5n, 10n, most * 10n - 5n, ten(60)]) {
      const text = spell(bound, scale + 1, plain);
      await check({ minimum: text }, (units) => units * 10n >= bound);
      await check({ exclusiveMinimum: text }, (units) => units * 10n > bound);
      await check({ maximum: text }, (units) => units * 10n <= bound);
      await check({ exclusiveMaximum: text }, (units) => units * 10n < bound);
    }
    for (const step of [5n, 15n, ten(60)])
      await check({ multipleOf: Number(spell(step, scale + 1, plain)) }, (units) => (units * 10n) % step === 0n);
  },
);

const powersOfTwo = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => 2 ** (from + index));
const asNumbers = async (type, texts) =>
  (await outcomes(type, texts, 'sql', 'to_json(v::DOUBLE)::VARCHAR')).map(([text, value]) => [text, Number(value)]);

test('a double is read from its shortest digits and from seventeen', async () => {
  const doubles = [...powersOfTwo(-1074, 1023), ...sample(fc.double({ noNaN: true, noDefaultInfinity: true }), 2000)];
  const texts = doubles.flatMap((value) => [String(value), value.toExponential(16)]);
  expect(await asNumbers('double', texts)).toEqual(texts.map((text) => [text, Number(text)]));
});

test('a float is read from its shortest digits and from nine', async () => {
  const floats = [
    ...powersOfTwo(-149, 127),
    ...sample(fc.float({ noNaN: true, noDefaultInfinity: true }), 2000),
    1048576.25,
  ];
  const shortest = (value) =>
    [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digits) => value.toPrecision(digits)).find((text) => Math.fround(text) === value);
  // PostgreSQL prints these three powers of two with digits that are shortest, but not nearest.
  const texts = [
    ...floats.flatMap((value) => [shortest(value) ?? '-0', value.toExponential(8)]),
    '1.2621775e-29',
    '1.5474251e+26',
    '1.2379401e+27',
  ];
  expect(await asNumbers('float', texts)).toEqual(texts.map((text) => [text, Math.fround(text)]));
});

test.each([
  ['double', Number, 53n],
  ['float', Math.fround, 24n],
])('a %s takes a whole number only if it holds it', async (type, nearest, bits) => {
  const wholes = sample(fc.bigInt(2n ** (bits - 1n), 2n ** (bits + 3n)), 1000).filter((whole) => whole % 10n !== 0n);
  const judged = await outcomes(type, wholes.map(String));
  expect(wholes.filter((_, index) => judged[index][1] !== VIOLATION)).toEqual(
    wholes.filter((whole) => BigInt(nearest(Number(whole))) === whole),
  );
});
