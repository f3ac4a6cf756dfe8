import { randomBytes } from 'node:crypto';
import { identifier } from '../../../model/sql.ts';
import type { SqliteColumn } from './catalog.ts';
import { hexOf } from './dialect.ts';

/** A function takes 127 arguments at most. */
const CELLS_PER_CALL = 60;
/** Comes before a float that SQLite has printed with more digits than it needs. No stored text can foresee it. */
const LONG_FLOAT = `#${randomBytes(8).toString('hex')}#`;
const LONG_FLOATS = new RegExp(`${LONG_FLOAT}([^,\\n]*)`, 'g');

/** The usual values are told by comparisons, which cost a third of `typeof`. Numbers sort before text, and text before bytes. */
function cell({ name, affinity }: SqliteColumn): string {
  const value = identifier(name);
  // Text would be read as base64 where the contract expects bytes.
  if (affinity === 'blob') return `CASE WHEN ${value} NOTNULL THEN ${hexOf(value)} END`;
  const plain = `+${value} COLLATE BINARY`;
  const text = `WHEN ${plain} >= '' AND ${plain} < x'' THEN '"' || replace(${value}, '"', '""') || '"'`;
  // SQLite prints 15 digits, which are all that these have.
  const isShort = `(${plain} = ${value} | 0 OR ${plain} = round(${value} * 1e4) / 1e4)`;
  const number = `WHEN ${plain} BETWEEN -1e11 AND 1e11 AND ${isShort} THEN ${value}`;
  const rare = `CASE typeof(${value}) WHEN 'real' THEN printf('${LONG_FLOAT}%!.20e', ${value})
    WHEN 'blob' THEN ${hexOf(value)} ELSE ${value} END`;
  return `CASE ${affinity === 'text' ? `${text} ${number}` : `${number} ${text}`} ELSE ${rare} END`;
}

/** SQL for a row as a line of CSV, in which NULL is an empty field. */
export function csvLine(columns: SqliteColumn[]): string {
  const calls: string[] = [];
  for (let start = 0; start === 0 || start < columns.length; start += CELLS_PER_CALL) {
    const cells = columns.slice(start, start + CELLS_PER_CALL).map(cell);
    const end = start + CELLS_PER_CALL < columns.length ? ',' : '\n';
    calls.push(`concat(${cells.join(", ',', ") || 'NULL'}, '${end}')`);
  }
  return calls.join(' || ');
}

/** Gives each long float the shortest digits that mean it, which SQLite cannot find. */
export function withShortFloats(lines: Buffer): Buffer {
  if (!lines.includes(LONG_FLOAT)) return lines;
  const shortest = (_: string, digits: string) => String(Number(digits.replace('Inf', 'Infinity')));
  return Buffer.from(lines.toString('latin1').replace(LONG_FLOATS, shortest), 'latin1');
}
