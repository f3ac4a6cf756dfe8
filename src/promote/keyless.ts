import { OCCURRENCE } from '../model/table-layout.ts';
import { type Changes, countWhere, inputIs, keep, type Promotion, tally } from './promotion.ts';

/** With no key the rows are a multiset: a row is appended, or deleted, as often as its count has changed. */
export async function compareKeyless(promotion: Promotion, tracksDeletes: boolean): Promise<Changes> {
  const { warehouse, table } = promotion;
  const fresh = inputIs(promotion, 'fresh');
  await keep(
    warehouse,
    '#surplus',
    `
    SELECT "#hash", sum(copies)::BIGINT AS surplus
    FROM (SELECT "#hash", 1 AS copies FROM "#incoming" WHERE "#good" UNION ALL SELECT "#hash", -live FROM "#copies")
    GROUP BY ALL HAVING surplus <> 0`,
  );
  await keep(
    warehouse,
    '#appends',
    `
    SELECT "#seq", "#seq" AS "#order", "#input", "#row" IS NOT NULL AS "#hasRow"
    FROM "#incoming" JOIN "#surplus" USING ("#hash") WHERE "#good" AND surplus > 0
    QUALIFY row_number() OVER (PARTITION BY "#hash" ORDER BY ${fresh}::INTEGER DESC, "#seq" DESC) <= surplus`,
  );
  const { good, live, ...appended } = await tally(
    warehouse,
    {
      good: `(SELECT count(*) FROM "#incoming" WHERE "#good" AND ${fresh})`,
      live: '(SELECT coalesce(sum(live), 0) FROM "#copies")',
      new: countWhere(fresh),
      restored: countWhere(`NOT ${fresh}`),
    },
    '"#appends"',
  );

  // The oldest copies go first, as the views pair them.
  const deleted = tracksDeletes
    ? await keep(
        warehouse,
        '#gone',
        `
      SELECT _load_id, _seq FROM (
        SELECT _load_id, _seq, _deleted, surplus, ${OCCURRENCE} - count_if(_deleted) OVER (PARTITION BY _row_hash) AS seniority
        FROM (SELECT _row_hash, _load_id, _seq, _deleted FROM ${table}) JOIN "#surplus" ON _row_hash = "#hash" WHERE surplus < 0)
      WHERE NOT _deleted AND seniority BETWEEN 1 AND -surplus`,
      )
    : 0;
  return { counts: { ...appended, deleted, unchanged: good - appended.new }, live };
}
