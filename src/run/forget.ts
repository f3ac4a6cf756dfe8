import { Journal } from '../landing/journal.ts';
import { landWithdrawal } from '../landing/land.ts';
import { deliveriesOf, remembered, standingFiles } from '../model/deliveries.ts';
import { stateOf } from '../model/load.ts';
import { abridged } from '../model/names.ts';
import { failure, throwIfAny } from '../model/problem.ts';
import type { Workspace } from '../workspace/settings.ts';
import { isInLedger } from './inspect.ts';
import { promoteStage } from './promote-stage.ts';
import { Reporter, type RunReport } from './report.ts';
import { selectChecked } from './sources.ts';
import type { Patience } from './wait.ts';
import { withZone } from './zone.ts';

export interface ForgetOptions extends Patience {
  /** Files to withdraw, by their names below the source's folder. */
  files?: string[];
  /** Loads to give up. */
  loads?: number[];
  dryRun?: boolean;
}

/** Takes files or loads out of a resource, and brings its table in line. The landed bytes stay. */
export async function forget(workspace: Workspace, resource: string, options: ForgetOptions): Promise<RunReport> {
  const { files = [], loads = [] } = options;
  const [entry, another] = (await selectChecked(workspace, [resource])).flatMap(({ resources }) => resources);
  if (!entry || another || files.length + loads.length === 0) {
    throw failure('usage', 'name one resource, and what to forget', {
      help: 'as in `das landing forget shop.orders --file 2026-01.csv`, or `--load 3`',
    });
  }
  throwIfAny(entry.problems);
  const reporter = new Reporter();
  const { contract } = entry;
  if (!contract) return reporter.finish(false);

  await withZone(workspace, options, async (zone) => {
    const journal = await Journal.open(zone.store, contract);
    const { notices } = reporter.of(contract.id);
    const latest = remembered(journal.loads).at(-1)?.manifest;
    const asParts = latest?.scope === 'parts';
    const deliveries = asParts
      ? standingFiles(journal.loads)
      : remembered(journal.loads).flatMap(({ manifest }) => deliveriesOf(manifest));
    const known = [...new Set(deliveries.filter(({ receipt }) => receipt.digest).map(({ name }) => name))];
    for (const file of files.filter((name) => !known.includes(name))) {
      throw failure('usage', `${contract.id} has no landed file ${file}`, {
        help: `landed: ${abridged(known) || 'none'}. A file that could not land is only in the source's folder: correct or remove it there`,
      });
    }
    if (files.length > 0 && !asParts && contract.files !== 'snapshots') {
      throw failure('usage', `${contract.id} is one file, so forgetting it would drop the whole history`, {
        help: `give up single loads with --load (the last is ${journal.nextId - 1}), or set status: retired to stop reading it`,
      });
    }
    for (const id of loads.filter((number) => number < 1 || number >= journal.nextId)) {
      // A load that the landing zone has lost whole is still in the ledger.
      if (id > 0 && (await isInLedger(workspace, contract, id, options))) continue;
      throw failure('usage', `${contract.id} has no load ${id}`, { help: `its last is ${journal.nextId - 1}` });
    }

    if (asParts && files.length > 0) await landWithdrawal(journal, latest, files);
    const holding = asParts ? [] : deliveries.filter(({ name }) => files.includes(name)).map(({ load }) => load.id);
    for (const id of new Set([...holding, ...loads])) {
      const load = journal.loads.find((candidate) => candidate.id === id);
      if (!load || stateOf(load) !== 'forgotten')
        await journal.rule(id, { verdict: 'forgotten', keepOut: holding.includes(id) || undefined });
      notices.push(`load ${id} is forgotten`);
    }
    notices.push(...files.map((file) => `${file} is withdrawn, and lands again only if its content changes`));
    await promoteStage({ workspace, zone, reporter, options }, [contract]);
  });
  return reporter.finish(options.dryRun ?? false);
}
