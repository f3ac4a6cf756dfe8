import type { Workspace } from '../workspace/settings.ts';
import { splitSelectors, transforming } from './models.ts';
import { selectChecked, unusableChecks } from './sources.ts';

/** Checks every file of the workspace, and contacts nothing. */
export async function validate(workspace: Workspace, selectors?: readonly string[]) {
  const { ofResources, ofModels } = splitSelectors(workspace, selectors);
  const entries = ofResources ? await selectChecked(workspace, ofResources) : [];
  const ofTransforms = ofModels && (await (await transforming()).validateModels(workspace, ofModels));
  const { scheduleProblems } = await import('./schedule/read-schedule.ts');
  const { obstaclesOf } = await import('./alerts/deliver.ts');
  const { alerts, schedules } = workspace;
  const ofPublish = workspace.publications.length > 0 && !selectors?.length && (await import('./publish/validate.ts'));
  return {
    sources: entries.length,
    contracts: entries.flatMap(({ resources }) => resources).length,
    models: ofTransforms?.models,
    problems: entries
      .flatMap(({ problems, resources }) => [...problems, ...resources.flatMap((resource) => resource.problems)])
      .concat(
        scheduleProblems(schedules, entries),
        ofTransforms?.problems ?? [],
        ofPublish ? await ofPublish.publishProblems(workspace) : [],
      ),
    // CI has no secrets, and can still check the files.
    warnings: entries
      .flatMap(({ definition }) => [...(definition?.warnings ?? []), ...(definition?.unset ?? [])])
      .concat(
        workspace.publications.flatMap(({ warnings, unset }) => [...warnings, ...unset]),
        alerts.warnings,
        alerts.channels.flatMap(obstaclesOf),
        entries.flatMap(unusableChecks),
        ofTransforms?.warnings ?? [],
      ),
  };
}
