import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../e2e/support/postgres.js';
import { TYPES } from '../data.js';

export const TARGETS = [
  ['Postgres, first load', 'floor', 4.5],
  ['Postgres, 1% changed', 'floor', 4],
];

export async function prepare(bench) {
  const rows = bench.scaled(1_000_000);
  const server = await startPostgres();
  const columns = Object.entries(TYPES).map(([name, type]) => `${name} ${type}`);
  const script = join(bench.folder, 'load.sql');
  writeFileSync(
    script,
    `CREATE TABLE orders (${columns});\n\\copy orders FROM '${await bench.csv(rows)}' CSV HEADER\nVACUUM FREEZE orders;\n`,
  );
  server.runScript('postgres', script);
  return {
    async round() {
      bench.newWorkspace(server.url('postgres'));
      bench.ingest('Postgres, first load', { new: rows });
      await server.query('postgres', 'UPDATE orders SET quantity = quantity + 1 WHERE id % 100 = 0');
      bench.ingest('Postgres, 1% changed', { changed: rows / 100, unchanged: rows * 0.99 });
    },
    stop: server.stop,
  };
}
