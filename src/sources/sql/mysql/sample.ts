import { MAX_PRECISION } from '../../../model/column-type.ts';
import type { MysqlColumn } from './columns.ts';
import type { Connection } from './connection.ts';
import { isDated, isRealDate } from './dialect.ts';
import { identifier } from './quoting.ts';

const SAMPLE_ROWS = 1_000_000;

/** What a column holds, where its declaration does not say. */
export interface Sample {
  /** The most digits before and after the point. */
  whole?: number;
  scale?: number;
  zeroDates?: number;
  /** Dates that the calendar lacks, and times that are no time of day. */
  unreal?: number;
}

/** The first number in brackets, as in `decimal(12,2)` or `varchar(20)`. */
export function sizeOf({ declared }: MysqlColumn): number | undefined {
  return Number(/^\w+\((\d+)/.exec(declared)?.[1]) || undefined;
}

function questions(column: MysqlColumn): Partial<Record<keyof Sample, string>> {
  const name = identifier(column.name);
  if (isDated(column)) {
    const zeroDates = `${name} + 0 = 0`;
    return { zeroDates, unreal: `NOT (${name} <=> NULL OR ${zeroDates} OR (${isRealDate(name)}) <=> TRUE)` };
  }
  if (column.kind === 'time') return { unreal: `TIME_TO_SEC(${name}) >= 86400 OR LEFT(${name}, 1) = '-'` };
  if (column.kind !== 'decimal' || (sizeOf(column) ?? 0) <= MAX_PRECISION) return {};
  const fraction = `TRIM(TRAILING '0' FROM SUBSTRING_INDEX(${name}, '.', -1))`;
  return { whole: `LENGTH(TRUNCATE(ABS(${name}), 0))`, scale: column.scale ? `LENGTH(${fraction})` : '0' };
}

/** One pass answers for all columns. */
export async function sample(connection: Connection, from: string, columns: MysqlColumn[]): Promise<Sample[]> {
  const asked = columns.map((column) => Object.entries(questions(column)));
  const values = asked.flat().map(([, value], index) => ({ value, alias: `answer_${index}` }));
  if (values.length === 0) return [];
  const { rows } = await connection.query(
    `SELECT ${values.map(({ alias }) => `MAX(${alias})`).join(', ')} FROM
       (SELECT ${values.map(({ value, alias }) => `${value} AS ${alias}`).join(', ')} FROM ${from} LIMIT ${SAMPLE_ROWS}) das_sample`,
  );
  const answers = rows.flat();
  return asked.map((facts) => Object.fromEntries(facts.map(([fact]) => [fact, Number(answers.shift() ?? 0)])));
}
