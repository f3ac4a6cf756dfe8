import type { Relationship } from '../model/check.ts';
import { schemaName, VIEW_SUFFIXES } from '../model/names.ts';
import { referenced } from '../model/relationships.ts';
import type { TableName } from '../model/warehouse.ts';
import type { Model } from './model.ts';
import type { Project } from './project.ts';

type Target = TableName & { id: string; columns: string[] };

/** What a relationship in a model's contract leads to: a model, one of its own layer first, or else a resource. */
export function targetOf(
  { models, staging, prefix }: Project,
  owner: Model,
  relationship: Relationship,
): Target | undefined {
  const { file, table, to } = relationship;
  const wanted = [table, `${owner.schema}.${table}`].map((id) => id.toLowerCase());
  const direct = !file && models.find(({ id }) => wanted.includes(id));
  if (direct) return { ...direct, columns: to };
  const contracts = [...models.flatMap(({ contract }) => contract ?? []), ...staging.contracts];
  const byId = contracts.find(({ id }) => id.toLowerCase() === wanted[0]);
  const found = referenced(contracts, { source: owner.schema }, { ...relationship, file: file ?? byId?.file });
  if (!found) return undefined;
  const { contract } = found;
  const columns = to.map((name, index) => found.columns[index]?.name ?? name);
  const current = {
    id: contract.id,
    schema: schemaName(prefix, contract.source),
    table: contract.table + VIEW_SUFFIXES[0],
  };
  return { ...(models.find((model) => model.contract === contract) ?? current), columns };
}

/** Moves each model behind those that it refers to, where what they read allows it. Else a new parent would be missed. */
export function parentsFirst(project: Project): Model[] {
  const byId = new Map(project.models.map((model) => [model.id, model]));
  const [begun, ordered] = [new Set<string>(), new Set<Model>()];
  const isWaiting = (id: string) => begun.has(id) && !ordered.has(byId.get(id) as Model);
  const place = (model: Model | undefined) => {
    if (!model || begun.has(model.id)) return;
    begun.add(model.id);
    for (const name of model.reads) place(byId.get(name));
    for (const { measure } of model.contract?.checks ?? []) {
      const parent = measure.metric === 'relationship' && byId.get(targetOf(project, model, measure)?.id ?? '');
      if (parent && !parent.upstream.some(isWaiting)) place(parent);
    }
    ordered.add(model);
  };
  project.models.forEach(place);
  return [...ordered];
}
