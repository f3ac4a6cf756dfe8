import { type Problem, problemsOf } from '../../model/problem.ts';
import type { SourceEntry } from '../../workspace/selection.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { openRuns } from '../records/open-runs.ts';
import type { Result } from '../records/results.ts';
import { Standing } from '../records/standing.ts';
import { selectChecked } from '../sources.ts';
import { withLanding } from '../stores.ts';
import { type Schedule, scheduleReader } from './read-schedule.ts';

/** A resource whose schedule cannot be read is tried this often, so that it is alerted and not passed over. */
const BROKEN_MS = 3_600_000;
const CLOCK_DOUBT_MS = 600_000;

export interface Appointment extends Partial<Omit<Schedule, 'next'>> {
  resource: string;
  /** `running`: another `das run` has it now. `manual`: it has no schedule. */
  state: 'due' | 'later' | 'running' | 'manual';
  lastAt?: string;
  /** The first slot after its last turn. */
  nextAt?: string;
  /** Of its schedule or of its files. */
  problems: Problem[];
}

/** When each resource has its turn. It takes no lock. */
export async function timetable(workspace: Workspace, selectors?: readonly string[]): Promise<Appointment[]> {
  return timetableOf(workspace, await selectChecked(workspace, selectors));
}

export async function timetableOf(workspace: Workspace, sources: SourceEntry[]): Promise<Appointment[]> {
  // In this order, a run that ends meanwhile shows in one or the other.
  const [open, standing] = await withLanding(
    workspace,
    async (store) => [await openRuns(store), await Standing.read(store)] as const,
  );
  const running = open.filter(({ command, outcome }) => command === 'run' && outcome === 'running');
  const taken = new Set(running.flatMap(({ resources }) => resources.map(({ resource }) => resource)));
  const read = scheduleReader(workspace.schedules);

  return sources.flatMap((source) =>
    source.resources.flatMap(({ id, contract, ...entry }): Appointment | [] => {
      if (contract?.retired) return [];
      const problems = [...source.problems, ...entry.problems];
      const setting = contract?.schedule ?? source.definition?.schedule ?? workspace.schedules.default;
      let schedule: Schedule | undefined;
      try {
        schedule = setting && read(setting);
      } catch (error) {
        problems.push(...problemsOf(error));
      }
      const result = standing.get('results', id);
      const slot = nextTurn(schedule, result, problems.length > 0);
      if (slot === undefined) return { resource: id, state: 'manual', problems };
      const { next: _, ...shown } = schedule ?? {};
      const state = taken.has(id) ? 'running' : slot <= Date.now() ? 'due' : 'later';
      const nextAt = slot > 0 && slot < Infinity ? new Date(slot).toISOString() : undefined;
      return { resource: id, ...shown, state, lastAt: result?.turnAt, nextAt, problems };
    }),
  );
}

/** However many slots were missed, there is one next turn. With no turn so far, it is now. */
function nextTurn(schedule: Schedule | undefined, result: Result | undefined, isBroken: boolean): number | undefined {
  const hasFailed = result?.lastRun.outcome === 'failed' && result.problems.some(({ code }) => code.startsWith('DAS3'));
  const last = Date.parse((isBroken ? hasFailed && result.lastRun.startedAt : result?.turnAt) || '');
  const next = isBroken ? (after: number) => after + BROKEN_MS : schedule?.next;
  // A turn that a wrong clock has put in the future must not hold back those before it.
  return next && (last < Date.now() + CLOCK_DOUBT_MS ? next(last) : 0);
}
