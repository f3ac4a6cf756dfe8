import { fingerprint } from '../model/fingerprint.ts';
import { grouped } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import type { Outgoing, PublishContext, Slot } from '../model/publisher.ts';
import { identifier } from '../model/sql.ts';
import { byKey, type Difference, type Held, replacement, surplus } from './difference.ts';
import { DIGEST, digestOf, isSame, type Totals, totalsOf } from './digest.ts';
import { knownRows } from './known-rows.ts';
import { cannotHold } from './refusals.ts';
import type { Shipment } from './shipment.ts';
import { keysAnd, type Wanted, wantedOf } from './wanted.ts';
import type { WorkTables } from './work-tables.ts';

export interface Plan extends Difference {
  table: Outgoing;
  slot: Slot;
  wanted: Wanted;
  /** No row differs. */
  isIdle: boolean;
  /** The mark that the target's receipt has and deserves. */
  signed?: string;
  /** What a receipt says of rows with these totals. */
  markOf(totals: Totals): string;
}

/** Compares the warehouse's rows with the target's. Nothing but the target says what it holds. */
export async function planOf(context: PublishContext, work: WorkTables, shipment: Shipment, slot: Slot): Promise<Plan> {
  const { table } = shipment;
  const [wanted, signed] = await both(wantedOf(work, context.publication, shipment), slot.receipt?.mark());
  if (wanted.totals.rows > (slot.mostRows ?? Infinity)) {
    const message = `it has ${grouped(wanted.totals.rows)} rows, and the target has room for ${grouped(slot.mostRows ?? 0)}`;
    throw cannotHold(message, 'choose fewer in a model, or publish to another format');
  }
  const [engine] = await work.engine.rows('SELECT version()');
  const spelling = fingerprint([engine, table.columns, table.key, digestOf(table.columns)]).slice(0, 16);
  const markOf = ({ rows, sum }: Totals) => `${spelling}-${rows}-${sum}`;
  const planned = (difference: Difference, isIdle: boolean) => {
    return { ...difference, table, slot, wanted, isIdle, signed, markOf };
  };
  const unchanged = () => planned(replacement(wanted, 0), true);
  if (signed === markOf(wanted.totals)) return unchanged();

  const isWhole = table.mode === 'replace' && !slot.isReferenced;
  const signedRows = signed?.startsWith(spelling) ? Number(signed.split('-')[1]) : undefined;
  if (isWhole && signedRows !== undefined) return planned(replacement(wanted, signedRows), false);
  const known = signedRows === undefined ? undefined : await recall(context, table, signed ?? '', markOf);
  const held = known ?? (await readBack(work, table, slot));
  if (!held) return planned(replacement(wanted, 0), false);
  if (isSame(held.totals, wanted.totals)) return unchanged();

  const isAppend = table.mode === 'append';
  const isKeyed = table.key.length > 0 && (isAppend || known !== undefined || (await isUnique(work, table, held)));
  if (held.totals.rows === 0 || isWhole || !(isAppend || isKeyed)) {
    if (held.totals.rows > 0 && slot.isReferenced) {
      const help = 'give it a key that is unique in the target, so that das changes only the rows that differ';
      throw failure('foreignTarget', 'it cannot be emptied, as other tables refer to its rows', { help });
    }
    return planned(replacement(wanted, held.totals.rows), false);
  }
  const difference = await (isKeyed ? byKey : surplus)(work, table, wanted, held);
  return planned(
    difference,
    Object.values(difference.change.counts).every((count) => count === 0),
  );
}

/** Waits for both even if one fails, so that neither is still at work while the other's failure is cleared up. */
export async function both<One, Other>(one: Promise<One>, other: Promise<Other> | undefined) {
  await Promise.allSettled([one, other]);
  return [await one, await other] as const;
}

async function recall(context: PublishContext, table: Outgoing, mark: string, markOf: Plan['markOf']) {
  const digests = knownRows(context, table).find(mark);
  const totals = digests && (await totalsOf(context.engine, digests).catch(() => undefined));
  return totals && markOf(totals) === mark ? { digests, totals } : undefined;
}

async function readBack(work: WorkTables, table: Outgoing, slot: Slot): Promise<Held | undefined> {
  const rows = await slot.read();
  if (!rows) return undefined;
  const digests = await work.keep(`SELECT ${keysAnd(table, `${digestOf(table.columns)} AS ${DIGEST}`)} FROM ${rows}`);
  return { rows, digests, totals: await totalsOf(work.engine, digests) };
}

/** Somebody may have added a row with a key that is taken, or with none. */
async function isUnique({ engine }: WorkTables, table: Outgoing, { digests }: Held): Promise<boolean> {
  const lacks = table.key.map((name) => `${identifier(name)} IS NULL`).join(' OR ');
  const odd = await engine.rows(
    `SELECT 1 FROM ${digests} GROUP BY ${keysAnd(table)} HAVING count(*) > 1 OR ${lacks} LIMIT 1`,
  );
  return odd.length === 0;
}
