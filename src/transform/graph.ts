import { didYouMean, VIEW_SUFFIXES } from '../model/names.ts';
import { problem } from '../model/problem.ts';
import type { Model } from './model.ts';
import { hasClassified, type Staging } from './staging.ts';

const distinct = (names: string[]) => [...new Set(names)];

/** Fills in what each model depends on, and gives them in an order in which they can be built. */
export function inBuildOrder(models: Model[], staging: Staging): Model[] {
  const byId = new Map(models.map((model) => [model.id, model]));
  const ordered = new Set<Model>();
  const visit = (model: Model, path: Model[]) => {
    if (path.includes(model)) reportCycle(path.slice(path.indexOf(model)));
    if (path.includes(model) || ordered.has(model)) return;
    const parents = model.reads.flatMap((name) => byId.get(name) ?? []);
    for (const parent of parents) visit(parent, [...path, model]);
    const owners = model.reads.flatMap((name) => staging.owners.get(name) ?? []);
    const others = model.reads.filter((name) => !byId.has(name) && !staging.owners.has(name));
    model.upstream = distinct(parents.flatMap(({ id, upstream }) => [...upstream, id]));
    model.resources = distinct([...owners.map(({ id }) => id), ...parents.flatMap(({ resources }) => resources)]);
    model.foreign = distinct([...others, ...parents.flatMap(({ foreign }) => foreign)]);
    model.classified =
      (model.contract !== undefined && hasClassified(model.contract)) ||
      parents.some(({ classified }) => classified) ||
      owners.some(({ contract }) => !contract || hasClassified(contract)) ||
      // A table of the user's own may be a view of any other.
      (others.length > 0 && staging.contracts.some(hasClassified));
    for (const name of others)
      if (isOurs(name, staging)) model.problems.push(unknownTable(model, name, models, staging));
    ordered.add(model);
  };
  for (const model of models) visit(model, []);
  return [...ordered];
}

function reportCycle(cycle: Model[]): void {
  cycle.forEach((model, index) => {
    const round = [...cycle.slice(index), ...cycle.slice(0, index + 1)].map(({ id }) => id);
    const place = model.mentions.get(round[1] ?? '')?.place;
    model.problems.push(problem('badModel', `it depends on itself: ${round.join(' -> ')}`, { place }));
  });
}

/** In any other schema, only the warehouse knows whether there is such a table. */
function isOurs(name: string, { schemas }: Staging): boolean {
  return [...schemas].flat().some((schema) => name.startsWith(`${schema}.`));
}

export function unknownTable({ mentions }: Model, name: string, models: Model[], { owners, schemas }: Staging) {
  const [schema = '', table = ''] = name.split('.');
  const current = `${schemas.get(schema)}.${table}${VIEW_SUFFIXES[0]}`;
  const known = [...models.map(({ id }) => id), ...owners.keys()];
  return problem('badModel', `there is no table ${name}`, {
    place: mentions.get(name)?.place,
    help: didYouMean(owners.has(current) ? current : name, known),
  });
}
