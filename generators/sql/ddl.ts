import { failure } from '../../src/model/problem.ts';
import { META_TYPES, views } from '../../src/model/table-layout.ts';
import { type Generator, NOTICE } from '../generator.ts';
import { oneLine } from '../names.ts';
import { bySource, type Relation, relationsOf } from '../relations.ts';
import { type Dialect, nameIn, tableNameIn } from './dialect.ts';
import { dialectNamed } from './dialects.ts';

/** Clients such as sqlcmd and spark-sql fill in `$(name)` and `${name}` even in a comment. */
function comment(text: string | undefined, indent = ''): string {
  return text ? `${indent}-- ${oneLine(text).replace(/\$(?=[({])/g, '$ ')}\n` : '';
}

function qualified(dialect: Dialect, { schema, table }: Relation, suffix = ''): string {
  return `${dialect.quote(nameIn(dialect, schema))}.${dialect.quote(tableNameIn(dialect, table) + suffix)}`;
}

function createSchema(dialect: Dialect, schema: string): string {
  const name = nameIn(dialect, schema);
  return dialect.createSchema?.(dialect.quote(name), name) ?? `CREATE SCHEMA IF NOT EXISTS ${dialect.quote(name)}`;
}

/** No primary key: a key has a row for each of its versions. */
function createTable(dialect: Dialect, relation: Relation): string[] {
  const name = qualified(dialect, relation);
  if (dialect.attachTable) return [dialect.attachTable(name, relation)];
  const columns = [...relation.columns, ...Object.entries(META_TYPES).map(([name, type]) => ({ name, type }))];
  const { contract, table, description, key } = relation;
  if (columns.length > (dialect.maxColumns ?? Infinity)) {
    const message = `${table} would have ${columns.length} columns, and this engine takes ${dialect.maxColumns}`;
    throw failure('unsupported', message, { place: contract.file, help: 'drop columns, or select other contracts' });
  }
  const wanted = columns.map(({ type }) => dialect.type(type));
  const { types, before, after } = dialect.fitRow?.(wanted) ?? { types: wanted };
  const lines = columns.map((column, index) => {
    const own = relation.columns[index];
    const definition = `${dialect.quote(nameIn(dialect, column.name))} ${types[index]}`;
    return `${comment(own?.description, '  ')}  ${definition}${own?.required ? ' NOT NULL' : ''}`;
  });
  const head = comment(description) + comment(key.length ? `Key: ${key.map(({ name }) => name).join(', ')}` : '');
  const create = dialect.createTable?.(name) ?? `CREATE TABLE IF NOT EXISTS ${name}`;
  return [before, `${head}${create} (\n${lines.join(',\n')}\n)${dialect.tableOptions ?? ''}`, after].flatMap(
    (statement) => statement ?? [],
  );
}

function createViews(dialect: Dialect, relation: Relation): string[] {
  const { live, exactly, createView = 'CREATE OR REPLACE VIEW' } = dialect;
  const quote = (name: string) => dialect.quote(nameIn(dialect, name));
  return Object.entries(views(relation, { table: qualified(dialect, relation), quote, live, exactly })).map(
    ([suffix, query]) => `${createView} ${qualified(dialect, relation, suffix)} AS\n${query}`,
  );
}

/** The views have a file of their own, since an engine that reads das's tables in place needs only those. */
export const generate: Generator = (tables, options) => {
  const dialect = dialectNamed(options.dialect);
  const script = (statements: string[]) =>
    comment(NOTICE) + statements.map((statement) => `\n${statement}${dialect.end ?? ';'}\n`).join('');
  return bySource(relationsOf(tables)).flatMap(([source, relations]) => {
    const schemas = relations.slice(0, 1).map(({ schema }) => createSchema(dialect, schema));
    const created = relations.flatMap((relation) => createTable(dialect, relation));
    return [
      { path: `${source}.tables.sql`, text: script([...schemas, ...created]) },
      { path: `${source}.views.sql`, text: script(relations.flatMap((relation) => createViews(dialect, relation))) },
    ];
  });
};
