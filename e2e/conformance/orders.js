import { expect } from 'vitest';
import * as das from '../../src/index.ts';
import { project } from '../../test/support/project.js';

const KINDS = { id: 'integer', region: 'text', amount: 'decimal', updated_at: 'timestamp', note: 'text' };
const TYPES = { integer: 'bigint', text: 'varchar', decimal: 'decimal(12,2)', timestamp: 'timestamp' };
const REGIONS = ["Côte d'Azur", 'EU', 'US'];

export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index);
export const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 19).replace('T', ' ');

/** Higher ids are older, by three hours each. */
const order = (id, values) => ({
  id: String(id),
  region: REGIONS.at(id % REGIONS.length),
  amount: `${id}.05`,
  updated_at: daysAgo(2 + (Math.abs(id) % 10_000) / 8),
  note: id % 5 ? `"${id}",\n` : null,
  ...values,
});

/** A table of orders, a workspace that reads it, and a record of what the table should hold, kept apart from both. */
export async function ordersOn({ engine, server }, count, { key = ['id'], values, ...properties } = {}) {
  const database = await server.newDatabase();
  const shop = project({ url: database.url, env: database.env });
  const held = new Map();
  const current = (columns) =>
    shop.sql(`SELECT ${columns.map((name) => `${name}::VARCHAR`)} FROM das_shop.orders__current ORDER BY id`);
  const orders = {
    ...shop,
    database,
    async insert(ids, more) {
      const rows = ids.map((id) => order(id, more));
      for (const row of rows) held.set(Number(row.id), row);
      await database.insert('orders', rows);
    },
    async update(ids, more) {
      for (const id of ids) Object.assign(held.get(id), more);
      await database.update('orders', ids, more);
    },
    async remove(ids) {
      for (const id of ids) held.delete(id);
      await database.remove('orders', ids);
    },
    contract(more, columns = Object.keys(KINDS)) {
      const column = (name) => [name, { type: TYPES[KINDS[name]], physicalName: engine.fields?.[name] ?? name }];
      shop.contract('orders', Object.fromEntries(columns.map(column)), { key, ...more });
    },
    limitRate: (rows) =>
      shop.write('contracts/shop/_source.yml', `${shop.read('contracts/shop/_source.yml')}rows_per_second: ${rows}\n`),
    async ingested(options) {
      const report = await shop.ingest(options);
      expect(report.problems).toEqual([]);
      return report;
    },
    async expectCurrent(isWanted = () => true, columns = Object.keys(KINDS)) {
      const wanted = [...held.values()].filter(isWanted).sort((a, b) => a.id - b.id);
      expect(await current(columns)).toEqual(wanted.map((row) => columns.map((name) => row[name])));
    },
    currentIds: async () => (await current(['id'])).map(Number),
    deletedIds: async () => (await shop.sql('SELECT id FROM das_shop.orders WHERE _deleted ORDER BY id')).map(Number),
    verify: async () => {
      const { exitCode, resources } = await das.verify(shop.workspace());
      return { exitCode, ...resources[0] };
    },
  };
  await database.create('orders', KINDS, key);
  await orders.insert(range(1, count), values);
  orders.contract(properties);
  return orders;
}
