import { randomUUID } from 'node:crypto';
import { fingerprint } from '../model/fingerprint.ts';
import { isFile, type Plan, type Receipt } from '../model/load.ts';
import type { Extraction } from '../model/source.ts';
import type { Journal } from './journal.ts';

/** Less than a day, so that a nightly run never passes off last night's slices as tonight's. */
const STALE_HOURS = 12;

export interface Begun {
  plan: Plan;
  /** For each slice that has landed. */
  receipts: (Receipt | undefined)[];
}

/** A load that was cut off, if it asked the same and is worth finishing. Files are known by content, and never go stale. */
export async function resumable(
  journal: Journal,
  request: string,
  base: number | undefined,
): Promise<Begun | undefined> {
  if (!journal.hasUnfinished) return undefined;
  const { plan, receipts } = await journal.unfinished();
  if (!plan || plan.request !== request || plan.base !== base || !receipts.some(Boolean)) return undefined;
  const hours = (Date.now() - Date.parse(plan.extractedAt)) / 3_600_000;
  const isRecent = hours >= 0 && hours < STALE_HOURS;
  const { slices } = plan;
  const canGoOn = slices.every((slice, index) => isFile(slice) || (isRecent && (slice.bounds || !receipts[index])));
  return canGoOn ? { plan, receipts } : undefined;
}

/** Claims the next number, or takes up the killed load if it was to read the very same slices. */
export async function beginLoad(
  journal: Journal,
  wanted: Omit<Plan, 'id' | 'uid' | 'extractedAt'>,
  killed?: Begun,
  holds?: Extraction['holds'],
): Promise<Begun> {
  const { id, uid, extractedAt, ...asked } = killed?.plan ?? {};
  if (killed && id === journal.nextId && fingerprint(asked) === fingerprint(wanted)) {
    const receipts = [];
    for (const receipt of killed.receipts)
      receipts.push(receipt?.sourceChecksum === undefined || (await holds?.(receipt)) ? receipt : undefined);
    await journal.sweep(receipts);
    return { plan: killed.plan, receipts };
  }
  await journal.sweep();
  const plan = { id: journal.nextId, uid: randomUUID(), extractedAt: new Date().toISOString(), ...wanted };
  await journal.claim(plan);
  return { plan, receipts: [] };
}
