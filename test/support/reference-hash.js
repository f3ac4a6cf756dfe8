import { createHash } from 'node:crypto';
import { splitMembers } from '../../src/model/column-type.ts';

// The row hash as adrs/0002-row-hash.md words it. It shares nothing with the SQL that it checks.

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

function decimal(text) {
  const [, sign, whole, fraction] = /^(-?)0*(\d*)\.?(\d*?)0*$/.exec(text);
  return whole || fraction ? `${sign}${whole || 0}${fraction && `.${fraction}`}` : '0';
}

function double(value) {
  if (Number.isNaN(value)) return 'NaN';
  if (Number.isInteger(value) && Math.abs(value) <= 2 ** 53) return String(BigInt(value));
  return `f${new BigInt64Array(Float64Array.of(value).buffer)[0]}`;
}

function float(value) {
  if (!Number.isFinite(value)) return double(value);
  const toEven = (digits) => {
    const isTieAboveEven = new RegExp(`^-?\\d\\.\\d{${digits - 2}}[02468]50*e`).test(value.toExponential(100));
    return Number((isTieAboveEven ? value * (1 - 1e-12) : value).toExponential(digits - 1));
  };
  return double([6, 7, 8, 9].map(toEven).find((rounded) => Math.fround(rounded) === value));
}

function microseconds(text) {
  if (text.endsWith('infinity')) return text;
  const [, year, day, clock = '00:00:00', fraction = '', offset, era] =
    /^(\d+)(-\d\d-\d\d)(?: (\d\d:\d\d:\d\d))?(?:\.(\d+))?([+-]\d\d:\d\d)?( BC)?$/.exec(text);
  const isoYear = era ? `-${String(year - 1).padStart(6, '0')}` : `+${year.padStart(6, '0')}`;
  const nanos =
    BigInt(Date.parse(`${isoYear}${day}T${clock}${offset ?? 'Z'}`)) * 1_000_000n + BigInt(fraction.padEnd(9, '0'));
  return decimal(String(nanos).replace(/\d+/, (digits) => digits.padStart(4, '0').replace(/\d{3}$/, '.$&')));
}

function json(text) {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|[^\s[\]{},:]+|[[\]{}]/g);
  const string = (content) =>
    JSON.stringify(`|${content}`).replace(/\\(?:u(....)|.)/g, (whole, code) =>
      code ? `\\u${code.toUpperCase()}` : whole,
    );
  const until = (end, read) => {
    const items = [];
    while (tokens[0] !== end) items.push(read());
    tokens.shift();
    return items;
  };
  const value = () => {
    const token = tokens.shift();
    if (token === '[') return `[${until(']', value)}]`;
    if (token.startsWith('"')) return string(JSON.parse(token));
    if (token !== '{') return /\d/.test(token) ? `"${token}|"` : token;
    const members = until('}', () => [JSON.parse(tokens.shift()), value()]).sort(([a], [b]) => byBytes(a, b));
    return `{${members.map(([key, member]) => `${string(key)}:${member}`)}}`;
  };
  return value();
}

function encode(type, value) {
  if (type.endsWith('[]'))
    return `[${value.map((item) => `${item === null ? '~' : encode(type.slice(0, -2), item)},`).join('')}]`;
  if (type.startsWith('struct('))
    return `{${referenceEncoding(splitMembers(type.slice(7, -1)).map(([name, own]) => [name, own, value[name]]))}}`;
  if (/^varchar|^uuid/.test(type)) return `${Buffer.byteLength(value)}:${value}`;
  if (/^date|^timestamp/.test(type)) return `t${microseconds(value)}`;
  const others = {
    boolean: () => (value === 'true' ? 'T' : 'F'),
    double: () => double(Number(value)),
    float: () => float(Math.fround(value)),
    time: () => `c${microseconds(`1970-01-01 ${value}`)}`,
    blob: () => `x${value.slice(2).toUpperCase()}`,
    json: () => `j${json(value)}`,
  };
  return others[type]?.() ?? decimal(value);
}

/** A row is `[name, type, value]` for each column, with values as PostgreSQL prints them lists as arrays and structs as objects. */
export function referenceEncoding(row) {
  return row
    .filter(([, , value]) => value !== null)
    .sort(([a], [b]) => byBytes(a, b))
    .map(([name, type, value]) => `"${name.replaceAll('"', '""')}"${encode(type, value)}`)
    .join('');
}

export function referenceHash(row) {
  const digest = createHash('md5').update(referenceEncoding(row)).digest('hex');
  return digest.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
