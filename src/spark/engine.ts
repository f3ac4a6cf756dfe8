import type { Contract } from '../model/contract.ts';
import { failure } from '../model/problem.ts';
import type { Warehouse } from '../model/warehouse.ts';
import { Cluster } from './cluster.ts';
import { fieldsOf } from './parquet.ts';
import { BROADCAST_BYTES, type SparkOptions } from './settings.ts';
import { Untranslatable } from './sql/term.ts';
import { readStatement, type Update } from './statement.ts';
import type { Shelf } from './work-folder.ts';
import { WorkTables } from './work-tables.ts';

export function explained(id: string, error: unknown): unknown {
  if (!(error instanceof Untranslatable)) return error;
  return failure('unsupported', `${id}: Spark cannot give DuckDB's result for ${error.message}`, {
    help: `run \`das promote ${id} --engine duckdb\`; a table can change its engine at any load`,
  });
}

/**
 * The target, but with every statement that fills or reads a work table, or adds landed rows, run by Spark. Its `close` ends Spark, and leaves
 * the target open.
 */
export function onSpark(target: Warehouse, contracts: Contract[], options: SparkOptions): Warehouse {
  const cluster = new Cluster(target, options);
  const work = new WorkTables(cluster, contracts);
  const changing = <Result>(change: Promise<Result>) => change.finally(() => cluster.forgetStored());
  const clear = (...shelves: Shelf[]) => {
    work.clear();
    return cluster.clear(shelves);
  };

  async function append(table: string, query: string): Promise<number> {
    if (!(await work.areReadBy(query, true))) return changing(target.append(table, query));
    const written = await cluster.write(await work.translate(query), await fieldsOf(target, table), 'resource');
    cluster.forgetStored();
    if (written.rows === 0 || (await target.adoptParquet?.(table, written.files))) return written.rows;
    return target.append(table, written.query);
  }

  /** Spark finds the rows of a ledger's table, and the target changes them. */
  async function update({ table, column, value, condition }: Update, sql: string) {
    if (!(await work.areReadBy(`FROM ${table} WHERE ${condition}`))) return changing(target.run(sql));
    work.adopt('#updated', await cluster.lend(`(SELECT rowid AS "#rowid", * FROM ${table})`));
    const { query } = await cluster.write(await work.translate(`SELECT "#rowid" FROM "#updated" WHERE ${condition}`));
    return changing(target.run(`UPDATE ${table} SET ${column} = ${value} WHERE rowid IN (${query})`));
  }

  /** The query itself, or one for the rows that Spark gives for it. */
  const answered = async (query: string) =>
    (await work.areReadBy(query)) ? (await cluster.write(await work.translate(query))).query : query;

  return {
    ...target,
    append,
    async run(sql) {
      const statement = readStatement(sql);
      const rows = await work.perform(statement);
      if (rows !== undefined) return rows;
      if (statement.kind === 'drop all') return clear('load').then(() => 0);
      if (statement.kind === 'update') return update(statement, sql);
      if (statement.kind !== 'insert') return changing(target.run(sql));
      return changing(target.run(`INSERT INTO ${statement.table} ${await answered(statement.query)}`));
    },
    rows: async (query) => target.rows(await answered(query)),
    createTable: (definition) => changing(target.createTable(definition)),
    deleteRows: (table, condition) => changing(target.deleteRows(table, condition)),
    transaction: (step, outcome) => changing(target.transaction(step, outcome)),
    withBudget: (_, step) => step(BROADCAST_BYTES),
    withResource: (resource, step) =>
      target
        .withResource(resource, () => clear('load', 'resource').then(step))
        .catch((error) => Promise.reject(explained(`${resource.source}.${resource.resource}`, error))),
    close: () => cluster.stop(),
  };
}
