import * as das from '../../src/index.ts';
import { runInDuckdbFile } from '../support/database-files.js';
import { project } from '../support/project.js';

export const COLUMNS = { id: 'integer', state: 'text' };
export const KEYED = { key: ['id'] };
export const PARTS = { key: ['id'], spec_ref: { path: '*.csv' } };
export const SNAPSHOTS = { ...PARTS, files: 'snapshots' };

/** A workspace with one contract, shop.orders. Rows are written and read as words: '1,A 2,B'. */
export function orders(options = KEYED, columns = COLUMNS) {
  const shop = project();
  shop.contract('orders', columns, options);
  const names = Object.keys(columns).join(',');
  const words = async (sql) => (await shop.sql(sql)).map((row) => row.join(',')).join(' ');
  const file = (name, rows, header = names) =>
    shop.write(`data/${name}`, `${[header, ...rows.split(' ')].join('\n').trim()}\n`);
  return {
    ...shop,
    file,
    words,
    night(rows, header) {
      file('orders.csv', rows, header);
      return shop.ingest();
    },
    deliver(name, rows, header) {
      file(name, rows, header);
      return shop.ingest();
    },
    current: (selected = names) => words(`SELECT ${selected} FROM das_shop.orders__current ORDER BY ALL`),
    /** A deletion is marked with a minus sign. */
    versions: () => words("SELECT if(_deleted, '-', '') || id, state FROM das_shop.orders ORDER BY id, _load_id, _seq"),
    forget: async (what) => {
      const report = await das.forget(shop.workspace(), 'shop.orders', what);
      return { ...report.resources[0], ...report };
    },
    rejects: async (what) => (await das.rejects(shop.workspace(), what)).rejects,
  };
}

/** All that a run's problems say. */
export const said = ({ problems }) =>
  problems
    .flatMap(({ code, message, place, details = [], help }) => [code, message, place, ...details, help])
    .join('\n');

export const asUser = (shop, sql) => runInDuckdbFile(shop.path('das.duckdb'), sql);
