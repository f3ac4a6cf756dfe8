import { type ColumnType, parseType } from '../model/column-type.ts';
import { type Shape, shapeOf } from '../model/evolution.ts';
import type { LandedLoad } from '../model/load.ts';
import { failure } from '../model/problem.ts';
import { identifier, literal } from '../model/sql.ts';
import type { Resource } from './promote-load.ts';
import { tally } from './promotion.ts';

type Test = [path: string, hasValue: string];

/**
 * Receipts do not list members, so whether a replay blanks one shows only in its result. Notes since which load each
 * member and each child's column has values, and gives the check that must pass before the replay commits.
 */
export async function watchNested(resource: Resource, stored: Shape, standing: string[], loads: LandedLoad[]) {
  const { contract } = resource;
  const before = await firstValues(resource, stored, standing, loads);
  return async () => {
    const after = await firstValues(resource, shapeOf(contract), standing, loads);
    const [path, load] = [...before].find(([own, first]) => (after.get(own) ?? 0) > first) ?? [];
    if (path === undefined) return;
    throw failure(
      'historyAtRisk',
      `${contract.id}: ${path} would lose its values in load ${load}; the table is as it was`,
      {
        place: contract.file,
        help: `correct physicalName; or, if the field was renamed, keep its former name in das.aliases. If the loss is meant, run \`das rebuild ${contract.id}\``,
      },
    );
  };
}

async function firstValues(
  { warehouse, contract, schema }: Resource,
  shape: Shape,
  standing: string[],
  loads: LandedLoad[],
) {
  const firsts = new Map<string, number>();
  const tables = [[contract.table, shape] as const, ...(shape.children ?? [])];
  for (const [table, own] of tables.filter(([name]) => standing.includes(name))) {
    const tests = own.columns
      .filter(([name]) => !own.hashExclude.includes(name))
      .flatMap(([name, type]) => {
        const [path, value] = [`${table}.${name}`, identifier(name)];
        const whole: Test[] = own === shape || own.key.includes(name) ? [] : [[path, `${value} IS NOT NULL`]];
        return [...whole, ...memberTests(path, value, parseType(type))];
      });
    if (tests.length === 0 || loads.length === 0) continue;
    const never = Number.MAX_SAFE_INTEGER;
    const found = await tally(
      warehouse,
      Object.fromEntries(tests.map(([path, test]) => [path, `coalesce(min(_load_id) FILTER (${test}), ${never})`])),
      `${warehouse.qualify(schema, table)} WHERE NOT _deleted AND _load_id IN (${loads.map(({ id }) => id)})`,
    );
    for (const [path, first] of Object.entries(found)) firsts.set(path, first);
  }
  return firsts;
}

function memberTests(above: string, value: string, type?: ColumnType): Test[] {
  if (type?.kind === 'list') {
    return memberTests(above, '"#item"', type.element).map(([path, test]) => [
      path,
      `len(list_filter(${value}, lambda "#item": ${test})) > 0`,
    ]);
  }
  return (type?.kind === 'struct' ? type.members : []).flatMap(({ name, type: own }): Test[] => {
    const [path, member] = [`${above}.${name}`, `struct_extract(${value}, ${literal(name)})`];
    return [[path, `${member} IS NOT NULL`], ...memberTests(path, member, own)];
  });
}
