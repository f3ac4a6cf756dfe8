import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { parse, stringify } from 'yaml';
import { filesBelow } from '../support/durability.js';
import { contractText, project } from '../support/project.js';

const extension = process.env.DAS_TEST_DUCKLAKE_EXTENSION;

/** It only loads one that is there: a test downloads nothing. */
export async function hasDuckLake(...others) {
  if (extension) return true;
  const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  const loads = await connection
    .run(['ducklake', ...others].map((name) => `LOAD ${name};`).join(''))
    .then(Boolean, () => false);
  connection.closeSync();
  instance.closeSync();
  return loads;
}

/** For each target, its block in das.yaml and what it writes in the workspace. */
export const TARGETS = {
  duckdb: { settings: { destination: 'duckdb' }, paths: ['das.duckdb', 'das.duckdb.wal'] },
  delta: { settings: { destination: 'delta', bucket_url: './lake' }, paths: ['lake'] },
  ducklake: { settings: { destination: 'ducklake', extension }, paths: ['lake', 'das.ducklake', 'das.ducklake.wal'] },
};

export function projectOn({ settings, paths = [], env }) {
  const shop = project({ env });
  shop.write('das.yaml', stringify({ ...parse(shop.read('das.yaml')), target: settings }));
  const files = () =>
    paths.flatMap((name) =>
      name === 'lake'
        ? filesBelow(shop.path(name)).map((file) => `${name}/${file}`)
        : existsSync(shop.path(name))
          ? name
          : [],
    );
  return {
    ...shop,
    paths,
    files,
    removeWarehouse() {
      for (const name of paths) rmSync(shop.path(name), { recursive: true, force: true });
    },
    digests: () =>
      files().map((name) => [
        name,
        createHash('md5')
          .update(readFileSync(shop.path(name)))
          .digest('hex'),
      ]),
    holding: (text) => files().filter((name) => readFileSync(shop.path(name)).includes(text)),
  };
}

const LINES = {
  logicalType: 'array',
  items: { logicalType: 'object', properties: [{ name: 'sku', physicalType: 'varchar' }] },
  das: { child_table: 'order_lines' },
};

/** Orders with a child table and dead letters. `night` takes each order as `[id, amount, ...skus]`. */
export function ordersOn(target) {
  const shop = projectOn(target);
  const define = ({ table = 'orders', columns, quality, version = '1.0.0' } = {}) => {
    const options = { key: ['id'], spec_ref: { path: 'orders.jsonl' }, on_error: 'dead_letter' };
    const odcs = parse(contractText(table, { id: 'varchar', amount: 'integer', lines: LINES, ...columns }, options));
    Object.assign(odcs.schema[0], { quality });
    shop.write('contracts/shop/orders.odcs.yaml', stringify({ ...odcs, version }));
  };
  const deliver = (...orders) => {
    const records = orders.map(([id, amount, ...skus]) => ({
      id,
      amount,
      note: 'n',
      lines: skus.map((sku) => ({ sku })),
    }));
    shop.write('data/orders.jsonl', records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  };
  const night = (...orders) => {
    deliver(...orders);
    return shop.ingest();
  };
  /** What das shows of the parent, the child and the ledger, in a line for each row. */
  const state = async (table = 'orders') =>
    (
      await shop.sql(`
        SELECT concat_ws(' ', 'order', _load_id, id, amount, if(_deleted, 'deleted', NULL)) FROM das_shop.${table}
        UNION ALL SELECT concat_ws(' ', 'line', _load_id, sku, if(_deleted, 'deleted', NULL)) FROM das_shop.order_lines
        UNION ALL SELECT concat_ws(' ', 'load', load_id) FROM _das.loads
        UNION ALL SELECT concat_ws(' ', 'reject', load_id, key, resolved_by) FROM _das.rejects ORDER BY 1`)
    ).flat();
  define();
  return { ...shop, define, deliver, night, state };
}
