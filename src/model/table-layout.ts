import type { ColumnType } from './column-type.ts';
import type { VIEW_SUFFIXES } from './names.ts';
import { identifier } from './sql.ts';

/** The columns that follow a contract's own. This is a stored format: see adrs/0003-table-layout.md. */
export const META_TYPES: Record<string, ColumnType> = {
  _row_hash: { kind: 'uuid' },
  _load_id: { kind: 'integer', name: 'bigint' },
  _seq: { kind: 'integer', name: 'bigint' },
  _slice: { kind: 'text' },
  _extracted_at: { kind: 'timestamptz' },
  _valid_from: { kind: 'timestamptz' },
  _deleted: { kind: 'boolean' },
};

/** Without a key, the nth deletion of a row cancels its nth arrival. */
export const OCCURRENCE = 'row_number() OVER (PARTITION BY _row_hash, _deleted ORDER BY _load_id, _seq)';

/** How an engine spells the little in which the views differ. */
export interface ViewSpelling {
  /** The table of versions. */
  table: string;
  quote(name: string): string;
  /** The condition that a version is no deletion. */
  live?: string;
  /** What to group a key column by, where the engine's own equality is not exact. */
  exactly?(quoted: string, type: ColumnType): string;
}

/**
 * The queries of a table's two views, in SQL that every engine reads. By default they name the table without schema or
 * database, so that they work under whatever name a DuckDB file is attached.
 */
export function views(
  contract: { table: string; columns: { name: string }[]; key: { name: string; type?: ColumnType }[] },
  spelling: ViewSpelling = { table: identifier(contract.table), quote: identifier },
): Record<(typeof VIEW_SUFFIXES)[number], string> {
  const { table, quote, live = 'NOT _deleted', exactly } = spelling;
  const [occurrence, rank] = [quote('#occurrence'), quote('#rank')];
  const keyed = contract.key.length > 0;
  const versions = keyed ? table : `(SELECT v.*, ${OCCURRENCE} AS ${occurrence} FROM ${table} AS v)`;
  const identity = keyed
    ? contract.key.map(({ name, type }) => (type && exactly?.(quote(name), type)) ?? quote(name)).join(', ')
    : `_row_hash, ${occurrence}`;
  const all = [...contract.columns.map(({ name }) => quote(name)), ...Object.keys(META_TYPES)].join(', ');
  return {
    __current: `SELECT ${all}
FROM (
  SELECT v.*, row_number() OVER (PARTITION BY ${identity} ORDER BY _load_id DESC, _seq DESC) AS ${rank}
  FROM ${versions} AS v
) AS ranked
WHERE ${rank} = 1 AND ${live}`,
    __history: `SELECT ${all},
  lead(_valid_from) OVER (PARTITION BY ${identity} ORDER BY _load_id, _seq) AS _valid_to
FROM ${versions} AS v`,
  };
}
