import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Model, TRANSFORMS } from '../transform/model.ts';
import type { Workspace } from '../workspace/settings.ts';

// A workspace without models loads no more than this.

export const hasModels = ({ root }: Workspace) =>
  statSync(join(root, TRANSFORMS), { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The models and what each reads, in the order in which they are built. A broken one comes with its problems. */
export async function listModels(workspace: Workspace): Promise<Model[]> {
  if (!hasModels(workspace)) return [];
  return (await import('./model-project.ts')).withProject(workspace, {}, ({ models }) => models);
}
