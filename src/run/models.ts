import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { type Model, TRANSFORMS } from '../transform/model.ts';
import type { Workspace } from '../workspace/settings.ts';
import { sourceNames } from '../workspace/source-file.ts';
import type * as Drafting from './draft-model.ts';
import type { Run } from './run.ts';
import type * as Transforming from './transform.ts';

// A workspace without models loads no more than this.

export { hasChecks } from '../transform/model.ts';

export const hasModels = ({ root }: Workspace) =>
  statSync(join(root, TRANSFORMS), { throwIfNoEntry: false })?.isDirectory() ?? false;

/** The models and what each reads, in the order in which they are built. A broken one comes with its problems. */
export async function listModels(workspace: Workspace): Promise<Model[]> {
  if (!hasModels(workspace)) return [];
  return (await import('./model-project.ts')).withProject(workspace, {}, ({ models }) => models);
}

export const transforming = () => import('./transform.ts');

export const transform: typeof Transforming.transform = async (...args) => (await transforming()).transform(...args);

export const draftModel: typeof Drafting.draftModel = async (...args) =>
  (await import('./draft-model.ts')).draftModel(...args);

export async function transformStage(run: Run): Promise<void> {
  if (hasModels(run.workspace)) await (await transforming()).afterIngest(run);
}

/** For a command that takes both kinds of selector. A kind is undefined where nothing of it is asked for. */
export function splitSelectors(workspace: Workspace, selectors: readonly string[] = []) {
  if (!hasModels(workspace)) return { ofResources: selectors };
  if (selectors.length === 0) return { ofResources: selectors, ofModels: selectors };
  const isAmong = (names: string[]) => (selector: string) =>
    names.some((name) => picomatch.isMatch(name, selector.replace(/^\+|\+$|\..*/gs, '') || '.', { nocase: true }));
  const ofModels = selectors.filter(isAmong(readdirSync(join(workspace.root, TRANSFORMS))));
  const ofResources = selectors.filter((one) => !ofModels.includes(one) || isAmong(sourceNames(workspace))(one));
  return {
    ofResources: ofResources.length ? ofResources : undefined,
    ofModels: ofModels.length ? ofModels : undefined,
  };
}
