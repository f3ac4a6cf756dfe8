import { MAX_PRECISION } from '../../../model/column-type.ts';
import { identifier } from '../../../model/sql.ts';
import type { SqliteColumn } from './catalog.ts';
import type { Connection } from './connection.ts';

const SAMPLE_ROWS = 1_000_000;
const OPEN_SCALE = 10;

/**
 * What a value is. A `flag` is true or false, a `long` integer is more than a double holds, and an `unfit` number is
 * more than the declared decimal holds. A stamp is `fine` where it has more than six digits of a second.
 */
export type Sort =
  | ('null' | 'empty' | 'text' | 'blob' | 'json')
  | ('flag' | 'integer' | 'long' | 'real' | 'unfit')
  | ('time' | 'date' | 'local' | 'utc' | 'offset' | 'fine');

export function declaredDecimal({ declared }: SqliteColumn) {
  const [isDecimal, digits, places] =
    /^(?:dec|decimal|numeric|number|money)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\))?$/i.exec(declared) ?? [];
  const [precision, scale] = digits ? [Number(digits), Number(places ?? 0)] : [MAX_PRECISION, OPEN_SCALE];
  const isSound = isDecimal && precision > 0 && precision <= MAX_PRECISION && scale <= precision;
  return isSound ? ({ kind: 'decimal', precision, scale } as const) : undefined;
}

const glob = (pattern: string) => `GLOB '${pattern.replaceAll('#', '[0-9]')}'`;

/** The spellings that both SQLite's date functions and a contract's types read. */
function stampSort(value: string): string {
  const day = `substr(${value}, 1, 10)`;
  const zone = `CASE WHEN ${value} GLOB '*Z' OR ${value} GLOB '*+00:00' THEN 'utc' WHEN ${value} ${glob('*[+-]##:##')} THEN 'offset' ELSE 'local' END`;
  const isFine = `rtrim(substr(${value}, 27, length(${value}) - CASE ${zone} WHEN 'local' THEN 26 ELSE iif(${value} GLOB '*Z', 27, 32) END), '0') <> ''`;
  // Rounded to a millisecond, the last moment of 9999 is out of SQLite's range.
  const isMoment = `(julianday('2000' || substr(${value}, 5)) NOTNULL)`;
  return `CASE WHEN date(${day}, '+0 days') IS NOT ${day} OR ${day} < '0001' OR NOT ${isMoment} THEN 'text'
    WHEN length(${value}) = 10 THEN 'date'
    WHEN ${value} ${glob('??????????[ T][0-2]#:##*')} AND ${value} ${glob('*[0-9Z]')} AND substr(${value}, 12, 2) < '24'
      THEN ${zone} || iif(${value} ${glob('*.#######*')} AND ${isFine}, ',fine', '')
    ELSE 'text' END`;
}

function sortOf(column: SqliteColumn): string {
  const value = `${identifier(column.name)} COLLATE BINARY`;
  const decimal = declaredDecimal(column);
  const unfit = decimal
    ? ` || iif(abs(${value} * 1.0) >= 1e${decimal.precision - decimal.scale}
        OR typeof(${value}) = 'real' AND round(${value}, ${decimal.scale}) <> ${value}, ',unfit', '')`
    : '';
  const ifDeclared = (type: RegExp, branch: string) => (type.test(column.declared) ? branch : '');
  return `CASE typeof(${value})
    WHEN 'integer' THEN CASE WHEN ${value} IN (0, 1) THEN 'flag' WHEN abs(${value} * 1.0) < 9e15 THEN 'integer' ELSE 'long' END${unfit}
    WHEN 'real' THEN 'real'${unfit}
    WHEN 'text' THEN CASE WHEN ${value} = '' THEN 'empty'
      ${ifDeclared(/^bool/i, `WHEN lower(${value}) IN ('t', 'f', 'true', 'false') THEN 'flag'`)}
      ${ifDeclared(/^json$/i, `WHEN json_valid(${value}) THEN 'json'`)}
      ${ifDeclared(/^time$/i, `WHEN ${value} IN (time(${value}), strftime('%H:%M', ${value})) OR ${value} ${glob('[0-2]#:##:##.######')} THEN 'time'`)}
      WHEN ${value} ${glob('####-##-##*')} THEN ${stampSort(value)} ELSE 'text' END
    ELSE typeof(${value}) END`;
}

/** The sorts of value in each column. A declared type binds nothing in SQLite. */
export async function sample(connection: Connection, from: string, columns: SqliteColumn[]): Promise<Set<Sort>[]> {
  const [sorts = []] = await connection.values(
    `SELECT ${columns.map((_, index) => `group_concat(DISTINCT sort_${index})`)}
     FROM (SELECT ${columns.map((column, index) => `${sortOf(column)} AS sort_${index}`)} FROM ${from} LIMIT ${SAMPLE_ROWS})`,
  );
  return sorts.map((list) => new Set((list as string | null)?.split(',') as Sort[] | undefined));
}
