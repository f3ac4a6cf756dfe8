import { once, quoted } from './term.ts';

// Java prints a double from its own short digits, which are not always the shortest, and rounds those a second time.
// So the digits come from two classes that every Spark has on its class path.

const exactDigits = (double: string) => `java_method('scala.math.BigDecimal', 'exact', ${double})`;
const shortestDigits = (value: string, kind: 'float' | 'double') =>
  `java_method('com.fasterxml.jackson.core.io.schubfach.${kind === 'float' ? 'Float' : 'Double'}ToDecimal', 'toString', ${value})`;

export const bitsOf = (double: string) =>
  once(
    double,
    (x) =>
      `CASE WHEN ${x} IS NOT NULL THEN CAST(java_method('java.lang.Double', 'doubleToLongBits', ${x}) AS BIGINT) END`,
  );

export const finite = (value: string) => `(abs(${value}) < double('Infinity'))`;

/** Takes a float's text apart into its significant digits, which are none for 0, and the power of ten of the first. */
function spelled(
  value: string,
  textOf: (magnitude: string) => string,
  body: (digits: string, power: string) => string,
  [nan, infinity]: [string, string],
): string {
  const ofFinite = (x: string) =>
    once(textOf(`abs(${x})`), (text) => {
      const all = `regexp_replace(${text}, 'E.*|[.]', '')`;
      const zeros = `length(regexp_extract(${all}, '^0*', 0))`;
      const exponent = `coalesce(try_cast(split_part(${text}, 'E', 2) AS INT), 0)`;
      const power = `IF(${x} = 0, 0, length(regexp_extract(${text}, '^[0-9]*', 0)) - 1 - ${zeros} + ${exponent})`;
      return once(`btrim(${all}, '0')`, (digits) => once(power, (tens) => body(digits, tens)));
    });
  return once(
    value,
    (x) =>
      `CASE WHEN isnan(${x}) THEN ${quoted(nan)} WHEN ${x} IS NOT NULL THEN IF(startswith(string(${x}), '-'), '-', '') || IF(${finite(x)}, ${ofFinite(x)}, ${quoted(infinity)}) END`,
  );
}

const pointed = (digits: string) => `regexp_replace(${digits}, '^(.)(?=.)', '$1.')`;
const asInC = (power: string) => `format_string('e%+03d', ${power})`;

/** `printf('%.*e', places, double)`, which rounds the exact value half to even. */
export function scientific(double: string, places: string): string {
  const rounded = (digits: string, power: string, count: string) => {
    const [kept, rest] = [`rpad(${digits}, ${count}, '0')`, `substr(${digits}, ${count} + 1)`];
    const roundsUp = `${rest} > '5' OR (${rest} = '5' AND contains('13579', right(${kept}, 1)))`;
    const raised = (head: string) =>
      `IF(${head} = '', '1', left(${head}, length(${head}) - 1) || chr(ascii(right(${head}, 1)) + 1))`;
    const up = once(
      `trim(TRAILING '9' FROM ${kept})`,
      (head) => `${pointed(`rpad(${raised(head)}, ${count}, '0')`)} || ${asInC(`${power} + int(${head} = '')`)}`,
    );
    return `IF(${roundsUp}, ${up}, ${pointed(kept)} || ${asInC(power)})`;
  };
  return once(`int(${places}) + 1`, (count) =>
    spelled(double, exactDigits, (digits, power) => rounded(digits, power, count), ['nan', 'inf']),
  );
}

const STYLES = {
  text: { plain: [-4, 15], exponent: asInC, words: ['nan', 'inf'] },
  json: { plain: [-6, 20], exponent: (power: string) => `'e' || string(${power})`, words: ['NaN', 'Infinity'] },
} as const;

/** The shortest digits that read back, laid out as DuckDB does in a cast to text, or in JSON. */
export function floatText(value: string, kind: 'float' | 'double', style: keyof typeof STYLES): string {
  const { plain, exponent, words } = STYLES[style];
  const laidOut = (digits: string, power: string) =>
    `CASE WHEN ${power} NOT BETWEEN ${plain.join(' AND ')} THEN ${pointed(digits)} || ${exponent(power)}` +
    ` WHEN ${power} < 0 THEN '0.' || repeat('0', -1 - ${power}) || ${digits}` +
    ` ELSE rpad(${digits}, ${power} + 1, '0') || '.' || coalesce(nullif(substr(${digits}, ${power} + 2), ''), '0') END`;
  return spelled(value, (magnitude) => shortestDigits(magnitude, kind), laidOut, [...words]);
}
