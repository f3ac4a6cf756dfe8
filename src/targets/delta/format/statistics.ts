import type { StoredColumn } from './schema.ts';

/** Of one column in one file, as DuckDB's text. The bounds need not be values. */
export interface Extent {
  min?: string | null;
  max?: string | null;
  null_count?: string;
  has_nan?: string;
}

const PREFIX_LENGTH = 32;
const LAST_CHARACTER = '\u{10FFFF}';

/** Each gives a bound as JSON, or nothing where none can be written that every reader takes rightly. */
type Bound = (text: string, isUpper: boolean) => string | undefined;

const exact: Bound = (text) => text.replace(/^(-?)\./, (_, sign) => `${sign}0.`);

/** Engines disagree on whether -0 is less than 0, and JSON has no NaN and no infinity. */
const float: Bound = (text, isUpper) => {
  if (Number(text) === 0) return isUpper ? '0.0' : '-0.0';
  return Number.isFinite(Number(text)) ? text : undefined;
};

const date: Bound = (text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? `"${text}"` : undefined);

const prefix: Bound = (text, isUpper) => {
  const characters = [...text];
  const start = characters.slice(0, PREFIX_LENGTH).join('');
  if (!isUpper || characters.length <= PREFIX_LENGTH) return JSON.stringify(start);
  return characters[PREFIX_LENGTH] === LAST_CHARACTER ? undefined : JSON.stringify(start + LAST_CHARACTER);
};

/** In milliseconds. The protocol lets an upper bound be rounded down, but not every reader allows for that. */
function moment(zone: string): Bound {
  return (text, isUpper) => {
    const [, day, time, fraction = ''] = /^(\d{4}-\d\d-\d\d) ([\d:]{8})(?:\.(\d+))?(?:\+00)?$/.exec(text) ?? [];
    if (!day) return undefined;
    const milliseconds = Number(fraction.padEnd(3, '0').slice(0, 3)) + Number(isUpper && fraction.length > 3);
    const rounded = new Date(Date.parse(`${day}T${time}Z`) + milliseconds).toISOString();
    // The end of the year 9999 has nothing to be rounded up to.
    return rounded.startsWith('+') ? `"${day}T${time}.${fraction}${zone}"` : `"${rounded.replace('Z', zone)}"`;
  };
}

function boundFor(stored: string): Bound | undefined {
  if (/^(tinyint|smallint|integer|bigint|decimal.*)$/.test(stored)) return exact;
  return { varchar: prefix, float, double: float, date, timestamptz: moment('Z'), timestamp: moment('') }[stored];
}

export const described = (columns: StoredColumn[]) => columns.filter(({ stored }) => !/^(struct|map)|]$/.test(stored));

/**
 * The `stats` of an add action. It is put together as text, so that no number passes through a double. A file has
 * bounds for all columns or for none: where one is missing, delta-rs for Python finds no row by that column.
 */
export function statistics(rows: string, columns: StoredColumn[], extentOf: (name: string) => Extent | undefined) {
  const [lower, upper, nulls]: [string[], string[], string[]] = [[], [], []];
  let isBounded = true;
  for (const { name, stored } of described(columns)) {
    const { min, max, null_count: nullCount, has_nan: hasNaN } = extentOf(name) ?? {};
    const [key, bound] = [JSON.stringify(name), boundFor(stored)];
    if (nullCount !== undefined) nulls.push(`${key}:${nullCount}`);
    if (!bound || nullCount === rows) continue;
    const isKnown = typeof min === 'string' && typeof max === 'string' && hasNaN !== 'true';
    const [least, most] = isKnown ? [bound(min, false), bound(max, true)] : [];
    isBounded &&= least !== undefined && most !== undefined;
    lower.push(`${key}:${least}`);
    upper.push(`${key}:${most}`);
  }
  const bounds = isBounded ? `"minValues":{${lower}},"maxValues":{${upper}},` : '';
  return `{"numRecords":${rows},${bounds}"nullCount":{${nulls}}}`;
}
