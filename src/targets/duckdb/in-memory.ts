import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { TargetContext } from '../../model/warehouse.ts';
import { scratchFolder } from '../../stores/scratch-folder.ts';
import { type Database, openDatabase } from './database.ts';
import { WORKING } from './engine.ts';

export const MEMORY = 'memory';

/** A database that lasts until it is closed, with a private folder for what it spills. Failures name `place`. */
export async function openInMemory(
  { signal }: TargetContext,
  place: string,
  options: Record<string, string> = {},
): Promise<Database & { folder: string }> {
  const { path: folder, remove } = scratchFolder();
  const settings = { ...WORKING, ...options, temp_directory: join(folder, 'spilled') };
  // With no name of its own, it would be every other's too.
  const database = await openDatabase({ database: `:memory:${randomUUID()}`, signal }, settings, [], place);
  const close = () => {
    database.close();
    remove();
  };
  return { ...database, folder, close };
}
