import type { Check, CheckResult, Relationship, Subject } from '../../model/check.ts';
import { isDated, isExact, typeName } from '../../model/column-type.ts';
import type { Column } from '../../model/contract.ts';
import { identifier } from '../../model/sql.ts';
import { tally } from '../promotion.ts';
import type { Checked } from './checked.ts';
import { reach } from './counts.ts';
import { byAge, byCount, withoutFinding } from './verdict.ts';

const DAY = 86_400;

export interface Referenced {
  rows: string;
  columns: Column[];
}

/** Counts the rows that refer to nothing. NULL is no reference, and nor is the empty text that ERPs keep in its place. */
export async function runRelationship(
  { warehouse, ownRows }: Checked,
  check: Check,
  own: readonly Column[],
  { from }: Relationship,
  target: Referenced,
): Promise<CheckResult> {
  const pairs = from.map(
    (name, index) => [own.find((column) => column.name === name), target.columns[index]] as [Column, Column],
  );
  const refers = pairs.map(
    ([{ name, type }]) => `${identifier(name)} ${type.kind === 'text' ? "<> ''" : 'IS NOT NULL'}`,
  );
  const matches = pairs.map(([left, right]) => {
    const isAlike =
      left.type.kind === right.type.kind || [isExact, isDated].some((is) => is(left.type) && is(right.type));
    const cast = isAlike || typeName(left.type) === typeName(right.type) ? '' : '::VARCHAR';
    return `own.${identifier(left.name)}${cast} = other.${identifier(right.name)}${cast}`;
  });
  const { orphans } = await tally(
    warehouse,
    { orphans: 'count(*)' },
    `(FROM ${ownRows(check.table)} WHERE ${refers.join(' AND ')}) AS own ANTI JOIN ${target.rows} AS other ON ${matches.join(' AND ')}`,
  );
  const result = byCount(check, BigInt(orphans), 0n);
  return { ...result, detail: result.detail.replace(';', ' without a match;') };
}

/**
 * The age of a column's newest value, or else that of the newest load. A date lasts until its day ends. A value more than
 * a day ahead, such as 9999-12-31, says nothing of freshness.
 */
export async function runLatency(
  { warehouse, ownRows }: Checked,
  check: Check,
  subject: Subject | undefined,
  loadedAt: number,
): Promise<CheckResult> {
  const now = Date.now() / 1000;
  const ageOf = (seconds: number) => byAge(check, Math.max(0, Math.round(now - seconds)));
  if (!subject) return ageOf(loadedAt / 1000);
  const { value, from } = reach(subject, ownRows(check.table) ?? '');
  const { dated, newest } = await tally(
    warehouse,
    { dated: 'count(*)', newest: `max(epoch(${value}))` },
    `${from} WHERE epoch(${value}) <= ${now + DAY}`,
  );
  if (dated === 0) return withoutFinding(check, false, 'no row has a date up to today');
  return ageOf(newest + (subject.column.type.kind === 'date' ? DAY : 0));
}
