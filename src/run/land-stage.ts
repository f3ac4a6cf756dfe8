import { setTimeout as sleep } from 'node:timers/promises';
import { MASK_KEY } from '../landing/field-policy.ts';
import { Journal } from '../landing/journal.ts';
import { type Landed, type LandOptions, landResource } from '../landing/land.ts';
import { RETRY_AFTER_MS } from '../landing/land-slices.ts';
import type { Sieve } from '../landing/sieve.ts';
import type { Contract } from '../model/contract.ts';
import { rowsOf } from '../model/load.ts';
import { stopIfAborted } from '../model/problem.ts';
import { type Job, type Reading, type Visit, visitResources } from './resources.ts';
import type { Run } from './run.ts';

export function landStage(run: Run & Reading, contracts: Contract[]): Promise<void> {
  return visitResources(run, contracts, async (visit) => {
    const { report } = visit;
    const { loads, notices } = await landPatiently(run, visit, landOptions(run, contracts));
    report.notices.push(...notices);
    if (loads.length === 0) return;
    report.loads.push(...loads.map(({ id }) => id));
    if (report.outcome !== 'unchanged') return;
    report.outcome = 'landed';
    report.counts = { landed: loads.reduce((sum, load) => sum + rowsOf(load), 0) };
  });
}

/** The resources that land at the same time share the memory for slices. */
export function landOptions({ workspace: { limits, environment }, options }: Job, contracts: Contract[]): LandOptions {
  const slicesAtOnce = limits.slices && Math.floor(limits.slices / Math.min(limits.workers, contracts.length));
  return { ...options, maskKey: environment[MASK_KEY], slicesAtOnce };
}

/** Where a source has lost more than one slice's connection, the resource is planned again, which resumes its load. */
export async function landPatiently(run: Run, { contract, source }: Visit, options: LandOptions): Promise<Landed> {
  const { signal, onProgress } = options;
  for (let [attempt, mostLanded] = [0, 0]; ; attempt++) {
    const journal = await Journal.open(run.zone.store, contract);
    try {
      const land = (sieve?: Sieve) => landResource(contract, source, journal, { ...options, sieve });
      if (journal.erasures.length === 0) return await land();
      return await (await import('./erasures.ts')).withSieve(run, contract, journal, land);
    } catch (error) {
      if (!source.mayRetry?.(error)) throw error;
      // A link that drops every hour is no reason to give up a load that is getting on.
      const landed = (await journal.unfinished()).receipts.filter(Boolean).length;
      if (landed > mostLanded) [attempt, mostLanded] = [0, landed];
      const pause = RETRY_AFTER_MS[attempt];
      if (pause === undefined) throw error;
      onProgress?.({ type: 'wait', message: `${contract.id}: the connection was lost; trying again` });
      await sleep(pause, undefined, { signal }).catch(() => stopIfAborted(signal));
    }
  }
}
