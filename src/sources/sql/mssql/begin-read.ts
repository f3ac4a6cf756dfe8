import type { Relation, Snapshot } from '../engine.ts';
import type { Link } from '../paged/link.ts';
import { idOf } from './catalog.ts';
import { numberOf } from './errors.ts';

/** A view into a database with no snapshots, a linked server, or a memory-optimized table. */
const NO_SNAPSHOT = [3952, 7420, 41332];

/**
 * A rowversion is drawn when a row is written, and shows only at the commit. The lowest one that is still open caps
 * the watermark. It must be noted before the snapshot, which does not see a commit that comes in between.
 */
const NOTE_OPEN_VERSIONS = 'DECLARE @open binary(8) = MIN_ACTIVE_ROWVERSION(); SET CONTEXT_INFO @open';

export const END_READ = 'IF @@TRANCOUNT > 0 ROLLBACK; SET TRANSACTION ISOLATION LEVEL READ COMMITTED';

export interface Read extends Snapshot {
  /** A table hint for a read that must miss no row. */
  hint?: string;
}

export async function beginRead(link: Link, { from, table }: Relation): Promise<Read> {
  const id = table ? idOf(table) : '0';
  const [[hasSnapshots, hasVersions, index] = []] = await link.texts(`${NOTE_OPEN_VERSIONS};
    SELECT snapshot_isolation_state, CONVERT(int, is_read_committed_snapshot_on),
      CASE WHEN OBJECTPROPERTY(${id}, 'IsUserTable') = 1 AND COALESCE(OBJECTPROPERTY(${id}, 'TableIsMemoryOptimized'), 0) = 0
        THEN (SELECT index_id FROM sys.indexes WHERE object_id = ${id} AND is_primary_key = 1 AND is_disabled = 0) END
    FROM sys.databases WHERE name = DB_NAME()`);
  if (hasSnapshots === '1') {
    try {
      await link.texts(`SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRANSACTION; SELECT TOP (1) 1 FROM ${from}`);
      return { steady: true };
    } catch (error) {
      if (!NO_SNAPSHOT.includes(numberOf(error) ?? 0)) throw error;
      await link.texts(END_READ);
    }
  }
  if (hasVersions === '1') return { steady: false };
  // With locks alone, a scan misses a row that an update moves behind it. In its primary key, a row stays put.
  return { steady: false, hint: index ? ` WITH (INDEX(${index}))` : undefined, mayMiss: !index };
}
