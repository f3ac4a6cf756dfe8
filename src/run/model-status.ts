import { selectModels } from '../transform/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { withProject } from './model-project.ts';
import { Standing } from './records/standing.ts';
import type { ResourceStatus } from './status.ts';
import { withLanding } from './stores.ts';

/** How the models stand after the runs so far. Like a resource's status, it needs no warehouse. */
export async function modelStatus(workspace: Workspace, selectors: readonly string[]): Promise<ResourceStatus[]> {
  const models = await withProject(workspace, {}, (project) => selectModels(project, selectors));
  const standing = await withLanding(workspace, Standing.read);
  return models.map(({ id, problems: invalid }) => {
    const { lastRun, freshAt, failedChecks = [], problems: failures = [] } = standing.get('results', id) ?? {};
    const problems = (invalid.length ? invalid : failures).map((one) => ({ ...one, message: `${id}: ${one.message}` }));
    const state = invalid.length ? 'invalid' : failures.length ? 'failed' : freshAt ? 'built' : 'empty';
    return { resource: id, state, freshAt, lastRun, failedChecks, waiting: [], openRejects: 0, problems };
  });
}
