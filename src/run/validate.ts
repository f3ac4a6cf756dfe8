import type { Problem } from '../model/problem.ts';
import { contractsOf, type SourceEntry, select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { misplacedContracts, missingRoot } from '../workspace/stray-files.ts';
import { looseEnds, slipsIn } from './contract-doubts.ts';
import { splitSelectors, transforming } from './models.ts';
import { selectChecked, unusableChecks } from './sources.ts';

/** Checks every file of the workspace, and contacts nothing. */
export async function validate(workspace: Workspace, selectors?: readonly string[]) {
  const { ofResources, ofModels } = splitSelectors(workspace, selectors);
  const slips = new Map<string, Problem[]>();
  const entries = ofResources
    ? await selectChecked(workspace, ofResources, ({ id }, file) => slips.set(id, slipsIn(file)))
    : [];
  const ofTransforms = ofModels && (await (await transforming()).validateModels(workspace, ofModels));
  const { scheduleProblems } = await import('./schedule/read-schedule.ts');
  const { obstaclesOf } = await import('./alerts/deliver.ts');
  const { alerts, schedules } = workspace;
  const ofPublish = workspace.publications.length > 0 && !selectors?.length && (await import('./publish/validate.ts'));
  const contracts = contractsOf(entries);
  const all = selectors?.length && contracts.length ? contractsOf(select(workspace)) : contracts;
  return {
    sources: entries.length,
    contracts: entries.flatMap(({ resources }) => resources).length,
    models: ofTransforms?.models,
    problems: entries
      .flatMap(({ problems, resources }) => [...problems, ...resources.flatMap((resource) => resource.problems)])
      .concat(
        missingRoot(workspace),
        await badFilters(workspace, entries),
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
        contracts.flatMap((contract) => [...(slips.get(contract.id) ?? []), ...looseEnds(contract, all)]),
        selectors?.length ? [] : misplacedContracts(workspace),
        ofTransforms?.warnings ?? [],
      ),
  };
}

/** Only the filter of a file is DuckDB's to run, and only it is worth DuckDB's start. */
async function badFilters(workspace: Workspace, entries: SourceEntry[]): Promise<Problem[]> {
  const ofFiles = entries.filter(({ definition }) => definition?.context.settings.type === 'filesystem');
  const filtered = contractsOf(ofFiles).filter(({ filter }) => filter);
  if (filtered.length === 0) return [];
  const { withProject } = await import('./model-project.ts');
  const { filterProblems } = await import('../promote/check-filter.ts');
  return withProject(workspace, {}, async (_, empty) => {
    const problems = [];
    for (const contract of filtered) problems.push(...(await filterProblems(empty, contract)));
    return problems;
  });
}
