import type { Check, CheckResult, Measure } from '../../model/check.ts';
import { fillPlaceholders } from '../../model/rule-placeholders.ts';
import { identifier } from '../../model/sql.ts';
import { type QueryFacts, readQuery } from '../users-query.ts';
import type { Checked } from './checked.ts';
import { reach } from './counts.ts';
import { byValue, withoutFinding } from './verdict.ts';

/** Runs a user's query, in which a table's bare name stands for its current rows. */
export async function runSqlRule(
  target: Checked,
  check: Check,
  { query, subject }: Extract<Measure, { metric: 'sql' }>,
): Promise<CheckResult> {
  const { warehouse } = target;
  const cannot = (reason: string) => withoutFinding(check, false, `it cannot be run: ${reason}`);
  const property = subject?.steps.includes('[]') ? undefined : subject && reach(subject, '').value;
  const filled = fillPlaceholders(query, {
    schema: identifier(target.schema),
    table: identifier(check.table),
    property,
  });
  const facts = await readQuery(warehouse, filled);
  if ('refusal' in facts) return cannot(facts.refusal);

  const bare = new Map<string, string>();
  for (const { parts } of facts.outside) {
    const [name = ''] = parts;
    const rows = await rowsNamed(target, parts);
    if (!rows) return cannot(`there is no table ${parts.join('.')}`);
    if (parts.length === 1) bare.set(name.toLowerCase(), `${identifier(name)} AS NOT MATERIALIZED (FROM ${rows})`);
  }
  const sql = `${bare.size ? `WITH ${[...bare.values()].join(',\n')}` : ''}
    SELECT COLUMNS(*)::VARCHAR FROM (${facts.text}) LIMIT 2`;
  const objection = await warehouse.objection(sql);
  if (objection) return cannot(objection);
  const found = (await warehouse.rows<Record<string, string | null>>(sql)).map((row) => Object.values(row));
  const [[value = null, ...more] = []] = found;
  if (found.length !== 1 || more.length > 0)
    return cannot(`it must give one value, and gave ${found.length === 0 ? 'no row' : 'several'}`);
  return byValue(check, value, !facts.isCount && mayBeClassified(target, facts, value ?? ''));
}

/** Another contract's classified columns are not known here, and a text may be a whole row. */
function mayBeClassified({ classified, ownRows }: Checked, { text, outside }: QueryFacts, value: string): boolean {
  if (classified.some((name) => text.toLowerCase().includes(name.toLowerCase()))) return true;
  if (outside.some(({ parts }) => !ownRows(parts.join('.')))) return true;
  const isText = !/^(-?\d+(\.\d+)?(e[+-]\d+)?|-?nan|-?inf|true|false)$/.test(value);
  return isText && classified.length > 0;
}

async function rowsNamed({ warehouse, schema, ownRows }: Checked, parts: string[]): Promise<string | undefined> {
  const [name = ''] = parts;
  const own = parts.length === 1 ? ownRows(name) : undefined;
  if (own) return own;
  if (parts.length > 2) return undefined;
  const [owner = schema, ...tables] = parts.length === 1 ? [schema, `${name}__current`, name] : parts;
  // Not by trying a query, whose failure would end the load's transaction.
  for (const table of tables)
    if (await warehouse.countObjects({ schema: owner, table }, [], 1)) return warehouse.qualify(owner, table);
  return undefined;
}
