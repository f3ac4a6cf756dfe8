import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFlat, parseType, TYPE_NAMES, typeName } from '../src/model/column-type.ts';
import { identifier, literal } from '../src/model/sql.ts';
import { typedValue } from '../src/promote/convert.ts';
import { rowEncoding, rowHash } from '../src/promote/row-hash.ts';
import { project } from './support/project.js';
import { referenceEncoding, referenceHash } from './support/reference-hash.js';
import { judge, rowsOf } from './support/values.js';

const { vectors } = JSON.parse(readFileSync(new URL('row-hash-vectors.json', import.meta.url), 'utf8'));
const landed = (value) => (Array.isArray(value) ? JSON.stringify(value) : value);

/** The SQL for a vector's value. */
function sqlFor(type, value) {
  if (value === null) return `NULL::${typeName(type)}`;
  if (type.kind === 'struct')
    return `struct_pack(${type.members.map(({ name, type }) => `${identifier(name)} := ${sqlFor(type, value[name])}`)})`;
  if (!isFlat(type)) return `[${value.map((item) => sqlFor(type.element, item))}]::${typeName(type)}`;
  const reading = { formats: [], nullValues: [], allowLossy: false };
  return typedValue(`${literal(landed(value))}::VARCHAR`, { type, path: [], reading }, 'sql');
}

async function inDuckDb(row) {
  const columns = row.map(([name, type, value]) => ({ name, type: parseType(type), value }));
  const values = columns.map(({ name, type, value }) => `${sqlFor(type, value)} AS ${identifier(name)}`);
  const [[encoding, hash]] = await rowsOf(
    `SELECT ${rowEncoding(columns)}, ${rowHash(columns)} FROM (SELECT ${values})`,
  );
  return { encoding, hash };
}

test.each(vectors)('$row has its pinned hash', async ({ row, encoding, hash }) => {
  expect({ encoding: referenceEncoding(row), hash: referenceHash(row) }).toEqual({ encoding, hash });
  expect(await inDuckDb(row)).toEqual({ encoding, hash });
});

test('the vectors hold every type', () => {
  const pinned = vectors.flatMap(({ row }) => row.map(([, type]) => type.replace(/\d+,\d+/, 'p,s')));
  expect(pinned).toEqual(expect.arrayContaining(TYPE_NAMES));
});

const powersOfTwo = Array.from({ length: 277 }, (_, index) => 2 ** (index - 149));
const eighths = fc.integer({ min: 2 ** 20, max: 2 ** 24 }).map((whole) => whole / 8);
const awkward = fc.string({ unit: fc.constantFrom(...'"\\|,:~]1aé😀ｚ\n\u001f'), maxLength: 4 });
const moments = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });

test.each([
  ['double', fc.oneof(fc.double(), fc.maxSafeInteger(), fc.constantFrom(...powersOfTwo)).map(String)],
  ['float', fc.oneof(fc.float(), eighths, fc.constantFrom(...powersOfTwo)).map((value) => value.toExponential(8))],
  ['decimal(38,4)', fc.tuple(fc.bigInt(-1000n, 10n ** 33n), fc.nat(9999)).map((parts) => parts.join('.'))],
  ['timestamp', moments.map((moment) => moment.toISOString().replace('T', ' ').slice(0, -1))],
  ['varchar[]', fc.array(fc.option(awkward), { maxLength: 3 })],
  ['json', fc.oneof(fc.jsonValue(), fc.dictionary(awkward, awkward)).map((value) => JSON.stringify(value, null, 1))],
])('DuckDB and the specification agree on random values of %s', async (type, arbitrary) => {
  const values = fc.sample(arbitrary, { seed: 3, numRuns: 2000 });
  const judged = await judge(type, values.map(landed), 'sql', rowEncoding([{ name: 'v', type: parseType(type) }]));
  expect(judged.map(({ value }) => value)).toEqual(values.map((value) => referenceEncoding([['v', type, value]])));
});

test.each([
  ['-12', 'tinyint', 'bigint', 'hugeint', 'decimal(5,0)', 'decimal(38,20)', 'float', 'double'],
  ['0.5', 'decimal(1,1)', 'decimal(12,2)', 'decimal(38,38)'],
  ['3.1415927', 'float', 'double'],
  ['1969-12-31', 'date', 'timestamp', 'timestamp_ns'],
  ['1969-12-31 23:59:59.5+00:00', 'timestamp', 'timestamp_ns', 'timestamptz'],
  ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'uuid', 'varchar(36)', 'varchar'],
  [['1', null], 'tinyint[]', 'decimal(12,2)[]'],
  [[{ a: '1', b: null }], 'struct(a tinyint)[]', 'struct(b date, a decimal(12,2))[]'],
])('%j keeps its hash when its type widens', async (value, ...types) => {
  const hashes = new Set();
  for (const type of types) hashes.add((await inDuckDb([['v', type, value]])).hash);
  expect([...hashes]).toEqual([referenceHash([['v', types[0], value]])]);
});

test('text that imitates the encoding makes no two rows alike', async () => {
  const texts = [null, '', '1', '1:', '0:', '"b"', '"b"0:', '"b"1:1', '1"b"1:1', '~', ',', '~,', ']'];
  const columns = ['a', 'b', 'a"0:"b'].map((name) => ({ name, type: parseType('varchar') }));
  const any = `unnest([${texts.map(literal)}])`;
  const hash = rowHash([...columns, { name: 'c', type: parseType('varchar[]') }]);
  const [[rows, hashes]] = await rowsOf(`
    SELECT count(*), count(DISTINCT ${hash})
    FROM ${any} a(a), ${any} b(b), ${any} ab("a""0:""b"),
      (SELECT unnest([[x], [x, NULL], [x, '']]) FROM ${any} x(x) UNION SELECT [] UNION SELECT NULL) c(c)`);
  expect([Number(rows), hashes]).toEqual([13 ** 3 * 41, rows]);
});

test('_row_hash is that hash, and outlasts reordered, added and widened columns', async () => {
  const [{ hash }] = vectors;
  const shop = project();
  shop.write('data/orders.csv', 'id,amount,city,seen,note\n7,10.5,Köln,today,\n');
  const stored = () => shop.sql('SELECT _row_hash FROM das_shop.orders');
  const options = { key: ['id'], hash_exclude: ['seen'] };
  shop.contract('orders', { id: 'integer', amount: 'decimal(4,1)', city: 'varchar(4)', seen: 'varchar' }, options);
  await shop.ingest();
  expect(await stored()).toEqual([[hash]]);
  shop.contract(
    'orders',
    { note: 'date', seen: 'varchar', city: 'varchar', amount: 'decimal(38,9)', id: 'bigint' },
    options,
  );
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect(await stored()).toEqual([[hash]]);
});
