import { setTimeout as sleep } from 'node:timers/promises';
import type { Contract } from '../model/contract.ts';
import { inLanes } from '../model/lanes.ts';
import type { Manifest, Receipt, Slice } from '../model/load.ts';
import { stopIfAborted } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Extraction } from '../model/source.ts';
import type { Begun } from './begin-load.ts';
import type { Journal } from './journal.ts';
import { PartWriter, type PutPart } from './part-writer.ts';
import type { Sieve } from './sieve.ts';

/** Small files spend their time waiting for the disk to confirm, and those waits can overlap. */
const FILES_AT_ONCE = 4;
export const RETRY_AFTER_MS = [200, 1000, 4000, 15_000, 30_000];

interface Reading {
  contract: Contract;
  extraction: Extraction;
  journal: Journal;
  options: Observer & { slicesAtOnce?: number; sieve?: Sieve };
  /** The source's own slices, where the plan has left out their bounds. */
  slices?: Slice[];
}

/** Reads the slices that have no receipt yet, and commits the load. */
export async function landSlices(
  { contract, extraction, journal, options, slices }: Reading,
  { plan, receipts }: Begun,
): Promise<Manifest> {
  const { signal, onProgress, sieve } = options;
  let hasFailed = false;
  let rows = receipts.reduce((sum, receipt) => sum + (receipt && !receipt.keysOnly ? receipt.rows : 0), 0);
  let done = receipts.filter(Boolean).length;

  const landSlice = async (slice: Slice, index: number, attempt = 0): Promise<void> => {
    const put: PutPart = (part, gzipped, partRows) => journal.putPart(plan, index, part, gzipped, partRows);
    const writer = new PartWriter(sieve?.hold ?? put);
    const start = Date.now();
    try {
      const facts = await extraction.read(slices?.[index] ?? slice, async (batch) => {
        stopIfAborted(signal);
        await writer.write(batch);
        if (slice.keysOnly) return;
        rows += batch.rows;
        const isKnown = batch.progress !== undefined || plan.slices.length > 2;
        const progress = isKnown ? (done + (batch.progress ?? 0)) / plan.slices.length : undefined;
        onProgress?.({ type: 'land', resource: contract.id, rows, progress });
      });
      const read: Receipt = { ...slice, ...facts, ...(await writer.finish()), readAt: [start, Date.now()] };
      // A checksum is of the rows between the bounds, and says nothing without them.
      if (slices) read.sourceChecksum = undefined;
      const receipt = sieve ? await sieve.sift(read, put) : read;
      await journal.putReceipt(plan, index, receipt);
      receipts[index] = receipt;
      done++;
    } catch (error) {
      await writer.settle();
      const pause = RETRY_AFTER_MS[attempt];
      hasFailed ||= pause === undefined || !extraction.mayRetry?.(error);
      if (hasFailed) throw error;
      await journal.dropParts(plan, index);
      if (!slice.keysOnly) rows -= writer.rows;
      await sleep(pause, undefined, { signal }).catch(() => stopIfAborted(signal));
      await landSlice(slice, index, attempt + 1);
    }
  };

  const atOnce = extraction.atOnce ?? (extraction.scope === 'files' ? FILES_AT_ONCE : 1);
  const lanes = Math.min(atOnce, options.slicesAtOnce ?? atOnce);
  const unread = [...plan.slices.entries()].filter(([index]) => !receipts[index]);
  await inLanes(lanes, unread, ([index, slice]) => landSlice(slice, index)).catch(async (error) => {
    // Gives the space back at once. If even that fails, the next run does it, and the first error is the one to show.
    await journal.sweep(receipts.some(Boolean) ? receipts : []).catch(() => undefined);
    throw error;
  });
  return journal.commit(
    plan,
    receipts.filter((receipt) => receipt !== undefined),
  );
}
