import type { FailedCheck, RecordedProblem, RecordedResource, RunRecord } from '../../model/run-record.ts';
import type { Standing } from './standing.ts';

export type LastRun = Pick<RunRecord, 'id' | 'command' | 'trigger' | 'outcome' | 'startedAt'>;

/** How a resource stands after all its runs so far. */
export interface Result {
  /** The outcome is the resource's own. */
  lastRun: LastRun;
  /** Those that no later run has put right. */
  problems: RecordedProblem[];
  failedChecks: FailedCheck[];
  openRejects: number;
  /** When the source was last read with success, changed or not. */
  readAt?: string;
  /** The latest such read that the table has caught up with. */
  freshAt?: string;
  /** When `das run` last gave it its turn. */
  turnAt?: string;
}

/** Unless they promote, these say nothing of how a resource's data flows: they neither raise nor clear its problems. */
const UPKEEP = ['prune', 'erase', 'forget'];

/** The name under which a run's own problems stand. No resource has a space before its first dot. */
export const commandSubject = ({ command, shard }: RunRecord) => `das ${command}${shard ? ` --shard ${shard}` : ''}`;

/** `isLate`: another run has found this one dead, and later runs may have overtaken it. */
export function applyRun(standing: Standing, run: RunRecord, isLate: boolean): void {
  const { outcome, problems } = run;
  const whole = { resource: commandSubject(run), outcome, openRejects: 0, problems };
  const isUpkeep = UPKEEP.includes(run.command) && !run.stages.includes('promote');
  for (const resource of isUpkeep ? [whole] : [...run.resources, whole]) {
    const before = standing.get('results', resource.resource);
    if (isLate && before && before.lastRun.id > run.id) continue;
    standing.set('results', resource.resource, resultAfter(run, resource, before));
  }
}

function resultAfter(
  run: RunRecord,
  { outcome, ...found }: Pick<RecordedResource, 'outcome' | 'problems' | 'openRejects' | 'failedChecks' | 'isBuilt'>,
  before: Result | undefined,
): Result {
  const { id, command, trigger, startedAt } = run;
  const isCutShort = ['interrupted', 'killed'].includes(outcome === 'failed' ? run.outcome : outcome);
  const hasBegun = !isCutShort && found.problems.every(({ stage }) => stage !== undefined);
  const ran = (stage: string) => hasBegun && run.stages.includes(stage);
  const passed = (stage: string) => ran(stage) && found.problems.every((problem) => problem.stage !== stage);
  // A promote that succeeds does not put right a land that failed, nor the other way round.
  const unresolved = (before?.problems ?? []).filter(({ stage }) => (stage ? !ran(stage) : outcome === 'interrupted'));
  const isKnown = (old: RecordedProblem) =>
    found.problems.some(({ code, stage }) => code === old.code && stage === old.stage);
  const readAt = (found.isBuilt ?? passed('land')) ? startedAt : before?.readAt;
  const isWritten = found.isBuilt ?? passed('promote');
  return {
    lastRun: { id, command, trigger, outcome, startedAt },
    problems: [...found.problems, ...unresolved.filter((old) => !isKnown(old))],
    failedChecks: found.failedChecks ?? (passed('promote') ? [] : (before?.failedChecks ?? [])),
    openRejects: isWritten || found.openRejects ? found.openRejects : (before?.openRejects ?? 0),
    readAt,
    freshAt: isWritten ? readAt : before?.freshAt,
    turnAt: command === 'run' && hasBegun && run.outcome !== 'interrupted' ? startedAt : before?.turnAt,
  };
}
