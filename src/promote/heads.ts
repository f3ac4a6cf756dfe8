import { identifier } from '../model/sql.ts';
import { keep, keyColumns, keysAliased, type Promotion } from './promotion.ts';
import { stage } from './stage.ts';

/** Stages the load beside `#heads`, the latest version of each key that it could touch. */
export async function stageKeyed(promotion: Promotion): Promise<void> {
  const { warehouse, contract, table, extent, sweep } = promotion;
  const keys = keyColumns(contract);
  const cursor = contract.cursor ? `, ${identifier(contract.cursor.column.name)} AS "#storedCursor"` : '';
  const versions = `(SELECT ${keysAliased(contract)}, _row_hash, _load_id, _seq, _deleted${cursor} FROM ${table})`;
  const latest = `QUALIFY row_number() OVER (PARTITION BY ${keys} ORDER BY _load_id DESC, _seq DESC) = 1`;
  if (extent === 'whole' || sweep.length > 0) {
    const rows = await keep(warehouse, '#heads', `FROM ${versions} ${latest}`);
    await stage(
      promotion,
      extent === 'whole' ? { hash: '_row_hash', from: '"#heads" WHERE NOT _deleted', rows } : undefined,
    );
  } else {
    await stage(promotion);
    await keep(warehouse, '#heads', `FROM ${versions} SEMI JOIN "#incoming" USING (${keys}) ${latest}`);
  }
  if (
    await keep(warehouse, '#repeated', `SELECT ${keys} FROM "#incoming" WHERE "#good" GROUP BY ALL HAVING count(*) > 1`)
  ) {
    await markConflicts(promotion);
  }
}

/** Different rows with one key in one slice: only a cursor can say which is the later. */
function markConflicts({ warehouse, contract }: Promotion): Promise<number> {
  const keys = keyColumns(contract);
  const differ = (partition: string) =>
    `min("#hash") OVER (PARTITION BY ${partition}) <> max("#hash") OVER (PARTITION BY ${partition})`;
  const inSlice = `${keys}, "#input"`;
  const unordered = contract.cursor
    ? `${differ(`${inSlice}, "#cursor"`)} OR (${differ(inSlice)} AND bool_or("#cursor" IS NULL) OVER (PARTITION BY ${inSlice}))`
    : differ(inSlice);
  return warehouse.run(`
    UPDATE "#incoming" SET "#good" = false WHERE "#seq" IN (
      SELECT "#seq" FROM "#incoming" SEMI JOIN "#repeated" USING (${keys}) WHERE "#good" QUALIFY ${unordered})`);
}

/** Stages the load beside `#heads`, which holds how often each row is in `__current`. */
export async function stageKeyless(promotion: Promotion): Promise<void> {
  const { warehouse, table, extent } = promotion;
  const rows = await keep(
    warehouse,
    '#heads',
    `
    SELECT _row_hash AS "#hash", sum(CASE WHEN _deleted THEN -1 ELSE 1 END)::BIGINT AS live
    FROM ${table} WHERE ${extent !== 'more'} GROUP BY ALL HAVING live > 0`,
  );
  await stage(promotion, { hash: '"#hash"', from: '"#heads"', rows });
}
