import { translate } from './expression.ts';
import { landedLines } from './landed-lines.ts';
import { scopeOf, translateQuery } from './query.ts';
import { type Catalog, isSame, type Relation } from './scope.ts';
import { named, refuse } from './term.ts';
import type { Source } from './tree.ts';

const JOINS: Record<string, string> = { INNER: 'JOIN', LEFT: 'LEFT JOIN', SEMI: 'SEMI JOIN', ANTI: 'ANTI JOIN' };

export const nested = (sql: string) => `(\n  ${sql.replaceAll('\n', '\n  ')}\n)`;

export function fromClause(source: Source | undefined, catalog: Catalog): Relation {
  if (!source || source.type === 'EMPTY') return { sql: '', fields: [] };
  if (source.type === 'JOIN') return join(source, catalog);
  if (source.column_name_alias) refuse('an alias that renames columns');
  const { sql, fields } = table(source, catalog);
  const alias = source.alias ?? source.qualified_name?.path.at(-1);
  return {
    sql: alias && named(alias) !== sql ? `${sql} AS ${named(alias)}` : sql,
    fields: fields.map(({ name, type }) => ({ name, type, of: alias })),
  };
}

function table(source: Source, catalog: Catalog): Relation {
  if (source.type === 'BASE_TABLE') return catalog(source);
  const { sql, fields } = source.subquery
    ? translateQuery(source.subquery.node, catalog)
    : source.function?.function_name === 'read_json'
      ? landedLines(source.function, catalog(source).sql)
      : refuse(source.function?.function_name ?? source.type);
  return { sql: nested(sql), fields };
}

function join({ join_type: kind = '', using_columns: shared, ...source }: Source, catalog: Catalog): Relation {
  if (source.ref_type !== 'REGULAR') refuse(`a ${source.ref_type} join`);
  const [left, right] = [fromClause(source.left, catalog), fromClause(source.right, catalog)];
  const both = [
    ...left.fields,
    ...right.fields.map((field) => ({ ...field, hidden: shared?.some((name) => isSame(name, field.name)) })),
  ];
  const condition = shared
    ? `USING (${shared.map(named).join(', ')})`
    : `ON ${translate(source.condition, scopeOf(both, catalog)).sql}`;
  return {
    sql: `${left.sql} ${JOINS[kind] ?? refuse(`a ${kind} join`)} ${right.sql} ${condition}`,
    fields: kind === 'SEMI' || kind === 'ANTI' ? left.fields : both,
  };
}
