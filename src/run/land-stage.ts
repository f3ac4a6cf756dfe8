import { MASK_KEY } from '../landing/field-policy.ts';
import { Journal } from '../landing/journal.ts';
import { landResource } from '../landing/land.ts';
import type { Contract } from '../model/contract.ts';
import { rowsOf } from '../model/load.ts';
import { stopIfAborted } from '../model/problem.ts';
import type { SourceEntry } from '../workspace/selection.ts';
import type { Run } from './run.ts';
import { withSource } from './sources.ts';

export async function landStage(
  { workspace, zone, reporter, options }: Run,
  entry: SourceEntry,
  contracts: Contract[],
): Promise<void> {
  if (contracts.length === 0) return;
  const landing = withSource(workspace, entry, options, async (source) => {
    // A source that is down then fails once, and not once for each of its resources.
    await source.reach?.();
    for (const contract of contracts) {
      await reporter.attempt(contract.id, async (report) => {
        stopIfAborted(options.signal);
        const journal = await Journal.open(zone.store, contract);
        const { loads, notices } = await landResource(contract, source, journal, {
          ...options,
          maskKey: workspace.environment[MASK_KEY],
        });
        report.notices.push(...notices);
        if (loads.length === 0) return;
        report.loads.push(...loads.map(({ id }) => id));
        if (report.outcome !== 'unchanged') return;
        report.outcome = 'landed';
        report.counts = { landed: loads.reduce((sum, load) => sum + rowsOf(load), 0) };
      });
      if (options.signal?.aborted) return;
    }
  });
  await landing.catch((error) =>
    reporter.caught(
      contracts.map(({ id }) => id),
      error,
    ),
  );
}
