import { counted } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { PublishedTable, RejectedRow } from '../model/publication.ts';
import type { Destination, PublishContext, Slot } from '../model/publisher.ts';
import { confirm, type Refused, totalsAfter } from './confirm.ts';
import { OLD } from './difference.ts';
import { checksumOf, DIGEST } from './digest.ts';
import { knownRows } from './known-rows.ts';
import { both, type Plan, planOf } from './plan.ts';
import type { Shipment } from './shipment.ts';
import { bearable, keyText, requireBearable } from './wanted.ts';
import type { WorkTables } from './work-tables.ts';

export interface Delivered extends Pick<PublishedTable, 'outcome' | 'counts' | 'checksum' | 'rejects' | 'notices'> {
  slot: Slot;
}

interface Written {
  plan: Plan;
  refused: Refused[];
  rejects: RejectedRow[];
}

/** Publishes tables that stand or fall together, parents first. `turn` is told whose work begins. */
export async function deliver(
  context: PublishContext,
  destination: Destination,
  work: WorkTables,
  shipments: Shipment[],
  turn: (index: number) => void,
): Promise<Delivered[]> {
  const each = async <Item, Result>(items: Item[], step: (item: Item) => Promise<Result>) => {
    const results: Result[] = [];
    for (const [index, item] of items.entries()) {
      turn(index);
      results.push(await step(item));
    }
    return results;
  };
  let delivered: Delivered[] = [];
  await destination.transaction(async () => {
    const plans = await each(shipments, async (one) => planOf(context, work, one, await destination.slot(one.table)));
    const written = await each(plans, (plan) => write(context, plan));
    if (!context.dryRun) await destination.settle?.();
    delivered = await each(written, (one) => conclude(context, one));
  });
  return delivered;
}

async function write({ engine, publication, dryRun }: PublishContext, plan: Plan): Promise<Written> {
  const { slot, change, wanted, table } = plan;
  if (dryRun || (plan.isIdle && !slot.alwaysWrites)) return { plan, refused: [], rejects: wanted.rejects };
  const told: { digest: string; reason: string }[] = [];
  const enough = failure('refusedRows', 'too many rows were refused');
  const refuse = (digest: string, reason: string) => {
    if (told.push({ digest, reason }) + wanted.rejects.length > bearable(publication)) throw enough;
  };
  await slot.write(change, refuse).catch((error) => (error === enough ? undefined : Promise.reject(error)));
  if (told.length === 0) return { plan, refused: [], rejects: wanted.rejects };

  const rows = await engine.rows<{ digest: string; key: string | null; old: string | null }>(`
    SELECT ${DIGEST} AS digest, ${keyText(table)} AS key, ${OLD} AS old
    FROM ${plan.sent} WHERE ${DIGEST} IN (SELECT unnest([${told.map(({ digest }) => BigInt(digest))}]::UBIGINT[]))`);
  const known = new Map(rows.map((row) => [row.digest, row]));
  const own = told.map(({ digest, reason }) => ({ key: known.get(digest)?.key ?? null, reason }));
  const rejects = [...wanted.rejects, ...own];
  requireBearable(publication, rejects);
  const refused = told.map(({ digest }) => {
    const old = known.get(digest)?.old;
    return { digest: BigInt(digest), old: old ? BigInt(old) : undefined };
  });
  return { plan, refused, rejects };
}

async function conclude(context: PublishContext, { plan, refused, rejects }: Written): Promise<Delivered> {
  const { slot, table, change, isIdle, outdated } = plan;
  const totals = context.dryRun
    ? await totalsAfter(context.engine, plan)
    : await confirm(context.engine, plan, refused);
  const mark = plan.markOf(totals);
  if (slot.receipt && !context.dryRun) {
    const known = knownRows(context, table);
    const isOfUse = refused.length === 0 && (table.mode !== 'replace' || slot.isReferenced) && !known.find(mark);
    const keeping = isOfUse ? known.keep(mark, plan.after) : undefined;
    await both(mark === plan.signed ? Promise.resolve() : slot.receipt.sign(mark), keeping);
  }
  const { counts } = change;
  const updates = refused.filter(({ old }) => old !== undefined).length;
  const sent = {
    new: counts.new - refused.length + updates,
    changed: counts.changed - updates,
    deleted: counts.deleted,
  };
  return {
    slot,
    outcome: isIdle ? 'unchanged' : 'published',
    counts: { rows: totals.rows, ...(isIdle ? { new: 0, changed: 0, deleted: 0 } : sent), rejected: rejects.length },
    checksum: checksumOf(totals),
    rejects,
    notices: outdated ? [`the target keeps the old values of ${counted(outdated, 'row')}, as append changes none`] : [],
  };
}
