import { type ExactType, scaleOf, typeName } from '../model/column-type.ts';
import { bind, type Conversion, matches, replaced } from './expression.ts';

type Strictness = Pick<Conversion, 'allowLossy' | 'usualOnly'>;

const NUMBER = String.raw`[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?0*\d{1,3})?`;

/** How accountants write a negative amount: `(15.25)`, `15.25-`, or with a true minus sign. */
const NEGATIVE = String.raw`^(?:\((.+)\)|(.*\d) ?-|\x{2212}(.+))$`;

/** Rewrites `1.234,50` as `1234.50`. A separator in any other place makes the text no number. */
export function withoutMarks(text: string, mark: '.' | ','): string {
  const group = `[${mark === ',' ? '.' : ','} '\u00a0\u202f]`;
  const spelled = String.raw`[+-]?(\d*|[1-9]\d{0,2}(${group}\d{3})+)([${mark}]\d*)?([eE][+-]?\d+)?|NaN|-?Infinity`;
  const when = (signed: string) =>
    `WHEN ${matches(signed, spelled)} THEN replace(${replaced(signed, group, '')}, ',', '.')`;
  return `CASE ${when(text)} ${when(replaced(text, NEGATIVE, String.raw`-\1\2\3`))} END`;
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

export function exactNumber(text: string, type: ExactType, { allowLossy: lossy, usualOnly }: Strictness): string {
  const scale = scaleOf(type);
  const cast = (digits: string) => `TRY_CAST(${digits} AS ${typeName(type)})`;
  const usual = scale === 0 ? String.raw`-?\d+` : String.raw`-?\d+(\.\d{1,${scale}}0*)?`;
  const fits = (digits: string) =>
    `CASE WHEN strlen(split_part(${digits}, '.', 2)) <= ${scale} THEN ${cast(`rtrim(${digits}, '.')`)} END`;
  // One more digit settles the rounding, and a long fraction overflows DuckDB's cast to HUGEINT.
  const rounded = (digits: string) => cast(`left(${digits}, strpos(${digits}, '.') + ${scale + 1})`);
  const unusual = bind(writtenOut(text), '"#digits"', lossy ? rounded : fits);
  if (usualOnly) return `CASE WHEN ${matches(text, usual)} THEN ${cast(text)} END`;
  return `CASE WHEN ${matches(text, usual)} THEN ${cast(text)} WHEN ${matches(text, NUMBER)} THEN ${unusual} END`;
}

/** A binary float is exact when, printed with as many digits as the text has, it gives the text's digits back. */
export function exactFloat(
  text: string,
  kind: 'float' | 'double',
  { allowLossy: lossy, usualOnly }: Strictness,
): string {
  const value = `TRY_CAST(${text} AS ${kind})`;
  const digits = (number: string) => `trim(${replaced(number, String.raw`[eE].*|\D`, '')}, '0')`;
  const printsBack = bind(digits(text), '"#digits"', (wanted) => {
    const printed = (count: string) =>
      digits(`printf('%.*e', least(greatest(${count} - 1, 0), 60)::INTEGER, ${value}::DOUBLE)`);
    // Beside a power of two, the shortest digits need not be the nearest. DOUBLE::VARCHAR misprints 2^81.
    const shortest = digits(kind === 'float' ? `${value}::VARCHAR` : `to_json(${value})::VARCHAR`);
    // printf rounds a tie to even; Java and JavaScript round it up.
    const tie = `left(${wanted}, -1) || (TRY_CAST(right(${wanted}, 1) AS INTEGER) - 1) || '5'`;
    return `CASE WHEN ${wanted} = ${printed(`strlen(${wanted})`)} THEN true
        ELSE ${wanted} = ${shortest} OR ${tie} = ${printed(`strlen(${wanted}) + 1`)} END`;
  });
  const usual = `CASE WHEN strlen(${text}) <= ${kind === 'float' ? 6 : 15} THEN true ELSE ${value}::VARCHAR = ${text} END`;
  const whenUsual = `WHEN ${matches(text, String.raw`-?\d+(\.\d+)?`)} AND ${usual} THEN ${value}`;
  if (usualOnly) return `CASE ${whenUsual} END`;
  return `CASE ${whenUsual}
      WHEN ${matches(text, NUMBER)} THEN CASE WHEN isfinite(${value})${lossy ? '' : ` AND ${printsBack}`} THEN ${value} END
      WHEN ${text} IN ('NaN', 'Infinity', '-Infinity') THEN ${value} END`;
}

/**
 * The double that a float stands for: 0.1, not 0.10000000149. Engines disagree on a float's shortest text, so it is
 * rounded to six digits, then to more until it reads back. It is part of the row hash's stored format.
 */
export function shortestDouble(float: string): string {
  const texts = [6, 7, 8].map((digits) => `printf('%.${digits - 1}e', ${float}::DOUBLE)`);
  const attempts = texts.map((text) =>
    bind(text, '"#rounded"', (rounded) => `CASE WHEN TRY_CAST(${rounded} AS FLOAT) = ${float} THEN ${rounded} END`),
  );
  return `coalesce(${attempts.join(', ')}, printf('%.8e', ${float}::DOUBLE))::DOUBLE`;
}
