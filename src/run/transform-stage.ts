import { blocks } from '../model/check.ts';
import { abridged } from '../model/names.ts';
import { CODES, DasError, problem, stopIfAborted, throwIfAny } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { checksFailed } from '../promote/checks/gate.ts';
import { exists } from '../promote/derived-tables.ts';
import { buildModel, type Site } from '../transform/build.ts';
import { mayHaveBroken, runChecks } from '../transform/checks.ts';
import { hasChecks, type Model, TRANSFORMS } from '../transform/model.ts';
import { findOrphans } from '../transform/ownership.ts';
import type { Project } from '../transform/project.ts';
import { asModelError } from '../transform/sql-errors.ts';
import { hasWarehouse } from './inspect.ts';
import type { Reporter, ResourceReport } from './report.ts';
import type { Run } from './run.ts';
import { memoryBudget, withWarehouse } from './warehouse.ts';

/** A user's query gets all the memory that the run may take. */
const UNBOUNDED = Number.POSITIVE_INFINITY;

const hasFailed = (reporter: Reporter, id: string) =>
  reporter.resources.includes(id) && reporter.of(id).problems.length > 0;

/** Gives the models their lines in the report. */
export function enlist(reporter: Reporter, models: Model[]): void {
  for (const { id, kind } of models) reporter.of(id).model = { kind };
}

/** Builds each model in a transaction of its own. One that fails stops only those that read it. */
export async function buildModels(run: Run, project: Project, models: Model[], dropOrphans = false): Promise<void> {
  const { signal, onProgress, dryRun } = run.options;
  // A build runs the checks too, so it puts right what `das check` found.
  for (const stage of ['check', 'transform']) run.reporter.enter(stage);
  enlist(run.reporter, models);
  // With no model left, there may still be tables to tell of.
  if (models.length === 0 && !(await hasWarehouse(run.workspace, run.options))) return;
  await withWarehouse(run, run.zone.database, models.length ? models : [{ id: TRANSFORMS }], async (warehouse) => {
    const site = { warehouse, project, signal, onProgress };
    if (dryRun) await rehearse(run, site, models);
    else for (const model of models) if (!signal?.aborted) await attempt(run, site, model);
    await tellOfOrphans(run, site, dropOrphans).catch((error) => run.reporter.caught([], error));
  });
}

/** One transaction lets each model see those before it. A failure ends it, so the rest go on in another. */
async function rehearse(run: Run, site: Site, models: Model[]): Promise<void> {
  const waiting = [...models];
  const tryAll = async () => {
    const mayLookAtAny = ({ contract }: Model) =>
      contract?.checks.some(({ measure }) => ['sql', 'relationship'].includes(measure.metric));
    const isNeeded = (id: string) => waiting.some((model) => model.upstream.includes(id) || mayLookAtAny(model));
    const needed = models.filter(({ id }) => run.reporter.of(id).outcome === 'built' && isNeeded(id));
    for (const model of needed) await buildModel(site, model, () => undefined);
    for (let model = waiting.shift(); model; model = waiting.shift()) {
      stopIfAborted(site.signal);
      const { problems, checks } = await attempt(run, site, model);
      if (problems.length > 0 || checks.some(mayHaveBroken)) return;
    }
  };
  while (waiting.length > 0)
    await site.warehouse.withinBudget(UNBOUNDED, () => site.warehouse.transaction(tryAll, 'discard'));
}

async function attempt({ reporter, options }: Run, site: Site, model: Model): Promise<ResourceReport> {
  const { warehouse, project } = site;
  // A row function's input is sorted whole, and the sort can spill.
  const budget = model.kind === 'js' ? memoryBudget({ columns: [] }) : UNBOUNDED;
  const inTurn = <Result>(work: () => Promise<Result>) =>
    options.dryRun ? work() : warehouse.withinBudget(budget, () => warehouse.transaction(work));
  await reporter.attempt(model.id, async (report) => {
    throwIfAny(model.problems);
    const causes = [...model.resources, ...model.upstream].filter((id) => hasFailed(reporter, id));
    const failed = causes.filter((id) => reporter.of(id).problems[0]?.code !== CODES.skipped);
    if (causes.length > 0) throw new DasError([problem('skipped', `skipped, as ${abridged(failed)} failed`)]);
    const rows = await inTurn(() => buildModel(site, model, (checks) => Object.assign(report, { checks })));
    Object.assign(report, { outcome: 'built', model: { kind: model.kind, rows } });
    // After the commit, as the error of a query that only warns would end the transaction.
    report.checks.push(...(await runChecks(warehouse, project, model, 'warning', options.dryRun ?? false)));
  });
  return reporter.of(model.id);
}

/** Runs the models' checks on their tables as they are. `strict` makes a failed warning a problem too. */
export function checkModels(run: Run, project: Project, selected: Model[], strict = false): Promise<void> {
  const models = selected.filter((model) => hasChecks(model) || model.problems.length > 0);
  const measure = async (warehouse: Warehouse, model: Model, report: ResourceReport) => {
    throwIfAny(model.problems);
    const help = `run \`das transform ${model.id}\``;
    if (!(await exists(warehouse, model)))
      throw new DasError([problem('checkFailed', 'there is no table to check', { help })]);
    for (const severity of ['error', 'warning'] as const)
      report.checks.push(...(await runChecks(warehouse, project, model, severity, false)));
    const failed = report.checks.filter((result) => (strict ? result.passed === false : blocks(result)));
    if (failed.length > 0)
      throw new DasError([checksFailed(model.id, failed, `correct the model or the source, then ${help}`)]);
  };
  run.reporter.enter('check');
  enlist(run.reporter, models);
  return withWarehouse(run, run.zone.database, models, async (warehouse) => {
    for (const model of models)
      await run.reporter.attempt(model.id, (report) =>
        warehouse
          .withinBudget(UNBOUNDED, () => measure(warehouse, model, report))
          .catch((error) => Promise.reject(asModelError(error, { ...model, query: '' }))),
      );
  });
}

/** Tells of the tables whose models' files are gone, or drops them. */
async function tellOfOrphans({ reporter, options }: Run, { warehouse, project }: Site, drop: boolean) {
  const names = await warehouse.transaction(
    () => findOrphans(warehouse, project, drop),
    options.dryRun ? 'discard' : 'commit',
  );
  const fate = drop
    ? `it ${options.dryRun ? 'would be' : 'was'} dropped`
    : 'it stays until `das transform --drop-orphans`';
  reporter.note(...names.map((name) => `${name}: its model's file is gone, and ${fate}`));
}
