import { AWKWARD_TEXTS, bare, DOUBLES, EXACT_JSON, quoted } from './spellings.js';

const nines = (whole, scale) => `${'9'.repeat(whole)}.${'9'.repeat(scale)}`;
const POINT = '000000000000F03F0000000000000040';

/** The server's zone is +05:30. */
const SHARED = [
  ['tinyint', 'tinyint', ...bare('-128', '127')],
  ['tinyint(1)', 'tinyint', ...bare('0', '1', '3')],
  ['tinyint unsigned', 'utinyint', ...bare('255')],
  ['smallint', 'smallint', ...bare('-32768', '32767')],
  ['smallint unsigned', 'usmallint', ...bare('65535')],
  ['mediumint', 'integer', ...bare('-8388608', '8388607')],
  ['int', 'integer', ...bare('-2147483648', '2147483647')],
  ['int(8) zerofill', 'uinteger', ...bare('42', '4294967295')],
  ['bigint', 'bigint', ...bare('-9223372036854775808', '9223372036854775807', '9007199254740993')],
  ['bigint unsigned', 'ubigint', ...bare('0', '18446744073709551615')],
  ['decimal(38,20)', 'decimal(38,20)', ...bare(nines(18, 20), `-${nines(18, 20)}`, `500.${'0'.repeat(20)}`)],
  ['decimal(65,30)', 'decimal(38,10)', ['12.5', '12.5000000000']],
  ['decimal(65,30)', 'varchar', ...bare(nines(35, 30))],
  [
    'float',
    'float',
    ['3.4028234e38', '3.4028235e+38'],
    ['16777215', '16777215.0'],
    ...bare('0.1', '1.2345678', '1e-45'),
  ],
  ['float(9,2)', 'float', ...bare('1234.56')],
  ['double', 'double', ...DOUBLES, ['5e-324', '5e-324']],
  ['double(30,20)', 'double', ...bare('0.1')],
  ['bit(1)', 'boolean', ['0', 'false'], ['1', 'true']],
  ['bit(64)', 'ubigint', ...bare('18446744073709551615', '34')],
  ['year', 'smallint', ...bare('1901', '2155', '0')],
  ['date', 'date', ...quoted('0001-01-01', '9999-12-31'), ["'0000-00-00'", null]],
  ['date', 'varchar', ...quoted('2024-00-00', '0000-00-00', '2024-01-01')],
  [
    'datetime(6)',
    'timestamp',
    ...quoted('1000-01-01 00:00:00.000001', '9999-12-31 23:59:59.999999', '2024-03-10 02:30:00'),
    ['0', null],
  ],
  [
    'timestamp(6) NULL',
    'timestamptz',
    ["'1970-01-01 05:30:01'", '1970-01-01 00:00:01+00'],
    ["'2038-01-19 08:44:07.999999'", '2038-01-19 03:14:07.999999+00'],
    ['0', null],
  ],
  ['timestamp NULL', 'timestamptz', ["'2024-01-01 00:00:00'", '2023-12-31 18:30:00+00'], ['0', null]],
  ['time(6)', 'time', ...quoted('00:00:00', '23:59:59.999999')],
  ['time', 'varchar', ...quoted('838:59:59', '-838:59:59')],
  ['time(1)', 'varchar', ...quoted('-00:00:00.5')],
  ['char(3)', 'varchar', ...quoted('', 'äöü')],
  ['varchar(30)', 'varchar', ...quoted(...AWKWARD_TEXTS)],
  ['longtext COLLATE utf8mb4_bin', 'varchar', ["REPEAT('\"', 70000)", '"'.repeat(70_000)], ["x'610062'", 'a\0b']],
  ['varchar(9) CHARSET latin1', 'varchar', ["x'80E481'", '€ä\x81']],
  ['varchar(9) CHARSET cp1250', 'varchar', ...quoted('Łódź?')],
  ['varchar(9) CHARSET sjis', 'varchar', ...quoted('日本語?')],
  ['varchar(9) CHARSET utf16', 'varchar', ...quoted('😀')],
  ["enum('', 'a,b', '1')", 'varchar', ...quoted('', 'a,b', '1')],
  ["set('a', 'b')", 'varchar', ...quoted('', 'a,b')],
  ['binary(3)', 'blob', ["x'22'", '220000']],
  ['longblob', 'blob', ["x''", ''], ["x'00FF2C0A'", '00FF2C0A'], ["REPEAT(x'FF', 300)", 'FF'.repeat(300)]],
  ['json', 'json', ...quoted(EXACT_JSON, 'null', '[]')],
  ['point', 'blob', ['POINT(1, 2)', `0101000000${POINT}`]],
  ['geometry', 'blob', ["ST_GeomFromText('POINT(1 2)', 3857)", `0101000020110F0000${POINT}`]],
];

export const MYSQL = [...SHARED, ['vector(2)', 'blob', ["STRING_TO_VECTOR('[1, 2]')", '0000803F00000040']]];

export const MARIADB = [
  ...SHARED,
  ['uuid', 'uuid', ...quoted('123e4567-e89b-12d3-a456-426614174000')],
  ['inet6', 'varchar', ...quoted('2001:db8::1')],
];
