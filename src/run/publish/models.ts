import type { Workspace } from '../../workspace/settings.ts';
import { listModels } from '../models.ts';
import { type Publishable, requireBuilt } from './publishable.ts';

export async function publishableModels(workspace: Workspace): Promise<Publishable[]> {
  return (await listModels(workspace)).map((model) => ({
    source: model.id,
    name: model.table,
    key: model.contract?.key.length
      ? model.contract.key.map(({ name }) => name)
      : (model.settings.unique_key?.value ?? []),
    classified: model.classified,
    needs: [...model.resources, ...model.upstream, model.id],
    rows: async (warehouse) => ({
      relation: await requireBuilt(warehouse, model, `transform ${model.id}`),
      isStable: model.kind !== 'view',
    }),
  }));
}
