import { project } from './project.js';

/** A column as `contractText` takes it, in the form that ODCS gives a nested one. */
function property(column) {
  const { type, das = {}, ...odcs } = typeof column === 'string' ? { type: column } : column;
  const customProperties = Object.entries(das).map(([name, value]) => ({ property: `das.${name}`, value }));
  return { physicalType: type, ...odcs, customProperties };
}

export const object = (members, { das, ...odcs } = {}) => ({
  logicalType: 'object',
  properties: Object.entries(members).map(([name, member]) => ({ name, ...property(member) })),
  das: { typed: true, ...das },
  ...odcs,
});

export const array = (item, { das, ...odcs } = {}) => ({
  logicalType: 'array',
  items: property(item),
  das: { typed: true, ...das },
  ...odcs,
});

export const child = (table, item, { das, ...odcs } = {}) =>
  array(item, { das: { child_table: table, ...das }, ...odcs });

/** A project whose `orders` are keyed by `id`, and read from JSON lines. A record is a value, or its text. */
export function nestedShop(columns, options = {}, source = {}) {
  const shop = project(source);
  const path = options.spec_ref?.path ?? 'orders.jsonl';
  const define = (now, more) =>
    shop.contract('orders', { id: 'integer', ...now }, { key: ['id'], spec_ref: { path }, ...options, ...more });
  define(columns);
  const deliver = (records, name = path) =>
    shop.write(
      `data/${name}`,
      records.map((one) => `${typeof one === 'string' ? one : JSON.stringify(one)}\n`).join(''),
    );
  return {
    ...shop,
    define,
    deliver,
    night(records, name) {
      deliver(records, name);
      return shop.ingest();
    },
    /** The rows of a view, each as its columns' text. */
    rows: async (view, columns) =>
      (await shop.sql(`SELECT concat_ws(' ', ${columns}) FROM das_shop.${view} ORDER BY ALL`)).flat(),
  };
}
