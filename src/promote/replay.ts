import type { ShapeChange } from '../model/evolution.ts';
import { isPruned, type LandedLoad, lastVerdict, stateOf } from '../model/load.ts';
import { tablesOf } from '../model/nested.ts';
import { failure, isFailure } from '../model/problem.ts';
import { editsTo, type Fit, refuseBreaking, storedShape, storedTables } from './fit.ts';
import { refuseBlanking, refuseTakeover, standingTables } from './history-guards.ts';
import { Ledger, type LedgerEntry } from './ledger.ts';
import { refusePathsOfReplay } from './misspelt-paths.ts';
import { watchNested } from './nested-blanking.ts';
import type { Judges, PromotedLoad, Resource } from './promote-load.ts';
import { loadsToHold, prunedHistory } from './pruned-history.ts';
import { createTables, dropTable } from './tables.ts';

export type Promote = (load: LandedLoad, previousId: number, judges: Judges) => Promise<PromotedLoad>;

/** The failures that are a load's own, as against those of the machine or the contract's file. */
export const isRefusal = (error: unknown) =>
  isFailure(error, 'violations', 'missingField', 'massDelete', 'damagedLanding', 'checkFailed');

/**
 * Brings the table to what the promoted loads and the contract make it: creates it, catches up, or builds it anew in
 * one transaction. Gives the loads that it replayed, and the edits to the table's shape that it applied.
 */
export async function replay(
  resource: Resource,
  fit: Fit,
  { rebuild = false, allowHistoryLoss = false },
  promote: Promote,
): Promise<{ replayed: PromotedLoad[]; edits: ShapeChange[] }> {
  const { warehouse, ledger, history, contract, schema } = resource;
  const recorded = await ledger.loads();
  await reconcile(resource, recorded);
  const entries = await ledger.tableEntries(schema, contract.table);
  const own = entries.find((entry) => entry.source === contract.source && entry.resource === contract.resource);
  const other = entries.find((entry) => entry !== own);
  if (other) await refuseTakeover(resource, other);
  const standing = await standingTables(resource, entries);
  const edits = own && recorded.length > 0 ? editsTo(own, fit, contract) : [];
  if (!rebuild) refuseBreaking(contract, edits, recorded);

  const promoted = loadsToHold(history.loads, recorded);
  const inStep = recorded.every(({ id }, index) => promoted[index]?.id === id);
  const fits = own !== undefined && (Object.keys(fit) as (keyof Fit)[]).every((name) => own[name] === fit[name]);
  const anew = rebuild || !fits || standing.length < tablesOf(contract).length || !inStep;
  const carry = await prunedHistory(resource, own ?? other, { anew, allowLoss: allowHistoryLoss });
  const due = promoted.slice(anew ? 0 : recorded.length).filter((load) => !isPruned(load));
  if (!anew && due.length === 0) return { replayed: [], edits };
  if (anew) await refusePathsOfReplay(resource, due);
  const isUnasked = anew && !rebuild && own && recorded.length > 0 && standing.includes(contract.table);
  if (isUnasked) await refuseBlanking(resource, storedShape(own), due);
  const refuseNestedBlanking = isUnasked ? await watchNested(resource, storedShape(own), standing, due) : undefined;
  const empty = async () => {
    for (const entry of entries) {
      for (const table of storedTables(entry)) await dropTable(warehouse, entry.schema_name, table);
      await (entry === own ? ledger : new Ledger(warehouse, entry)).clear();
    }
    await createTables(warehouse, schema, contract);
    await ledger.addTable(fit);
  };
  return warehouse.transaction(async () => {
    if (anew) await carry(empty);
    const replayed = [];
    for (const load of due) {
      const again = promote(load, (await ledger.loads()).at(-1)?.id ?? 0, { approve: async () => true });
      replayed.push(await again.catch((error) => Promise.reject(noLongerPromotes(resource, load.id, error))));
    }
    await refuseNestedBlanking?.();
    return { replayed, edits };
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
