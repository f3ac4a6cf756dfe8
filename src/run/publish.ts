import type { Workspace } from '../workspace/settings.ts';
import type { PublishOptions } from './publish/command.ts';
import type { RunReport } from './report.ts';

export type { PublishOptions };

/** Brings the targets of das.yaml's `publish` list up to date with the warehouse. It contacts no source. */
export async function publish(workspace: Workspace, options: PublishOptions = {}): Promise<RunReport> {
  return (await import('./publish/command.ts')).publishNow(workspace, options);
}
