import type { Reading } from '../model/contract.ts';
import { OFFSET_FIELD } from '../model/date-pattern.ts';
import type { Encoding } from '../model/load.ts';
import { literal } from '../model/sql.ts';
import { bind, type Conversion, matches, replaced } from './expression.ts';

type TimeKind = 'date' | 'time' | 'timestamp' | 'timestamp_ns' | 'timestamptz';

const OFFSET = String.raw`(Z|[+-](0\d|1[0-5])(:?[0-5]\d(:[0-5]\d)?)?)`;
const NO_OFFSET = '(Z|[+-]00(:?00)?)';
/** DuckDB reads the year 0000 as 1 BC. */
const YEAR = String.raw`([1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])`;

/** Rewrites a value that fits one of the contract's patterns in ISO form, which is always accepted too. */
export function inIsoForm(text: string, kind: TimeKind, { formats, allowLossy }: Reading): string {
  const branches = formats.map(({ regex, strptime }) => {
    const hasOffset = strptime.includes('%z');
    // strptime moves a time to UTC, which only a timestamptz can do without loss.
    const readable =
      hasOffset && kind !== 'timestamptz' && !allowLossy ? regex.replace(OFFSET_FIELD, NO_OFFSET) : regex;
    const spelled = hasOffset ? replaced(text, String.raw`Z\b`, '+00') : text;
    const parsed = `try_strptime(${spelled}, ${literal(strptime)})${kind === 'time' ? '::TIME' : ''}::VARCHAR`;
    const saysUtc = kind === 'timestamptz' && !hasOffset && /(Z|UTC|GMT)$/.test(strptime);
    // The year 0000 comes back as 1 BC.
    return `WHEN ${matches(text, readable)} THEN replace(${parsed}, '(BC)', '?')${saysUtc ? " || 'Z'" : ''}`;
  });
  return `CASE ${branches.join(' ')} ELSE ${text} END`;
}

export function exactTime(text: string, kind: TimeKind, reading: Conversion, encoding: Encoding): string {
  const fraction = reading.allowLossy ? String.raw`\d+` : String.raw`\d{1,${kind === 'timestamp_ns' ? 9 : 6}}0*`;
  const clock = String.raw`([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.${fraction})?)?`;
  if (kind === 'time')
    return `CASE WHEN ${matches(text, `${clock}|24:00:00|\\d:[0-5]\\d(:[0-5]\\d)?`)} THEN TRY_CAST(${text} AS TIME) END`;

  const branches = (iso: string, day: string) => {
    const when = (pattern: string, value: string) => `WHEN ${matches(iso, day + pattern)} THEN ${value}`;
    const cast = (type: string) => `TRY_CAST(${iso} AS ${type})`;
    if (kind === 'date') {
      const time = reading.allowLossy ? `${clock}${OFFSET}?` : String.raw`00:00(:00(\.0+)?)?${NO_OFFSET}?`;
      return when(`([ T]${time})?`, cast('DATE'));
    }
    if (kind === 'timestamptz') {
      const zone = reading.defaultTimezone;
      return (
        when(`[ T]${clock}${OFFSET}`, cast(kind)) +
        (zone ? ` ${when(`([ T]${clock})?`, inZone(cast('TIMESTAMP'), zone))}` : '')
      );
    }
    const inUtc = reading.allowLossy
      ? ` ${when(`[ T]${clock}${OFFSET}`, `TRY_CAST(${cast('TIMESTAMPTZ')} AS ${kind})`)}`
      : '';
    return when(`([ T]${clock}${NO_OFFSET}?)?`, cast(kind)) + inUtc;
  };

  const day = String.raw`${YEAR}-\d\d-\d\d`;
  if (reading.usualOnly) return `CASE ${branches(text, day)} END`;
  const tidied = replaced(replaced(text, ' ?UTC$', 'Z'), String.raw` (Z|[+-][\d:]+)$`, String.raw`\1`);
  // Only a database means these; in a file they are slips.
  const [rare, rareDay] =
    encoding === 'sql'
      ? [
          replaced(tidied, String.raw`^([\d-]+)(.*) BC$`, String.raw`\1 (BC)\2`),
          String.raw`${YEAR}\d{0,3}-\d\d-\d\d( \(BC\))?`,
        ]
      : [tidied, day];
  const endless =
    encoding === 'sql' ? `WHEN ${text} IN ('infinity', '-infinity') THEN TRY_CAST(${text} AS ${kind})` : '';
  // At the very end of the range, time zone arithmetic throws.
  const unusual = `TRY(${bind(rare, '"#iso"', (iso) => `CASE ${branches(iso, rareDay)} END`)})`;
  return `CASE ${branches(text, day)} ${endless}
      WHEN ${text} IS NOT NULL THEN ${unusual} END`;
}

/** A wall-clock time that daylight saving skips has no instant. */
function inZone(local: string, zone: string): string {
  const instant = `timezone(${literal(zone)}, ${local})`;
  return `CASE WHEN timezone(${literal(zone)}, ${instant}) = ${local} THEN ${instant} END`;
}
