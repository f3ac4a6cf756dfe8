import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { failure } from '../model/problem.ts';
import type { Query } from './sql/tree.ts';

/** Not the target's connection: the shape of a tree follows the storage version of the database that is asked. */
let parser: Promise<DuckDBConnection> | undefined;

/** Most of promote's short queries come again, for the next load or the next contract. */
const known = new Map<string, Query>();
const [SHORT_CHARACTERS, MOST_KNOWN] = [4000, 500];

export async function treeOf(query: string): Promise<Query> {
  const tree = known.get(query) ?? (await parse(query));
  if (known.size >= MOST_KNOWN) known.clear();
  if (query.length <= SHORT_CHARACTERS) known.set(query, tree);
  return tree;
}

async function parse(query: string): Promise<Query> {
  parser ??= DuckDBInstance.create(':memory:', { threads: '1' }).then((instance) => instance.connect());
  const serialize = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)::VARCHAR';
  const answer = await (await parser).runAndReadAll(serialize, [query]);
  const { statements: [first] = [], error_message: message } = JSON.parse(String(answer.value(0, 0)));
  if (first) return first.node;
  throw failure('bug', `a statement for Spark is no query: ${message}`);
}
