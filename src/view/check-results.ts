import type { Check } from '../model/check.ts';
import type { Contract } from '../model/contract.ts';
import { literal } from '../model/sql.ts';
import { query } from '../run/inspect.ts';
import type { Patience } from '../run/wait.ts';
import type { Workspace } from '../workspace/settings.ts';

const RECENT = 14;

export interface CheckHistory {
  /** Whether each of the latest results passed, newest first. Null stands for a skipped one. */
  passes: (boolean | null)[];
  observed: string | null;
  checkedAt: string;
}

/** Reads what `_das.checks` has of one contract, or of all. */
export async function checkHistories(workspace: Workspace, only: Contract | undefined, patience: Patience) {
  const sql = `
    SELECT source || '.' || resource AS id, name, list(passed ORDER BY checked_at DESC), first(observed ORDER BY checked_at DESC),
      strftime(max(checked_at), '%Y-%m-%dT%H:%M:%SZ')
    FROM (
      FROM _das.checks ${only ? `WHERE source = ${literal(only.source)} AND resource = ${literal(only.resource)}` : ''}
      QUALIFY row_number() OVER (PARTITION BY source, resource, name ORDER BY checked_at DESC) <= ${RECENT}
    ) GROUP BY ALL`;
  const { rows } = await query(workspace, sql, patience);
  const found = new Map(
    rows.map(([id, name, passes, observed, checkedAt]) => [
      `${id}\n${name}`,
      { passes, observed, checkedAt } as CheckHistory,
    ]),
  );
  return ({ id }: Contract, { name }: Check) => found.get(`${id}\n${name}`);
}
