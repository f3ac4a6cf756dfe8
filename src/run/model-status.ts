import { isFailure, type Problem, problem, problemsOf } from '../model/problem.ts';
import { selectModels } from '../transform/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { hasWarehouse, query } from './inspect.ts';
import { withProject } from './model-project.ts';
import { Standing } from './records/standing.ts';
import type { ResourceStatus } from './status.ts';
import { withLanding } from './stores.ts';

/** How the models stand after the runs so far. It waits for nothing, and works with no warehouse. */
export async function modelStatus(workspace: Workspace, selectors: readonly string[]): Promise<ResourceStatus[]> {
  const models = await withProject(workspace, {}, (project) => selectModels(project, selectors));
  const standing = await withLanding(workspace, Standing.read);
  const wasBuilt = models.some(({ id }) => standing.get('results', id)?.freshAt);
  const { tables, doubts = [] } = wasBuilt ? await lookInWarehouse(workspace) : {};
  return models.map(({ id, problems: invalid }) => {
    const { lastRun, freshAt: builtAt, failedChecks = [], problems: failures = [] } = standing.get('results', id) ?? {};
    const isLost = builtAt !== undefined && tables?.has(id) === false;
    const freshAt = isLost ? undefined : builtAt;
    const lost = problem('badModel', 'it was built, and is no longer in the warehouse', {
      help: 'run `das transform`',
    });
    const own = invalid.length ? invalid : failures.length ? failures : isLost ? [lost] : [];
    const problems = [...own.map((one) => ({ ...one, message: `${id}: ${one.message}` })), ...doubts];
    const state = invalid.length ? 'invalid' : failures.length ? 'failed' : freshAt ? 'built' : 'empty';
    return { resource: id, state, freshAt, lastRun, failedChecks, waiting: [], openRejects: 0, problems };
  });
}

/** No rebuild brings a model back, so the runs cannot tell that it is still there. While a run holds the warehouse, they must do. */
async function lookInWarehouse(workspace: Workspace): Promise<{ tables?: Set<unknown>; doubts?: Problem[] }> {
  const names = "SELECT lower(table_schema || '.' || table_name) FROM information_schema.tables";
  try {
    const rows = (await hasWarehouse(workspace)) ? (await query(workspace, names, { wait: 0 })).rows : [];
    return { tables: new Set(rows.flat()) };
  } catch (error) {
    return { doubts: isFailure(error, 'busy') ? [] : problemsOf(error) };
  }
}
