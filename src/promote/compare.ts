import type { Contract } from '../model/contract.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { countWhere, keyColumns, keyHash, keysAliased, tally } from './promotion.ts';
import { rowEncoding } from './row-hash.ts';

const SAMPLES = 10;

export interface Side {
  rows: number;
  /** It ignores the order of rows. Absent where a column is classified, as a few values could be guessed from it. */
  checksum?: string;
}

export interface Sample {
  /** As in `id=7`. */
  key: string;
  kind: 'missing' | 'extra' | 'changed' | 'rejected';
  columns: string[];
}

export interface Comparison {
  source: Side;
  warehouse: Side;
  /** Rows only in the source, only in the warehouse, and in both with other values. */
  missing: number;
  extra: number;
  changed: number;
  samples: Sample[];
}

export interface Sides {
  /** Two relations with the contract's columns. */
  source: string;
  current: string;
  /** A query for the `key_hash` of the source's rows that break the contract. */
  rejected: string;
}

const compared = ({ columns, hashExclude }: Contract) => columns.filter(({ name }) => !hashExclude.includes(name));

/** From the values, and not from `_row_hash`, so that a row which someone has edited shows. */
const hashed = (contract: Contract, rows: string) =>
  `(SELECT ${[...keysAliased(contract), `md5_number(${rowEncoding(compared(contract))}) AS "#hash"`].join(', ')} FROM ${rows})`;

export async function compare(warehouse: Warehouse, contract: Contract, sides: Sides): Promise<Comparison> {
  const source = await summary(warehouse, contract, sides.source);
  const current = await summary(warehouse, contract, sides.current);
  const isSame = source.rows === current.rows && source.checksum === current.checksum;
  const found = isSame ? {} : await (contract.key.length ? byKey : asMultisets)(warehouse, contract, sides);
  const shown = (side: Side) => (contract.columns.some(({ classified }) => classified) ? { rows: side.rows } : side);
  return { source: shown(source), warehouse: shown(current), missing: 0, extra: 0, changed: 0, samples: [], ...found };
}

/** Sums, where an exclusive or would let two equal rows cancel out. */
async function summary(warehouse: Warehouse, contract: Contract, rows: string): Promise<Side> {
  const [side] = await warehouse.rows<Required<Side>>(`
    SELECT count(*) AS rows, md5(concat(sum(("#hash" >> 64)::UBIGINT), ':', sum(("#hash" & 18446744073709551615::UHUGEINT)::UBIGINT))) AS checksum
    FROM ${hashed(contract, rows)}`);
  return { rows: Number(side?.rows), checksum: side?.checksum };
}

/** With no key, a changed row is one that is missing and one that is extra. */
function asMultisets(warehouse: Warehouse, contract: Contract, { source, current }: Sides) {
  return tally(
    warehouse,
    { missing: 'sum(greatest(surplus, 0))', extra: 'sum(greatest(-surplus, 0))' },
    `(SELECT sum(copies) AS surplus FROM (
      SELECT "#hash", 1 AS copies FROM ${hashed(contract, source)} UNION ALL SELECT "#hash", -1 FROM ${hashed(contract, current)})
    GROUP BY "#hash")`,
  );
}

async function byKey(warehouse: Warehouse, contract: Contract, { source, current, rejected }: Sides) {
  const keys = keyColumns(contract);
  await warehouse.run(`
    CREATE OR REPLACE TEMP TABLE "#differences" AS FROM (
      SELECT ${keys}, CASE WHEN ours."#hash" IS NULL THEN 'missing' WHEN theirs."#hash" IS NULL THEN 'extra' ELSE 'changed' END AS "#kind"
      FROM ${hashed(contract, source)} AS theirs FULL JOIN ${hashed(contract, current)} AS ours USING (${keys})
      WHERE theirs."#hash" IS DISTINCT FROM ours."#hash")
    WHERE "#kind" <> 'extra' OR ${keyHash(contract)} NOT IN (FROM (${rejected}) WHERE key_hash IS NOT NULL)`);
  const of = (kind: Sample['kind']) => countWhere(`"#kind" = '${kind}'`);
  const counts = await tally(
    warehouse,
    { missing: of('missing'), extra: of('extra'), changed: of('changed') },
    '"#differences"',
  );

  const keyText = contract.key.map(
    ({ name, classified }, index) =>
      `${literal(`${name}=`)} || ${classified ? "'(hidden)'" : `coalesce(${keys[index]}::VARCHAR, 'NULL')`}`,
  );
  const values = (rows: string) =>
    `(SELECT ${keysAliased(contract)}, [${compared(contract).map((column) => rowEncoding([column]))}] AS "#values"
      FROM (FROM ${rows} AS "#row" SEMI JOIN "#chosen" ON ${contract.key.map(({ name }, index) => `"#row".${identifier(name)} = ${keys[index]}`).join(' AND ')}))`;
  const kinds = contract.deletes === 'ignore' ? ['missing', 'changed'] : ['missing', 'changed', 'extra'];
  const samples = await warehouse.rows<Sample>(`
    WITH "#chosen" AS MATERIALIZED (
      ${kinds.map((kind) => `(FROM "#differences" WHERE "#kind" = '${kind}' ORDER BY ${keys} LIMIT ${SAMPLES})`).join(' UNION ALL ')})
    SELECT concat_ws(', ', ${keyText}) AS key, "#kind" AS kind,
      list_filter([${compared(contract).map(({ name }) => literal(name))}], lambda name, nth: theirs."#values"[nth] <> ours."#values"[nth]) AS columns
    FROM "#chosen" LEFT JOIN ${values(source)} AS theirs USING (${keys}) LEFT JOIN ${values(current)} AS ours USING (${keys})
    ORDER BY "#kind", ${keys}`);
  return { ...counts, samples };
}
