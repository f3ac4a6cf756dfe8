import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import {
  ANY_RESOURCE,
  type Derived,
  dropDerived,
  exists,
  readDerived,
  writeDerived,
} from '../promote/derived-tables.ts';
import { idOf, type Model } from './model.ts';
import type { Project } from './project.ts';

/** Records that a model's table is das's own, unless the user has one of that name. */
export async function claim(warehouse: Warehouse, { staging }: Project, model: Model): Promise<void> {
  const { id, schema, table, file, reads } = model;
  const entries = new Map((await readDerived(warehouse)).map((entry) => [idOf(entry), entry]));
  const before = entries.get(id);
  if (!before && (await exists(warehouse, model))) {
    throw failure('foreignTable', 'the warehouse has a table or view of that name, which das did not make', {
      place: file,
      help: 'rename the model, or drop that table',
    });
  }
  // By what was built and not by the files, which may have changed since. A lake also keeps earlier versions.
  const resources = new Set(before?.resources);
  const reached = new Set(reads);
  for (const name of reached) {
    const entry = entries.get(name);
    for (const resource of entry?.resources ?? [staging.owners.get(name)?.id ?? ANY_RESOURCE]) resources.add(resource);
    for (const further of entry?.reads ?? []) reached.add(further);
  }
  const kind = model.kind === 'view' ? 'view' : 'table';
  const entry: Derived = { schema, table, kind, reads, resources: [...resources].sort() };
  if (JSON.stringify(entry) !== JSON.stringify(before))
    await writeDerived(warehouse, [...entries.set(id, entry).values()]);
}

/** The tables of models whose files are gone. With `drop`, they go too. */
export async function findOrphans(warehouse: Warehouse, { models }: Project, drop: boolean): Promise<string[]> {
  const entries = await readDerived(warehouse);
  const gone = entries.filter((entry) => !models.some(({ id }) => id === idOf(entry)));
  const orphans: Derived[] = [];
  for (const entry of gone) if (await exists(warehouse, entry)) orphans.push(entry);
  if (drop) for (const entry of orphans) await dropDerived(warehouse, entry);
  // Once its table is gone, the name is free for one of the user's.
  const kept = entries.filter((entry) => !gone.includes(entry) || (!drop && orphans.includes(entry)));
  if (kept.length < entries.length) await writeDerived(warehouse, kept);
  return orphans.map(idOf);
}
