import { blocks, type Check, type CheckResult, type Measure } from '../../model/check.ts';
import type { Contract } from '../../model/contract.ts';
import { counted } from '../../model/names.ts';
import { DasError, type Problem, problem } from '../../model/problem.ts';
import type { Checked } from './checked.ts';
import { isCounted } from './counts.ts';
import { runRules } from './run-checks.ts';

/** A load's rows break a rule of severity error. Its transaction must be rolled back. */
export class FailedChecks extends DasError {
  readonly results: CheckResult[];

  constructor({ id, file }: Contract, results: CheckResult[]) {
    const help = `correct the source and run \`das ingest ${id}\`; or change the rule in ${file}, then run \`das promote ${id}\``;
    const found = checksFailed(id, results.filter(blocks), help);
    super([{ ...found, message: `${found.message}; nothing was promoted` }]);
    this.results = results;
  }
}

export function checksFailed(id: string, failed: CheckResult[], help: string): Problem {
  const details = failed.map(({ place, name, detail }) => `${place}  ${name}  ${detail}`);
  return problem('checkFailed', `${id}: ${counted(failed.length, 'check')} failed`, { details, help });
}

const stopsLoads = ({ severity, measure }: Check) =>
  severity === 'error' && (isCounted(measure) || measure.metric === 'sql');

const cannotBreak = (measure: Measure) => isCounted(measure) && !('pattern' in measure && measure.pattern);

export const gateOf = ({ checks }: Contract) => checks.filter(stopsLoads);

/**
 * Judges a load that is written and not yet committed. The metrics that only warn are counted in the same scan; a query
 * or a pattern that only warns waits for the commit, as its error would end the transaction.
 */
export async function passGate(target: Checked, contract: Contract): Promise<CheckResult[]> {
  const checks = contract.checks.filter((check) => stopsLoads(check) || cannotBreak(check.measure));
  const results = await runRules(target, checks, true);
  if (results.some(blocks)) throw new FailedChecks(contract, results);
  return results;
}
