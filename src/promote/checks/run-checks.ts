import type { Check, CheckResult } from '../../model/check.ts';
import { isFailure } from '../../model/problem.ts';
import type { Checked } from './checked.ts';
import { countOf, isCounted } from './counts.ts';
import { runSqlRule } from './sql-rule.ts';
import { byCount, withoutFinding } from './verdict.ts';

/** What a query does with a value, as against a full disk or a lost database. */
const VALUE_ERROR = /(Conversion|Invalid Input|Out of Range|Invalid type|Not implemented|Binder|Catalog) Error.*/;

/** Makes a query's own error the failure of its check. DuckDB quotes the value, so that part is left out. */
export async function attempt(check: Check, run: () => Promise<CheckResult>): Promise<CheckResult> {
  try {
    return await run();
  } catch (error) {
    const [cause] = (isFailure(error, 'targetFailed') && VALUE_ERROR.exec(error.message)) || [];
    if (!cause) throw error;
    return withoutFinding(check, false, `it cannot be run: ${cause.replace(/(["'\d]).*/, '…')}`);
  }
}

/** Counts all of the library's metrics among the checks, in one scan of each table. */
async function runCounts(
  { warehouse, ownRows }: Checked,
  checks: readonly Check[],
  inTransaction: boolean,
): Promise<CheckResult[]> {
  const scans = new Map<string, { check: Check; count: string }[]>();
  for (const check of checks) {
    if (!isCounted(check.measure)) continue;
    const { count, from } = countOf(check.measure, ownRows(check.table) ?? '');
    scans.set(from, [...(scans.get(from) ?? []), { check, count }]);
  }
  const results: CheckResult[] = [];
  const scan = async (from: string, some: { check: Check; count: string }[]): Promise<void> => {
    const sql = `SELECT [count(*), ${some.map(({ count }) => count).join(',\n  ')}] AS counts FROM ${from}`;
    const objection = await warehouse.objection(sql);
    if (objection && some.length > 1 && !inTransaction) for (const one of some) await scan(from, [one]);
    else if (objection)
      results.push(...some.map(({ check }) => withoutFinding(check, false, `it cannot be run: ${objection}`)));
    else {
      const [[rows = 0n, ...counts] = []] = (await warehouse.rows<{ counts: string[] }>(sql)).map((row) =>
        row.counts.map(BigInt),
      );
      results.push(...some.map(({ check }, index) => byCount(check, counts[index] ?? 0n, rows)));
    }
  };
  for (const [from, some] of scans) await scan(from, some);
  return results;
}

/** The checks that need no other contract and no clock. Inside a transaction, a query that breaks ends it. */
export async function runRules(
  target: Checked,
  checks: readonly Check[],
  inTransaction = false,
): Promise<CheckResult[]> {
  const results = await runCounts(target, checks, inTransaction);
  for (const check of checks) {
    if (inTransaction && results.some(({ observed }) => observed === null)) break;
    const { measure } = check;
    if (measure.metric === 'none') {
      const [passed, prefix] = measure.isFault ? [false as const, 'it cannot be run'] : [null, 'skipped'];
      results.push(withoutFinding(check, passed, `${prefix}: ${measure.reason}`));
    }
    if (measure.metric === 'sql') results.push(await attempt(check, () => runSqlRule(target, check, measure)));
  }
  return results;
}
