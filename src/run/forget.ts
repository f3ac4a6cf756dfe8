import { Journal } from '../landing/journal.ts';
import { landWithdrawal } from '../landing/land.ts';
import type { Contract } from '../model/contract.ts';
import { deliveriesOf, remembered, standingFiles } from '../model/deliveries.ts';
import { isPruned, stateOf } from '../model/load.ts';
import { abridged } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { literal } from '../model/sql.ts';
import type { Workspace } from '../workspace/settings.ts';
import { hasWarehouse, query } from './inspect.ts';
import { oneResource } from './one-resource.ts';
import { type Begin, type Recording, recorded } from './recorded.ts';
import { Reporter, type RunReport } from './report.ts';
import { promote } from './stages.ts';
import type { Patience } from './wait.ts';
import { withZone } from './zone.ts';

export interface ForgetOptions extends Patience, Recording {
  /** Files to withdraw, by their names below the source's folder. */
  files?: string[];
  /** Loads to give up. */
  loads?: number[];
  /** Go on though the table would lose the versions of pruned loads. */
  allowHistoryLoss?: boolean;
}

/** Takes files or loads out of a resource, and brings its table in line. The landed bytes stay. */
export async function forget(workspace: Workspace, resource: string, options: ForgetOptions): Promise<RunReport> {
  const { files = [], loads = [] } = options;
  const usage = failure('usage', 'name one resource, and what to forget', {
    help: 'as in `das landing forget shop.orders --file 2026-01.csv`, or `--load 3`',
  });
  if (files.length + loads.length === 0) throw usage;
  const contract = await oneResource(workspace, resource, usage);
  return recorded(workspace, 'forget', options, (begin) => takeOut(workspace, contract, options, begin));
}

async function takeOut(workspace: Workspace, contract: Contract, options: ForgetOptions, begin: Begin) {
  const { files = [], loads = [] } = options;
  const reporter = new Reporter();
  const { notices } = reporter.of(contract.id);
  await begin(reporter);

  await withZone(workspace, { ...options, resources: [contract.id] }, async (zone) => {
    const journal = await Journal.open(zone.store, contract);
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

    const holding = asParts ? [] : deliveries.filter(({ name }) => files.includes(name)).map(({ load }) => load.id);
    const going = new Set([...holding, ...loads]);
    const pruned = journal.loads.find((load) => going.has(load.id) && isPruned(load) && stateOf(load) === 'promoted');
    if (pruned && !options.allowHistoryLoss) {
      throw failure(
        'historyAtRisk',
        `${contract.id}: load ${pruned.id} is pruned, so the loads around it cannot be replayed without it`,
        {
          help: 'to do without the history of all pruned loads, add --allow-history-loss',
        },
      );
    }

    if (asParts && files.length > 0) await landWithdrawal(journal, latest, files);
    for (const id of going) {
      const load = journal.loads.find((candidate) => candidate.id === id);
      if (!load || stateOf(load) !== 'forgotten')
        await journal.rule(id, { verdict: 'forgotten', keepOut: holding.includes(id) || undefined });
      notices.push(`load ${id} is forgotten`);
    }
    notices.push(...files.map((file) => `${file} is withdrawn, and lands again only if its content changes`));
    await promote({ workspace, sources: [], zone, reporter, options }, [contract]);
  });
  return reporter.finish(options.dryRun ?? false);
}

async function isInLedger(
  workspace: Workspace,
  { source, resource }: Contract,
  load: number,
  options: Patience,
): Promise<boolean> {
  if (!(await hasWarehouse(workspace, options))) return false;
  const sql = `FROM _das.loads WHERE source = ${literal(source)} AND resource = ${literal(resource)} AND load_id >= ${load}`;
  return (await query(workspace, sql, options)).rows.length > 0;
}
