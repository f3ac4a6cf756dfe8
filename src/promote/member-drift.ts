import type { Column, Contract } from '../model/contract.ts';
import type { LoadHistory } from '../model/load.ts';
import { nearest } from '../model/names.ts';
import { columnsRead, sourcePath, withParts } from '../model/nested.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import type { Landing } from './landed-rows.ts';
import { landedShapes, objectsIn } from './landed-shapes.ts';

const MOST_NEW_MEMBERS = 1000;

/** OData's annotations and MongoDB's wrappers. */
const PROTOCOL_NAME = /@odata\.|^\$/;

/** The members of typed objects that a load is the first to show, by their paths in the source, as `lines.discount`. */
export interface NewMembers {
  all: string[];
  /** Those that no property reads. */
  unread: string[];
}

/** The objects that one struct is read from. */
interface Sighting {
  members: Column[];
  path: string;
  names: Set<string>;
  /** Only a step of the `das.path` to a child table's list. Other columns may read what stands beside it. */
  isOnTheWay?: boolean;
}

/** Looks at the names inside a load's objects. Throws where a member seems renamed, as it would turn NULL unnoticed. */
export async function judgeMembers(
  warehouse: Warehouse,
  contract: Contract,
  landing: Omit<Landing, 'columns'> & { history: LoadHistory },
): Promise<NewMembers> {
  const columns = columnsRead(contract).filter((column) =>
    withParts(column).some(({ members, split, path }) => members || (split && path.length > 0)),
  );
  const inputs = landing.inputs.filter(({ receipt }) => receipt.rows > 0);
  if (columns.length === 0 || inputs.length === 0) return { all: [], unread: [] };
  const { shapes, areAll } = await landedShapes(warehouse, { ...landing, columns, inputs });
  const sightings = columns.flatMap((column, index) => sight(column, shapes[index] ?? [], column.fields[0]));

  const verdicts = landing.history.loads.flatMap((load) => load.verdicts);
  const known = new Set(verdicts.flatMap((verdict) => (verdict.verdict === 'promoted' && verdict.newMembers) || []));
  const found = sightings.map((sighting) => {
    const { members, path, names, isOnTheWay } = sighting;
    const isNew = (name: string) => !known.has(`${path}.${name}`);
    const unread = [...names]
      .filter((name) => !PROTOCOL_NAME.test(name) && !members.some(({ fields }) => fields.includes(name)))
      .filter(isNew);
    const lacking = members.filter(({ sparse, fields }) => !sparse && !fields.some((name) => names.has(name)));
    for (const member of areAll ? lacking : []) {
      const successor = nearest(member.fields[0], unread) ?? (member.fields.every(isNew) ? undefined : unread[0]);
      if (successor !== undefined) throw seemsRenamed(contract, sighting, member, successor);
    }
    const paths = (some: string[]) => some.map((name) => `${path}.${name}`);
    return { all: paths([...names].filter(isNew)), unread: isOnTheWay ? [] : paths(unread) };
  });
  const gathered = (kind: keyof NewMembers) =>
    [...new Set(found.flatMap((paths) => paths[kind]))].sort().slice(0, MOST_NEW_MEMBERS);
  return { all: gathered('all'), unread: gathered('unread') };
}

function sight(column: Column, values: unknown[], above: string): Sighting[] {
  const steps = column.path.filter((step) => !/^\d+$/.test(step));
  const below = (owners: unknown[], name: string) => objectsIn(owners).map((owner) => owner[name]);
  const [objects, path] = [objectsIn(steps.reduce(below, values)), sourcePath(column, above)];
  const { item, members } = column;
  const way = (column.split ? steps : []).map((step, nth): Sighting => {
    const before = steps.slice(0, nth);
    const names = new Set(objectsIn(before.reduce(below, values)).flatMap(Object.keys));
    return { members: [{ ...column, fields: [step] }], path: [above, ...before].join('.'), names, isOnTheWay: true };
  });
  if (item) return [...way, ...sight(item, objects, path)];
  if (!members) return [];
  const names = new Set(objects.flatMap(Object.keys));
  const inner = members.flatMap((member) =>
    sight(
      member,
      member.fields.flatMap((name) => below(objects, name)),
      `${path}.${member.fields[0]}`,
    ),
  );
  return [{ members, path, names }, ...inner];
}

function seemsRenamed({ id }: Contract, { path, isOnTheWay }: Sighting, member: Column, successor: string) {
  const { name, fields, place } = member;
  const edit = isOnTheWay ? 'correct das.path' : `set das.aliases: [${JSON.stringify(successor)}]`;
  return failure('missingField', `${id}: the source has no field ${path}.${fields[0]}; nothing was promoted`, {
    place,
    help: `it may have been renamed to ${successor}: if so, ${edit} on ${name}. If the source may leave it out, set das.sparse: true`,
  });
}
