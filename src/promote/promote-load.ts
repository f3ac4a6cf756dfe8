import type { Contract } from '../model/contract.ts';
import type { WithDifference } from '../model/difference.ts';
import { type Counts, type LoadHistory, type Manifest, sumCounts } from '../model/load.ts';
import { abridged, counted } from '../model/names.ts';
import { columnsRead, type Table } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { type ChildCounts, childNotices } from './children.ts';
import { Drift } from './drift.ts';
import { stageLoad } from './heads.ts';
import type { Ledger } from './ledger.ts';
import { checkPatterns } from './limits.ts';
import { judgeMembers } from './member-drift.ts';
import { merge } from './merge.ts';
import { refuseMisspeltPaths } from './misspelt-paths.ts';
import { mergeDifference } from './narrow.ts';
import { type Projection, project } from './projection.ts';
import { type Changes, freshRows, type Promotion } from './promotion.ts';
import { asRepeat } from './repeat.ts';
import { scopeOf } from './scope.ts';
import { fillEmptyTable, lookupBytes } from './stage.ts';
import { createTables } from './tables.ts';
import { validFrom } from './valid-from.ts';
import { verifyParts } from './verify-parts.ts';

export interface Resource {
  warehouse: Warehouse;
  ledger: Ledger;
  history: LoadHistory;
  contract: Contract;
  schema: string;
  /** Without it, every line of a load is typed. */
  withDifference?: WithDifference;
}

export interface PromotedLoad {
  id: number;
  counts: Counts;
  missedKeys: number;
  notices: string[];
  /** Fields that have landed for the first time, and that no column reads. */
  newFields: string[];
  /** All members of typed objects that have landed for the first time. */
  newMembers: string[];
  children: ChildCounts[];
}

/** What decides on a load besides its rows. A replay, whose loads were all accepted once, has neither. */
export interface Judges {
  /** Asked before a mass delete. */
  approve(): Promise<boolean>;
  /** Sees the load in the table before the commit, and may throw. */
  gate?(counts: Counts): Promise<void>;
}

/**
 * Promotes one load on top of `previousId`, with its ledger row, in one transaction. A load that is refused has
 * changed nothing, even inside a larger transaction, unless its gate refused it.
 */
export function promoteLoad(
  resource: Resource,
  manifest: Manifest,
  previousId: number,
  judges: Judges,
): Promise<PromotedLoad> {
  const scope = scopeOf(manifest, resource.history.loads, previousId);
  const parts = [...scope.inputs, ...scope.sweep].flatMap(({ receipt }) => receipt.parts);
  return resource.history.withParts(parts, () => promoteScope(scope, resource, manifest, previousId, judges));
}

async function promoteScope(
  scope: ReturnType<typeof scopeOf>,
  resource: Resource,
  manifest: Manifest,
  previousId: number,
  { approve, gate }: Judges,
): Promise<PromotedLoad> {
  const { warehouse, ledger, history, contract, schema } = resource;
  const { inputs } = scope;
  await verifyParts(contract, history, [...inputs, ...scope.sweep]);
  const drift = new Drift(contract, history.loads);
  const reading = { contract, drift, history };
  const projecting = { ...reading, columns: columnsRead(contract), inputs, mayBeAbsent: drift.check(inputs) };
  const projection = project(projecting);
  const sweep =
    scope.sweep.length && contract.key.length
      ? project({ ...reading, columns: contract.key, inputs: scope.sweep })
      : undefined;
  await checkPatterns(warehouse, contract);
  const objection = contract.filter && (await warehouse.objection(projection.sql));
  if (objection)
    throw failure('badContract', `${contract.id}: das.filter cannot be run: ${objection}`, {
      place: contract.file,
      help: "write one SQL condition on the contract's column names",
    });

  const news = { ...reading, inputs: inputs.filter(({ fresh }) => fresh) };
  if (gate) await refuseMisspeltPaths(warehouse, contract, news);
  const members = gate ? await judgeMembers(warehouse, contract, news) : undefined;

  const tableOf = ({ table }: Table) => warehouse.qualify(schema, table);
  const promotion = {
    ...scope,
    warehouse,
    ledger,
    contract,
    manifest,
    table: tableOf(contract),
    tableOf,
    projection,
    validFrom: await validFrom(warehouse, contract, manifest, inputs),
  };
  const landed = freshRows(scope);
  // Where bad rows are expected, a fill would most likely have to be thrown away.
  const isPlain = !sweep && !contract.filter && contract.children.length === 0 && contract.onError === 'fail';
  const changes = await warehouse.transaction(async () => {
    // The cheapest way that applies. Each gives the same rows.
    const done =
      (previousId === 0 && isPlain ? await fillOrReset(resource, promotion) : undefined) ??
      (await asRepeat(promotion, history.loads)) ??
      (await mergeDifference(resource, promotion, projecting, approve)) ??
      (await mergeAll(promotion, approve, sweep));
    const counts = sumCounts([done.counts, { landed }]);
    const { new: added, changed, unchanged, duplicate, filtered, rejected } = counts;
    if (added + changed + unchanged + duplicate + filtered + rejected !== landed) {
      throw failure(
        'bug',
        `${contract.id}: the ${landed} rows of load ${manifest.id} are not all accounted for; nothing was promoted`,
      );
    }
    await gate?.(counts);
    await ledger.addLoad(manifest, contract.version, counts, done.missedKeys ?? 0);
    return { ...done, counts };
  });

  const newFields = [...drift.newFields(inputs), ...(members?.unread ?? [])];
  const { counts, missedKeys = 0, children = [] } = changes;
  const unsent = drift.unsent(inputs);
  const notices = [
    ...childNotices(children),
    unsent.length > 0 &&
      `NULL, as the source has never sent them (das.sparse says that this is meant): ${abridged(unsent, 20)}`,
    newFields.length > 0 && `landed, but not in the contract: ${abridged(newFields, 20)}`,
    changes.deletesSuspended && 'a rejected row has no readable key, so this load deleted nothing',
    changes.counts.restored > 0 && `${counted(changes.counts.restored, 'row')} of earlier files became current again`,
    scope.extent === 'some' &&
      !sweep &&
      contract.deletes === 'track' &&
      'deletes are untracked: this load does not list every key',
  ].filter((notice) => typeof notice === 'string');
  return { id: manifest.id, counts, missedKeys, notices, newFields, newMembers: members?.all ?? [], children };
}

function mergeAll(promotion: Promotion, approve: Judges['approve'], sweep?: Projection): Promise<Changes> {
  const rows = promotion.inputs.reduce((sum, { receipt }) => sum + receipt.rows, 0);
  // Grouping the load's keys can spill only so much of them.
  return promotion.warehouse.withBudget(
    (usual) => Math.max(usual, lookupBytes(rows)),
    async () => {
      await stageLoad(promotion);
      return merge(promotion, approve, { sweep });
    },
  );
}

async function fillOrReset(
  { warehouse, schema, contract }: Resource,
  promotion: Promotion,
): Promise<Changes | undefined> {
  const rows = await fillEmptyTable(promotion);
  if (rows !== undefined) return { counts: { new: rows }, live: 0 };
  await createTables(warehouse, schema, contract);
  return undefined;
}
