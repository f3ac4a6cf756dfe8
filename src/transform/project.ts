import type { Warehouse } from '../model/warehouse.ts';
import type { Workspace } from '../workspace/settings.ts';
import { readModelFiles } from './files.ts';
import { inBuildOrder } from './graph.ts';
import type { Model } from './model.ts';
import { readModelQuery } from './read-query.ts';
import { readStaging, type Staging } from './staging.ts';

/** A workspace's models, in the order in which they are built, and what they stand on. */
export interface Project {
  models: Model[];
  staging: Staging;
  prefix?: string;
}

export async function readProject(workspace: Workspace, parser: Warehouse): Promise<Project> {
  const models = readModelFiles(workspace);
  for (const model of models) await readModelQuery(parser, model);
  const staging = readStaging(workspace);
  return { models: inBuildOrder(models, staging), staging, prefix: workspace.prefix };
}
