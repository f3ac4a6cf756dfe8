import { READING_NODES, TABLE_FUNCTIONS } from '../model/reading-sql.ts';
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
  /** All that it selects is a count, which tells no value. */
  isCount: boolean;
  /** The names in a FROM that no CTE in scope answers to. */
  outside: (Span & { parts: string[] })[];
  /** The calls of functions by a bare name, which is in lower case. */
  calls: (Span & { name: string; arity: number })[];
}

/** A place in `text`, in bytes of UTF-8. */
export interface Span {
  start: number;
}

export interface Refusal {
  refusal: string;
  line?: number;
}

export const lineAt = (text: string, byte: number) => Buffer.from(text).toString('utf8', 0, byte).split('\n').length;

/** A string, a quoted name or a comment. It has one group. */
export const QUOTED = String.raw`\b[eE]'(?:[^'\\]|\\[^])*'|'[^']*'|"[^"]*"|--.*|/\*[^]*?\*/|(\$\w*\$)[^]*?\1`;

/** Puts a space for each such character outside strings, quoted names and comments. */
const blanked = (sql: string, character: string) =>
  sql.replace(new RegExp(`${QUOTED}|(${character})`, 'g'), (token, _, found) => (found ? ' ' : token));

const WRITING_FUNCTIONS = ['nextval', 'setval', 'setseed', 'write_log'];

type Node = Record<string, unknown>;

/**
 * Reads a query that is to run on the connection that writes, where DuckDB's read-only mode cannot guard it. Gives why
 * it is refused, unless it is one SELECT that only reads tables. The caller must still see that those tables exist:
 * DuckDB takes an unknown name for a file's.
 */
export async function readQuery(warehouse: Warehouse, written: string): Promise<QueryFacts | Refusal> {
  // DuckDB does the same before it parses, and its positions count from there.
  const sql = blanked(written, String.raw`[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]`);
  const [{ tree = '{}' } = {}] = await warehouse.rows<{ tree?: string }>(
    `SELECT json_serialize_sql(${literal(sql)}, skip_null := true, skip_empty := true)::VARCHAR AS tree`,
  );
  const { error_type: errorType, error_message: message, position, statements = [] } = JSON.parse(tree);
  if (errorType === 'parser')
    return { refusal: String(message).split('\n')[0] ?? '', line: position && lineAt(sql, Number(position)) };
  if (errorType || statements.length !== 1) return { refusal: 'it is not one SELECT' };

  const selected: Node[] = statements[0].node.select_list ?? [{}];
  const isCount = selected.every(({ function_name: name }) => /^count(_star|_?if)?$/.test(String(name)));
  const facts: QueryFacts = {
    text: `${blanked(sql, ';')}\n`,
    tables: [],
    ctes: new Set(),
    outside: [],
    calls: [],
    isCount,
  };
  for (const [node, inScope] of nodesOf(statements)) {
    const refusal = refusalOf(node);
    const span = { start: Number(node.query_location) };
    if (refusal) return { refusal, line: span.start < Buffer.byteLength(sql) ? lineAt(sql, span.start) : undefined };
    if (node.type === 'BASE_TABLE') {
      const parts = [node.catalog_name, node.schema_name, node.table_name].filter(Boolean).map(String);
      facts.tables.push(parts);
      if (parts.length > 1 || !inScope.includes(String(parts[0]).toLowerCase())) facts.outside.push({ ...span, parts });
    }
    if (node.type === 'FUNCTION' && !node.schema) {
      const arity = ((node.arguments ?? node.children ?? []) as unknown[]).length;
      facts.calls.push({ ...span, name: String(node.function_name).toLowerCase(), arity });
    }
    for (const { key } of ctesOf(node)) facts.ctes.add(key.toLowerCase());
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

const ctesOf = (node: Node) => (node.cte_map as { map?: { key: string }[] })?.map ?? [];

/** Each node, with the CTEs that it can name: a CTE sees those before it, and only its recursive part sees itself. */
function* nodesOf(tree: unknown): Generator<[Node, string[]]> {
  const pending: [unknown, string[]][] = [[tree, []]];
  for (const [value, outer] of pending) {
    if (typeof value !== 'object' || value === null) continue;
    const node = value as Node;
    yield [node, outer];
    let inScope = outer;
    for (const cte of ctesOf(node)) {
      pending.push([cte, inScope]);
      inScope = [...inScope, cte.key.toLowerCase()];
    }
    for (const [key, inner] of Object.entries(node)) {
      const recurs = node.type === 'RECURSIVE_CTE_NODE' && key === 'right';
      if (key !== 'cte_map')
        pending.push([inner, recurs ? [...inScope, String(node.cte_name).toLowerCase()] : inScope]);
    }
  }
}
