import type { Slicing } from '../../model/contract.ts';
import { EARLIEST_DAY } from './cursor.ts';
import type { Session, SqlColumn } from './engine.ts';
import type { Cut } from './ranges.ts';
import type { Rows } from './rows.ts';
import { type Cutting, MOST_SLICES } from './slicing.ts';

/** Numbers count as dense while no more than this many are used up for each row. */
const DENSE = 4;

/** Where to cut, in rising order. Poor cuts only make uneven slices. */
export async function findCuts(session: Session, rows: Rows, cutting: Cutting, total = 0): Promise<Cut[]> {
  const [first, second] = cutting.by;
  if (first && cutting.every) return windows(session, rows, first, cutting.every);
  const even = first?.order === 'integer' && !second && (await evenCuts(session, rows, first, total, cutting.rows));
  const cuts = even || (await rankedCuts(session, rows, cutting));
  return [...new Map(cuts.map((cut) => [JSON.stringify(cut), cut])).values()];
}

/** Two looks at an index are enough for a key that counts up. */
async function evenCuts(session: Session, rows: Rows, column: SqlColumn, total: number, size: number) {
  const ends = [await rows.extreme(session, 'min', column), await rows.extreme(session, 'max', column)];
  const [least, most] = ends.map((end) => (end && /^-?\d+$/.test(end) ? BigInt(end) : undefined));
  if (least === undefined || most === undefined || most - least >= DENSE * total) return undefined;
  const span = most - least + 1n;
  const count = Math.ceil(Math.min(total, Number(span)) / size);
  return Array.from({ length: count - 1 }, (_, index) => [String(least + (span * BigInt(index + 1)) / BigInt(count))]);
}

/** Has the server count along the columns, which suits any type, and keys with gaps or several parts. */
async function rankedCuts(session: Session, rows: Rows, { by, rows: size }: Cutting): Promise<Cut[]> {
  const operands = by.map((column) => rows.operand(column));
  const ranked = `SELECT ${by.map((column) => rows.name(column)).join(', ')}, ROW_NUMBER() OVER (ORDER BY ${operands.join(', ')}) AS das_rank
    FROM ${rows.where(...operands.map((operand) => `${operand} IS NOT NULL`)).clause}`;
  // A list, since engines share no spelling of a remainder.
  const ranks = Array.from({ length: MOST_SLICES - 1 }, (_, index) => (index + 1) * size + 1);
  const cuts =
    await session.texts(`SELECT ${by.map((column) => rows.text(column)).join(', ')} FROM (${ranked}) das_ranked
    WHERE das_rank IN (${ranks.join(', ')}) ORDER BY das_rank`);
  const found = cuts.filter((cut): cut is Cut => !cut.includes(null));
  const instantAt = by.findIndex(({ order }) => order === 'instant');
  return instantAt < 0 ? found : rising(found, instantAt);
}

/** MySQL ranks an instant by its local time, so where the clocks go back, cuts come out of order and would overlap. */
function rising(cuts: Cut[], instantAt: number): Cut[] {
  const kept: Cut[] = [];
  for (const cut of cuts) {
    const last = kept.at(-1);
    const startsAlike = cut.slice(0, instantAt).every((value, index) => value === last?.[index]);
    if (!last || !startsAlike || (cut[instantAt] ?? '') > (last[instantAt] ?? '')) kept.push(cut);
  }
  return kept;
}

type Period = NonNullable<Slicing['every']>;

/** Goes from each window straight to the next one with rows, so a date in 9999 costs one slice and not thousands. */
async function windows(session: Session, rows: Rows, column: SqlColumn, period: Period): Promise<Cut[]> {
  const midnight = column.order === 'date' ? '' : ` 00:00:00${column.order === 'instant' ? '+00:00' : ''}`;
  const cuts: Cut[] = [];
  for (let start = EARLIEST_DAY; cuts.length < MOST_SLICES - 1; cuts.push([start + midnight])) {
    const least = await rows.where(rows.compare(column, '>=', start + midnight)).extreme(session, 'min', column);
    if (least === undefined) return cuts.slice(0, -1);
    let day = least.slice(0, 10);
    if (!/^[1-8]\d{3}-\d\d-\d\d$/.test(day)) break;
    // In the server's zone, the day may be the one before the window's start.
    if (day < start) day = start;
    start = nextStart(day, period);
  }
  return cuts;
}

function nextStart(day: string, period: Period): string {
  const [year = 0, month = 0, date = 0] = day.split('-').map(Number);
  const daysToMonday = 7 - ((new Date(Date.UTC(year, month - 1, date)).getUTCDay() + 6) % 7);
  const start = {
    day: Date.UTC(year, month - 1, date + 1),
    week: Date.UTC(year, month - 1, date + daysToMonday),
    month: Date.UTC(year, month),
    year: Date.UTC(year + 1, 0),
  }[period];
  return new Date(start).toISOString().slice(0, 10);
}
