import { isLanded, type LandedLoad, lastVerdict, stateOf } from '../model/load.ts';
import { failure, isFailure } from '../model/problem.ts';
import { type Fit, misfits } from './fit.ts';
import { refuseBlanking, refuseTakeover } from './history-guards.ts';
import { Ledger, type LedgerEntry } from './ledger.ts';
import type { PromotedLoad, Resource } from './promote-load.ts';
import { countObjects, createTable, dropTable } from './tables.ts';

export type Promote = (load: LandedLoad, previousId: number, approve: () => Promise<boolean>) => Promise<PromotedLoad>;

/** The failures that are a load's own, as against those of the machine or the contract's file. */
export const isRefusal = (error: unknown) =>
  isFailure(error, 'violations', 'missingField', 'massDelete', 'damagedLanding');

/**
 * Brings the table to what the promoted loads and the contract make it: creates it, catches up, or builds it anew in
 * one transaction. Gives the loads that it replayed.
 */
export async function replay(
  resource: Resource,
  fit: Fit,
  rebuild: boolean,
  promote: Promote,
): Promise<PromotedLoad[]> {
  const { warehouse, ledger, history, contract, schema } = resource;
  const recorded = await ledger.loads();
  await reconcile(resource, recorded);
  const entries = await ledger.tableEntries(schema, contract.table);
  const own = entries.find((entry) => entry.source === contract.source && entry.resource === contract.resource);
  const other = entries.find((entry) => entry !== own);
  const inPlace = own?.schema_name === schema && own.table_name.toLowerCase() === contract.table.toLowerCase();
  const objects = await countObjects(warehouse, schema, contract.table, inPlace ? 3 : 0);
  if (other) await refuseTakeover(resource, other);
  else if (objects > 0 && !inPlace) {
    throw failure('foreignTable', `${contract.id}: ${schema}.${contract.table} exists, and das did not make it`, {
      place: contract.file,
      help: 'give the contract another table name, or move that table away',
    });
  }
  const differences = own ? misfits(own, fit) : [];
  if (differences.length > 0 && recorded.length > 0 && !rebuild) {
    throw failure('contractChanged', `${contract.id}: the contract no longer fits its table`, {
      place: contract.file,
      details: differences,
      help: `run \`das rebuild ${contract.id}\`, which builds the table and its history anew from the landing zone`,
    });
  }

  const promoted = history.loads.filter(isLanded).filter((load) => stateOf(load) === 'promoted');
  const inStep = recorded.every(({ id }, index) => promoted[index]?.id === id);
  const anew = rebuild || differences.length > 0 || own?.rules !== fit.rules || objects < 3 || !inStep;
  const start = anew ? 0 : recorded.length;
  if (!anew && start === promoted.length) return [];
  if (anew && !rebuild && recorded.length > 0 && objects === 3) await refuseBlanking(resource, promoted);
  return warehouse.transaction(async () => {
    if (anew) {
      for (const entry of entries) {
        await dropTable(warehouse, entry.schema_name, entry.table_name);
        await (entry === own ? ledger : new Ledger(warehouse, entry)).clear();
      }
      await createTable(warehouse, schema, contract);
      await ledger.addTable(fit);
    }
    const replayed = [];
    for (const [index, load] of [...promoted.entries()].slice(start)) {
      const again = promote(load, promoted[index - 1]?.id ?? 0, async () => true);
      replayed.push(await again.catch((error) => Promise.reject(noLongerPromotes(resource, load.id, error))));
    }
    return replayed;
  });
}

function noLongerPromotes({ contract }: Resource, id: number, error: unknown): unknown {
  if (!isRefusal(error)) return error;
  const [{ message, place, details = [], help }] = error.problems;
  const tolerate = contract.onError === 'fail' ? 'set das.on_error: dead_letter' : 'raise das.max_errors';
  const waysOn =
    (isFailure(error, 'damagedLanding') && 'restore the file from a backup') ||
    (isFailure(error, 'missingField') && help) ||
    `correct the contract, or ${tolerate} in it`;
  return failure(
    'historyAtRisk',
    `${contract.id}: load ${id} was promoted before, but fails now; the table is as it was`,
    {
      place,
      details: [message.replace(`${contract.id}: `, '').replace('; nothing was promoted', ''), ...details],
      help: `${waysOn}; or give that load up with \`das landing forget ${contract.id} --load ${id}\``,
    },
  );
}

/** Checks that no load is lost, and writes the verdicts that a crash left unwritten: the ledger wins. */
async function reconcile({ history, contract, ledger }: Resource, recorded: LedgerEntry[]): Promise<void> {
  const byId = new Map(history.loads.map((load) => [load.id, load]));
  const uids = new Map(recorded.map(({ id, uid }) => [id, uid]));
  const last = Math.max(history.loads.at(-1)?.id ?? 0, recorded.at(-1)?.id ?? 0);
  for (let id = 1; id <= last; id++) {
    const load = byId.get(id);
    if (load && stateOf(load) === 'forgotten') continue;
    if (load?.manifest && (uids.get(id) ?? load.manifest.uid) === load.manifest.uid) continue;
    const afresh = 'or, to keep only what this landing zone holds, move the database away and run `das rebuild`';
    throw failure(
      'historyAtRisk',
      `${contract.id}: ${load?.manifest ? `the warehouse holds another load ${id} than the landing zone` : `load ${id} is missing from the landing zone`}`,
      {
        help: `restore the landing zone, or check landing.bucket_url; ${load?.manifest ? afresh : `or give that load up with \`das landing forget ${contract.id} --load ${id}\``}`,
      },
    );
  }
  for (const { id, counts, missedKeys } of recorded) {
    const load = byId.get(id);
    if (!load || lastVerdict(load, 'promoted') || stateOf(load) === 'forgotten') continue;
    await history.rule(id, { verdict: 'promoted', counts, missedKeys, openRejects: await ledger.openRejects() });
  }
}
