import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** A database starts with three headers, written one after the other. */
const HEADER_BYTES = 3 * 4096;
const MAGIC = { text: 'DUCK', start: 8, end: 12 };

/** A kill or a full disk while the headers are written leaves a file that holds nothing, and that DuckDB cannot open. */
export function removeHalfMade(database: string): void {
  const found = statSync(database, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size >= HEADER_BYTES) return;
  if (found.size === 0 || readFileSync(database).toString('latin1', MAGIC.start, MAGIC.end) === MAGIC.text)
    rmSync(database);
}

/** DuckDB never removes what a killed process spilled. Only the holder of the database's lock may call this. */
export function removeSpilled(database: string): void {
  const folder = `${database}.tmp`;
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) if (name.startsWith('duckdb_temp_')) rmSync(join(folder, name));
}
