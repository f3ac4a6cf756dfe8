import { join } from 'node:path';
import type { Observer } from '../model/progress.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { targetAdapter } from '../registry.ts';
import { scratchFolder } from '../stores/scratch-folder.ts';
import { type Project, readProject } from '../transform/project.ts';
import type { Workspace } from '../workspace/settings.ts';
import { targetOf } from './warehouse.ts';

/** Reads the models, and gives work an empty database of its own. The warehouse is not opened. */
export async function withProject<Result>(
  workspace: Workspace,
  options: Observer,
  work: (project: Project, empty: Warehouse) => Promise<Result> | Result,
): Promise<Result> {
  const { path: folder, remove } = scratchFolder();
  let empty: Warehouse | undefined;
  try {
    const { context } = await targetOf(workspace, options);
    empty = await (await targetAdapter('duckdb')).open({ ...context, database: join(folder, '_empty.duckdb') });
    return await work(await readProject(workspace, empty), empty);
  } finally {
    await empty?.close();
    remove();
  }
}
