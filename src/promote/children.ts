import { counted, grouped } from '../model/names.ts';
import type { Child } from '../model/nested.ts';
import { itemsOf, itemValue } from './child-items.ts';
import { MASS_DELETE_ROWS, refusedDelete } from './deletes.ts';
import { latestOf } from './heads.ts';
import {
  type Changes,
  countWhere,
  inputIs,
  keep,
  keyColumns,
  keysAliased,
  type Promotion,
  tally,
} from './promotion.ts';
import { rowHash } from './row-hash.ts';

/** What a load does to one child table. */
export interface ChildCounts {
  table: string;
  new: number;
  changed: number;
  deleted: number;
}

export const childNotices = (children: ChildCounts[]) =>
  children.flatMap(({ table, ...counts }) => {
    const made = Object.entries(counts).filter(([, count]) => count > 0);
    return made.length ? `${table}: ${made.map(([edit, count]) => `${grouped(count)} ${edit}`).join(', ')}` : [];
  });

/** The work table of a child's versions and deletions. */
export const editsOf = ({ contract }: Promotion, child: Child) => `#edits${contract.children.indexOf(child)}` as const;

/**
 * Decides the versions and deletions of every child table, once the parent's are known, and writes nothing. The rows
 * of a parent are steps from 1 to `#last`, and step 0 is what is stored. A parent that is gone has one empty step.
 */
export async function compareChildren(
  promotion: Promotion,
  changes: Changes,
  approve: () => Promise<boolean>,
): Promise<ChildCounts[]> {
  const { warehouse, contract, table } = promotion;
  if (contract.children.length === 0) return [];
  const keys = keyColumns(contract);
  const gone = `UNION ALL SELECT ${keysAliased(contract)}, NULL, 1, 1 FROM ${table} SEMI JOIN "#gone" USING (_load_id, _seq)`;
  // With its cursor outside the hash, a parent does not tell which steps of a file that is read again are stored.
  const isStep = contract.hashExclude.includes(contract.cursor?.column.name ?? '') ? '"#surelyNews"' : 'true';
  await keep(
    warehouse,
    '#parents',
    `
    SELECT ${keys}, "#seq", 1 AS "#step", 1 AS "#last" FROM "#incoming" ANTI JOIN "#repeated" USING (${keys}) WHERE "#good"
    UNION ALL
    SELECT ${keys}, "#seq", row_number() OVER (PARTITION BY "#run" ORDER BY "#step"), count(*) OVER (PARTITION BY "#run")
    FROM "#steps" JOIN (SELECT ${keys}, "#seq" FROM "#incoming") USING ("#seq") WHERE ${isStep}
    ${changes.counts.deleted ? gone : ''}`,
  );
  const counts = [];
  for (const child of contract.children) {
    counts.push(await compareChild(promotion, child));
    const refusal = await massDelete(promotion, child);
    if (refusal && !(await approve())) throw refusal;
  }
  return counts;
}

/** The load's counts, in which a record that differs in its children alone is `changed` too. */
export async function withChangedChildren(promotion: Promotion, { counts }: Changes): Promise<Changes['counts']> {
  const { warehouse, contract } = promotion;
  if (contract.children.length === 0) return counts;
  const edits = contract.children.map((child) => `SELECT "#seq" FROM "${editsOf(promotion, child)}"`);
  const { all, later } = await tally(
    warehouse,
    { all: 'count(*)', later: countWhere('"#step" > 1') },
    `(SELECT "#seq" FROM "#incoming" WHERE ${inputIs(promotion, 'fresh')}) AS records
    SEMI JOIN (${edits.join(' UNION ALL ')}) AS edits USING ("#seq") ANTI JOIN "#appends" USING ("#seq")
    LEFT JOIN "#steps" USING ("#seq")`,
  );
  const { changed = 0, unchanged = 0, duplicate = 0 } = counts;
  return { ...counts, changed: changed + all, unchanged: unchanged - (all - later), duplicate: duplicate - later };
}

/** The rows in a child's `__current`. */
function heads(promotion: Promotion, child: Child, only = ''): string {
  const versions = `(SELECT ${keysAliased(child)}, _row_hash, _load_id, _seq, _deleted FROM ${promotion.tableOf(child)})`;
  return `${latestOf(`(FROM ${versions} ${only})`, keyColumns(child))} AND NOT _deleted`;
}

/** A child's hash holds its key, so two states with one hash are the same row with the same values. */
async function compareChild(promotion: Promotion, child: Child): Promise<ChildCounts> {
  const { warehouse, contract } = promotion;
  const [keys, parentKeys] = [keyColumns(child), keyColumns(contract)];
  const hashed = child.columns.filter(({ name }) => !child.hashExclude.includes(name));
  await keep(
    warehouse,
    '#states',
    `
    SELECT ${keys}, "#seq", "#step", "#last", ${rowHash(hashed, (name) => itemValue(child, name))} AS "#hash"
    FROM (${itemsOf(contract, child)}) JOIN (SELECT "#seq", "#step", "#last" FROM "#parents") USING ("#seq")
    UNION ALL
    SELECT ${keys}, NULL, 0, 1, _row_hash FROM (${heads(promotion, child, `SEMI JOIN "#parents" USING (${parentKeys})`)})`,
  );
  await keep(
    warehouse,
    editsOf(promotion, child),
    `
    WITH before AS (SELECT ${keys}, "#hash", "#step" + 1 AS "#step" FROM "#states" WHERE "#step" < "#last"),
    after AS (SELECT ${keys}, "#hash", "#step", "#seq" FROM "#states" WHERE "#step" > 0),
    arrived AS MATERIALIZED (FROM after ANTI JOIN before USING ("#hash", "#step")),
    departed AS MATERIALIZED (FROM before ANTI JOIN after USING ("#hash", "#step"))
    SELECT *, row_number() OVER (ORDER BY "#step", "#seq", ${keys}) AS "#order" FROM (
      SELECT ${keys}, "#step", "#seq", arrived."#hash", CASE WHEN departed."#hash" IS NULL THEN 'new' ELSE 'changed' END AS "#edit"
      FROM arrived LEFT JOIN departed USING (${keys}, "#step")
      UNION ALL
      SELECT ${keys}, "#step", "#seq", "#hash", 'deleted'
      FROM (FROM departed ANTI JOIN arrived USING (${keys}, "#step")) JOIN "#parents" USING (${parentKeys}, "#step"))`,
  );
  const of = (edit: string) => countWhere(`"#edit" = '${edit}'`);
  const measures = { new: of('new'), changed: of('changed'), deleted: of('deleted') };
  return { table: child.table, ...(await tally(warehouse, measures, `"${editsOf(promotion, child)}"`)) };
}

/** Lists that come empty are to a child what an empty export is to a table. Parents that are gone have their own guard. */
async function massDelete(promotion: Promotion, child: Child) {
  const { warehouse } = promotion;
  const emptied = `"${editsOf(promotion, child)}" WHERE "#edit" = 'deleted' AND "#step" = 1 AND "#seq" IS NOT NULL`;
  const { deleted } = await tally(warehouse, { deleted: 'count(*)' }, emptied);
  if (deleted <= MASS_DELETE_ROWS) return undefined;
  const { live } = await tally(warehouse, { live: 'count(*)' }, `(${heads(promotion, child)})`);
  if (deleted * 2 <= live) return undefined;
  return refusedDelete(promotion, `${grouped(deleted)} of ${counted(live, 'row')} of ${child.table}`);
}
