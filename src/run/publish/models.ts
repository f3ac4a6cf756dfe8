import type { Warehouse } from '../../model/warehouse.ts';
import { listModels } from '../models.ts';
import type { Run } from '../run.ts';
import { type Publishable, requireBuilt } from './publishable.ts';

export async function publishableModels({ workspace }: Run, warehouse: Warehouse): Promise<Publishable[]> {
  return (await listModels(workspace)).map((model) => ({
    source: model.id,
    name: model.table,
    key: model.contract?.key.length
      ? model.contract.key.map(({ name }) => name)
      : (model.settings.unique_key?.value ?? []),
    classified: model.classified,
    needs: [...model.resources, ...model.upstream, model.id],
    rows: async () => ({
      relation: await requireBuilt(warehouse, model, `transform ${model.id}`),
      isStable: model.kind !== 'view',
    }),
  }));
}
