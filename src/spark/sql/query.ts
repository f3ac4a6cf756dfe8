import { ordering } from './calls.ts';
import { unified } from './casts.ts';
import { translate } from './expression.ts';
import { fromClause, nested } from './from.ts';
import { type Catalog, type Field, fullName, isSame, memberOf, type Relation, resolve, type Scope } from './scope.ts';
import { areLong, named, refuse, type Term } from './term.ts';
import type { Expression, Query } from './tree.ts';

const itemName = (index: number) => `das_item_${index}`;
const KEPT = named('#qualifies');

/** A query before its ORDER BY, which may also name the columns of its tables. */
type Body = Relation & { inputs?: Field[] };

/** A query of DuckDB as one of Spark, with the same columns in the same order. */
export function translateQuery(node: Query, outer: Catalog): Relation {
  const common = new Map<string, Relation>();
  const catalog: Catalog = (source) => common.get(source.qualified_name?.path.join('.') ?? '') ?? outer(source);
  const definitions = (node.cte_map?.map ?? []).map(({ key, value }) => {
    if (value.aliases) refuse('a WITH that renames columns');
    const { sql, fields } = translateQuery(value.query_node, catalog);
    common.set(key, { sql: named(key), fields });
    return `${named(key)} AS ${nested(sql)}`;
  });
  const { sql, fields, inputs = [] } = node.type === 'SELECT_NODE' ? select(node, catalog) : union(node, catalog);
  const scope = scopeOf([...fields, ...inputs], catalog);
  const modifiers = (node.modifiers ?? []).flatMap(({ type, orders, limit, offset }) => {
    if (orders) return ordering(orders, scope);
    if (type !== 'LIMIT_MODIFIER' || (offset && offset.literal?.text !== '0')) refuse(type);
    return limit ? `LIMIT ${translate(limit, scope).sql}` : [];
  });
  const lines = [...(definitions.length ? [`WITH ${definitions.join(', ')}`] : []), sql, ...modifiers];
  return { sql: lines.join('\n'), fields };
}

export function scopeOf(fields: Field[], catalog: Catalog): Scope {
  const subquery = (query: Query) => {
    const inner = translateQuery(query, catalog);
    return { ...inner, sql: nested(inner.sql) };
  };
  return { fields, parameters: new Map(), subquery };
}

function union(node: Query, catalog: Catalog): Body {
  if (node.setop_type !== 'UNION' || !node.setop_all) refuse(node.setop_type ?? node.type);
  const parts = (node.children ?? []).map((child) => translateQuery(child, catalog));
  const fields = (parts[0]?.fields ?? []).map(({ name }, index) => ({
    name,
    type: unified(parts.map((part) => ({ sql: '', type: part.fields[index]?.type }))).type,
  }));
  return { sql: parts.map(({ sql }) => nested(sql)).join(' UNION ALL '), fields };
}

function select(node: Query, catalog: Catalog): Body {
  const from = fromClause(node.from_table, catalog);
  const items = node.select_list ?? [];
  const plain = scopeOf(from.fields, catalog);
  const alias = (name: string) => {
    const item = items.find((one) => isSame(one.alias, name));
    return item && translate(item, plain);
  };
  const lists: string[] = [];
  const unnest = ({ sql, type }: Term) => ({
    sql: itemName(lists.push(`coalesce(${sql}, array())`) - 1),
    type: type?.kind === 'list' ? type.element : undefined,
  });
  const scope = { ...plain, alias, unnest };
  const columns = items.map((item, index) => selected(item, index, scope, node.from_table?.type === 'JOIN'));
  const fields = columns.flatMap((column) => column.fields);
  const printed = (expression: Expression) => translate(expression, scope).sql;
  const grouping = node.aggregate_handling === 'FORCE_AGGREGATES' ? ['ALL'] : node.group_expressions?.map(printed);
  const list = [...columns.map(({ sql }) => sql), ...(node.qualify ? [`${printed(node.qualify)} AS ${KEPT}`] : [])];
  const sql = [
    areLong(list) ? `SELECT\n  ${list.join(',\n  ')}` : `SELECT ${list.join(', ')}`,
    from.sql && `FROM ${from.sql}`,
    lists.length > 0 &&
      `LATERAL VIEW inline(arrays_zip(${lists.join(', ')})) items AS ${lists.map((_, index) => itemName(index)).join(', ')}`,
    node.where_clause && `WHERE ${printed(node.where_clause)}`,
    grouping && `GROUP BY ${grouping.join(', ')}`,
    node.having && `HAVING ${printed(node.having)}`,
  ]
    .filter(Boolean)
    .join('\n');
  if (!node.qualify) return { sql, fields, inputs: from.fields };
  return { sql: `SELECT * EXCEPT (${KEPT}) FROM ${nested(sql)} WHERE ${KEPT}`, fields };
}

/** A star over a join is written out, since Spark moves the columns of a `USING` to the front. */
function selected(item: Expression, index: number, scope: Scope, isJoined: boolean): Relation {
  if (item.class !== 'STAR') {
    const { sql, type } = translate(item, scope);
    const name = item.alias ?? item.column_names?.at(-1) ?? `#column${index}`;
    return { sql: sql === named(name) ? sql : `${sql} AS ${named(name)}`, fields: [{ name, type }] };
  }
  if (item.columns || item.replace_list || item.rename_list) refuse('COLUMNS, REPLACE or RENAME');
  const { relation_name: owner, exclude_list: excluded = [] } = item;
  const columns = scope.fields.filter(({ of, hidden }) => (owner ? isSame(of, owner) : !hidden));
  if (owner && columns.length === 0) {
    const struct = resolve([owner], scope);
    const members = struct.type?.kind === 'struct' ? struct.type.members : [];
    return { sql: members.map(({ name }) => memberOf(struct, name).sql).join(', '), fields: members };
  }
  const kept = columns.filter(({ name }) => !excluded.some((other) => isSame(name, other)));
  const isWhole = !isJoined && !owner && excluded.length === 0;
  return { sql: isWhole ? '*' : kept.map(fullName).join(', '), fields: kept.map(({ name, type }) => ({ name, type })) };
}
