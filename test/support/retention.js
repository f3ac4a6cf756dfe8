import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as das from '../../src/index.ts';
import { filesBelow } from './durability.js';
import { project } from './project.js';

export const PEOPLE = { id: 'integer', name: 'varchar' };

/** The files that das has written in which a text stands, packed or not. */
export function holders({ root }, text) {
  return filesBelow(root)
    .filter((name) => !/^(data|contracts)\b|^source\.db/.test(name))
    .filter((name) => {
      const bytes = readFileSync(join(root, name));
      return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).includes(text);
    });
}

/** Adds what the tests of prune and erase share to a project with the resource `people`. */
function withUpkeep(shop) {
  const flat = (report) => ({ ...report, ...report.resources[0], problems: report.problems });
  const texts = async (query) => (await shop.sql(query)).flat();
  return {
    ...shop,
    landing: shop.path('landing/shop/people'),
    erase: async (keys, options) => flat(await das.erase(shop.workspace(), 'shop.people', { keys, ...options })),
    prune: async (keep = '0d', options = {}) => flat(await das.prune(shop.workspace(), { keep, ...options })),
    current: () => texts("SELECT id || ' ' || name FROM das_shop.people__current ORDER BY id"),
    versions: () =>
      texts(
        "SELECT concat_ws(' ', _load_id, id, name, CASE WHEN _deleted THEN 'deleted' END) FROM das_shop.people ORDER BY _load_id, id",
      ),
  };
}

/** `people` come from a CSV file, and `night` ingests one with these lines. */
export function peopleFile(options = {}, { columns = PEOPLE, header = Object.keys(columns).join(), env } = {}) {
  const shop = withUpkeep(project({ env }));
  const define = (now = columns, more = {}) =>
    shop.contract('people', now, { key: ['id'], spec_ref: { path: 'people.csv' }, ...options, ...more });
  define();
  const deliver = (lines, name = 'people.csv', first = header) =>
    shop.write(`data/${name}`, `${[first, ...lines].join('\n')}\n`);
  const night = (...delivery) => {
    deliver(...delivery);
    return shop.ingest();
  };
  return { ...shop, define, deliver, night };
}

/** `people` come from SQLite. */
export async function peopleTable(options, columns = { ...PEOPLE, rev: 'integer' }) {
  const { default: Database } = await import('libsql');
  const shop = withUpkeep(project({ url: 'sqlite:///source.db' }));
  const change = (sql) => {
    const database = new Database(shop.path('source.db'));
    database.exec(sql);
    database.close();
  };
  change('CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, rev INTEGER)');
  const define = (now = columns) => shop.contract('people', now, { key: ['id'], ...options });
  define();
  const night = (sql, run) => {
    change(sql);
    return shop.ingest(run);
  };
  return { ...shop, define, night };
}
