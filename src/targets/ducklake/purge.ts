import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { literal } from '../../model/sql.ts';
import type { Engine } from '../../model/warehouse.ts';
import { CATALOG } from './attach.ts';

const LAKE = literal(CATALOG);

/** Snapshots span the whole lake, so every table loses its earlier ones. `isShared`: other machines may be writing. */
export async function purgeFiles({ run, rows }: Engine, isShared: boolean): Promise<void> {
  await run(`CALL ducklake_rewrite_data_files(${LAKE}, delete_threshold => 0)`);
  await run(`CALL ducklake_expire_snapshots(${LAKE}, older_than => now() + INTERVAL 1 DAY)`);
  await run(`CALL ducklake_cleanup_old_files(${LAKE}, cleanup_all => true)`);
  const age = isShared ? 'older_than => now() - INTERVAL 1 DAY' : 'cleanup_all => true';
  // What a killed run wrote. Left to itself, the extension would remove any Parquet file in the folder.
  const orphans = await rows<{ path: string }>(`FROM ducklake_delete_orphaned_files(${LAKE}, dry_run => true, ${age})`);
  for (const { path } of orphans) if (basename(path).startsWith('ducklake-')) rmSync(path, { force: true });
}
