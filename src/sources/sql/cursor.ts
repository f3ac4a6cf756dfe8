import { failure } from '../../model/problem.ts';
import type { Session, SqlColumn } from './engine.ts';
import type { Rows } from './rows.ts';
import { parseStamp } from './stamp.ts';

/** A zoneless stamp may be on any clock, and the one furthest behind is UTC-12. */
const FURTHEST_BEHIND = 12 * 3600;
/** Older dates are out of some types' range. */
export const EARLIEST_DAY = '1753-01-01';

const isNumber = ({ order }: SqlColumn) => order === 'integer' || order === 'decimal';

export function asCursor(column: SqlColumn): SqlColumn {
  if (column.order && column.order !== 'text') return column;
  throw failure('badContract', `${column.name} is ${column.declared} in the source, which cannot be a cursor`, {
    help: 'choose a date, a timestamp or a whole number',
  });
}

/** A value less some amount, or a little lower still. Undefined where no bound is surely low enough. */
export function lowered(column: SqlColumn, value: string, amount: number): string | undefined {
  if (isNumber(column)) {
    const [, whole, fraction] = /^(-?\d+)(\.\d*)?$/.exec(value) ?? [];
    if (whole === undefined) return undefined;
    return amount === 0 ? value : String(BigInt(whole) - BigInt(amount) - (fraction && value[0] === '-' ? 1n : 0n));
  }
  // Only whole seconds pass through a Date. The fraction and the zone are put back as they came.
  const { local, fraction, zone } = parseStamp(value) ?? {};
  const time = Date.parse(`${local?.replace(' ', 'T')}Z`) - 1000 * amount;
  if (!(time >= Date.parse(EARLIEST_DAY))) return undefined;
  const [day, clock] = new Date(time).toISOString().split(/[T.]/);
  return column.order === 'date' ? day : `${day} ${clock}${fraction}${zone}`;
}

/** The rows at or after a value, and those with no value. */
export function since(rows: Rows, column: SqlColumn, value: string | undefined): Rows {
  if (value === undefined) return rows;
  const isUnset = rows.dialect.isUnset?.(column) ?? rows.isNull(column);
  return rows.where(`(${rows.compare(column, '>=', value)} OR ${isUnset})`);
}

/** The highest value that is surely in the past, so that a future-dated row cannot drag the watermark ahead. */
export async function watermarkOf(session: Session, rows: Rows, column: SqlColumn): Promise<string | undefined> {
  const ordinary = rows.where(rows.dialect.isOrdinary?.(column));
  if (isNumber(column)) return ordinary.extreme(session, 'max', column);
  const now = (await session.texts(rows.dialect.utcNow))[0]?.[0] ?? '';
  const ceiling = column.order === 'instant' ? `${now}+00:00` : lowered(column, now, FURTHEST_BEHIND);
  if (ceiling === undefined) throw new Error(`the server gives its time as ${now}`);
  return ordinary.where(rows.compare(column, '<=', ceiling)).extreme(session, 'max', column);
}
