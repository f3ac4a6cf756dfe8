import { counted, grouped } from '../model/names.ts';
import { failure } from '../model/problem.ts';
import { identifier } from '../model/sql.ts';
import { type Changes, extractedAt, type Promotion } from './promotion.ts';

export const MASS_DELETE_ROWS = 100;

/** An empty export or a wrong filter looks just like this, so a person has to say that it is meant. */
export function massDelete(promotion: Promotion, { counts: { deleted = 0 }, live }: Changes) {
  if (deleted === 0 || (deleted < live && (deleted * 2 <= live || deleted <= MASS_DELETE_ROWS))) return undefined;
  const share = deleted === live ? `all ${counted(live, 'row')}` : `${grouped(deleted)} of ${counted(live, 'row')}`;
  return refusedDelete(promotion, share);
}

export function refusedDelete({ contract, manifest }: Promotion, share: string) {
  return failure('massDelete', `${contract.id}: load ${manifest.id} would delete ${share}; nothing was promoted`, {
    details: contract.key.length
      ? undefined
      : ['the contract has no key, so a row that changes counts as deleted and new'],
    help: `if the source is at fault, repair it and ingest again. If this is meant, run \`das promote ${contract.id} --allow-mass-delete\``,
  });
}

/** Since when a key that the load lacks is gone. */
export function deletedFrom({ contract: { loadDate, files }, manifest, validFrom }: Promotion): string {
  const snapshotDate =
    loadDate && 'column' in loadDate && files === 'snapshots'
      ? '(SELECT max("#dated")::TIMESTAMPTZ FROM "#incoming")'
      : 'NULL';
  return `coalesce(${snapshotDate}, ${(manifest.complete && validFrom[0]) || extractedAt(manifest)})`;
}

/** Appends a `_deleted` version, with the last values, for each version in `#gone`. */
export function appendDeletions(promotion: Promotion): Promise<number> {
  const { warehouse, contract, manifest, table, projection } = promotion;
  return warehouse.append(
    table,
    `
    SELECT ${contract.columns.map(({ name }) => identifier(name)).join(', ')}, _row_hash, ${manifest.id},
      ${2 * projection.lastSeq} + "#order", _slice, ${extractedAt(manifest)}, greatest(${deletedFrom(promotion)}, _valid_from), true
    FROM ${table} JOIN (SELECT *, row_number() OVER (ORDER BY _load_id, _seq) AS "#order" FROM "#gone") USING (_load_id, _seq)`,
  );
}
