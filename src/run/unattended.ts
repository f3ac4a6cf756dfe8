import type { Workspace } from '../workspace/settings.ts';
import { runStages } from './pipeline.ts';
import type { RunReport } from './report.ts';
import type { RunOptions } from './run.ts';
import type { ScheduleOptions } from './schedule/scheduler.ts';
import { night } from './stages.ts';

// What a plain ingest does not need is loaded only when it is called.

/** The whole night, for the selected resources or, with `due`, for those of them whose turn has come. */
export async function run(workspace: Workspace, options: RunOptions & { due?: boolean } = {}): Promise<RunReport> {
  if (!options.due) return runStages(workspace, options, night, { command: 'run' });
  return (await import('./schedule/due.ts')).runDue(workspace, { ...options, trigger: 'due' });
}

/** Runs what is due until `signal` is aborted. `open` is called before each look, so that edits count. */
export async function schedule(open: () => Workspace, options: ScheduleOptions = {}): Promise<void> {
  return (await import('./schedule/scheduler.ts')).keepSchedule(open, options);
}

/** When each resource has its turn. */
export async function timetable(workspace: Workspace, selectors?: readonly string[]) {
  return (await import('./schedule/timetable.ts')).timetable(workspace, selectors);
}

/** Sends a test message to each channel. */
export async function testAlerts(workspace: Workspace) {
  return (await import('./alerts/test-alerts.ts')).testAlerts(workspace);
}
