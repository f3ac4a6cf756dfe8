import type { StoredColumn } from './schema.ts';

/** Of one column in one file, as DuckDB's text. The bounds need not be values. */
export interface Extent {
  min?: string | null;
  max?: string | null;
  null_count?: string;
}

/** As many as other Delta writers describe. das's own columns come last, and are described too. */
const LEADING_COLUMNS = 32;
const PREFIX_LENGTH = 32;
const LAST_CHARACTER = '\u{10FFFF}';
/** Some readers take a decimal's bound through a double. */
const DOUBLE_DIGITS = 15;

/** Each gives a bound as JSON, or nothing where none can be written that every reader takes rightly. */
type Bound = (text: string, isUpper: boolean) => string | undefined;

const decimal: Bound = (text) =>
  text.replace(/(\.\d*?)0+$/, '$1').replace(/^[-0.]+|\./g, '').length <= DOUBLE_DIGITS
    ? text.replace(/^(-?)\./, '$10.')
    : undefined;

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
    return rounded.startsWith('+') ? undefined : `"${rounded.replace('Z', zone)}"`;
  };
}

/** Floats have none: engines disagree on where NaN and -0 sort. */
function boundFor(stored: string): Bound | undefined {
  if (/^(tinyint|smallint|integer|bigint)$/.test(stored)) return (text) => text;
  if (stored.startsWith('decimal')) return decimal;
  return { varchar: prefix, date, timestamptz: moment('Z'), timestamp: moment('') }[stored];
}

export function described(columns: StoredColumn[]): StoredColumn[] {
  return columns.filter(
    ({ name, stored }, index) => (index < LEADING_COLUMNS || name.startsWith('_')) && !/^(struct|map)|]$/.test(stored),
  );
}

/** The `stats` of an add action. It is put together as text, so that no number passes through a double. */
export function statistics(rows: string, columns: StoredColumn[], extentOf: (name: string) => Extent | undefined) {
  const entries = { minValues: [] as string[], maxValues: [] as string[], nullCount: [] as string[] };
  for (const { name, stored } of described(columns)) {
    const { min, max, null_count: nulls } = extentOf(name) ?? {};
    const key = JSON.stringify(name);
    if (nulls !== undefined) entries.nullCount.push(`${key}:${nulls}`);
    if (typeof min !== 'string' || typeof max !== 'string') continue;
    const [lower, upper] = [boundFor(stored)?.(min, false), boundFor(stored)?.(max, true)];
    if (lower === undefined || upper === undefined) continue;
    entries.minValues.push(`${key}:${lower}`);
    entries.maxValues.push(`${key}:${upper}`);
  }
  return `{"numRecords":${rows},${Object.entries(entries).map(([name, members]) => `"${name}":{${members}}`)}}`;
}
