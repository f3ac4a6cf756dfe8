import { findAbsences } from './absences.ts';
import { anyOf } from './expression.ts';
import type { Projection } from './projection.ts';
import { type Changes, countWhere, inputIs, keep, keyColumns, type Promotion, tally } from './promotion.ts';

/** Decides which staged rows become versions, and which keys are gone. */
export async function compareKeyed(
  promotion: Promotion,
  sweep: Projection | undefined,
  tracksDeletes: boolean,
): Promise<Changes> {
  const counts = await findVersions(promotion);
  if (!tracksDeletes) return { counts, live: 0 };
  const absences = await findAbsences(promotion, sweep);
  return { ...absences, counts: { ...counts, ...absences.counts } };
}

/** The good rows whose key comes once, or else several times, each beside its key's stored hash. */
function rowsWithHeads({ contract }: Promotion, keysThatCome: 'once' | 'again'): string {
  const keys = keyColumns(contract);
  const rows =
    keysThatCome === 'once'
      ? `ANTI JOIN "#repeated" USING (${keys}) WHERE "#row" IS NOT NULL`
      : `SEMI JOIN "#repeated" USING (${keys}) WHERE "#good"`;
  return `(
      SELECT * EXCLUDE ("#row", "#trouble"), "#row" IS NOT NULL AS "#hasRow", CASE WHEN NOT _deleted THEN _row_hash END AS "#stored"
      FROM (FROM "#incoming" ${rows}) LEFT JOIN "#heads" USING (${keys}))`;
}

/**
 * Keeps in `#steps` the rows of repeated keys that are steps in their history, each with the hash before it. A file
 * that is read again repeats steps that are already stored, so of those only the last word on a key counts.
 */
async function findSteps(promotion: Promotion): Promise<number> {
  const { warehouse, contract } = promotion;
  const keys = keyColumns(contract);
  const { repeats } = await tally(warehouse, { repeats: 'count(*)' }, '"#repeated"');
  const isNews = anyOf([
    '_row_hash IS NULL',
    inputIs(promotion, 'appended'),
    ...(contract.cursor ? ['"#cursor" > "#storedCursor"'] : []),
  ]);
  return keep(
    warehouse,
    '#steps',
    `
    WITH turns AS (
      SELECT *, min("#seq") OVER (PARTITION BY ${keys}) AS "#run", count(*) OVER (PARTITION BY ${keys}) AS "#turns",
        row_number() OVER (PARTITION BY ${keys} ORDER BY "#input", ${contract.cursor ? '"#cursor", ' : ''}"#seq") AS "#turn"
      FROM ${rowsWithHeads(promotion, 'again')} WHERE ${repeats > 0}
    )
    SELECT "#seq", "#input", "#hasRow", "#hash", "#run",
      "#turn" = "#turns" OR _row_hash IS NULL OR ${inputIs(promotion, 'appended')} AS "#surelyNews",
      row_number() OVER run AS "#step", lag("#hash", 1, "#stored") OVER run AS "#before"
    FROM turns WHERE "#turn" = "#turns" OR (${inputIs(promotion, 'fresh')} AND ${isNews})
    WINDOW run AS (PARTITION BY "#run" ORDER BY "#turn")`,
  );
}

async function findVersions(promotion: Promotion): Promise<Changes['counts']> {
  const { warehouse, contract, projection } = promotion;
  const fresh = inputIs(promotion, 'fresh');
  const differs = '"#hash" IS DISTINCT FROM "#before"';
  await findSteps(promotion);
  // A cursor can order a key's rows against their lines, so steps are numbered anew, after every line.
  await keep(
    warehouse,
    '#appends',
    `
    SELECT "#seq", "#seq" AS "#order", "#input", "#hasRow", "#stored" IS NULL AS "#new"
    FROM ${rowsWithHeads(promotion, 'once')} WHERE "#hash" IS DISTINCT FROM "#stored"
    UNION ALL
    SELECT "#seq", ${projection.lastSeq} + row_number() OVER (ORDER BY "#run", "#step"), "#input", "#hasRow", "#before" IS NULL
    FROM "#steps" WHERE ${differs}`,
  );
  const { good, ...counts } = await tally(
    warehouse,
    {
      good: `(SELECT count(*) FROM "#incoming" WHERE "#good" AND ${fresh})`,
      new: countWhere(`${fresh} AND "#new"`),
      changed: countWhere(`${fresh} AND NOT "#new"`),
      restored: countWhere(`NOT ${fresh}`),
      // A key's first step is compared with the table. Any other row of it that makes no version is a duplicate.
      duplicate: `(SELECT count(*) FROM "#incoming" SEMI JOIN "#repeated" USING (${keyColumns(contract)}) WHERE "#good" AND ${fresh})
        - (SELECT count(*) FROM "#steps" WHERE ${fresh} AND ("#step" = 1 OR ${differs}))`,
    },
    '"#appends"',
  );
  return { ...counts, unchanged: good - counts.new - counts.changed - counts.duplicate };
}
