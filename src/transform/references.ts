import type { Relationship } from '../model/check.ts';
import { schemaName, VIEW_SUFFIXES } from '../model/names.ts';
import { referenced } from '../model/relationships.ts';
import { fillPlaceholders } from '../model/rule-placeholders.ts';
import { identifier } from '../model/sql.ts';
import type { TableName, Warehouse } from '../model/warehouse.ts';
import { readQuery } from '../promote/users-query.ts';
import { idOf, type Model } from './model.ts';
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

/** The ids of the tables that a model's relationships and SQL rules look at. */
async function consultedBy(parser: Warehouse, project: Project, model: Model): Promise<string[]> {
  const ids: string[] = [];
  const own = { schema: identifier(model.schema), table: identifier(model.table), property: 'NULL' };
  for (const { measure } of model.contract?.checks ?? []) {
    if (measure.metric === 'relationship') ids.push(targetOf(project, model, measure)?.id ?? '');
    const facts = measure.metric === 'sql' && (await readQuery(parser, fillPlaceholders(measure.query, own)));
    for (const { parts } of facts && 'outside' in facts ? facts.outside : [])
      ids.push(idOf({ schema: parts.at(-2) ?? model.schema, table: parts.at(-1) ?? '' }));
  }
  return ids;
}

/** Moves each model behind those that its checks look at, where what they read allows it. Else a check sees old rows. */
export async function consultedFirst(parser: Warehouse, project: Project): Promise<Model[]> {
  const consulted = new Map<Model, string[]>();
  for (const model of project.models) consulted.set(model, await consultedBy(parser, project, model));
  const byId = new Map(project.models.map((model) => [model.id, model]));
  const [begun, ordered] = [new Set<string>(), new Set<Model>()];
  const isWaiting = (id: string) => begun.has(id) && !ordered.has(byId.get(id) as Model);
  const place = (model: Model | undefined) => {
    if (!model || begun.has(model.id)) return;
    begun.add(model.id);
    for (const name of model.reads) place(byId.get(name));
    for (const other of (consulted.get(model) ?? []).map((id) => byId.get(id)))
      if (!other?.upstream.some(isWaiting)) place(other);
    ordered.add(model);
  };
  project.models.forEach(place);
  return [...ordered];
}
