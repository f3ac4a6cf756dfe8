import { isDated, type ScalarType } from '../model/column-type.ts';
import type { Encoding } from '../model/load.ts';
import { literal } from '../model/sql.ts';
import { bind, type Conversion, matches } from './expression.ts';

const TICKS = String.raw`/Date\((-?\d{1,16})(?:([+-])(\d{1,4}))?\)/`;
const DURATION = String.raw`P(?:0+Y)?(?:0+M)?(?:0+D)?T(?:(\d\d?)H)?(?:(\d\d?)M)?(?:(\d\d?)(\.\d+)?S)?`;

/** What rewrites the spellings that JSON services have of their own, if the type has any. */
export function respelling(type: ScalarType, encoding: Encoding, { usualOnly }: Conversion) {
  const mayHaveThem = encoding === 'odata' || (encoding === 'json' && (!usualOnly || type.kind === 'blob'));
  if (!mayHaveThem || !ownSpelling('', type, encoding)) return undefined;
  return (text: string) => {
    const own = ownSpelling(text, type, encoding);
    return `CASE WHEN ${own?.when} THEN coalesce(${own?.text}, ${text}) ELSE ${text} END`;
  };
}

function ownSpelling(text: string, type: ScalarType, encoding: Encoding) {
  if (isDated(type)) return { when: `prefix(${text}, '/Date(')`, text: fromTicks(text, encoding) };
  switch (type.kind) {
    case 'time':
      return { when: `prefix(${text}, 'P') AND NOT suffix(${text}, 'T')`, text: fromDuration(text) };
    case 'float':
    case 'double':
      return { when: `${text} IN ('INF', '-INF')`, text: `replace(${text}, 'INF', 'Infinity')` };
    case 'blob': {
      const digits = `translate(rtrim(${text}, '='), '-_', '+/')`;
      return {
        when: matches(text, String.raw`[\w-]+={0,2}`),
        text: `${digits} || repeat('=', -strlen(${digits}) & 3)`,
      };
    }
    default:
      return undefined;
  }
}

function withParts(text: string, pattern: string, names: string[], body: (part: (name: string) => string) => string) {
  const parts = `regexp_extract(${text}, ${literal(pattern)}, [${names.map(literal).join(', ')}])`;
  const rewritten = bind(parts, '"#part"', (struct) => body((name) => `${struct}[${literal(name)}]`));
  return `CASE WHEN ${matches(text, pattern)} THEN ${rewritten} END`;
}

const twoDigits = (number: string) => `lpad(${number}::VARCHAR, 2, '0')`;

/** OData's ticks are local time, and its offset counts minutes. .NET's are UTC, and its offset is hhmm. */
function fromTicks(text: string, encoding: Encoding): string {
  return withParts(text, TICKS, ['ticks', 'sign', 'offset'], (part) => {
    const offset = `coalesce(TRY_CAST(${part('offset')} AS BIGINT), 0)`;
    const minutes = encoding === 'odata' ? offset : `(${offset} // 100 * 60 + ${offset} % 100)`;
    const sign = `CASE WHEN ${part('sign')} = '-' THEN '-' ELSE '+' END`;
    const shift = encoding === 'odata' ? '' : ` + (${sign} || ${minutes})::BIGINT * 60000`;
    const local = `TRY(epoch_ms(TRY_CAST(${part('ticks')} AS BIGINT)${shift}))::VARCHAR`;
    return `${local} || ${sign} || printf('%02d:%02d', ${minutes} // 60, ${minutes} % 60)`;
  });
}

function fromDuration(text: string): string {
  return withParts(text, DURATION, ['hour', 'minute', 'second', 'fraction'], (part) => {
    const clock = ['hour', 'minute', 'second'].map((name) => twoDigits(part(name)));
    return `${clock.join(" || ':' || ")} || ${part('fraction')}`;
  });
}

/** The value inside a wrapper of Extended JSON, as das writes them. A date before 1970 or after 9999 is a count there. */
export function unwrapped(json: string): string {
  const starts = (...wrappers: string[]) => wrappers.map((start) => `prefix(${json}, '{"$${start}')`).join(' OR ');
  const quoted = (nth: number) => `split_part(${json}, '"', ${2 * nth})`;
  return `CASE WHEN ${starts('date":"', 'oid":"', 'numberDecimal":"', 'numberDouble":"', 'uuid":"')} THEN ${quoted(2)}
      WHEN ${starts('date":{')} THEN coalesce(TRY(epoch_ms(${quoted(3)}::BIGINT)) || 'Z', ${json})
      WHEN ${starts('binary":{"base64":"')} THEN ${quoted(3)}
      WHEN ${starts('symbol":"')} THEN TRY(json_extract_string(${json}, '/$symbol'))
      ELSE ${json} END`;
}
