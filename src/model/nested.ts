import type { Column, Contract } from './contract.ts';

/** What a column with `das.typed` says of the values inside it. Each is read like a column, from its own object. */
export interface Nesting {
  /** Of a struct, in the order of its type's members. */
  members?: Column[];
  /** Of a list. */
  item?: Column;
  /** The list is kept as a child table, and is no column of its owner's. */
  split?: { table: string; hashExclude: string[] };
}

/** A table of versions, with its two views: a contract's own, or a child. */
export type Table = Pick<Contract, 'table' | 'columns' | 'key' | 'hashExclude'>;

/** A row for each item of a list. Its key is its parent's, in the same order, and then the position from 0. */
export interface Child extends Table {
  /** The name of the table above it. */
  parent: string;
  /** The lists from the record down to its own. */
  lists: [Column, ...Column[]];
}

type Family = Table & { children: Child[] };

/** Each parent comes before its children. */
export const tablesOf = (contract: Family): Table[] => [contract, ...contract.children];

/** The record's lists that become child tables. */
export const splitLists = ({ children }: Family): Column[] => [...new Set(children.map(({ lists }) => lists[0]))];

/** All that is read from a record: the table's columns, then the lists that become child tables. */
export const columnsRead = (contract: Family): Column[] => [...contract.columns, ...splitLists(contract)];

export const partsOf = ({ members = [], item }: Nesting): Column[] => (item ? [item] : members);

/** What a list holds, under however many lists. Any other column is its own. */
export const innermostOf = (column: Column): Column => (column.item ? innermostOf(column.item) : column);

/** The way through the source to a column's value, from the place of its field. Lists add nothing to it. */
export const sourcePath = ({ path }: Column, field: string) =>
  [field, ...path.filter((step) => !/^\d+$/.test(step))].join('.');

/** The source's members that a column reads, at any depth, as `lines.discount`. */
export function membersRead(column: Column, field = column.fields[0]): string[] {
  const path = sourcePath(column, field);
  if (column.item) return membersRead(column.item, path);
  return (column.members ?? []).flatMap((member) => [
    ...member.fields.map((name) => `${path}.${name}`),
    ...membersRead(member, `${path}.${member.fields[0]}`),
  ]);
}

/** A column and all that is nested in it. */
export const withParts = (column: Column): Column[] => [column, ...partsOf(column).flatMap(withParts)];

/** Whether one column's value is, or holds, the other's. */
export function overlaps(a: Column, b: Column): boolean {
  const sameField = a.fields[0].toLowerCase() === b.fields[0].toLowerCase();
  return sameField && a.path.every((step, index) => step === (b.path[index] ?? step));
}
