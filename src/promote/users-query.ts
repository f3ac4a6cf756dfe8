import { literal } from '../model/sql.ts';
import type { Warehouse } from '../model/warehouse.ts';

/** What a user's SELECT reads. */
export interface QueryFacts {
  /** With no `;` and no comment at its end, so that it can stand in brackets. */
  text: string;
  /** Each name in a FROM, as its parts. Those of the query's own CTEs are among them. */
  tables: string[][];
  /** In lower case. */
  ctes: Set<string>;
}

/** They make rows of their arguments alone. Any other could read a file, run a string, or change a setting. */
const TABLE_FUNCTIONS = ['range', 'generate_series', 'unnest', 'json_each', 'json_tree', 'repeat'];
const WRITING_FUNCTIONS = ['nextval', 'setval', 'setseed', 'write_log'];
const READING_NODES = ['SELECT_NODE', 'SET_OPERATION_NODE', 'RECURSIVE_CTE_NODE', 'CTE_NODE'];

type Node = Record<string, unknown>;

/**
 * Reads a query that is to run on the connection that writes, where DuckDB's read-only mode cannot guard it. Gives why
 * it is refused, unless it is one SELECT that only reads tables. The caller must still see that those tables exist:
 * DuckDB takes an unknown name for a file's.
 */
export async function readQuery(warehouse: Warehouse, sql: string): Promise<QueryFacts | { refusal: string }> {
  const [{ tree = '{}' } = {}] = await warehouse.rows<{ tree?: string }>(
    `SELECT json_serialize_sql(${literal(sql)}, skip_null := true, skip_empty := true)::VARCHAR AS tree`,
  );
  const { error_type: errorType, error_message: message, statements = [] } = JSON.parse(tree);
  if (errorType === 'parser') return { refusal: String(message).split('\n')[0] ?? '' };
  if (errorType || statements.length !== 1) return { refusal: 'it is not one SELECT' };

  const facts: QueryFacts = {
    text: `${sql.replace(/;(\s|;|--[^\n']*|\/\*[^']*?\*\/)*$/, '')}\n`,
    tables: [],
    ctes: new Set(),
  };
  for (const node of nodesOf(statements)) {
    const refusal = refusalOf(node);
    if (refusal) return { refusal };
    if (node.type === 'BASE_TABLE')
      facts.tables.push([node.catalog_name, node.schema_name, node.table_name].filter(Boolean).map(String));
    for (const { key } of (node.cte_map as { map?: { key: string }[] })?.map ?? []) facts.ctes.add(key.toLowerCase());
  }
  return facts;
}

function refusalOf({ type, function: called, function_name: name }: Node): string | undefined {
  if (typeof type === 'string' && type.endsWith('_NODE') && !READING_NODES.includes(type)) return 'it would write';
  if (WRITING_FUNCTIONS.includes(String(name).toLowerCase())) return `it calls ${name}, which writes`;
  if (type === 'SHOW_REF') return 'it is not one SELECT';
  const source = type === 'TABLE_FUNCTION' && String((called as Node).function_name);
  if (source && !TABLE_FUNCTIONS.includes(source.toLowerCase()))
    return `it reads from ${source}(), and may only read the warehouse's tables`;
  return undefined;
}

function* nodesOf(tree: unknown): Generator<Node> {
  for (const pending = [tree]; pending.length > 0; ) {
    const node = pending.pop();
    if (typeof node !== 'object' || node === null) continue;
    yield node as Node;
    for (const inner of Object.values(node)) pending.push(inner);
  }
}
