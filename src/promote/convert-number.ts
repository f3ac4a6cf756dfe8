import { type ScalarType, typeName } from '../model/column-type.ts';
import { bind, matches, replaced } from './expression.ts';

const NUMBER = String.raw`[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?`;

/** Rewrites `1.234,50` as `1234.50`. A separator in any other place makes the text no number. */
export function withoutMarks(text: string, mark: '.' | ','): string {
  const group = `[${mark === ',' ? '.' : ','} '\u00a0\u202f]`;
  const spelled = String.raw`[+-]?(\d*|[1-9]\d{0,2}(${group}\d{3})+)([${mark}]\d*)?([eE][+-]?\d+)?`;
  return `CASE WHEN ${matches(text, spelled)} THEN replace(${replaced(text, group, '')}, ',', '.') END`;
}

/** Writes `1.25E+3` out as `1250.`; DuckDB's own reading of an exponent turns `0.000001e6` into 0. */
function writtenOut(text: string): string {
  const parts = String.raw`regexp_extract(${text}, '^([+-]?)(\d*)\.?(\d*)[eE]?(.*)', ['sign', 'whole', 'fraction', 'exponent'])`;
  return bind(parts, '"#parts"', (n) => {
    const point = `(strlen(${n}['whole']) + coalesce(TRY_CAST(${n}['exponent'] AS INTEGER), 0))`;
    const padded = `repeat('0', 1000) || ${n}['whole'] || ${n}['fraction'] || repeat('0', 1000)`;
    const pointed = `left(${padded}, 1000 + ${point}) || '.' || substr(${padded}, 1001 + ${point})`;
    return `${n}['sign'] || '0' || trim(${pointed}, '0')`;
  });
}

export function exactNumber(
  text: string,
  type: Extract<ScalarType, { kind: 'integer' | 'decimal' }>,
  lossy: boolean,
): string {
  const scale = type.kind === 'decimal' ? type.scale : 0;
  const cast = (digits: string) => `TRY_CAST(${digits} AS ${typeName(type)})`;
  const usual = scale === 0 ? String.raw`-?\d+` : String.raw`-?\d+(\.\d{1,${scale}}0*)?`;
  const fits = (digits: string) =>
    `CASE WHEN strlen(split_part(${digits}, '.', 2)) <= ${scale} THEN ${cast(digits)} END`;
  const unusual = lossy ? cast(writtenOut(text)) : bind(writtenOut(text), '"#digits"', fits);
  return `CASE WHEN ${matches(text, usual)} THEN ${cast(text)} WHEN ${matches(text, NUMBER)} THEN ${unusual} END`;
}

/** A binary float is exact when, printed with as many digits as the text has, it gives the text's digits back. */
export function exactFloat(text: string, kind: 'float' | 'double', lossy: boolean): string {
  const value = `TRY_CAST(${text} AS ${kind})`;
  const digits = (number: string) => `trim(${replaced(number, String.raw`[eE].*|\D`, '')}, '0')`;
  const printsBack = bind(digits(text), '"#digits"', (wanted) => {
    const printed = `printf('%.*e', least(greatest(strlen(${wanted}) - 1, 0), 60)::INTEGER, ${value}::DOUBLE)`;
    return `${wanted} IN (${digits(printed)}, ${digits(`${value}::VARCHAR`)})`;
  });
  const usual = `CASE WHEN strlen(${text}) <= ${kind === 'float' ? 6 : 15} THEN true ELSE ${value}::VARCHAR = ${text} END`;
  return `CASE WHEN ${matches(text, String.raw`-?\d+(\.\d+)?`)} AND ${usual} THEN ${value}
      WHEN ${matches(text, NUMBER)} THEN CASE WHEN isfinite(${value})${lossy ? '' : ` AND ${printsBack}`} THEN ${value} END
      WHEN ${text} IN ('NaN', 'Infinity', '-Infinity') THEN ${value} END`;
}
