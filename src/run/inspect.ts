import { literal } from '../model/sql.ts';
import type { OnRows, QueryResult } from '../model/warehouse.ts';
import { select } from '../workspace/selection.ts';
import type { Workspace } from '../workspace/settings.ts';
import { type Patience, whenFree } from './wait.ts';
import { targetOf } from './warehouse.ts';

/** Runs one query that can neither write nor reach outside the warehouse. */
export async function query(
  workspace: Workspace,
  sql: string,
  options: Patience & { onRows?: OnRows } = {},
): Promise<QueryResult> {
  const { target, context } = await targetOf(workspace, options);
  return whenFree(() => target.query(context, sql, options.onRows), options);
}

export async function hasWarehouse(workspace: Workspace, options: Patience = {}): Promise<boolean> {
  const { target, context } = await targetOf(workspace, options);
  return target.exists(context);
}

export interface Reject {
  resource: string;
  load: number;
  slice: string;
  /** The line of a file, or the row of a read. */
  position: number;
  key: string | null;
  column: string | null;
  value: string | null;
  reason: string;
  /** The load that settled it. */
  resolvedBy: number | null;
}

export interface RejectsOptions extends Patience {
  selectors?: readonly string[];
  /** Resolved ones too. */
  all?: boolean;
  limit?: number;
}

/** The rows that `dead_letter` set aside, newest load first. `total` counts those past the limit too. */
export async function rejects(
  workspace: Workspace,
  options: RejectsOptions = {},
): Promise<{ total: number; rejects: Reject[] }> {
  const resources = select(workspace, options.selectors).flatMap((source) => source.resources);
  return rejectsOf(workspace, resources, options);
}

export async function rejectsOf(workspace: Workspace, resources: { id: string }[], options: RejectsOptions) {
  if (resources.length === 0 || !(await hasWarehouse(workspace, options))) return { total: 0, rejects: [] };
  const sql = `
    SELECT count(*) OVER ()::DOUBLE, source || '.' || resource AS id, load_id::DOUBLE, slice, position::DOUBLE,
      key, column_name, value, reason, resolved_by::DOUBLE
    FROM _das.rejects
    WHERE id IN (${resources.map(({ id }) => literal(id)).join(', ')}) ${options.all ? '' : 'AND resolved_by IS NULL'}
    ORDER BY id, load_id DESC, slice, position LIMIT ${Math.trunc(options.limit ?? 100)}`;
  const { rows } = await query(workspace, sql, options);
  const found = rows.map(([, resource, load, slice, position, key, column, value, reason, resolvedBy]) => {
    return { resource, load, slice, position, key, column, value, reason, resolvedBy } as Reject;
  });
  return { total: Number(rows[0]?.[0] ?? 0), rejects: found };
}
