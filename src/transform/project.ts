import type { Warehouse } from '../model/warehouse.ts';
import type { Workspace } from '../workspace/settings.ts';
import { readModelFiles } from './files.ts';
import { inBuildOrder } from './graph.ts';
import type { Model } from './model.ts';
import { readModelQuery } from './read-query.ts';
import { consultedFirst } from './references.ts';
import { readStaging, type Staging } from './staging.ts';

/** A workspace's models, in the order in which they are built, and what they stand on. */
export interface Project {
  models: Model[];
  staging: Staging;
  prefix?: string;
}

export async function readProject(workspace: Workspace, parser: Warehouse): Promise<Project> {
  const models = readModelFiles(workspace);
  for (const model of models.filter(({ text }) => text)) await readModelQuery(parser, model);
  const staging = readStaging(workspace);
  const project = { models: inBuildOrder(models, staging), staging, prefix: workspace.prefix };
  return { ...project, models: await consultedFirst(parser, project) };
}
