import { failure } from '../model/problem.ts';
import type { Slot } from '../model/publisher.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { readQuery } from '../promote/users-query.ts';

/** By the lower-case name of each of an entry's tables, its slot; undefined if it was not published in this run. */
export type Slots = Map<string, Slot | undefined>;

/**
 * Tests a condition, in which a bare name is a table as read back from the target, and `schema.table` is the
 * warehouse's. Gives the name of a table for want of which it was not tested. `read` gains the bare names.
 */
export async function assertExpected(warehouse: Warehouse, slots: Slots, name: string, sql: string, read: Set<string>) {
  const cannot = (reason: string) => failure('expectFailed', `the expectation ${name} cannot be run: ${reason}`);
  const facts = await readQuery(warehouse, `SELECT (${sql.replace(/[;\s]+$/, '')}\n)`);
  if ('refusal' in facts) throw cannot(facts.refusal);

  const bare = new Map<string, string>();
  for (const parts of facts.tables) {
    const [first = '', table = ''] = parts.map((part) => part.toLowerCase());
    if (parts.length === 2 && (await warehouse.countObjects({ schema: first, table }, [], 1))) continue;
    if (parts.length > 1 || !(slots.has(first) || facts.ctes.has(first)))
      throw cannot(`there is no table ${parts.join('.')}`);
    if (bare.has(first)) continue;
    if (slots.has(first) && !slots.get(first)) return first;
    read.add(first);
    const rows = await slots.get(first)?.read();
    // Outside the reach of its CTE, the name must not be taken for a file's.
    const select = rows ? `FROM ${rows}` : `SELECT 1 WHERE error(${literal(`there is no table ${first}`)})`;
    bare.set(first, `${identifier(first)} AS NOT MATERIALIZED (${select})`);
  }
  const query = `${bare.size ? `WITH ${[...bare.values()].join(',\n')}` : ''} FROM (${facts.text}) AS found(holds)`;
  const objection = await warehouse.objection(query);
  if (objection) throw cannot(objection);
  const [{ holds } = {}] = await warehouse.rows(query);
  if (holds === true) return undefined;
  if (holds !== false && holds !== null) throw cannot('it must give true or false');
  throw failure('expectFailed', `the expectation ${name} is ${holds === null ? 'NULL' : 'false'}`, {
    details: [sql.trim().replace(/\s+/g, ' ')],
    help: 'the tables are published; compare them with the warehouse',
  });
}
