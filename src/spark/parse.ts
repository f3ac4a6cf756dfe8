import { DuckDBInstance } from '@duckdb/node-api';
import { failure } from '../model/problem.ts';
import type { Query } from './sql/tree.ts';

/** Not the target's connection: the shape of a tree follows the storage version of the database that is asked. */
async function newParser() {
  const connection = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();
  const serialize = 'SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)::VARCHAR';
  // The connection is kept, as it closes when it is collected.
  return { connection, statement: await connection.prepare(serialize) };
}

let parser: ReturnType<typeof newParser> | undefined;
let lastTurn: Promise<unknown> | undefined;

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
  parser ??= newParser();
  // A statement has one set of parameters, so its callers take turns.
  const turn = Promise.all([parser, lastTurn]).then(([{ statement }]) => {
    statement.bindVarchar(1, query);
    return statement.runAndReadAll();
  });
  lastTurn = turn.catch(() => undefined);
  const answer = await turn;
  const { statements: [first] = [], error_message: message } = JSON.parse(String(answer.value(0, 0)));
  if (first) return first.node;
  throw failure('bug', `a statement for Spark is no query: ${message}`);
}
