import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { project } from './support/project.js';

const SOURCES = {
  filesystem: './data',
  sql: 'sqlite:///shop.db',
  mongo: 'mongodb://127.0.0.1/shop',
  odata: 'http://127.0.0.1/odata',
  openapi: 'http://127.0.0.1/v1',
};

test.each([
  [{ endpoint: { path: '/orders' } }, ['openapi']],
  [{ slices: { rows: 10 } }, ['sql', 'mongo']],
  [{ checksum: true }, ['sql']],
  [{ load_date: 'orders_{yyyy-MM-dd}.csv' }, ['filesystem']],
  [{ spec_ref: { path: 'orders.csv' } }, ['filesystem']],
  [{ spec_ref: { entity_set: 'Orders' } }, ['odata']],
  [{ spec_ref: { collection: 'orders' } }, ['mongo']],
  [{ spec_ref: { query: 'SELECT 1' } }, ['sql']],
])('%j is valid only for %j', async (properties, types) => {
  const valid = [];
  for (const [type, url] of Object.entries(SOURCES)) {
    const shop = project({ url, type });
    shop.contract('orders', { id: 'integer' }, properties);
    if ((await das.validate(shop.workspace())).problems.length === 0) valid.push(type);
  }
  expect(valid).toEqual(types);
});
