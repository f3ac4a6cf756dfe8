import { typeName } from '../../src/model/column-type.ts';
import { folderName } from '../../src/model/folder-name.ts';
import { didYouMean } from '../../src/model/names.ts';
import { failure } from '../../src/model/problem.ts';
import { identifier } from '../../src/model/sql.ts';
import { bigquery } from './bigquery.ts';
import { backslashLiteral, backticked, type Dialect } from './dialect.ts';
import { mssql } from './mssql.ts';
import { mysql } from './mysql.ts';
import { postgres } from './postgres.ts';
import { snowflake } from './snowflake.ts';

const duckdb: Dialect = {
  quote: identifier,
  maxNameBytes: Infinity,
  type: typeName,
  matches: (value, pattern) => `regexp_matches(${value}::VARCHAR, ${pattern})`,
  isDuckDb: true,
};

/** For the tables of a Delta target, which know their own columns. Spark fills in the variable `lake`. */
const spark: Dialect = {
  maxNameBytes: Infinity,
  type: typeName,
  quote: backticked,
  literal: backslashLiteral,
  attachTable: (qualified, { schema, table }) =>
    `CREATE TABLE IF NOT EXISTS ${qualified} USING DELTA LOCATION ${backslashLiteral(`\${lake}/${folderName(schema)}/${folderName(table)}`)}`,
};

const DIALECTS = new Map(Object.entries({ duckdb, postgres, mysql, mssql, snowflake, bigquery, spark }));

export function dialectNamed(name = 'duckdb'): Dialect {
  const dialect = DIALECTS.get(name);
  if (dialect) return dialect;
  throw failure('usage', `there is no dialect ${name}`, { help: didYouMean(name, [...DIALECTS.keys()]) });
}
