import type { Projection } from './projection.ts';
import {
  type Changes,
  countWhere,
  inputIs,
  keep,
  keyColumns,
  keyHash,
  keyIsUnreadable,
  keysAliased,
  type Promotion,
  tally,
} from './promotion.ts';

/** Decides which staged rows become versions, and which keys are gone. */
export async function compareKeyed(
  promotion: Promotion,
  sweep: Projection | undefined,
  tracksDeletes: boolean,
): Promise<Changes> {
  const { warehouse, contract, projection } = promotion;
  const keys = keyColumns(contract);
  const fresh = inputIs(promotion, 'fresh');
  const withHeads = (join: 'SEMI' | 'ANTI', condition: string) => `
      SELECT * EXCLUDE ("#row", "#trouble"), "#row" IS NOT NULL AS "#hasRow", CASE WHEN NOT _deleted THEN _row_hash END AS "#stored"
      FROM (FROM "#incoming" ${join} JOIN "#repeated" USING (${keys}) WHERE "#good" AND ${condition}) LEFT JOIN "#heads" USING (${keys})`;
  // A file that is delivered again repeats steps that are already history; only its last word on a key counts.
  const isNews = contract.cursor
    ? `coalesce("#cursor" > "#storedCursor", false) OR ${promotion.extent === 'more'}`
    : inputIs(promotion, 'appended');

  await keep(
    warehouse,
    '#appends',
    `
    WITH single AS (${withHeads('ANTI', '"#row" IS NOT NULL')}
    ), repeated AS (${withHeads('SEMI', 'true')}
    ), ordered AS (
      SELECT *, min("#seq") OVER (PARTITION BY ${keys}) AS "#first", count(*) OVER (PARTITION BY ${keys}) AS "#turns",
        row_number() OVER (PARTITION BY ${keys} ORDER BY "#input", ${contract.cursor ? '"#cursor", ' : ''}"#seq") AS "#turn"
      FROM repeated
    ), steps AS (
      SELECT *, lag("#hash", 1, "#stored") OVER run AS "#before"
      FROM ordered WHERE "#turn" = "#turns" OR (${fresh} AND (_row_hash IS NULL OR ${isNews}))
      WINDOW run AS (PARTITION BY "#first" ORDER BY "#turn")
    )
    SELECT "#seq", "#seq" AS "#order", "#input", "#hasRow", "#stored" IS NULL AS "#new"
    FROM single WHERE "#hash" IS DISTINCT FROM "#stored"
    UNION ALL
    SELECT "#seq", ${projection.lastSeq} + row_number() OVER (ORDER BY "#first", "#turn"), "#input", "#hasRow", "#before" IS NULL
    FROM steps WHERE "#hash" IS DISTINCT FROM "#before"`,
  );

  const { good, repeats, repeatedKeys } = await tally(
    warehouse,
    {
      good: `(SELECT count(*) FROM "#incoming" WHERE "#good" AND ${fresh})`,
      repeats: countWhere(`"#good" AND ${fresh}`),
      repeatedKeys: 'count(*) FILTER ("#good" AND "#last" AND "#untouched" AND "#fresh")',
    },
    `(
      SELECT *, ${fresh} AS "#fresh", count("#order") OVER (PARTITION BY ${keys}) = 0 AS "#untouched",
        row_number() OVER (PARTITION BY ${keys} ORDER BY "#input" DESC, "#seq" DESC) = 1 AS "#last"
      FROM (SELECT ${keys}, "#input", "#seq", "#good" FROM "#incoming" SEMI JOIN "#repeated" USING (${keys}) WHERE "#good")
      LEFT JOIN (SELECT "#seq", "#order" FROM "#appends" WHERE "#order" <> "#seq") USING ("#seq"))`,
  );
  const { repeatsAppended, ...appended } = await tally(
    warehouse,
    {
      new: countWhere(`${fresh} AND "#new"`),
      changed: countWhere(`${fresh} AND NOT "#new"`),
      restored: countWhere(`NOT ${fresh}`),
      repeatsAppended: countWhere(`${fresh} AND "#order" <> "#seq"`),
    },
    '"#appends"',
  );
  const duplicate = repeats - repeatsAppended - repeatedKeys;
  const counts = { ...appended, duplicate, unchanged: good - appended.new - appended.changed - duplicate };
  if (!tracksDeletes) return { counts, live: 0 };
  const absences = await findAbsences(promotion, sweep);
  return { ...absences, counts: { ...counts, ...absences.counts } };
}

async function findAbsences(
  { warehouse, contract, ledger }: Promotion,
  sweep: Projection | undefined,
): Promise<Changes> {
  const keys = keyColumns(contract);
  const present = `(SELECT ${keys} FROM "#incoming" WHERE NOT "#filtered")`;
  const live = '(FROM "#heads" WHERE NOT _deleted)';
  if (sweep) await keep(warehouse, '#sweep', `SELECT ${keysAliased(contract)} FROM (${sweep.sql})`);
  const found = await tally(warehouse, {
    live: `(SELECT count(*) FROM ${live})`,
    unreadable: `(SELECT count(*) FROM ${sweep ? '"#sweep"' : present} WHERE ${keyIsUnreadable(contract)})`,
    missedKeys: sweep
      ? `(SELECT count(*) FROM (FROM "#sweep" ANTI JOIN ${live} USING (${keys}) ANTI JOIN ${present} USING (${keys}) OFFSET 0)
          WHERE NOT ${keyIsUnreadable(contract)} AND ${keyHash(contract)} NOT IN (
            SELECT key_hash FROM ${ledger.rejects} WHERE ${ledger.owned} AND resolved_by IS NULL AND key_hash IS NOT NULL))`
      : '0',
  });
  // The row with the unreadable key could be any of those that seem to be gone.
  if (found.unreadable > 0)
    return { counts: {}, live: found.live, missedKeys: found.missedKeys, deletesSuspended: true };
  const deleted = await keep(
    warehouse,
    '#gone',
    `
    SELECT _load_id, _seq FROM ${live} ANTI JOIN ${present} USING (${keys}) ${sweep ? `ANTI JOIN "#sweep" USING (${keys})` : ''}`,
  );
  return { counts: { deleted }, live: found.live, missedKeys: found.missedKeys };
}
