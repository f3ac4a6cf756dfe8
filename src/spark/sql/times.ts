import { once, quoted, refuse, refused, type Term } from './term.ts';

// Promote's own patterns have already let through only ISO forms, so these casts need not know DuckDB's other ones.

const FAR = refused('an infinite date, or one outside the years 1 to 9999');

const withSeconds = (text: string) => `regexp_replace(${text}, '^(.{10}[ T]..:..)(?!:)', '$1:00')`;

const ifNear = (text: string, value: (text: string) => string) =>
  once(text, (iso) => `CASE WHEN ${iso} RLIKE 'infinity|BC|^[0-9]{5}' THEN ${FAR} ELSE ${value(iso)} END`);

export const toDate = (text: string) => ifNear(text, (iso) => `try_cast(left(${iso}, 10) AS DATE)`);

export const toInstant = (text: string) => ifNear(text, (iso) => `try_cast(${withSeconds(iso)} AS TIMESTAMP)`);

/** The session's time zone is UTC. */
export const wallClock = (instant: string) => `CAST(${instant} AS TIMESTAMP_NTZ)`;

const fraction = (text: string, digits: number) => `regexp_extract(${text}, '([.][0-9]{0,${digits - 1}}[1-9])|$', 1)`;

export function toTime(text: string): string {
  const clock = (iso: string) => `left(regexp_replace(${iso}, '^(?=.:)', '0') || ':00', 8)`;
  return once(text, (iso) => `(${clock(iso)} || ${fraction(iso, 6)})`);
}

export function toNanoseconds(text: string): string {
  const inRange = (fine: string) =>
    `CASE WHEN startswith(${fine}, '1677-09-21') THEN ${refused('a timestamp_ns on 1677-09-21')}` +
    ` WHEN ${fine} BETWEEN '1677-09-22' AND '2262-04-11 23:47:16.854775806' THEN ${fine} END`;
  return once(text, (iso) => once(`left(string(${toInstant(iso)}), 19) || ${fraction(iso, 9)}`, inRange));
}

/** Of a date or a timestamp. */
export const momentText = (value: string) =>
  once(value, (moment) => `CASE WHEN year(${moment}) NOT BETWEEN 1 AND 9999 THEN ${FAR} ELSE string(${moment}) END`);

export function microseconds({ sql, type }: Term): string {
  if (type?.kind !== 'time') return `unix_micros(CAST(${sql} AS TIMESTAMP))`;
  return once(
    sql,
    (time) => `(bigint(left(${time}, 2)) * 3600000000 + unix_micros(timestamp('1970-01-01 00' || substr(${time}, 3))))`,
  );
}

export const nanoseconds = (value: string) =>
  once(value, (fine) => `(unix_seconds(timestamp(${fine})) * 1000000000 + int(rpad(substr(${fine}, 21), 9, '0')))`);

/** Before and after these years, a zone's rules no longer change. */
export const ZONE_YEARS = [1800, 2100] as const;

/**
 * Where a wall-clock time comes twice, Java takes the first and DuckDB the second. `unlikeYears` lists those for which
 * the two have other rules.
 */
export function inZone({ sql: zone, constant: name }: Term, { sql, type }: Term, unlikeYears?: Term): Term {
  const local = (utc: string) => `convert_timezone('UTC', ${zone}, ${utc})`;
  if (type?.kind === 'timestamptz') return { sql: local(wallClock(sql)), type: { kind: 'timestamp' } };
  const utc = (time: string) => `convert_timezone(${zone}, 'UTC', ${time})`;
  const inLikeYear = (time: string) =>
    `IF(greatest(${ZONE_YEARS[0]}, least(year(${time}), ${ZONE_YEARS[1]})) IN (${unlikeYears?.constant}) AND ${time} IS NOT NULL, ${refused(`a time in a year for which Java and DuckDB have other rules for ${name}`)}, ${time})`;
  const instant = once(unlikeYears?.constant ? once(sql, inLikeYear) : sql, (time) =>
    once(
      `${utc(`${time} + INTERVAL 1 DAY`)} - INTERVAL 1 DAY`,
      (later) => `IF(${local(later)} = ${time}, ${later}, ${utc(time)})`,
    ),
  );
  return { sql: `CAST(${instant} AS TIMESTAMP)`, type: { kind: 'timestamptz' } };
}

const FIELDS: Record<string, string> = {
  ...Object.fromEntries([...'ymdHIMS'].map((letter) => [`%${letter}`, String.raw`\d\d?`])),
  '%Y': String.raw`(?!0000)\d{4}`,
  '%b': '[A-Za-z]{3}',
  '%B': '[A-Za-z]{3,9}',
  '%f': String.raw`\d{1,6}`,
  '%p': '[AaPp][Mm]',
  '%z': String.raw`[+-]\d\d(?::?\d\d)?`,
};
const MONTHS = "split('jan feb mar apr may jun jul aug sep oct nov dec', ' ')";

/** `try_strptime`, by way of the ISO form. Spark's own patterns have other pivots and widths. */
export function parsedTime(text: string, format: string): Term {
  const pieces = format.match(/%.|[^%]+/gs) ?? [];
  const fields = pieces.filter((piece) => piece.startsWith('%'));
  const group = (piece: string) => `(${FIELDS[piece] ?? refuse(`${piece} in the date format ${format}`)})`;
  const pattern = `\\A${pieces.map((piece) => (piece.startsWith('%') ? group(piece) : `\\Q${piece}\\E`)).join('')}\\z`;
  const sql = once(text, (spelled) => {
    const read = (field: string, as = (part: string) => part) =>
      fields.includes(field)
        ? once(`nullif(regexp_extract(${spelled}, ${quoted(pattern)}, ${fields.indexOf(field) + 1}), '')`, as)
        : undefined;
    const monthNumber = (name: string) => `string(array_position(${MONTHS}, lower(left(${name}, 3))))`;
    const afternoon = read('%p', (half) => `IF(lower(${half}) = 'pm', 12, 0)`);
    const iso = [
      read('%Y') ?? read('%y', (year) => `string(int(${year}) + IF(int(${year}) < 69, 2000, 1900))`) ?? "'1900'",
      "'-'",
      read('%m') ?? read('%b', monthNumber) ?? read('%B', monthNumber) ?? "'1'",
      "'-'",
      read('%d') ?? "'1'",
      "' '",
      read('%H') ??
        read(
          '%I',
          (hour) => `CASE WHEN int(${hour}) BETWEEN 1 AND 12 THEN string(int(${hour}) % 12 + ${afternoon}) END`,
        ) ??
        "'0'",
      "':'",
      read('%M') ?? "'0'",
      "':'",
      read('%S') ?? "'0'",
      "'.'",
      read('%f') ?? "'0'",
      read('%z') ?? "''",
    ];
    return `try_cast(concat(${iso.join(', ')}) AS TIMESTAMP)`;
  });
  return fields.includes('%z')
    ? { sql, type: { kind: 'timestamptz' } }
    : { sql: wallClock(sql), type: { kind: 'timestamp' } };
}
