import { appendChildren } from './append-children.ts';
import { compareChildren, withChangedChildren } from './children.ts';
import { appendDeletions, massDelete } from './deletes.ts';
import { compareKeyed } from './keyed.ts';
import { compareKeyless } from './keyless.ts';
import type { Projection } from './projection.ts';
import { type Changes, countWhere, dropWorkTables, freshRows, inputIs, type Promotion, tally } from './promotion.ts';
import { IS_REJECTED, recordRejects } from './rejects.ts';
import { appendStaged, hasAllValues, stage } from './stage.ts';
import { violations } from './violations.ts';

interface Beside {
  /** Lists every key that exists. */
  sweep?: Projection;
  /** The lines that were not staged, as they are known to be current: all of them, and those that the load brought. */
  untyped?: { live: number; unchanged: number };
}

/** Compares a staged load with its table, and appends what differs. Every check comes before the first write. */
export async function merge(
  promotion: Promotion,
  approve: () => Promise<boolean>,
  { sweep, untyped = { live: 0, unchanged: 0 } }: Beside,
): Promise<Changes> {
  const { warehouse, contract, extent } = promotion;
  const keyed = contract.key.length > 0;
  const fresh = inputIs(promotion, 'fresh');
  const tracksDeletes = contract.deletes === 'track' && (extent === 'whole' || sweep !== undefined);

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
    throw await violations(promotion, bad, Math.max(freshRows(promotion), bad));

  const changes = keyed
    ? await compareKeyed(promotion, sweep, tracksDeletes)
    : await compareKeyless(promotion, tracksDeletes);
  changes.live += untyped.live;
  changes.counts.unchanged = (changes.counts.unchanged ?? 0) + untyped.unchanged;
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
