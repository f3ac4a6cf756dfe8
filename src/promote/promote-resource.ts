import type { CheckResult } from '../model/check.ts';
import { fingerprint } from '../model/fingerprint.ts';
import {
  type Counts,
  isLanded,
  type LandedLoad,
  type LoadHistory,
  lastVerdict,
  rowsOf,
  stateOf,
} from '../model/load.ts';
import { CODES, type DasError, isFailure, type Problem } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import { checked } from './checks/checked.ts';
import { FailedChecks, gateOf, passGate } from './checks/gate.ts';
import { fitOf } from './fit.ts';
import { Ledger } from './ledger.ts';
import { type PromotedLoad, promoteLoad, type Resource } from './promote-load.ts';
import { isRefusal, type Promote, replay } from './replay.ts';
import { DamagedParts } from './verify-parts.ts';

export interface PromoteOptions extends Observer {
  rebuild?: boolean;
  allowMassDelete?: boolean;
  allowHistoryLoss?: boolean;
  dryRun?: boolean;
}

export interface Promoted {
  replayed: PromotedLoad[];
  loads: PromotedLoad[];
  notices: string[];
  /** Why the newest data is not current. */
  problem?: Problem;
  /** The newest load builds on one that failed, so it was not tried, and the source may be sound by now. */
  stranded: boolean;
  openRejects: number;
  /** Of the last load that met the gate. */
  checks: CheckResult[];
  /** A rehearsal stopped at a load that failed its checks, and must start again to reach those after it. */
  isSpoilt?: boolean;
}

const isPending = (load: LandedLoad) => ['waiting', 'failed'].includes(stateOf(load));

/** Makes the table current: replays what it lacks, then promotes the waiting loads in order and gives each its verdict. */
export async function promoteResource(target: Omit<Resource, 'ledger'>, options: PromoteOptions): Promise<Promoted> {
  const { contract, history, schema, warehouse } = target;
  const ledger = new Ledger(warehouse, contract);
  const resource = { ...target, ledger };
  const promote: Promote = ({ manifest }, previousId, judges) => {
    options.onProgress?.({ type: 'promote', resource: contract.id, load: manifest.id, rows: rowsOf(manifest) });
    return promoteLoad(resource, manifest, previousId, judges);
  };
  const fit = fitOf(contract, schema, history.loads);
  const { replayed, edits } = await replay(resource, fit, options, promote);
  const judgedBy = fingerprint([
    fit,
    contract.onError,
    contract.maxErrors,
    ...gateOf(contract).map(({ place, ...check }) => check),
  ]);

  const loads: PromotedLoad[] = [];
  const notices = await setAsideOvertaken(history);
  if (!options.rebuild) notices.push(...edits.map(({ text }) => `applied the contract's edit: ${text}`));
  let problem: Problem | undefined;
  let checks: CheckResult[] = [];
  const pending = contract.retired ? [] : history.loads.filter(isLanded).filter(isPending);
  for (const load of pending) {
    const base = history.loads.find(({ id }) => id === load.manifest.base);
    if (!isPending(load) || (base && !lastVerdict(base, 'promoted'))) continue;
    const failed = lastVerdict(load, 'failed');
    const rereadLater = pending.some(
      ({ id, manifest }) => id > load.id && manifest.scope !== 'late' && (manifest.base ?? 0) < load.id,
    );
    // Under the same contract it would only fail again, and a later load covers it.
    if (rereadLater && failed?.contract === judgedBy && failed.problem.code !== CODES.damagedLanding) continue;

    const approve = async () => {
      if (isMeantWithdrawal(load, pending) || lastVerdict(load, 'approved')) return true;
      // The approval is for the source as it is now, not for an empty night that has since been made good.
      if (!options.allowMassDelete || (rereadLater && failed)) return false;
      await history.rule(load.id, { verdict: 'approved' });
      return true;
    };
    const gate = async (counts: Counts) => {
      if (gateOf(contract).length === 0) return;
      const all = [...(await ledger.loads()), { id: load.id, counts }];
      checks = await passGate(checked(warehouse, schema, contract, all), contract);
      await ledger.addChecks(load.id, checks);
    };
    try {
      const previousId = history.loads.findLast((earlier) => stateOf(earlier) === 'promoted')?.id ?? 0;
      const start = performance.now();
      const promoted = await promote(load, previousId, { approve, gate });
      const { counts, missedKeys, newMembers } = promoted;
      const seconds = Math.round(performance.now() - start) / 1000;
      await history.rule(load.id, {
        verdict: 'promoted',
        counts,
        missedKeys,
        seconds,
        ...(newMembers.length > 0 && { newMembers }),
        openRejects: await ledger.openRejects(),
      });
      loads.push(promoted);
      notices.push(...promoted.notices, ...(await setAsideOvertaken(history)));
      problem = undefined;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      problem = withWayOut(error, load, contract.id);
      const damagedParts = error instanceof DamagedParts ? error.keys : undefined;
      if (failed?.contract !== judgedBy || failed.problem.message !== problem.message)
        await history.rule(load.id, { verdict: 'failed', problem, contract: judgedBy, damagedParts });
      if (!(error instanceof FailedChecks)) continue;
      checks = error.results;
      // A rehearsal is one transaction, which still holds the load's rows, or has been ended by a broken query.
      if (options.dryRun) {
        const isSpoilt = pending.some(({ id }) => id > load.id) && !(failed?.contract === judgedBy);
        return { replayed, loads, notices, problem, checks, stranded: false, openRejects: 0, isSpoilt };
      }
      await ledger.addChecks(load.id, checks);
    }
  }
  const stranded = pending.slice(-1).some((newest) => stateOf(newest) === 'waiting');
  return { replayed, loads, notices, problem, checks, stranded, openRejects: await ledger.openRejects() };
}

/** Forgetting a file approves its own deletes, but not those of another file that still waits for approval. */
function isMeantWithdrawal({ id, manifest }: LandedLoad, pending: LandedLoad[]): boolean {
  const refused = pending.filter(
    (load) => load.id < id && isPending(load) && lastVerdict(load, 'failed')?.problem.code === CODES.massDelete,
  );
  const files = refused.flatMap((load) => load.manifest.slices);
  return manifest.byUser === true && files.every(({ name }) => manifest.withdrawn?.includes(name));
}

/** Taking a bad part out of the folder looks like archiving it, so the help has to name what does withdraw it. */
function withWayOut(error: DasError, { manifest }: LandedLoad, resource: string): Problem {
  const [problem] = error.problems;
  if (manifest.scope !== 'parts' || !isFailure(error, 'violations', 'missingField', 'checkFailed')) return problem;
  return { ...problem, help: `${problem.help}. To do without a file, run \`das landing forget ${resource} <file>\`` };
}

/** Closes the loads that can no longer become current. */
async function setAsideOvertaken(history: LoadHistory): Promise<string[]> {
  const current = history.loads.findLast((load) => stateOf(load) === 'promoted')?.id ?? 0;
  const notices = [];
  for (const load of history.loads.filter(isLanded).filter(isPending)) {
    const base = history.loads.find(({ id }) => id === load.manifest.base);
    const failed = lastVerdict(load, 'failed');
    const reason =
      (load.manifest.scope === 'late' && 'a newer snapshot had already landed') ||
      (load.id < current && `load ${current} took its place`) ||
      (base &&
        ['forgotten', 'set_aside'].includes(stateOf(base)) &&
        `it builds on load ${base.id}, which does not count`);
    if (!reason) continue;
    await history.rule(load.id, { verdict: 'set_aside', reason });
    if (failed)
      notices.push(
        `load ${load.id} is set aside, as ${reason}. It failed with: ${failed.problem.message.replace('; nothing was promoted', '')}`,
      );
  }
  return notices;
}
