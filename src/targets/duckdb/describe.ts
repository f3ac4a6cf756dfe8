import type { Engine, TableDefinition } from '../../model/warehouse.ts';

type Columns = TableDefinition['columns'];

export function describe({ rows }: Pick<Engine, 'rows'>, query: string): Promise<Columns> {
  return rows(`SELECT column_name AS name, column_type AS type FROM (DESCRIBE ${query}\n)`);
}

/** Changes the types that `word` matches, also inside a list or a struct. A member's name has a type after it. */
export function retyped(type: string, word: string, other: string): string {
  return type.replace(
    new RegExp(String.raw`("[^"]*"|'[^']*')|\b(?:${word})(?=$|[[,)])`, 'gi'),
    (_, quoted) => quoted ?? other,
  );
}

/** The columns of a query's table in a lake. A sum of integers is a HUGEINT, and of no use to other engines as text. */
export async function columnsForLake(engine: Pick<Engine, 'rows'>, query: string): Promise<Columns> {
  const columns = await describe(engine, query);
  return columns.map(({ name, type }) => ({ name, type: retyped(type, 'hugeint', 'decimal(38,0)') }));
}
