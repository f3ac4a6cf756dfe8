import { blocks, type Check, type CheckResult, type Relationship } from '../model/check.ts';
import type { Column, Contract } from '../model/contract.ts';
import { schemaName } from '../model/names.ts';
import { tablesOf } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import { referenced } from '../model/relationships.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { runLatency, runRelationship } from '../promote/checks/across.ts';
import { type Checked, checked } from '../promote/checks/checked.ts';
import { checksFailed } from '../promote/checks/gate.ts';
import { attempt, runRules } from '../promote/checks/run-checks.ts';
import { withoutFinding } from '../promote/checks/verdict.ts';
import { Ledger, type LedgerEntry } from '../promote/ledger.ts';
import { select } from '../workspace/selection.ts';
import type { Run } from './run.ts';
import { memoryBudget, tableOf } from './warehouse.ts';

interface Table {
  target: Checked;
  ledger: Ledger;
  loads: LedgerEntry[];
}

/**
 * Runs, after all commits, the checks that no load's gate has run: relationships, latency, queries that only warn, and
 * every check of a table that had no new load. `strict` makes a failed warning a problem too, and `needsLoad` a table
 * that is not there.
 */
export async function checkStage(
  run: Run,
  warehouse: Warehouse,
  contracts: Contract[],
  { strict = false, needsLoad = false } = {},
): Promise<void> {
  const { workspace, reporter, options } = run;
  const tables = new Map<string, Table>();
  const open = async (contract: Contract): Promise<Table> => {
    let table = tables.get(contract.id);
    if (table) return table;
    const ledger = new Ledger(warehouse, contract);
    const loads = await warehouse.withResource(tableOf(workspace, contract), () => ledger.loads());
    table = {
      ledger,
      loads,
      target: checked(warehouse, schemaName(workspace.prefix, contract.source), contract, loads),
    };
    tables.set(contract.id, table);
    return table;
  };
  let everyContract: Contract[] | undefined;
  const find = (owner: Contract, relationship: Relationship) => {
    const near = referenced(contracts, owner, relationship);
    if (near?.contract.source === owner.source) return near;
    everyContract ??= select(workspace).flatMap(({ resources }) => resources.flatMap(({ contract }) => contract ?? []));
    return referenced(everyContract, owner, relationship);
  };

  const follow = async (owner: Contract, check: Check, relationship: Relationship): Promise<CheckResult> => {
    const found = find(owner, relationship);
    if (!found) return withoutFinding(check, null, `skipped: no contract has the table ${relationship.table}`);
    const lacking = relationship.to[found.columns.indexOf(undefined)];
    if (lacking)
      return withoutFinding(
        check,
        false,
        `it cannot be run: ${found.contract.source}.${found.table} has no column ${lacking}`,
      );
    const other = await open(found.contract);
    if (other.loads.length === 0) return withoutFinding(check, null, `skipped: ${found.contract.id} has no load yet`);
    const own = tablesOf(owner).find(({ table }) => table === check.table)?.columns ?? [];
    const to = { rows: other.target.ownRows(found.table) ?? '', columns: found.columns as Column[] };
    return runRelationship((await open(owner)).target, check, own, relationship, to);
  };

  const measure = async (contract: Contract, checks: Check[]): Promise<CheckResult[]> => {
    const { target, ledger, loads } = await open(contract);
    const newest = loads.at(-1);
    if (!newest) return checks.map((check) => withoutFinding(check, null, 'skipped: no load has been promoted yet'));
    const results = await runRules(target, checks);
    for (const check of checks) {
      const { measure } = check;
      if (measure.metric === 'relationship') results.push(await attempt(check, () => follow(contract, check, measure)));
      if (measure.metric === 'latency')
        results.push(await attempt(check, () => runLatency(target, check, measure.subject, newest.extractedAt)));
    }
    await warehouse.withResource(tableOf(workspace, contract), () => ledger.addChecks(newest.id, results));
    return results;
  };

  for (const contract of contracts.filter(({ checks }) => checks.length > 0)) {
    if (options.signal?.aborted) return;
    await reporter.attempt(contract.id, async (report) => {
      const gated = report.checks;
      // The rules of a load that was refused say nothing of the table that stayed.
      const isDone = ({ name, measure: { metric } }: Check) =>
        gated.some((result) => result.name === name) ||
        (gated.some(blocks) && !['relationship', 'latency'].includes(metric));
      const left = contract.checks.filter((check) => !isDone(check));
      const results = left.length
        ? await warehouse.withinBudget(memoryBudget(contract), () => measure(contract, left))
        : [];
      const all = [...gated, ...results];
      report.checks = contract.checks.flatMap(({ name }) => all.find((result) => result.name === name) ?? []);
      const failed = results.filter((result) => (strict ? result.passed === false : blocks(result)));
      const help = 'the table holds these rows: correct the source and ingest again, or change the rule';
      if (failed.length > 0) reporter.fail([contract.id], [checksFailed(contract.id, failed, help)]);
      if (needsLoad && (await open(contract)).loads.length === 0)
        throw failure('checkFailed', `${contract.id}: there is no load to check`, {
          help: `run \`das ingest ${contract.id}\` first`,
        });
    });
  }
}
