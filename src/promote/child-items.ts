import type { ColumnType } from '../model/column-type.ts';
import type { Column, Contract } from '../model/contract.ts';
import { type Child, splitLists } from '../model/nested.ts';
import { identifier, literal } from '../model/sql.ts';
import { keyColumns } from './promotion.ts';
import { rowHash } from './row-hash.ts';

/** Where `#incoming` holds a good row's list that becomes a child table. */
export const stagedList = (name: string) => identifier(`#list ${name}`);

/** A row for each item of the staged rows: the child's key, `#item`, and the parent's `#seq`, `#input` and `#dated`. */
export function itemsOf(contract: Contract, child: Child, only = 'true'): string {
  const keys = keyColumns(child);
  const isDated = contract.loadDate && 'column' in contract.loadDate;
  return child.lists.reduce((from, { name }, depth) => {
    const list = depth === 0 ? stagedList(name) : `struct_extract("#item", ${literal(name)})`;
    const known = contract.key.length + depth;
    const carried = [...keys.slice(0, known), '"#seq"', '"#input"', ...(isDated ? ['"#dated"'] : [])];
    return `SELECT ${carried.join(', ')}, unnest(range(len("#list")))::INTEGER AS ${keys[known]}, unnest("#list") AS "#item"
      FROM (SELECT ${carried.join(', ')}, ${list} AS "#list" FROM (${from}))`;
  }, `FROM "#incoming" WHERE ${only}`);
}

/** One of a child's columns, in a row of `itemsOf`. */
export function itemValue(child: Child, name: string): string {
  const inKey = keyColumns(child)[child.key.findIndex((column) => column.name === name)];
  return inKey ?? (child.lists.at(-1)?.item?.members ? `struct_extract("#item", ${literal(name)})` : '"#item"');
}

/** Differs between two staged rows if they, or their children, do. */
export function familyHash(contract: Contract): string {
  const lists = splitLists(contract).map((list) => ({ name: list.name, type: hashedType(list) }));
  return lists.length ? `("#hash"::VARCHAR || ${rowHash(lists, stagedList)}::VARCHAR)` : '"#hash"';
}

function hashedType({ split, item, type }: Column): ColumnType {
  if (!split || !item?.members) return type;
  const members = item.members
    .filter(({ name }) => !split.hashExclude.includes(name))
    .map((member) => ({ name: member.name, type: hashedType(member) }));
  return members.length ? { kind: 'list', element: { kind: 'struct', members } } : type;
}
