import { abridged } from '../model/names.ts';
import { interruption, type Problem, problem } from '../model/problem.ts';
import type { RecordedCommand } from '../model/run-record.ts';
import { unknownTable } from '../transform/graph.ts';
import type { Model } from '../transform/model.ts';
import { Outline } from '../transform/outline.ts';
import type { Project } from '../transform/project.ts';
import { selectModels } from '../transform/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import type { CheckOptions } from './check.ts';
import { withProject } from './model-project.ts';
import { recorded } from './recorded.ts';
import { Reporter, type RunReport } from './report.ts';
import type { Run, RunOptions } from './run.ts';
import { unusableChecks } from './sources.ts';
import { buildModels, checkModels, enlist } from './transform-stage.ts';
import { withZone } from './zone.ts';

export interface TransformOptions extends Omit<CheckOptions, 'strict'> {
  /** Build and check, and keep nothing. */
  dryRun?: boolean;
  /** Drop the tables of models whose files are gone. */
  dropOrphans?: boolean;
}

const projectOf = (workspace: Workspace, options: RunOptions) => withProject(workspace, options, (project) => project);

function runOnModels(
  workspace: Workspace,
  options: RunOptions,
  command: RecordedCommand,
  work: (run: Run, project: Project, models: Model[]) => Promise<void>,
): Promise<RunReport> {
  return recorded(workspace, command, options, async (begin) => {
    const project = await projectOf(workspace, options);
    const models = selectModels(project, options.selectors);
    const reporter = new Reporter();
    if (command === 'transform') enlist(reporter, models);
    await begin(reporter);
    await withZone(workspace, options, (zone) => work({ workspace, zone, reporter, options }, project, models));
    if (options.signal?.aborted) reporter.caught([], interruption());
    return reporter.finish(options.dryRun ?? false);
  });
}

/** Builds the selected models from the tables as they are. It contacts no source. */
export function transform(workspace: Workspace, options: TransformOptions = {}): Promise<RunReport> {
  return runOnModels(workspace, options, 'transform', async (run, project, models) => {
    if (project.models.length === 0)
      run.reporter.note('there are no models: write one, such as transforms/silver/orders.sql');
    await buildModels(run, project, models, options.dropOrphans);
  });
}

/** The stage of `das run`: all that reads the run's resources, and the models that it needs. */
export async function afterIngest(run: Run): Promise<void> {
  const { workspace, reporter, options } = run;
  const project = await projectOf(workspace, options);
  if (options.dryRun) {
    reporter.enter('transform');
    reporter.fail([], (await validateModels(workspace)).problems);
    return reporter.note('the models were only validated, as they would read the tables of before this run');
  }
  const ingested = reporter.resources;
  const { models, staging } = project;
  const live = staging.contracts.filter(({ retired }) => !retired).map(({ id }) => id);
  const readers = models.filter(
    ({ resources }) => resources.some((id) => ingested.includes(id)) || !resources.some((id) => live.includes(id)),
  );
  const isNeeded = ({ id }: Model) => readers.some(({ upstream }) => upstream.includes(id));
  await buildModels(
    run,
    project,
    models.filter((model) => readers.includes(model) || isNeeded(model)),
  );
}

/** Builds again what an erasure has dropped. */
export async function afterErasure(run: Run, resource: string, dropped: string[]): Promise<void> {
  const { workspace, reporter, options } = run;
  const { notices } = reporter.of(resource);
  if (options.dryRun) return void notices.push(`these would be dropped and built again: ${abridged(dropped)}`);
  const project = await projectOf(workspace, options);
  const models = project.models.filter(({ id }) => dropped.includes(id));
  await buildModels(run, project, models);
  const built = models.map(({ id }) => id).filter((id) => reporter.of(id).outcome === 'built');
  if (built.length > 0) notices.push(`built again without those rows: ${abridged(built)}`);
}

export function checkOnlyModels(workspace: Workspace, options: CheckOptions): Promise<RunReport> {
  return runOnModels(workspace, options, 'check', (run, project, models) =>
    checkModels(run, project, models, options.strict),
  );
}

export async function checkModelsToo(run: Run, { selectors, strict }: CheckOptions): Promise<void> {
  const project = await projectOf(run.workspace, run.options);
  await checkModels(run, project, selectModels(project, selectors), strict);
}

/** Binds the models to empty tables made from the contracts, so it needs no warehouse. */
export function validateModels(workspace: Workspace, selectors?: readonly string[]) {
  return withProject(workspace, {}, async (project, empty) => {
    const { models, staging } = project;
    const selected = selectModels(project, selectors);
    const outline = new Outline(empty, project);
    const [problems, warnings]: [Problem[], Problem[]] = [[], []];
    for (const model of models) {
      const found = await outline.add(model);
      if (!selected.includes(model)) continue;
      problems.push(...found.map((one) => ({ ...one, message: `${model.id}: ${one.message}` })));
      for (const name of found.length ? [] : model.reads.filter((one) => model.foreign.includes(one))) {
        const { place, help } = unknownTable(model, name, models, staging);
        warnings.push(
          problem('likelySlip', `${model.id}: ${name} is no model and no contract's table`, { place, help }),
        );
      }
    }
    return { models: selected.length, problems, warnings: [...warnings, ...unusableChecks({ resources: selected })] };
  });
}
