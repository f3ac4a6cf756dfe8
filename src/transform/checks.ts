import type { Check, CheckResult, Relationship } from '../model/check.ts';
import type { Column } from '../model/contract.ts';
import { counted } from '../model/names.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { runLatency, runRelationship } from '../promote/checks/across.ts';
import type { Checked } from '../promote/checks/checked.ts';
import { attempt, runRules } from '../promote/checks/run-checks.ts';
import { withoutFinding } from '../promote/checks/verdict.ts';
import { exists } from '../promote/derived-tables.ts';
import { tally } from '../promote/promotion.ts';
import { describe } from '../targets/duckdb/describe.ts';
import { asColumn, named } from './columns.ts';
import { hasChecks, type Model } from './model.ts';
import type { Project } from './project.ts';
import { targetOf } from './references.ts';

type Severity = Check['severity'];

/** Whether its query may have failed, which ends the transaction that it ran in. */
export const mayHaveBroken = ({ passed, observed }: CheckResult) => passed === false && observed === null;

/** Runs a model's checks of one severity on its table, as this connection sees it. */
export async function runChecks(
  warehouse: Warehouse,
  project: Project,
  model: Model,
  severity: Severity,
  inTransaction: boolean,
): Promise<CheckResult[]> {
  if (!hasChecks(model)) return [];
  const rows = warehouse.qualify(model.schema, model.table);
  const columns = (await describe(warehouse, `FROM ${rows}`)).map((column) => asColumn(column));
  const names = [model.table, model.contract?.table].map((name) => name?.toLowerCase());
  const target: Checked = {
    warehouse,
    schema: model.schema,
    ownRows: (name) => (names.includes(name.toLowerCase()) ? rows : undefined),
    // SQL can move a value into any column, and the empty name is part of every query.
    classified: model.classified ? [''] : [],
  };
  const checks = [...keyChecks(model, columns), ...(model.contract?.checks ?? [])].filter(
    (one) => one.severity === severity,
  );
  const results = [
    ...(await compareWithFacts(warehouse, model, severity)),
    ...(await runRules(target, checks, inTransaction)),
  ];
  for (const check of checks) {
    const { measure } = check;
    if (inTransaction && results.some(mayHaveBroken)) break;
    if (measure.metric === 'relationship')
      results.push(await attempt(check, () => follow(target, project, model, check, measure)));
    if (measure.metric !== 'latency') continue;
    if (measure.subject) results.push(await attempt(check, () => runLatency(target, check, measure.subject, 0)));
    else results.push(withoutFinding(check, null, 'skipped: a model has no loads, so name a column as its element'));
  }
  return results;
}

function keyChecks({ contract, settings, table }: Model, columns: Column[]): Check[] {
  const keys = [
    { name: 'primary_key', names: contract?.key.map(({ name }) => name), place: contract?.key[0]?.place },
    { name: 'unique_key', names: settings.unique_key?.value, place: settings.unique_key?.place },
  ];
  return keys.flatMap(({ name, names = [], place }): Check[] => {
    const subjects = names.map((one) => ({ steps: [one] as [string], column: named(columns, one) as Column }));
    const measure = { metric: 'duplicateValues', subjects } as const;
    const expectations: Check['expectations'] = [{ operator: 'mustBe', bounds: ['0'] }];
    return place ? [{ name, severity: 'error', table, measure, percent: false, expectations, place }] : [];
  });
}

/** A join that multiplies rows doubles money. One that loses rows may be meant, so that only warns. */
async function compareWithFacts(warehouse: Warehouse, model: Model, severity: Severity): Promise<CheckResult[]> {
  const { value: facts, place = '' } = model.settings.fact_table ?? {};
  if (!facts) return [];
  const count = async (from: string) => (await tally(warehouse, { rows: 'count(*)' }, from)).rows;
  const [own, theirs] = [await count(warehouse.qualify(model.schema, model.table)), await count(`(${facts})`)];
  const [name, passed] = severity === 'error' ? ['no_rows_multiplied', own <= theirs] : ['no_rows_lost', own >= theirs];
  const detail = `${counted(own, 'row')}, and its fact table has ${counted(theirs, 'row')}`;
  return [{ name, severity, passed, observed: String(own), detail, place }];
}

async function follow(target: Checked, project: Project, model: Model, check: Check, relationship: Relationship) {
  const { warehouse } = target;
  const other = targetOf(project, model, relationship);
  if (!other) return withoutFinding(check, null, `skipped: no model or contract has the table ${relationship.table}`);
  if (!(await exists(warehouse, other))) return withoutFinding(check, null, `skipped: ${other.id} has no table yet`);
  const rows = warehouse.qualify(other.schema, other.table);
  const theirs = await describe(warehouse, `FROM ${rows}`);
  const columns = other.columns.flatMap((name) => named(theirs, name) ?? []).map((column) => asColumn(column));
  if (columns.length < other.columns.length)
    return withoutFinding(check, false, `it cannot be run: ${other.id} has no column ${other.columns.join(' or ')}`);
  return runRelationship(target, check, model.contract?.columns ?? [], relationship, { rows, columns });
}
