import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../e2e/support/postgres.js';
import { CONTRACT, TYPES } from '../data.js';

export const TARGETS = [
  ['300 tables, first load', 'floor', 12],
  ['300 tables, unchanged', 'floor', 12],
  ['Postgres x10 in slices, first load', 'floor'],
  ['Cursor night, deletes ignored', 'floor', 1.2],
  ['Cursor night, with the sweep', 'floor', 7],
];

const SMALL_ROWS = 100;
const NIGHT_ROWS = 1000;
const NIGHTS = 3;

export async function prepare(bench) {
  const server = await startPostgres();
  const columns = Object.entries(TYPES).map(([name, type]) => `${name} ${type}`);
  const load = async (database, rows, rest) => {
    const script = join(bench.folder, 'load.sql');
    const copy = `\\copy orders FROM '${await bench.csv(rows)}' CSV HEADER`;
    writeFileSync(script, `CREATE UNLOGGED TABLE orders (${columns});\n${copy}\n${rest};\nVACUUM FREEZE ANALYZE;\n`);
    await server.createDatabase(database);
    server.runScript(database, script);
  };
  const tables = bench.scaled(30_000) / 100;
  const copies = Array.from(
    { length: tables },
    (_, index) => `CREATE TABLE t${index} AS TABLE orders; ALTER TABLE t${index} ADD PRIMARY KEY (id);`,
  );
  await load('small', SMALL_ROWS, `${copies.join('\n')} DROP TABLE orders`);

  async function cursorNights(name, deletes) {
    const rows = bench.scaled(10_000_000);
    const properties = { cursor: 'updated_at', lookback: 0, deletes };
    const customProperties = Object.entries(properties).map(([key, value]) => ({ property: `das.${key}`, value }));
    bench.newWorkspace(server.url('large'), {
      contract: JSON.stringify({ ...JSON.parse(CONTRACT), customProperties }),
    });
    bench.ingest('Postgres x10 in slices, first load', { new: rows });
    for (let night = 0; night < NIGHTS; night++) {
      await server.query(
        'large',
        `UPDATE orders SET quantity = quantity + 1, updated_at = (SELECT max(updated_at) FROM orders) + id * interval '1 ms'
         WHERE id IN (SELECT generate_series(1, ${rows}, ${rows / NIGHT_ROWS}))`,
      );
      bench.ingest(name, { changed: NIGHT_ROWS, deleted: 0 });
    }
  }

  return {
    round() {
      bench.newWorkspace(server.url('small'), { contract: null });
      bench.das('contract', 'bootstrap', 'shop');
      bench.ingest('300 tables, first load', { new: tables * SMALL_ROWS });
      bench.ingest('300 tables, unchanged', { unchanged: tables * SMALL_ROWS });
    },
    async large() {
      await load(
        'large',
        bench.scaled(10_000_000),
        'ALTER TABLE orders ADD PRIMARY KEY (id); CREATE INDEX ON orders (updated_at)',
      );
      await cursorNights('Cursor night, deletes ignored', 'ignore');
      await cursorNights('Cursor night, with the sweep', 'track');
    },
    stop: server.stop,
  };
}
