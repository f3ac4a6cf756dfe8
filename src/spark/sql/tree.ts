/** The part of DuckDB's `json_serialize_sql` that the translation reads. Null and empty members are left out of it. */
export interface Expression {
  class: string;
  type: string;
  alias?: string;
  literal?: { kind: string; text?: string };
  column_names?: string[];
  function_name?: string;
  arguments?: { name?: string; expression: Expression }[];
  children?: Expression[];
  child?: Expression;
  left?: Expression;
  right?: Expression;
  input?: Expression;
  lower?: Expression;
  upper?: Expression;
  lhs?: Expression;
  expr?: Expression;
  case_checks?: { when_expr: Expression; then_expr: Expression }[];
  else_expr?: Expression;
  try_cast?: boolean;
  type_expr?: Expression;
  type_name?: string;
  subquery_type?: string;
  subquery?: { node: Query };
  comparison_type?: string;
  distinct?: boolean;
  filter?: Expression;
  order_bys?: { orders?: Order[] };
  partitions?: Expression[];
  orders?: Order[];
  start?: string;
  end?: string;
  ignore_nulls?: boolean;
  relation_name?: string;
  exclude_list?: string[];
  replace_list?: unknown[];
  rename_list?: unknown[];
  columns?: boolean;
}

export interface Order {
  type: string;
  null_order: string;
  expression: Expression;
}

export interface Query {
  type: string;
  cte_map?: { map?: { key: string; value: { query_node: Query; aliases?: string[] } }[] };
  modifiers?: { type: string; orders?: Order[]; limit?: Expression; offset?: Expression }[];
  select_list?: Expression[];
  from_table?: Source;
  where_clause?: Expression;
  aggregate_handling?: string;
  group_expressions?: Expression[];
  having?: Expression;
  qualify?: Expression;
  setop_type?: string;
  setop_all?: boolean;
  children?: Query[];
}

export interface Source {
  type: string;
  alias?: string;
  column_name_alias?: string[];
  qualified_name?: { path: string[] };
  subquery?: { node: Query };
  function?: Expression;
  left?: Source;
  right?: Source;
  join_type?: string;
  ref_type?: string;
  using_columns?: string[];
  condition?: Expression;
}

export const argumentsOf = (call?: Expression) => (call?.arguments ?? []).map(({ expression }) => expression);

type Node = Source & Expression;

/** Every object in a tree that `isWanted`, parents first. A wide table's tree has a million. */
export function nodesOf(tree: object, isWanted: (node: Node) => unknown, nodes: Node[] = []): Node[] {
  if (isWanted(tree as Node)) nodes.push(tree as Node);
  if (Array.isArray(tree)) {
    for (const item of tree) if (typeof item === 'object' && item) nodesOf(item, isWanted, nodes);
  } else if ((tree as Node).class !== 'COLUMN_REF' && (tree as Node).class !== 'CONSTANT') {
    for (const child of Object.values(tree)) if (typeof child === 'object' && child) nodesOf(child, isWanted, nodes);
  }
  return nodes;
}
