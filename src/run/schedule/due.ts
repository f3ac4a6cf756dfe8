import { literalGlob } from '../../model/glob.ts';
import { abridged } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { runStages } from '../pipeline.ts';
import { recorded } from '../recorded.ts';
import { Reporter, type RunReport } from '../report.ts';
import type { RunOptions } from '../run.ts';
import { night } from '../stages.ts';
import { type Appointment, timetable } from './timetable.ts';

/** With no schedule at all, a job would succeed for ever and do nothing. */
export async function appointments(workspace: Workspace, { selectors }: RunOptions): Promise<Appointment[]> {
  const all = await timetable(workspace, selectors);
  if (all.some(({ state }) => state !== 'manual')) return all;
  throw failure('badSetting', 'no resource has a schedule', {
    help: 'set `schedules.default` in das.yaml, `schedule` in a _source.yml, or das.schedule in a contract',
  });
}

/** Records and alerts a run that could not tell what is due, and throws its error again. */
export function failToStart(workspace: Workspace, options: RunOptions, error: unknown): Promise<RunReport> {
  return recorded(workspace, 'run', options, () => Promise.reject(error));
}

export function runAppointments(workspace: Workspace, options: RunOptions, due: Appointment[]): Promise<RunReport> {
  const selectors = due.map(({ resource }) => literalGlob(resource));
  const refused = new Map(due.map(({ resource, problems }) => [resource, problems]));
  return runStages(workspace, { ...options, selectors }, night, { command: 'run', refused });
}

export function nextOf(all: Appointment[]): string | undefined {
  return all.flatMap(({ state, nextAt }) => (state === 'later' && nextAt) || []).sort()[0];
}

export function idleNotices(all: Appointment[]): string[] {
  const those = (wanted: Appointment['state'], text: string) => {
    const names = all.flatMap(({ state, resource }) => (state === wanted ? resource : []));
    return names.length ? [`${text}: ${abridged(names)}`] : [];
  };
  return [...those('running', 'left to a run that is under way'), ...those('manual', 'not on a schedule')];
}

/** Where nothing is due there is no run, and so no record and no ping. */
export async function runDue(workspace: Workspace, options: RunOptions): Promise<RunReport> {
  let all: Appointment[];
  try {
    all = await appointments(workspace, options);
  } catch (error) {
    return failToStart(workspace, options, error);
  }
  const due = all.filter(({ state }) => state === 'due');
  const report = due.length ? await runAppointments(workspace, options, due) : new Reporter().finish(!!options.dryRun);
  const next = nextOf(all);
  if (due.length === 0) report.notices.push(`nothing is due${next ? ` before ${next}` : ''}`);
  report.notices.push(...idleNotices(all));
  return report;
}
