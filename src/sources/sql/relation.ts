import type { Contract } from '../../model/contract.ts';
import { didYouMean } from '../../model/names.ts';
import { failure } from '../../model/problem.ts';
import { condition } from '../../model/sql.ts';
import type { Dialect, Relation, TableName } from './engine.ts';

/** Only comments may follow it. With a quote in them, it could be inside a text or a name. */
const LAST_SEMICOLON = /;(?=(?:\s|--[^\n'"`$\]]*(?:\n|$)|\/\*[^*'"`$\]]*\*\/)*$)/;

export function tableRelation({ identifier }: Dialect, table: TableName): Required<Relation> {
  return { from: `${identifier(table.schema)}.${identifier(table.name)}`, table };
}

/** In brackets a query can only be read from. Oracle takes no AS before the alias. */
export function relationOf(dialect: Dialect, contract: Contract, tables: TableName[]): Relation {
  const { query } = contract.specRef;
  if (query === undefined) return tableRelation(dialect, requireTable(contract, tables));
  return { from: `${condition(query.trimEnd().replace(LAST_SEMICOLON, ''))} das_query` };
}

/** A table with a dot in its name keeps its schema, so that it cannot pass for a table of another one. */
export function resourceName({ schema, name, inDefaultSchema }: TableName): string {
  return inDefaultSchema && !name.includes('.') ? name : `${schema}.${name}`;
}

/** The exact spelling is preferred to another case, and the default schema to any other. */
export function findTables({ specRef, physicalName }: Contract, tables: TableName[]): TableName[] {
  if (specRef.query !== undefined) return [];
  const wanted = specRef.table ?? physicalName;
  for (const fold of [(name: string) => name, (name: string) => name.toLowerCase()]) {
    const found = tables.filter(({ schema, name }) =>
      specRef.schema === undefined
        ? [name, `${schema}.${name}`].map(fold).includes(fold(wanted))
        : fold(schema) === fold(specRef.schema) && fold(name) === fold(wanted),
    );
    const preferred = found.filter(({ inDefaultSchema }) => inDefaultSchema);
    if (found.length > 0) return preferred.length > 0 ? preferred : found;
  }
  return [];
}

function requireTable(contract: Contract, tables: TableName[]): TableName {
  const [table, ...others] = findTables(contract, tables);
  if (table && others.length === 0) return table;
  const { schema, table: name = contract.physicalName } = contract.specRef;
  const wanted = schema ? `${schema}.${name}` : name;
  throw failure(
    'sourceFailed',
    table ? `several tables could be ${wanted}` : `the database has no table or view ${wanted}`,
    {
      place: contract.file,
      help: table ? 'name its schema and table in das.spec_ref' : didYouMean(name, tables.map(resourceName)),
    },
  );
}
