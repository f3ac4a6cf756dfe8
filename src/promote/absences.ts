import { LIVE } from './heads.ts';
import type { Projection } from './projection.ts';
import {
  type Changes,
  inputIs,
  keep,
  keyColumns,
  keyHash,
  keyIsUnreadable,
  keysAliased,
  type Promotion,
  tally,
} from './promotion.ts';

const BUCKETS = 65_536;

/** Keeps in `#gone` the live keys that neither the load nor its sweep has. */
export async function findAbsences(promotion: Promotion, sweep: Projection | undefined): Promise<Changes> {
  const { warehouse, contract, ledger } = promotion;
  const keys = keyColumns(contract);
  const present = `(SELECT ${keys} FROM "#incoming" WHERE NOT "#filtered")`;
  // An old file's unreadable key held back the deletes of its own load, and must not hold back all later ones.
  const listed = sweep ? '"#sweep"' : `(FROM "#incoming" WHERE NOT "#filtered" AND ${inputIs(promotion, 'fresh')})`;
  const doubtful = sweep && (await compareInBuckets(promotion, sweep));
  const found = await tally(warehouse, {
    live: `(SELECT count(*) FROM ${LIVE})`,
    unreadable: `(SELECT count(*) FROM ${listed} WHERE ${keyIsUnreadable(contract)})`,
    missedKeys: doubtful
      ? `(SELECT count(*) FROM (FROM ${doubtful.swept} ANTI JOIN ${doubtful.live} USING (${keys}) ANTI JOIN ${present} USING (${keys}) OFFSET 0)
          WHERE NOT ${keyIsUnreadable(contract)} AND ${keyHash(contract)} NOT IN (
            SELECT key_hash FROM ${ledger.rejects} WHERE ${ledger.owned} AND resolved_by IS NULL AND key_hash IS NOT NULL))`
      : '0',
  });
  const { live, missedKeys } = found;
  // The row with the unreadable key could be any of those that seem to be gone.
  if (found.unreadable > 0) return { counts: {}, live, missedKeys, deletesSuspended: true };
  const unlisted = doubtful ? `${doubtful.live} ANTI JOIN ${doubtful.swept} USING (${keys})` : LIVE;
  const deleted = await keep(
    warehouse,
    '#gone',
    `SELECT _load_id, _seq FROM ${unlisted} ANTI JOIN ${present} USING (${keys})`,
  );
  return { counts: { deleted }, live, missedKeys };
}

/**
 * Keeps the sweep's keys in `#sweep`, and gives those of them, and of the live keys, that may lack a partner. Joining
 * them all would take a hash table of every key, so only the buckets whose 64-bit hashes do not add up are joined.
 */
async function compareInBuckets({ warehouse, contract }: Promotion, sweep: Projection) {
  // Hashed twice, since DuckDB combines the hashes of several columns in a way that sums can undo.
  const hash = `hash(hash(${keyColumns(contract)}))`;
  const bucket = `${hash} % ${BUCKETS}`;
  await keep(warehouse, '#sweep', `SELECT ${keysAliased(contract)} FROM (${sweep.sql})`);
  const sums = (from: string) =>
    `SELECT ${bucket} AS bucket, count(*) AS keys, sum(${hash}) AS total FROM ${from} GROUP BY ALL`;
  await keep(
    warehouse,
    '#doubtful',
    `SELECT bucket FROM (${sums('"#sweep"')} UNION ALL ${sums(LIVE)})
    GROUP BY bucket HAVING count(*) = 1 OR min(keys) <> max(keys) OR min(total) <> max(total)`,
  );
  const doubtful = (from: string) => `(FROM ${from} WHERE ${bucket} IN (FROM "#doubtful"))`;
  return { swept: doubtful('"#sweep"'), live: doubtful(LIVE) };
}
