import type { Change, Outgoing } from '../model/publisher.ts';
import { identifier } from '../model/sql.ts';
import { DIGEST, type Totals, totalsOf } from './digest.ts';
import { columnList, sameKey } from './values.ts';
import { keysAnd, type Wanted } from './wanted.ts';
import type { WorkTables } from './work-tables.ts';

/** What a target holds. */
export interface Held {
  /** Its keys and digests. */
  digests: string;
  totals: Totals;
  /** Its rows, if they were read. */
  rows?: string;
}

export interface Difference {
  change: Change;
  /** The keys and digests of the rows to write, with `#old`, the digest of the row that each replaces. */
  sent: string;
  /** The keys and digests that the target is to hold. */
  after: string;
  /** Appended rows that have changed since, and stay as they are. */
  outdated: number;
}

export const OLD = '"#old"';

export function replacement(wanted: Wanted, deleted: number): Difference {
  return {
    change: {
      clear: true,
      rows: `(SELECT *, true AS "#new" FROM ${wanted.digested})`,
      gone: `(FROM ${wanted.digests} LIMIT 0)`,
      whole: wanted.rows,
      counts: { new: wanted.totals.rows, changed: 0, deleted },
    },
    sent: `(SELECT *, NULL::UBIGINT AS ${OLD} FROM ${wanted.digests})`,
    after: wanted.digests,
    outdated: 0,
  };
}

/** Without a key, rows are a multiset: each is sent as many times as the target lacks it. */
export async function surplus(
  work: WorkTables,
  { columns }: Outgoing,
  wanted: Wanted,
  held: Held,
): Promise<Difference> {
  const lacking = await work.keep(`
    SELECT ${DIGEST}, sum(side) AS "#lacking"
    FROM (SELECT *, 1 AS side FROM ${wanted.digests} UNION ALL SELECT *, -1 FROM ${held.digests})
    GROUP BY ALL HAVING sum(side) > 0`);
  const rows = await work.keep(`
    SELECT w.*, true AS "#new" FROM ${wanted.digested} AS w JOIN ${lacking} USING (${DIGEST})
    QUALIFY row_number() OVER (PARTITION BY ${DIGEST}) <= "#lacking"`);
  const counts = { new: (await totalsOf(work.engine, rows)).rows, changed: 0, deleted: 0 };
  const whole = `(FROM ${held.rows} UNION ALL SELECT ${columnList(columns)} FROM ${rows})`;
  return {
    change: { clear: false, rows, gone: `(FROM ${rows} LIMIT 0)`, whole, counts },
    sent: `(SELECT ${DIGEST}, NULL::UBIGINT AS ${OLD} FROM ${rows})`,
    after: `(FROM ${held.digests} UNION ALL SELECT ${DIGEST} FROM ${rows})`,
    outdated: 0,
  };
}

/** The key of a row that cannot go is not taken for deleted: the target keeps what it has for it. */
export async function byKey(work: WorkTables, table: Outgoing, wanted: Wanted, held: Held): Promise<Difference> {
  const { key, columns, mode } = table;
  const keys = key.map(identifier).map((name) => `coalesce(w.${name}, h.${name}) AS ${name}`);
  const differing = await work.keep(`
    FROM (
      SELECT ${keys}, w.${DIGEST}, h.${DIGEST} AS ${OLD}
      FROM ${wanted.digests} AS w FULL JOIN ${held.digests} AS h ON ${sameKey(key, 'w', 'h')}
      WHERE w.${DIGEST} IS DISTINCT FROM h.${DIGEST}
    ) AS d ANTI JOIN ${wanted.refusedKeys} AS r ON ${sameKey(key, 'd', 'r')}`);
  const [found] = await work.engine.rows<Record<keyof Change['counts'], number>>(`
    SELECT (count(*) - count(${OLD}))::DOUBLE AS new, count(${OLD} + ${DIGEST}::HUGEINT)::DOUBLE AS changed,
      (count(*) - count(${DIGEST}))::DOUBLE AS deleted
    FROM ${differing}`);
  const isAppend = mode === 'append';
  const counts = { new: 0, changed: 0, deleted: 0, ...(isAppend ? { new: found?.new ?? 0 } : found) };
  const applied = `(FROM ${differing} ${isAppend ? `WHERE ${OLD} IS NULL` : ''})`;
  const sent = `(FROM ${applied} WHERE ${DIGEST} IS NOT NULL)`;
  const rows = `(
    SELECT w.*, s.${DIGEST}, s.${OLD} IS NULL AS "#new"
    FROM ${wanted.rows} AS w JOIN ${sent} AS s ON ${sameKey(key, 'w', 's')})`;
  const merged = (kept: string | undefined, list: string, added: string) =>
    `(SELECT h.* FROM ${kept} AS h ANTI JOIN ${applied} AS a ON ${sameKey(key, 'h', 'a')} UNION ALL SELECT ${list} FROM ${added})`;
  const isMirror = !isAppend && wanted.rejects.length === 0;
  const whole = isMirror ? wanted.rows : merged(held.rows, columnList(columns), rows);
  const gone = `(SELECT ${keysAnd(table)} FROM ${applied} WHERE ${DIGEST} IS NULL)`;
  return {
    change: { clear: false, rows, gone, whole, counts },
    sent,
    after: isMirror ? wanted.digests : merged(held.digests, keysAnd(table, DIGEST), sent),
    outdated: isAppend ? (found?.changed ?? 0) : 0,
  };
}
