import type { Observer } from '../model/progress.ts';
import type { RecordedCommand, Trigger } from '../model/run-record.ts';
import type { Workspace } from '../workspace/settings.ts';
import { endedRecord, newRecord, runningResource } from './records/record.ts';
import { Recorder } from './records/recorder.ts';
import { Reporter, type RunReport } from './report.ts';

export interface Recording extends Observer {
  /** A dry run is neither recorded nor alerted. */
  dryRun?: boolean;
  /** False sends no alert and no ping. */
  alerts?: boolean;
  trigger?: Trigger;
  /** Only this share of the resources, as in `2/8`. */
  shard?: string;
}

/** The work calls it once the reporter knows its resources, and before it takes any lock. */
export type Begin = (reporter: Reporter) => Promise<void>;

/**
 * Records some work and alerts of it, however it ends. A record or an alert that fails is among the `warnings` of the
 * report, or of the error that the work threw.
 */
export async function recorded(
  workspace: Workspace,
  command: RecordedCommand,
  options: Recording,
  work: (begin: Begin) => Promise<RunReport>,
): Promise<RunReport> {
  if (options.dryRun) return work(async () => undefined);
  const begun = { ...newRecord(command, options.trigger ?? 'manual'), shard: options.shard };
  const recorder = new Recorder(workspace, options);
  let reporter = new Reporter();
  const begin: Begin = (own) => {
    reporter = own;
    return recorder.open({ ...begun, resources: own.resources.map(runningResource) });
  };
  const end = async (report: RunReport) => {
    const isKept = await recorder.close(endedRecord(begun, report, reporter));
    return { run: isKept ? begun.id : undefined, warnings: [...report.warnings, ...recorder.warnings] };
  };
  let report: RunReport;
  try {
    report = await work(begin);
  } catch (error) {
    reporter.caught(reporter.resources, error);
    throw Object.assign(error as Error, await end(reporter.finish(false)));
  }
  return Object.assign(report, await end(report));
}
