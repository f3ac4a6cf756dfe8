import type { Relation } from '../../generators/relations.ts';
import { VIEW_SUFFIXES } from '../model/names.ts';
import { listModels } from '../run/models.ts';
import type { Workspace } from '../workspace/settings.ts';

export type Model = Awaited<ReturnType<typeof listModels>>[number];

/** A staging table, a model, or the name of a table that is neither. */
export type Input = Relation | Model | string;

export const isModel = (input: Input): input is Model => typeof input !== 'string' && 'reads' in input;

export interface Lineage {
  /** Each comes after those that it reads. */
  models: Model[];
  inputsOf(model: Model): Input[];
  readersOf(input: Input): Model[];
}

export async function readLineage(workspace: Workspace, relations: Relation[]): Promise<Lineage> {
  const models = await listModels(workspace);
  const named = new Map<string, Input>(models.map((model) => [model.id, model]));
  for (const relation of relations)
    for (const suffix of ['', ...VIEW_SUFFIXES])
      named.set(`${relation.schema}.${relation.table}${suffix}`.toLowerCase(), relation);
  const inputs = new Map(
    models.map((model) => [model, [...new Set(model.reads.map((name) => named.get(name) ?? name))]]),
  );
  const inputsOf = (model: Model) => inputs.get(model) ?? [];
  return { models, inputsOf, readersOf: (input) => models.filter((model) => inputsOf(model).includes(input)) };
}
