import { appendChildren } from './append-children.ts';
import { compareChildren, withChangedChildren } from './children.ts';
import { appendDeletions, massDelete } from './deletes.ts';
import { stageKeyed, stageKeyless } from './heads.ts';
import { compareKeyed } from './keyed.ts';
import { compareKeyless } from './keyless.ts';
import type { Projection } from './projection.ts';
import { type Changes, countWhere, dropWorkTables, inputIs, type Promotion, tally } from './promotion.ts';
import { IS_REJECTED, recordRejects } from './rejects.ts';
import { appendStaged, hasAllValues, stage } from './stage.ts';
import { violations } from './violations.ts';

/** Compares a load with its table, and appends what differs. Every check comes before the first write. */
export async function merge(
  promotion: Promotion,
  sweep: Projection | undefined,
  landed: number,
  approve: () => Promise<boolean>,
): Promise<Changes> {
  const { warehouse, contract, extent } = promotion;
  const keyed = contract.key.length > 0;
  const fresh = inputIs(promotion, 'fresh');
  const tracksDeletes = contract.deletes === 'track' && (extent === 'whole' || sweep !== undefined);

  await (keyed ? stageKeyed : stageKeyless)(promotion);
  const { bad, ...apart } = await tally(
    warehouse,
    {
      bad: countWhere(IS_REJECTED),
      rejected: countWhere(`${IS_REJECTED} AND ${fresh}`),
      filtered: countWhere(`"#filtered" AND ${fresh}`),
    },
    '"#incoming"',
  );
  if (contract.onError === 'fail' ? bad > 0 : apart.rejected > contract.maxErrors)
    throw await violations(promotion, bad, Math.max(landed, bad));

  const changes = keyed
    ? await compareKeyed(promotion, sweep, tracksDeletes)
    : await compareKeyless(promotion, tracksDeletes);
  const refusal = massDelete(promotion, changes);
  if (refusal && !(await approve())) throw refusal;
  const children = await compareChildren(promotion, changes, approve);
  const counts = { ...(await withChangedChildren(promotion, changes)), ...apart };

  await recordRejects(promotion, changes, bad > 0, sweep !== undefined && tracksDeletes);
  await appendChildren(promotion, children);
  if (changes.counts.deleted) await appendDeletions(promotion);
  if (!(await hasAllValues(promotion))) await stage(promotion);
  await appendStaged(promotion);
  await dropWorkTables(warehouse);
  return { ...changes, children, counts };
}
