import { stringify } from 'yaml';
import * as das from '../../src/index.ts';
import { transform } from '../../src/run/models.ts';
import { runInDuckdbFile } from '../support/database-files.js';
import { project } from '../support/project.js';

export const ORDERS = { id: 'integer', customer: 'varchar', amount: 'decimal(12,2)' };

/** A workspace whose `publish` list has one entry. `entry` may be a function of the workspace. */
export function publishing(entry, { env, ...source } = {}) {
  const shop = project({ env, ...source });
  const base = shop.read('das.yaml');
  const own = typeof entry === 'function' ? entry(shop) : entry;
  const configure = (more = {}) =>
    shop.write('das.yaml', `${base}\n${stringify({ publish: [{ tables: ['shop.orders'], ...own, ...more }] })}`);
  configure();
  const withFirst = (report) => ({ ...report.published[0], ...report, problem: report.problems[0] });
  const requireDone = ({ problems }) => {
    if (problems.length > 0) throw new Error(JSON.stringify(problems));
  };
  return {
    ...shop,
    to: own.to,
    configure,
    /** Ingests rows of `[id, customer, amount]` as the whole of shop.orders. */
    async orders(rows, options = { key: ['id'] }) {
      shop.contract('orders', ORDERS, { spec_ref: { path: 'orders.csv' }, ...options });
      shop.write('data/orders.csv', `id,customer,amount\n${rows.map((row) => `${row}\n`).join('')}`);
      requireDone(await shop.ingest({ allowMassDelete: true }));
    },
    /** Builds a model of the layer gold. */
    async model(name, sql) {
      shop.write(`transforms/gold/${name}.sql`, sql);
      requireDone(await transform(shop.workspace(), { selectors: [`gold.${name}`] }));
    },
    publish: async (options) => withFirst(await das.publish(shop.workspace(), options)),
    run: async (options) => withFirst(await das.run(shop.workspace(), options)),
  };
}

/** Runs statements in a DuckDB of the test's own, and gives the rows of the last. */
export const duck = (sql, path = ':memory:') => runInDuckdbFile(path, sql);
