import { Binary, BSONRegExp, Code, Decimal128, Double, Long, MaxKey, MinKey, ObjectId, Timestamp, UUID } from 'mongodb';

const decimal = Decimal128.fromString;
const [OID, GUID] = ['0123456789abcdef01234567', '00112233-4455-6677-8899-aabbccddeeff'];

export const MONGO = [
  ['objectId', 'varchar', [new ObjectId(OID), OID]],
  ['string', 'varchar', ['a"\\\n\0😀 ', 'a"\\\n\0😀 '], ['', '']],
  [
    'int and long',
    'bigint',
    [Long.MAX_VALUE, '9223372036854775807'],
    [Long.MIN_VALUE, '-9223372036854775808'],
    [-5, '-5'],
  ],
  [
    'double',
    'double',
    [Number.MAX_VALUE, '1.7976931348623157e308'],
    [5e-324, '5e-324'],
    [Number.NaN, 'NaN'],
    [new Double(-0), '-0.0'],
    [-Infinity, '-Infinity'],
  ],
  [
    'decimal',
    'decimal(38,14)',
    [decimal('123456789012345678.12345678'), '123456789012345678.12345678000000'],
    [decimal('1E+3'), '1000.00000000000000'],
  ],
  ['decimal past 38 digits', 'varchar', [decimal('NaN'), 'NaN'], [decimal('1.50E+6000'), '1.50E+6000']],
  [
    'date',
    'timestamptz',
    [new Date('0001-01-01T00:00:00Z'), '0001-01-01 00:00:00+00'],
    [new Date(-1), '1969-12-31 23:59:59.999+00'],
    [new Date('9999-12-31T23:59:59.999Z'), '9999-12-31 23:59:59.999+00'],
  ],
  ['bool', 'boolean', [true, 'true'], [false, 'false']],
  ['uuid', 'uuid', [new UUID(GUID), GUID]],
  ['binData', 'blob', [new Binary(Buffer.of(0, 255)), '00FF'], [new Binary(Buffer.of()), '']],
  [
    'object',
    'json',
    [
      { a: [Long.MAX_VALUE, 0.1 + 0.2, null], d: new Date(0) },
      '{"a":[9223372036854775807,0.30000000000000004,null],"d":{"$date":"1970-01-01T00:00:00.000Z"}}',
    ],
    ['x', '"x"'],
  ],
  [
    'rare types',
    'json',
    [new Timestamp({ t: 1, i: 2 }), '{"$timestamp":{"t":1,"i":2}}'],
    [new BSONRegExp('a+', 'i'), '{"$regularExpression":{"pattern":"a+","options":"i"}}'],
    [new MinKey(), '{"$minKey":1}'],
    [new MaxKey(), '{"$maxKey":1}'],
    [new Code('f()'), '{"$code":"f()"}'],
  ],
];
