import { parse, stringify } from 'yaml';
import * as das from '../../src/index.ts';
import { runInDuckdbFile } from './database-files.js';
import { contractText, project } from './project.js';

export const ORDERS = 'das_shop.orders__current';

/** A workspace with customers and their orders, not yet ingested. */
export function shopWithModels({ email = {}, shop = project() } = {}) {
  shop.contract('customers', { id: 'integer', name: 'varchar', email: { type: 'varchar', ...email } }, { key: ['id'] });
  shop.contract('orders', { id: 'integer', customer_id: 'integer', amount: 'decimal(12,3)' }, { key: ['id'] });
  shop.write('data/customers.csv', 'id,name,email\n1,Ada,ada@example.com\n2,Bo,bo@example.com\n');
  shop.write('data/orders.csv', 'id,customer_id,amount\n10,1,5.250\n11,1,1.005\n12,2,7.000\n');
  return {
    ...shop,
    models(files) {
      for (const [name, text] of Object.entries(files)) shop.write(`transforms/${name}`, text);
    },
    /** `more` is merged into the contract's table. */
    modelContract(name, columns, { more, ...options } = {}) {
      const odcs = parse(contractText(name.split('/')[1], columns, options));
      shop.write(`transforms/${name}.odcs.yaml`, stringify({ ...odcs, schema: [{ ...odcs.schema[0], ...more }] }));
    },
    transform: (options) => das.transform(shop.workspace(), options),
    asUser: (sql, path = shop.path('das.duckdb')) => runInDuckdbFile(path, sql),
  };
}

export async function ingested(options) {
  const shop = shopWithModels(options);
  const { problems } = await shop.ingest();
  if (problems.length > 0) throw new Error(problems[0].message);
  return shop;
}

export const outcomes = ({ resources }) => Object.fromEntries(resources.map((one) => [one.resource, one.outcome]));

/** Each problem on a line: its code, its place and its message. */
export const told = ({ problems }) => problems.map(({ code, place = '-', message }) => `${code} ${place} ${message}`);
