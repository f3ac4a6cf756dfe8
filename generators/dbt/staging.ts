import { plainName } from '../names.ts';
import type { Relation } from '../relations.ts';
import { type Dialect, nameIn, tableNameIn } from '../sql/dialect.ts';

/** PostgreSQL's 63, less the suffix under which dbt builds a model. */
const MODEL_NAME_BYTES = 51;

/** dbt renders its SQL and its YAML with Jinja, whose every tag starts with a brace. */
export const inert = (text: string) => text.replace(/\{(?=[{%#])/g, "{{ '{' }}");

export const sourceName = ({ source }: Relation) => plainName(source);
export const modelName = ({ source, table }: Relation) => plainName(`stg_${source}__${table}`, MODEL_NAME_BYTES);
export const modelOf = (relation: Relation) => `ref('${modelName(relation)}')`;
export const currentOf = (relation: Relation) => `source('${sourceName(relation)}', '${relation.stem}')`;

/** dbt puts quotes around a name, but does not escape those in it. */
export const unquoted = (quoted: string) => inert(quoted.slice(1, -1));
export const viewName = (dialect: Dialect, { table }: Relation, suffix: string) =>
  unquoted(dialect.quote(tableNameIn(dialect, table) + suffix));

export const sourceColumn = (dialect: Dialect, name: string) => inert(dialect.quote(nameIn(dialect, name)));
/** A staging model gives an odd name a plain one, since dbt's own tests cannot take every name. */
export const modelColumn = (dialect: Dialect, name: string) => dialect.quote(nameIn(dialect, plainName(name, 300)));

export function stagingSql(dialect: Dialect, relation: Relation): string {
  const columns = [...relation.columns.map(({ name }) => name), '_load_id', '_valid_from'].map((name) => {
    const [from, to] = [sourceColumn(dialect, name), modelColumn(dialect, name)];
    return from === to ? `  ${from}` : `  ${from} AS ${to}`;
  });
  return `SELECT\n${columns.join(',\n')}\nFROM {{ ${currentOf(relation)} }}\n`;
}
