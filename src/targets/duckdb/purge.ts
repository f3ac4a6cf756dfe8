import { chmodSync, chownSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { failure } from '../../model/problem.ts';
import { identifier, literal } from '../../model/sql.ts';
import type { TargetAdapter, TargetContext, Warehouse } from '../../model/warehouse.ts';

const KINDS = ['tables', 'views', 'indexes', 'sequences'];

/**
 * DuckDB only marks deleted rows, and frees blocks without clearing them. So all that the database holds is copied to
 * a new file, which takes the old one's name. `open` gives the only connection, whose lock keeps other writers out.
 */
export async function purge(context: TargetContext, open: TargetAdapter['open']): Promise<void> {
  const database = realpathSync(context.database);
  const copy = `${database}.purging`;
  const removeCopy = () => {
    for (const path of [copy, `${copy}.wal`]) rmSync(path, { force: true });
  };
  const warehouse = await open(context);
  let isOpen = true;
  try {
    removeCopy();
    await copyAll(warehouse, copy, statSync(database));
    // Windows lets no one replace an open file.
    if (process.platform === 'win32') {
      isOpen = false;
      await warehouse.close();
    }
    renameSync(copy, database);
  } finally {
    if (isOpen) await warehouse.close();
    removeCopy();
  }
}

async function copyAll(
  warehouse: Warehouse,
  copy: string,
  { mode, uid, gid }: { mode: number; uid: number; gid: number },
) {
  const [{ name = '' } = {}] = await warehouse.rows<{ name?: string }>('SELECT current_database() AS name');
  const other = `${name} purged`;
  // The log must be empty: it belongs to the old file, and may hold the deleted rows.
  await warehouse.run('CHECKPOINT');
  await warehouse.run(`ATTACH ${literal(copy)} AS ${identifier(other)} (TYPE duckdb, STORAGE_VERSION 'v1.4.0')`);
  chmodSync(copy, mode);
  if (process.getuid?.() === 0) chownSync(copy, uid, gid);
  await warehouse.run('SET preserve_insertion_order = true');
  await warehouse.run(`COPY FROM DATABASE ${identifier(name)} TO ${identifier(other)}`);
  for (const kind of KINDS) {
    const count = (catalog: string) =>
      `(SELECT count(*) FROM duckdb_${kind}() WHERE database_name = ${literal(catalog)})`;
    if ((await warehouse.rows(`SELECT 1 WHERE ${count(name)} > ${count(other)}`)).length > 0)
      throw failure('targetFailed', `the database cannot be copied with all its ${kind}, so it is as it was`);
  }
  await warehouse.run(`CHECKPOINT ${identifier(other)}`);
  await warehouse.run(`DETACH ${identifier(other)}`);
}
