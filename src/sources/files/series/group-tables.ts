import { foldHeader } from '../../../model/fields.ts';
import { isFailure } from '../../../model/problem.ts';
import type { ResourceFacts } from '../../../model/source.ts';
import { kindOf, withoutExtension } from '../formats.ts';
import type { ListedTable } from '../list-tables.ts';
import { familyOf } from './series-name.ts';

export type Group = [ListedTable, ...ListedTable[]];

export function groupBy(tables: ListedTable[], keyOf: (table: ListedTable) => unknown[]): Group[] {
  const groups = new Map<string, Group>();
  for (const table of tables) {
    const key = JSON.stringify(keyOf(table));
    if (!groups.get(key)?.push(table)) groups.set(key, [table]);
  }
  return [...groups.values()];
}

/** The tables whose files are of one kind, and named alike but for a date or number. */
export function byName(tables: ListedTable[]): Group[] {
  // One month in two forms would double every row, so each further form of a stem starts a series of its own.
  const forms = new Map<string, Set<string>>();
  return groupBy(tables, ({ file, name }) => {
    const kind = kindOf(file.name)?.name;
    const stem = `${kind} ${withoutExtension(file.name).toLowerCase()}`;
    const seen = (forms.get(stem) ?? new Set<string>()).add(file.name);
    forms.set(stem, seen);
    return [familyOf(file.name), kind, seen.size, name];
  });
}

/** Reads each table to learn its shape. The `loners` have none, as they are empty or cannot be read. */
export async function byShape(tables: ListedTable[]): Promise<{ groups: Group[]; loners: ListedTable[] }> {
  const shapes: { facts: ResourceFacts; group: Group }[] = [];
  const loners: ListedTable[] = [];
  for (const table of tables) {
    try {
      const facts = await table.describe();
      const mayOmit = kindOf(table.file.name)?.omitsFields ?? false;
      const known = shapes.find((shape) => isSameShape(shape.facts, facts, mayOmit));
      // An empty list of records has no shape of its own.
      if (facts.fields.length === 0) loners.push({ ...table, isEmpty: true });
      else if (known) known.group.push(table);
      else shapes.push({ facts, group: [table] });
    } catch (error) {
      if (isFailure(error, 'interrupted')) throw error;
      loners.push(table);
    }
  }
  return { groups: shapes.map(({ group }) => group), loners };
}

function isSameShape(left: ResourceFacts, right: ResourceFacts, mayOmit: boolean): boolean {
  // The columns of XML vary with what repeats in each file, and its prefixes with the writer's whim.
  if (left.specRef?.xpath) return left.specRef.xpath === right.specRef?.xpath;
  const whereabouts = ({
    specRef: { path, sheet, units_row, totals_row, subtotals, footnotes, group_headings, merged, ...pins } = {},
  }: ResourceFacts) => JSON.stringify(pins);
  const names = new Set(left.fields.map(({ name }) => foldHeader(name)));
  const shared = right.fields.filter(({ name }) => names.has(foldHeader(name))).length;
  const most = Math.max(left.fields.length, right.fields.length);
  return whereabouts(left) === whereabouts(right) && shared >= (mayOmit ? (most * 2) / 3 : most);
}
