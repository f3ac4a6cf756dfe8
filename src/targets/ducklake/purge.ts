import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { literal } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';
import { CATALOG } from './attach.ts';

const LAKE = literal(CATALOG);

const METADATA = `__ducklake_metadata_${CATALOG}`;

/** A column's bounds are values too. The ledger is shared, so it cannot be made anew, but any wider bounds are right. */
const WIDEN_LEDGER_BOUNDS = `
  UPDATE ${METADATA}.ducklake_table_column_stats
  SET min_value = if(column_type = 'uuid', '00000000-0000-0000-0000-000000000000', ''),
    max_value = if(column_type = 'uuid', 'ffffffff-ffff-ffff-ffff-ffffffffffff', repeat(chr(1114111), 4))
  FROM (
    SELECT table_id AS of_table, column_id AS of_column, column_type FROM ${METADATA}.ducklake_column
    JOIN ${METADATA}.ducklake_table USING (table_id) JOIN ${METADATA}.ducklake_schema USING (schema_id)
    WHERE schema_name = '_das' AND column_type IN ('varchar', 'json', 'uuid'))
  WHERE table_id = of_table AND column_id = of_column AND min_value IS NOT NULL`;

/** Snapshots span the whole lake, so every table loses its earlier ones. `isShared`: other machines may be writing. */
export async function purgeFiles({ run, rows }: Engine, isShared: boolean): Promise<void> {
  await run(`CALL ducklake_rewrite_data_files(${LAKE}, delete_threshold => 0)`);
  await run(`CALL ducklake_expire_snapshots(${LAKE}, older_than => now() + INTERVAL 1 DAY)`);
  await run(`CALL ducklake_cleanup_old_files(${LAKE}, cleanup_all => true)`);
  await run(WIDEN_LEDGER_BOUNDS);
  const age = isShared ? 'older_than => now() - INTERVAL 1 DAY' : 'cleanup_all => true';
  // What a killed run wrote. Left to itself, the extension would remove any Parquet file in the folder.
  const orphans = await rows<{ path: string }>(`FROM ducklake_delete_orphaned_files(${LAKE}, dry_run => true, ${age})`);
  for (const { path } of orphans) if (basename(path).startsWith('ducklake-')) rmSync(path, { force: true });
}
