import { isFile } from '../model/load.ts';
import { identifier } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { familyHash } from './child-items.ts';
import { keep, keyColumns, keysAliased, type Promotion } from './promotion.ts';
import { stage } from './stage.ts';

/** One number that orders all versions. Past 33 million loads it overflows, which is an error. */
const RECENCY = `(_load_id * ${2 ** 38} + _seq)`;

/** Each key's latest among some versions. Sorting them would cost over twice as much, and they grow with every night. */
export const latestOf = (versions: string, keys: string[]) =>
  `FROM ${versions} WHERE ${RECENCY} IN (SELECT max(${RECENCY}) FROM ${versions} GROUP BY ${keys})`;

/** Stages the load beside `#heads`, the latest version of each key that it could touch. */
export async function stageKeyed(promotion: Promotion): Promise<void> {
  const { warehouse, contract, table, extent, sweep } = promotion;
  const keys = keyColumns(contract);
  const cursor = contract.cursor ? `, ${identifier(contract.cursor.column.name)} AS "#storedCursor"` : '';
  const versions = `(SELECT ${keysAliased(contract)}, _row_hash, _load_id, _seq, _deleted${cursor} FROM ${table})`;
  const latest = (some: string) => latestOf(some, keys);
  if (extent === 'whole' || sweep.length > 0) {
    // Most keys still have the one version that the first load gave them, and need no sorting out.
    const loads = await promotion.ledger.loads();
    const [first] = loads;
    const settled = first && first.counts.changed + first.counts.restored === 0 ? first.id : 0;
    await keep(warehouse, '#latest', latest(`(FROM ${versions} WHERE _load_id > ${settled})`));
    await defineHeads(
      warehouse,
      `FROM "#latest" UNION ALL FROM (FROM ${versions} WHERE _load_id = ${settled}) ANTI JOIN "#latest" USING (${keys})`,
    );
    const rows = loads.reduce((sum, { counts }) => sum + counts.new + counts.restored - counts.deleted, 0);
    await stage(
      promotion,
      extent === 'whole' ? { hash: '_row_hash', from: '"#heads" WHERE NOT _deleted', rows } : undefined,
    );
  } else {
    await stage(promotion);
    await keep(warehouse, '#latest', latest(`(FROM ${versions} SEMI JOIN "#incoming" USING (${keys}))`));
    await defineHeads(warehouse, 'FROM "#latest"');
  }
  if (
    await keep(warehouse, '#repeated', `SELECT ${keys} FROM "#incoming" WHERE "#good" GROUP BY ALL HAVING count(*) > 1`)
  ) {
    await markConflicts(promotion);
  }
}

function defineHeads(warehouse: Warehouse, query: string): Promise<number> {
  return warehouse.run(`CREATE OR REPLACE TEMP VIEW "#heads" AS ${query}`);
}

/** Different rows with one key in one slice or page: only a cursor can say which is the later. */
function markConflicts({ warehouse, contract, projection, inputs }: Promotion): Promise<number> {
  const keys = keyColumns(contract);
  const differ = (partition: string) =>
    `min("#family") OVER (PARTITION BY ${partition}) <> max("#family") OVER (PARTITION BY ${partition})`;
  // A table's slices share no row, so there a key in two of them is a key twice.
  const isTable = inputs.every(({ receipt }) => receipt.encoding === 'sql' && !isFile(receipt));
  const inSlice = [...keys, ...(isTable ? [] : ['"#input"']), ...(projection.isPaged ? ['"#page"'] : [])].join(', ');
  const unordered = contract.cursor
    ? `${differ(`${inSlice}, "#cursor"`)} OR (${differ(inSlice)} AND bool_or("#cursor" IS NULL) OVER (PARTITION BY ${inSlice}))`
    : differ(inSlice);
  return warehouse.run(`
    UPDATE "#incoming" SET "#good" = false WHERE "#seq" IN (
      SELECT "#seq" FROM (SELECT *, ${familyHash(contract)} AS "#family" FROM "#incoming" SEMI JOIN "#repeated" USING (${keys}) WHERE "#good")
      QUALIFY ${unordered})`);
}

/** Stages the load beside `#copies`, which holds how often each row is in `__current`. */
export async function stageKeyless(promotion: Promotion): Promise<void> {
  const { warehouse, table, extent } = promotion;
  const rows = await keep(
    warehouse,
    '#copies',
    `
    SELECT _row_hash AS "#hash", sum(CASE WHEN _deleted THEN -1 ELSE 1 END)::BIGINT AS live
    FROM ${table} WHERE ${extent !== 'more'} GROUP BY ALL HAVING live > 0`,
  );
  await stage(promotion, { hash: '"#hash"', from: '"#copies"', rows });
}
