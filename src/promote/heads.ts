import { isFile } from '../model/load.ts';
import { identifier } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { familyHash } from './child-items.ts';
import type { Projection } from './projection.ts';
import { keep, keyColumns, keysAliased, type Promotion, tally } from './promotion.ts';
import { stage } from './stage.ts';

/** One number that orders all versions. Past 33 million loads it overflows, which is an error. */
const RECENCY = `(_load_id * ${2 ** 38} + _seq)`;

const NET_COPIES = 'sum(CASE WHEN _deleted THEN -1 ELSE 1 END)::BIGINT';

export const LIVE = '(FROM "#heads" WHERE NOT _deleted)';

/** Each key's latest among some versions. Sorting them would cost over twice as much, and they grow with every night. */
export const latestOf = (versions: string, keys: string[]) =>
  `FROM ${versions} WHERE ${RECENCY} IN (SELECT max(${RECENCY}) FROM ${versions} GROUP BY ${keys})`;

/** Stages every line of the load, beside what the table holds of them. */
export async function stageLoad(promotion: Promotion): Promise<void> {
  const { contract, extent, sweep, ledger } = promotion;
  if (contract.key.length === 0)
    return stage(promotion, { hash: '"#hash"', from: '"#copies"', rows: await keepCopies(promotion) });
  if (extent === 'whole' || sweep.length > 0) {
    await allHeads(promotion);
    const rows = (await ledger.loads()).reduce(
      (sum, { counts }) => sum + counts.new + counts.restored - counts.deleted,
      0,
    );
    await stage(promotion, extent === 'whole' ? { hash: '_row_hash', from: LIVE, rows } : undefined);
  } else {
    await stage(promotion);
    await headsOf(promotion, '"#incoming"');
  }
  await findRepeats(promotion);
}

/** Stages some lines beside what the table holds of them and of the `departed` ones. Gives how many rows that is. */
export async function stageDifference(promotion: Promotion, departed: Projection): Promise<number> {
  const { warehouse, contract } = promotion;
  const keyed = contract.key.length > 0;
  await stage(promotion);
  await keep(warehouse, '#departed', `SELECT ${keyed ? keysAliased(contract) : '"#hash"'} FROM (${departed.sql})`);
  const touched = `(SELECT ${keyed ? keyColumns(contract) : '"#hash"'} FROM "#incoming" UNION ALL FROM "#departed")`;
  if (keyed) {
    await headsOf(promotion, touched);
    await findRepeats(promotion);
  } else {
    await keepCopies(promotion, `_row_hash IN ${touched}`);
  }
  return (await tally(warehouse, { live: 'sum(live)' }, keyed ? `(SELECT 1 AS live FROM ${LIVE})` : '"#copies"')).live;
}

/** The rows in `__current`. */
export async function countLive(promotion: Promotion): Promise<number> {
  const { warehouse, contract, table } = promotion;
  if (contract.key.length === 0) return (await tally(warehouse, { live: NET_COPIES }, table)).live;
  await allHeads(promotion);
  return (await tally(warehouse, { live: 'count(*)' }, LIVE)).live;
}

function versionsOf({ contract, table }: Promotion): string {
  const cursor = contract.cursor ? `, ${identifier(contract.cursor.column.name)} AS "#storedCursor"` : '';
  return `(SELECT ${keysAliased(contract)}, _row_hash, _load_id, _seq, _deleted${cursor} FROM ${table})`;
}

/** Makes `#heads` the latest version of every key. */
async function allHeads(promotion: Promotion): Promise<void> {
  const { warehouse, contract, ledger } = promotion;
  const [keys, versions] = [keyColumns(contract), versionsOf(promotion)];
  // Most keys still have the one version that the first load gave them, and need no sorting out.
  const [first] = await ledger.loads();
  const settled = first && first.counts.changed + first.counts.restored === 0 ? first.id : 0;
  await keep(warehouse, '#latest', latestOf(`(FROM ${versions} WHERE _load_id > ${settled})`, keys));
  await defineHeads(
    warehouse,
    `FROM "#latest" UNION ALL FROM (FROM ${versions} WHERE _load_id = ${settled}) ANTI JOIN "#latest" USING (${keys})`,
  );
}

/** Makes `#heads` the latest version of each key that these rows have. */
async function headsOf(promotion: Promotion, rows: string): Promise<void> {
  const { warehouse, contract } = promotion;
  const keys = keyColumns(contract);
  await keep(warehouse, '#latest', latestOf(`(FROM ${versionsOf(promotion)} SEMI JOIN ${rows} USING (${keys}))`, keys));
  await defineHeads(warehouse, 'FROM "#latest"');
}

async function findRepeats(promotion: Promotion): Promise<void> {
  const repeated = `SELECT ${keyColumns(promotion.contract)} FROM "#incoming" WHERE "#good" GROUP BY ALL HAVING count(*) > 1`;
  if (await keep(promotion.warehouse, '#repeated', repeated)) await markConflicts(promotion);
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

/** Keeps in `#copies` how often each row of a table with no key is in `__current`. */
function keepCopies({ warehouse, table, extent }: Promotion, only = String(extent !== 'more')): Promise<number> {
  return keep(
    warehouse,
    '#copies',
    `SELECT _row_hash AS "#hash", ${NET_COPIES} AS live FROM ${table} WHERE ${only} GROUP BY ALL HAVING live > 0`,
  );
}
