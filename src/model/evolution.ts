import { type ColumnType, innermost, isExact, parseType, rangeOf, scaleOf, typeName } from './column-type.ts';
import type { Column, Contract } from './contract.ts';
import { type Child, innermostOf, type Table } from './nested.ts';

/** What a contract promises to those who read its table. The ledger stores it as JSON. */
export interface Shape {
  columns: [name: string, type: string][];
  key: string[];
  hashExclude: string[];
  children?: [table: string, shape: Shape][];
}

export interface ShapeChange {
  breaking: boolean;
  /** Absent where the change is to the table as a whole. */
  column?: string;
  text: string;
}

export function shapeOf({
  columns,
  key,
  hashExclude,
  children = [],
}: Omit<Table, 'table'> & { children?: Child[] }): Shape {
  return {
    columns: columns.map(({ name, type }) => [name, typeName(type)]),
    key: key.map(({ name }) => name),
    hashExclude: hashExclude.toSorted(),
    children: children.length ? children.map((child) => [child.table, shapeOf(child)]) : undefined,
  };
}

/** The columns that must have a value, as `shapeChanges` takes them. */
export function requiredOf({ columns, children }: Pick<Contract, 'columns' | 'children'>): string[] {
  const names = (some: Column[], above = ''): string[] =>
    some.flatMap((column) => [
      ...(column.required ? [above + column.name] : []),
      ...names(innermostOf(column).members ?? [], `${above}${column.name}.`),
    ]);
  return [
    ...names(columns),
    ...children.flatMap((child) => names(child.columns).map((name) => `${child.table}.${name}`)),
  ];
}

/** `required` names the columns of `after` that must have a value, a child's as `table.column`. Only a new optional one is compatible. */
export function shapeChanges(before: Shape, after: Shape, required: readonly string[] = []): ShapeChange[] {
  const [oldTypes, newTypes] = [new Map(before.columns), new Map(after.columns)];
  const changes: ShapeChange[] = [];
  for (const [column, type] of after.columns) {
    const old = oldTypes.get(column);
    const breaking = old === undefined ? required.includes(column) : !widensAsSpelled(old, type, column, required);
    const text = old === undefined ? `is new${breaking ? ', and required' : ''}` : `was ${old}, and is now ${type}`;
    if (old !== type) changes.push({ breaking, column, text: `${column} ${text}` });
  }
  for (const [column] of before.columns)
    if (!newTypes.has(column)) changes.push({ breaking: true, column, text: `${column} is gone` });

  const compare = (subject: string, from: string[], to: string[], breaking: boolean) => {
    const [was, now] = [from, to].map((names) => names.join(', ') || 'none');
    if (was !== now) changes.push({ breaking, text: `${subject} was ${was}, and is now ${now}` });
  };
  compare('the key', before.key, after.key, String(before.key.toSorted()) !== String(after.key.toSorted()));
  compare('das.hash_exclude', before.hashExclude, after.hashExclude, false);
  const kept = ({ columns }: Shape) =>
    columns.flatMap(([name]) => (oldTypes.has(name) && newTypes.has(name) ? name : []));
  if (String(kept(before)) !== String(kept(after)))
    changes.push({ breaking: false, text: 'the columns are in another order' });
  return [...changes, ...childChanges(before, after, required)];
}

function childChanges(before: Shape, after: Shape, required: readonly string[]): ShapeChange[] {
  const [old, now] = [new Map(before.children), new Map(after.children)];
  const gone = [...old.keys()].filter((table) => !now.has(table));
  const kept = [...now].flatMap(([table, shape]) => {
    const was = old.get(table);
    if (!was) return { breaking: false, text: `the child table ${table} is new` };
    const own = required.flatMap((name) => (name.startsWith(`${table}.`) ? name.slice(table.length + 1) : []));
    return shapeChanges(was, shape, own).map(({ breaking, text }) => ({ breaking, text: `in ${table}, ${text}` }));
  });
  return [...kept, ...gone.map((table) => ({ breaking: true, text: `the child table ${table} is gone` }))];
}

/** A struct may gain members, but no required one. */
function widensAsSpelled(before: string, after: string, column: string, required: readonly string[]): boolean {
  const [from, to] = [parseType(before), parseType(after)];
  if (!from || !to || !widens(from, to)) return false;
  const old = memberPaths(from, column);
  // A required member of a new, optional struct asks nothing of the old rows.
  const isAsked = (path: string) => required.includes(path) && [column, ...old].includes(path.replace(/\.[^.]*$/, ''));
  return memberPaths(to, column).every((path) => old.includes(path) || !isAsked(path));
}

function memberPaths(type: ColumnType, above: string): string[] {
  const inner = innermost(type);
  if (inner.kind !== 'struct') return [];
  return inner.members.flatMap(({ name, type }) => [`${above}.${name}`, ...memberPaths(type, `${above}.${name}`)]);
}

/** Whether every value of one type is, unchanged, a value of the other. A type widens to itself. */
export function widens(from: ColumnType, to: ColumnType): boolean {
  if (isExact(from) && isExact(to)) {
    if (scaleOf(to) < scaleOf(from)) return false;
    const factor = 10n ** BigInt(scaleOf(to) - scaleOf(from));
    const [[least, most], [newLeast, newMost]] = [rangeOf(from), rangeOf(to)];
    return newLeast <= least * factor && most * factor <= newMost;
  }
  if (from.kind === 'text' && to.kind === 'text')
    return (to.maxLength ?? Number.POSITIVE_INFINITY) >= (from.maxLength ?? Number.POSITIVE_INFINITY);
  if (from.kind === 'list' && to.kind === 'list') return widens(from.element, to.element);
  if (from.kind === 'struct' && to.kind === 'struct')
    return from.members.every(({ name, type }) =>
      to.members.some((now) => now.name === name && widens(type, now.type)),
    );
  return from.kind === to.kind || ['float double', 'date timestamp'].includes(`${from.kind} ${to.kind}`);
}

/** The first number in a version: 2 for `v2.1.0`. */
export function majorOf(version: string): number {
  return Number(/\d+/.exec(version)?.[0] ?? 0);
}
