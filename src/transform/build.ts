import { blocks, type CheckResult } from '../model/check.ts';
import type { Column } from '../model/contract.ts';
import { DasError, problem, throwIfAny } from '../model/problem.ts';
import type { Observer } from '../model/progress.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { checksFailed } from '../promote/checks/gate.ts';
import { exists } from '../promote/derived-tables.ts';
import { runChecks } from './checks.ts';
import { shapeOf } from './columns.ts';
import { conform } from './conform.ts';
import { unknownTable } from './graph.ts';
import type { Model } from './model.ts';
import { claim } from './ownership.ts';
import type { Project } from './project.ts';
import { asModelError } from './sql-errors.ts';

const UNTYPED = 'temp."#untyped"';

export interface Site extends Observer {
  warehouse: Warehouse;
  project: Project;
}

/** Puts a model in the place of its earlier table or view, and gives its rows. It must run in a transaction. */
export async function buildModel(
  site: Site,
  model: Model,
  onChecks: (results: CheckResult[]) => void,
): Promise<number> {
  const { warehouse, project } = site;
  site.onProgress?.({ type: 'transform', resource: model.id, rows: 0 });
  await claim(warehouse, project, model);
  await refuseMissingTables(site, model);
  try {
    const rows = await save(site, model);
    const results = await runChecks(warehouse, project, model, 'error', true);
    onChecks(results);
    const help = 'the model was not replaced: correct its SQL or the source, or change the rule';
    if (results.some(blocks)) throw new DasError([checksFailed(model.id, results.filter(blocks), help)]);
    return rows;
  } catch (error) {
    throw asModelError(error, model);
  }
}

async function save(site: Site, model: Model): Promise<number> {
  const { warehouse } = site;
  const { given, wanted } = await shapeOf(warehouse, model);
  const count = async (from: string, also = '') =>
    Number((await warehouse.rows(`SELECT count(*) AS found${also} FROM ${from}`))[0]?.found);
  const saved = warehouse.qualify(model.schema, model.table);

  if (model.kind === 'view') {
    const query = wanted ? await conform(warehouse, model, { query: model.query, given }, wanted) : model.query;
    // Only computing every value shows that the view can be read.
    const rows = await count(`(${query})`, ', max(hash(*COLUMNS(*)))');
    await warehouse.saveQuery(model, query, 'view');
    await warehouse.rows(`FROM ${saved} LIMIT 0`);
    return rows;
  }
  let query = model.query;
  if (model.kind === 'js') {
    const { applyRowFunction } = await import('./rows/apply.ts');
    const untyped = await applyRowFunction(site, model, given, wanted as Column[], UNTYPED);
    query = await conform(warehouse, model, untyped, wanted as Column[]);
  } else if (wanted) {
    await warehouse.run(`CREATE TEMP TABLE ${UNTYPED} AS ${query}`);
    query = await conform(warehouse, model, { query: `FROM ${UNTYPED}`, given }, wanted);
  }
  await warehouse.saveQuery(model, query, 'table');
  await warehouse.run(`DROP TABLE IF EXISTS ${UNTYPED}`);
  return count(saved);
}

/** DuckDB would take the name of a table that is not there for a file's. */
async function refuseMissingTables({ warehouse, project: { models, staging } }: Site, model: Model): Promise<void> {
  const problems = [];
  for (const [name, { value, place }] of model.mentions) {
    if (await exists(warehouse, value)) continue;
    const owner = staging.owners.get(name);
    const help = `run \`das ${owner ? `ingest ${owner.id}` : `transform +${model.id}`}\``;
    const isKnown = owner || model.upstream.includes(name);
    problems.push(
      isKnown
        ? problem('badModel', `${name} has not been made yet`, { place, help })
        : unknownTable(model, name, models, staging),
    );
  }
  throwIfAny(problems);
}
