import type { Column } from '../model/contract.ts';
import { didYouMean, RESERVED_COLUMNS, VIEW_SUFFIXES } from '../model/names.ts';
import { type Child, partsOf, type Table, withParts } from '../model/nested.ts';
import { problem } from '../model/problem.ts';
import type { YamlFile } from './yaml-file.ts';

type Parent = Pick<Table, 'table' | 'key'>;
type Refuse = (column: Column, message: string, help?: string) => void;

/** The child tables of `columns`, which still hold the lists that are split. Each parent comes before its children. */
export function readChildren(file: YamlFile, { table, key }: Parent, columns: Column[]): Child[] {
  const refuse: Refuse = ({ place }, message, help) =>
    file.problems.push(problem('badContract', message, { place, help }));
  const inherited = key.map((column) => ({ ...column, name: `${table}_${column.name}` }));
  const children = childrenOf({ table, key: inherited }, columns, [], refuse);
  const taken = new Set([table.toLowerCase()]);
  for (const { table: name, lists } of children) {
    const list = lists.at(-1) ?? lists[0];
    if (taken.has(name.toLowerCase())) refuse(list, `two tables are named ${name}`);
    if (VIEW_SUFFIXES.some((suffix) => name.toLowerCase().endsWith(suffix)))
      refuse(list, `the table ${name} is named like one of das's views`);
    taken.add(name.toLowerCase());
    if (key.length === 0 && lists.length === 1)
      refuse(
        list,
        `the child table ${name} needs its parent's key`,
        'set primaryKey: true on what identifies a record',
      );
  }
  return children;
}

function childrenOf(parent: Parent, columns: Column[], above: Column[], refuse: Refuse): Child[] {
  return columns.flatMap((list) => {
    const { split, item } = list;
    if (!split || !item) {
      for (const inner of partsOf(list)
        .flatMap(withParts)
        .filter((part) => part.split))
        refuse(
          inner,
          `das.child_table is set inside the column ${list.name}`,
          'make the list a property of its own, with das.path',
        );
      return [];
    }
    const own = item.members ?? [item];
    if (item.split) refuse(item, 'das.child_table is set on items', 'set it on a list that is a property');
    const key = [...parent.key, position(list)];
    const values = own.filter((column) => !column.split);
    const reserved = [...key.map(({ name }) => name.toLowerCase()), ...RESERVED_COLUMNS];
    for (const column of [...key.slice(-1), ...values]) {
      const [name, isKey] = [column.name.toLowerCase(), key.includes(column)];
      if ((isKey ? reserved.indexOf(name) < parent.key.length : reserved.includes(name)) || /^#[a-z]/.test(name))
        refuse(
          column,
          `in ${split.table}, the column name ${column.name} is das's own`,
          'rename the property, and keep its physicalName',
        );
    }
    const names = values.map(({ name }) => name);
    for (const name of split.hashExclude.filter((excluded) => !names.includes(excluded)))
      refuse(list, `das.hash_exclude names ${name}, which is not a column of ${split.table}`, didYouMean(name, names));
    const [top = list, ...below] = [...above, list];
    const lists: Child['lists'] = [top, ...below];
    const child = { ...split, parent: parent.table, lists, key, columns: [...key, ...values] };
    return [child, ...childrenOf(child, own, lists, refuse)];
  });
}

function position({ name, place }: Column): Column {
  return {
    name: `${name}_position`,
    fields: [`${name}_position`],
    path: [],
    type: { kind: 'integer', name: 'integer' },
    required: true,
    limits: {},
    reading: { formats: [], nullValues: [], allowLossy: false },
    sparse: false,
    masked: false,
    classified: false,
    place,
  };
}
