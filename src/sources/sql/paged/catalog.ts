import type { Relation, Shape, TableFacts, TableName } from '../engine.ts';
import type { TypedColumn } from './column.ts';
import type { Link, Texts, Wire } from './link.ts';

export type Name = Pick<TableName, 'schema' | 'name'>;

/** How an engine asks its catalog. Each statement gives the fields that its comment lists, with 1 for true. */
export interface Catalog<Column extends TypedColumn, Own extends Wire> {
  /** Schema, name, is in the default schema, is offered; for a synonym, the schema and name that it stands for. */
  tables: string;
  /** Is a view, comment, rows, bytes. */
  summary(table: Name): string;
  /** Index, column, is unique. The primary key comes first, and columns are in their index's order. */
  indexes(table: Name): string;
  /** Constraint, column, and the schema, table and column that it refers to. */
  references(table: Name): string;
  /** `table` is absent for a query. */
  columns(link: Link<Own>, from: string, table?: Name): Promise<Column[]>;
  firstRows(count: number, texts: string, from: string): string;
}

interface Entry extends TableName {
  listed: boolean;
  target?: Name;
}

/** A synonym is offered where its table is not, so that no table is offered twice. */
export function tablesIn(rows: Texts[]): Entry[] {
  const idOf = ({ schema, name }: Name) => `${schema}\0${name}`;
  const entries = rows.map(([schema, name, isDefault, isOffered, targetSchema, target]) => ({
    schema: schema ?? '',
    name: name ?? '',
    inDefaultSchema: isDefault === '1',
    listed: isOffered === '1',
    target: targetSchema && target ? { schema: targetSchema, name: target } : undefined,
  }));
  const offered = new Map(entries.filter(({ target }) => !target).map((table) => [idOf(table), table.listed]));
  return entries.map((entry) =>
    entry.target ? { ...entry, listed: entry.listed && offered.get(idOf(entry.target)) === false } : entry,
  );
}

/** The table that the catalog knows a relation by. */
export function catalogued({ table }: Relation): Name | undefined {
  return (table as Entry | undefined)?.target ?? table;
}

function byName(rows: Texts[]): string[][][] {
  const groups = new Map<unknown, string[][]>();
  for (const [name, ...parts] of rows) groups.set(name, [...(groups.get(name) ?? []), parts.map((part) => part ?? '')]);
  return [...groups.values()];
}

export async function tableOf<Column extends TypedColumn, Own extends Wire>(
  link: Link<Own>,
  catalog: Catalog<Column, Own>,
  relation: Relation,
): Promise<Shape<Column> & Pick<TableFacts, 'kind' | 'description'>> {
  const table = catalogued(relation);
  const found = await catalog.columns(link, relation.from, table);
  const [[isView, description, rows, bytes] = ['1']] = table ? await link.texts(catalog.summary(table)) : [];
  const indexes = byName(table && isView !== '1' ? await link.texts(catalog.indexes(table)) : []);
  const columns = found.map((column) => ({
    ...column,
    required: column.required && isView !== '1',
    indexed: indexes.some(([first]) => first?.[0] === column.name),
  }));
  const isRequired = (field?: string) => columns.some(({ name, required }) => required && name === field);
  // Many ERPs declare no primary key, and a unique index that admits no NULL is as good.
  const key = indexes.find((parts) => parts.every(([field, isUnique]) => isUnique === '1' && isRequired(field)));
  return {
    kind: isView === '1' ? 'view' : 'table',
    description: description || undefined,
    rows: rows ? Number(rows) : undefined,
    bytes: Number(bytes) || undefined,
    columns,
    key: key?.map(([field = '']) => field) ?? [],
  };
}

export function referencesIn(rows: Texts[]): TableFacts['references'] {
  return byName(rows).map((parts) => ({
    fields: parts.map(([field = '']) => field),
    table: { schema: parts[0]?.[1] ?? '', name: parts[0]?.[2] ?? '' },
    targetFields: parts.map((part) => part[3] ?? ''),
  }));
}
