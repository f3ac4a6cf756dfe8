import { columnsRead, splitLists } from '../model/nested.ts';
import { identifier, literal } from '../model/sql.ts';
import { stagedList } from './child-items.ts';
import { holdsParts } from './nested-syntax.ts';
import { faultOf } from './nested-value.ts';
import { textColumn } from './projection.ts';
import { countWhere, keep, keyColumns, keysAliased, metaValues, type Promotion, tally } from './promotion.ts';

/** Where the hashes of the rows in `__current` are. */
interface Current {
  hash: string;
  from: string;
  /** About how many there are. */
  rows: number;
}

/** What a hash table of so many rows takes, with the work around it. */
export const lookupBytes = (rows: number) => 150e6 + 56 * rows;

/** A large first load would only fill its budget with blocks that are already written. */
const [LARGE_FILL_ROWS, FILL_SHARE] = [2_000_000, 0.65];

/**
 * Types the load into `#incoming`. `#row` holds the values, and `#trouble` what is wrong with a bad row; both are lists
 * of one, because a NULL list takes no room. A row that looks `current` keeps no values, so a quiet night holds little
 * more than keys. That is only a guess, by 64 bits of the hash: `hasAllValues` finds out if it was wrong.
 */
export async function stage(promotion: Promotion, current?: Current): Promise<void> {
  const { warehouse, contract, projection } = promotion;
  const { columns, cursor, loadDate } = contract;
  const needed = current?.rows ? lookupBytes(current.rows) : 0;
  // A lookup that spills takes every column of the load to disk with it, so there is none unless it fits.
  const isNews = (granted: number) =>
    current?.rows && needed <= granted
      ? `hash("#hash") NOT IN (SELECT hash(${current.hash}) FROM ${current.from})`
      : 'true';
  const values = `[struct_pack(${columns.map(({ name }) => identifier(name)).join(', ')})]`;
  const faults = projection.rules.map(({ broken }, index) => `CASE WHEN ${broken} THEN ${index} END`);
  const read = columnsRead(contract);
  const shown = read.map((column) => (column.classified ? 'NULL::VARCHAR' : textColumn(column)));
  const inner = read.filter(holdsParts).map((column) => `${faultOf(column)}[2:${column.classified ? 2 : 3}]`);
  const trouble = `[{
      faults: list_filter([${faults.join(', ')}]::INTEGER[], lambda "#fault": "#fault" IS NOT NULL AND "#error" IS NULL),
      texts: [${shown.join(', ')}],
      nested: coalesce(${[...inner, 'NULL::VARCHAR[]'].join(', ')}),
      error: "#error",
      raw: ${read.some(({ classified }) => classified) ? 'NULL::VARCHAR' : '"#raw"'}
    }]`;
  const selected = (granted: number) => [
    ...keysAliased(contract),
    ...(cursor ? [`${identifier(cursor.column.name)} AS "#cursor"`] : []),
    ...(loadDate && 'column' in loadDate ? [`${identifier(loadDate.column.name)} AS "#dated"`] : []),
    ...(projection.isPaged ? ['"#page"'] : []),
    '"#input", "#seq", "#hash", "#filtered", NOT ("#bad" OR "#filtered") AS "#good"',
    `CASE WHEN NOT ("#bad" OR "#filtered") AND ${isNews(granted)} THEN ${values} END AS "#row"`,
    ...splitLists(contract).map(({ name }) => `${identifier(name)} AS ${stagedList(name)}`),
    `CASE WHEN "#bad" AND NOT "#filtered" THEN ${trouble} END AS "#trouble"`,
  ];
  const stageFrom = (sql: string) =>
    warehouse.withBudget(
      (usual) => Math.max(usual, needed),
      (granted) => keep(warehouse, '#incoming', `SELECT\n    ${selected(granted).join(',\n    ')}\n  FROM (${sql})`),
    );
  await stageFrom(projection.quickSql ?? projection.sql);
  if (!projection.quickSql) return;
  const { bad } = await tally(warehouse, { bad: countWhere('NOT "#good"') }, '"#incoming"');
  if (bad > 0) await stageFrom(projection.sql);
}

/** False if a row in `#appends` was staged without its values, as in "stored A, then B and A". */
export async function hasAllValues({ warehouse }: Promotion): Promise<boolean> {
  const { lacking } = await tally(warehouse, { lacking: 'count(*)' }, '"#appends" WHERE NOT "#hasRow"');
  return lacking === 0;
}

export function appendStaged(promotion: Promotion): Promise<number> {
  const sqlFor = (name: string) => `struct_extract("#values", ${literal(name)})`;
  return promotion.warehouse.append(
    promotion.table,
    `
    SELECT "#values".*, ${metaValues(promotion, '"#hash"', '"#order"', sqlFor)}
    FROM (SELECT "#input", "#seq", "#hash", "#row"[1] AS "#values" FROM "#incoming" WHERE "#row" IS NOT NULL)
    JOIN (SELECT "#seq", "#order" FROM "#appends") USING ("#seq")`,
  );
}

/**
 * Fills an empty table in one pass, with no staging. Gives the number of rows; or undefined if some row is bad or some
 * key repeats, and then the table must be emptied again.
 */
export function fillEmptyTable(promotion: Promotion): Promise<number | undefined> {
  const share = promotion.projection.lastSeq >= LARGE_FILL_ROWS ? FILL_SHARE : 1;
  return promotion.warehouse.withBudget(
    (usual) => share * usual,
    () => fill(promotion),
  );
}

async function fill(promotion: Promotion): Promise<number | undefined> {
  const { warehouse, contract, table, projection } = promotion;
  const rows = await warehouse.append(
    table,
    `
    SELECT ${contract.columns.map(({ name }) => identifier(name)).join(', ')},
      ${metaValues(promotion, 'CASE WHEN NOT "#bad" THEN "#hash" END', '"#seq"', identifier)}
    FROM (${projection.quickSql ?? projection.sql})`,
  );
  const keys = `(SELECT count(*) FROM (SELECT ${keysAliased(contract)} FROM ${table} GROUP BY ${keyColumns(contract)}))`;
  const { bad, distinct } = await tally(
    warehouse,
    { bad: countWhere('_row_hash IS NULL'), distinct: contract.key.length ? keys : 'count(*)' },
    table,
  );
  return bad === 0 && distinct === rows ? rows : undefined;
}
