import { type ColumnType, isExact } from '../../model/column-type.ts';
import { cast, textOf, unified } from './casts.ts';
import { finite, scientific } from './floats.ts';
import { JSON_FUNCTIONS } from './json-functions.ts';
import { regex, replacement, wholeRegex } from './regex.ts';
import {
  BIGINT,
  BOOLEAN,
  constantOf,
  DOUBLE,
  once,
  present,
  quoted,
  refuse,
  refused,
  TEXT,
  type Term,
} from './term.ts';
import { inZone, microseconds, nanoseconds, parsedTime, wallClock } from './times.ts';

export type Translation = (...terms: Term[]) => Term;

const giving =
  (type: ColumnType, print: (...sqls: string[]) => string): Translation =>
  (...terms) => ({ sql: print(...terms.map(({ sql }) => sql)), type });
const renamed = (name: string, type: ColumnType) => giving(type, (...sqls) => `${name}(${sqls.join(', ')})`);
const ofOneType =
  (name: string): Translation =>
  (...terms) => {
    const { sqls, type } = unified(terms);
    return { sql: `${name}(${sqls.join(', ')})`, type };
  };
const text = (sql: string): Term => ({ sql, type: TEXT });

const arithmetic =
  (operator: string): Translation =>
  (one, other?: Term) => {
    if (!other) return { sql: `(${operator} ${one.sql})`, type: one.type };
    if (one.type?.kind === 'date' && other.type?.kind === 'date')
      return { sql: `bigint(datediff(${one.sql}, ${other.sql}))`, type: BIGINT };
    const { sqls, type } = unified([one, other]);
    if (type && !isExact(type)) refuse(`${operator} on a ${type.kind}`);
    const product = { kind: 'decimal', precision: 38, scale: 3 } as const;
    return { sql: `(${sqls.join(` ${operator} `)})`, type: type?.kind === 'decimal' ? product : type };
  };

function printf(format: Term, ...values: Term[]): Term {
  const [, places] = /^%\.(\d+|\*)e$/.exec(constantOf(format)) ?? [];
  const sqls = values.map(({ sql }) => sql);
  if (places) return text(scientific(sqls.at(-1) ?? '', places === '*' ? (sqls[0] ?? '') : places));
  if (!/^(%02d|:)+$/.test(constantOf(format))) refuse(`printf(${format.sql})`);
  return text(`format_string(${format.sql}, ${sqls.join(', ')})`);
}

/** The groups of a match as a struct, or one of them by its number. */
function groupsOf(subject: Term, pattern: Term, names: Term): Term {
  const members = (names.items ?? []).map((name) => ({ name: constantOf(name), type: TEXT }));
  if (members.length === 0) return text(`regexp_extract(${subject.sql}, ${regex(constantOf(pattern))}, ${names.sql})`);
  const group = (value: string) => (member: { name: string }, index: number) =>
    `${quoted(member.name)}, regexp_extract(${value}, ${regex(constantOf(pattern))}, ${index + 1})`;
  const sql = once(subject.sql, (value) => `named_struct(${members.map(group(value)).join(', ')})`);
  return { sql, type: { kind: 'struct', members } };
}

/** Past these letters Java's rules differ, as in `upper('ß')`. */
const UNLIKE_CASE = quoted(String.raw`[^\x00-\xDE\xE0-\x{12F}]`);
const inOtherCase = (name: string) =>
  giving(TEXT, (value = '') =>
    once(
      value,
      (all) =>
        `IF(${all} RLIKE ${UNLIKE_CASE}, ${refused(`${name} of a text with ß or a letter past U+012F`)}, ${name}(${all}))`,
    ),
  );

const SPACE_SEPARATORS = quoted(String.raw`\A\p{Zs}+|\p{Zs}+\z`);

/** Every DuckDB function that promote calls on rows. One that is not here is refused by name. */
export const FUNCTIONS: Record<string, Translation> = {
  ...JSON_FUNCTIONS,
  ...Object.fromEntries(['+', '-', '*', '%', '&'].map((operator) => [operator, arithmetic(operator)])),
  '//': arithmetic('div'),
  ...Object.fromEntries(['coalesce', 'greatest', 'least', 'abs'].map((name) => [name, ofOneType(name)])),
  nullif: (value, other) => ({
    sql: once(value.sql, (name) => `IF(${name} = ${other.sql}, NULL, ${name})`),
    type: value.type,
  }),
  hash: renamed('xxhash64', BIGINT),

  '||': (...terms) => text(`(${terms.map(textOf).join(' || ')})`),
  concat: (...terms) => text(`concat_ws('', ${terms.map(textOf).join(', ')})`),
  concat_ws: (...terms) => text(`concat_ws(${terms.map(textOf).join(', ')})`),
  ...Object.fromEntries(
    ['replace', 'repeat', 'substr', 'split_part', 'translate', 'lpad', 'right', 'md5', 'hex', 'chr'].map((name) => [
      name,
      renamed(name, TEXT),
    ]),
  ),
  left: giving(TEXT, (value = '', count = '') =>
    once(value, (all) => once(count, (n) => `left(${all}, IF(${n} < 0, length(${all}) + ${n}, ${n}))`)),
  ),
  trim: giving(TEXT, (value, set) =>
    set ? `btrim(${value}, ${set})` : `regexp_replace(${value}, ${SPACE_SEPARATORS}, '')`,
  ),
  rtrim: giving(TEXT, (value, set) => `trim(TRAILING ${set ?? refuse('rtrim')} FROM ${value})`),
  lower: inOtherCase('lower'),
  upper: inOtherCase('upper'),
  strlen: renamed('octet_length', BIGINT),
  octet_length: renamed('octet_length', BIGINT),
  length: renamed('length', BIGINT),
  strpos: renamed('instr', BIGINT),
  prefix: renamed('startswith', BOOLEAN),
  starts_with: renamed('startswith', BOOLEAN),
  suffix: renamed('endswith', BOOLEAN),
  ends_with: renamed('endswith', BOOLEAN),
  contains: renamed('contains', BOOLEAN),
  // DuckDB's LIKE has no escape character.
  '~~': (value, pattern) => ({
    sql: `(${value.sql} LIKE ${quoted(constantOf(pattern).replaceAll('\\', '\\\\'))})`,
    type: BOOLEAN,
  }),
  '!~~': (...terms) => ({ sql: `(NOT ${FUNCTIONS['~~']?.(...terms).sql})`, type: BOOLEAN }),
  regexp_full_match: (value, pattern) => ({
    sql: `(${value.sql} RLIKE ${wholeRegex(constantOf(pattern))})`,
    type: BOOLEAN,
  }),
  regexp_matches: (value, pattern) => ({ sql: `(${value.sql} RLIKE ${regex(constantOf(pattern))})`, type: BOOLEAN }),
  regexp_replace: (value, pattern, by, flags?: Term) =>
    flags?.constant === 'g'
      ? text(`regexp_replace(${value.sql}, ${regex(constantOf(pattern))}, ${replacement(constantOf(by))})`)
      : refuse("regexp_replace without 'g'"),
  regexp_extract: groupsOf,
  unhex: renamed('unhex', { kind: 'blob' }),
  from_base64: renamed('unbase64', { kind: 'blob' }),

  printf,
  isnan: renamed('isnan', BOOLEAN),
  // No infinite date gets into Spark.
  isfinite: ({ sql, type }) => ({ sql: type?.kind === 'date' ? `(${sql} = ${sql})` : finite(sql), type: BOOLEAN }),
  trunc: giving(DOUBLE, (value = '') => once(value, (x) => `(${x} - ${x} % 1)`)),

  year: renamed('year', BIGINT),
  month: renamed('month', BIGINT),
  epoch_us: (term) => ({ sql: microseconds(term), type: BIGINT }),
  epoch_ns: giving(BIGINT, (value = '') => nanoseconds(value)),
  epoch_ms: giving({ kind: 'timestamp' }, (value = '') =>
    once(value, (ms) => `CASE WHEN abs(${ms}) < 9e15 THEN ${wallClock(`timestamp_millis(${ms})`)} END`),
  ),
  timezone: inZone,
  try_strptime: (value, format) => parsedTime(value.sql, constantOf(format)),

  list_value: (...terms) => {
    const { sqls, type = TEXT } = unified(terms);
    return { sql: `array(${sqls.join(', ')})`, type: { kind: 'list', element: type }, items: terms };
  },
  range: giving({ kind: 'list', element: BIGINT }, (count = '') =>
    once(count, (n) => `IF(${n} > 0, sequence(0, ${n} - 1), array())`),
  ),
  len: renamed('array_size', BIGINT),
  list_count: giving(BIGINT, (list = '') => `array_size(${present(list)})`),
  list_unique: giving(BIGINT, (list = '') => `array_size(array_distinct(${present(list)}))`),
  list_contains: renamed('array_contains', BOOLEAN),
  list_has_any: giving(BOOLEAN, (list = '', others) => `arrays_overlap(${present(list)}, ${others})`),
  list_has_all: giving(BOOLEAN, (list, others = '') => `(array_size(array_except(${present(others)}, ${list})) = 0)`),
  array_to_string: (list, separator) =>
    text(`array_join(${cast(list, { kind: 'list', element: TEXT }).sql}, ${separator.sql})`),
};
