import { isDated, isNumeric } from '../../../model/column-type.ts';
import { identifier, literal } from '../../../model/sql.ts';
import type { Dialect } from '../engine.ts';
import { parseStamp } from '../stamp.ts';
import type { SqliteColumn } from './catalog.ts';

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;
const BYTES = /^\\x([\da-f]{2})*$/;

export const hexOf = (value: string) => `'\\x' || lower(hex(${value}))`;
const holdsDates = ({ order }: SqliteColumn) => order === 'date' || order === 'timestamp';
const holdsNumbers = ({ order }: SqliteColumn) => order === 'integer' || order === 'decimal';
/** In these columns, SQLite does not turn digits into a number. */
const keepsText = ({ affinity }: SqliteColumn) => ['text', 'blob', 'none'].includes(affinity);

/** As text, `10:00+02:00` would sort after `09:00Z`, and `T` after a space. What is no date becomes NULL. */
function operand(column: SqliteColumn): string {
  const name = identifier(column.name);
  if (holdsDates(column)) return `julianday(${name})`;
  return holdsNumbers(column) && keepsText(column) ? `CAST(${name} AS NUMERIC)` : name;
}

export const dialect: Dialect<SqliteColumn> = {
  identifier,
  /** For bounds and watermarks. Rows are spelled by `csvLine`. */
  text: (_, value) =>
    `CASE typeof(${value}) WHEN 'blob' THEN ${hexOf(value)} WHEN 'real' THEN printf('%!.17g', ${value}) ELSE ${value} END`,
  operand,
  literal(column, text) {
    if (holdsDates(column)) {
      const stamp = parseStamp(text);
      return `julianday(${literal(stamp ? stamp.local + stamp.fraction + stamp.zone : text)})`;
    }
    const value = BYTES.test(text) ? `x'${text.slice(2)}'` : literal(text);
    if (!holdsNumbers(column)) return value;
    return NUMBER.test(text) || keepsText(column) ? `CAST(${value} AS NUMERIC)` : value;
  },
  /** Any column can hold anything, so the contract says what its values mean. A zone may differ from row to row. */
  orderOf(column, type) {
    if (isDated(type)) return type.kind === 'date' ? 'date' : 'timestamp';
    if (isNumeric(type)) return type.kind === 'integer' ? 'integer' : 'decimal';
    return column.order;
  },
  isOrdinary: (column) => (holdsNumbers(column) ? `${operand(column)} < 1e308` : undefined),
  utcNow: "SELECT strftime('%Y-%m-%d %H:%M:%f')",
};
