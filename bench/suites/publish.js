import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../e2e/support/postgres.js';
import { DAS } from '../bench.js';
import { TYPES } from '../data.js';

const COPY = "psql's \\copy, with a primary key";
const BARE_COPY = "psql's \\copy, with no key";

export const TARGETS = [
  [COPY],
  [BARE_COPY],
  ['Publish to Postgres', COPY, 1.5],
  ['Publish to Postgres, 1% upsert', COPY, 1.5 / 4],
  ['Publish to Postgres, with no key', BARE_COPY, 1.5],
];

export async function prepare(bench) {
  const rows = bench.scaled(1_000_000);
  const server = await startPostgres();
  const url = server.url('postgres');
  const columns = Object.entries(TYPES).map(([name, type]) => `${name} ${type}`);
  const copy = async (name, ...rules) => {
    await server.query(
      'postgres',
      `DROP TABLE IF EXISTS copied, orders, bare; CREATE TABLE copied (${[...columns, ...rules]}); CHECKPOINT`,
    );
    bench.time(
      name,
      ['-Xq', url, '-c', `\\copy copied FROM '${await bench.csv(rows)}' CSV HEADER`],
      bench.folder,
      'psql',
    );
    await server.query('postgres', 'DROP TABLE copied; CHECKPOINT');
  };
  const publish = (name, entry, expected) => {
    const { published } = JSON.parse(bench.time(name, [DAS, 'publish', entry, '--json']).stdout);
    assert.deepEqual(published[0].counts, { rows, new: 0, changed: 0, deleted: 0, rejected: 0, ...expected });
  };
  const ingest = async (night) => {
    bench.place(await bench.csv(rows, night), 'orders.csv');
    bench.das('ingest');
  };
  return {
    async round() {
      bench.newWorkspace('./data');
      const entries = [
        { name: 'keyed', to: url, mode: 'upsert', tables: ['shop.orders'] },
        { name: 'bare', to: url, key: [], tables: [{ table: 'shop.orders', name: 'bare' }] },
      ];
      appendFileSync(join(bench.workspace, 'das.yaml'), `\npublish: ${JSON.stringify(entries)}\n`);
      await ingest(0);
      await copy(BARE_COPY);
      publish('Publish to Postgres, with no key', 'bare', { new: rows });
      await copy(COPY, 'PRIMARY KEY (id)');
      publish('Publish to Postgres', 'keyed', { new: rows });
      await ingest(1);
      publish('Publish to Postgres, 1% upsert', 'keyed', { changed: rows / 100 });
    },
    stop: server.stop,
  };
}
