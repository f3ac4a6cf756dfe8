import { problemsOf } from '../../model/problem.ts';
import { subjectOf } from '../../model/publication.ts';
import type { Workspace } from '../../workspace/settings.ts';
import { type ResourceStatus, standingNow } from '../status.ts';
import { withLanding } from '../stores.ts';
import { itemsOf } from './items.ts';
import { publishables } from './offers.ts';

const COMMAND = 'das publish';

/** How the published tables stand: all, or those made from the ids in `from`. It opens neither warehouse nor target. */
export async function publishStatus(workspace: Workspace, from?: readonly string[]): Promise<ResourceStatus[]> {
  const [all, { standing }] = [await publishables(workspace), await withLanding(workspace, standingNow)];
  const taken = new Map<string, string>();
  const rows = new Map<string, ResourceStatus>();
  for (const publication of workspace.publications) {
    const invalid: ResourceStatus['problems'] = [];
    const items = itemsOf(publication, all, taken, (error, place) =>
      invalid.push(...problemsOf(error).map((one) => ({ ...one, place }))),
    );
    for (const { found, report } of items) {
      if (from && !found.needs.some((id) => from.includes(id))) continue;
      const subject = subjectOf(report);
      const { lastRun, freshAt, openRejects = 0, problems = [] } = standing.get('results', subject) ?? {};
      const state = problems.length ? 'failed' : freshAt ? 'published' : 'empty';
      rows.set(subject, rowOf(subject, problems, { state, freshAt, lastRun, openRejects }));
    }
    if (invalid.length && !from) rows.set(publication.place, rowOf(publication.name, invalid, { state: 'invalid' }));
  }
  // One that was killed, or found no warehouse, names no table. It counts until a later run has reached one.
  const { lastRun, problems = [] } = standing.get('results', COMMAND) ?? {};
  if (lastRun && problems.length > 0 && [...rows.values()].every((row) => (row.lastRun?.id ?? '') < lastRun.id))
    rows.set(COMMAND, rowOf(COMMAND, problems, { state: 'failed', lastRun }));
  return [...rows.values()];
}

function rowOf(
  resource: string,
  problems: ResourceStatus['problems'],
  known: Partial<ResourceStatus> & Pick<ResourceStatus, 'state'>,
): ResourceStatus {
  const named = problems.map((one) => ({ ...one, message: `${resource}: ${one.message}` }));
  return { resource, failedChecks: [], waiting: [], openRejects: 0, problems: named, ...known };
}
