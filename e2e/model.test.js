import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { forget } from '../src/index.ts';
import { liveThroughNights } from '../test/model/nights.js';
import { seeds } from '../test/model/random.js';
import { single } from '../test/model/sources.js';
import { project } from '../test/support/project.js';
import { startPostgres } from './support/postgres.js';

const RESOURCES = [
  { name: 'keyed table', source: single, keyed: true },
  { name: 'keyless table', source: single, keyed: false },
  { name: 'table with a cursor', source: single, keyed: true, cursor: true },
];

let server;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

const run = (sql) => server.query('postgres', sql);

/** The table has no constraints and holds amounts as text, so that it can break the contract. */
async function postgresDriver() {
  await run('DROP TABLE IF EXISTS orders; CREATE TABLE orders (id integer, amount text, stamp integer)');
  return {
    shop: project({ url: server.url('postgres') }),
    put: (rows) =>
      run(
        `TRUNCATE orders; INSERT INTO orders SELECT * FROM json_populate_recordset(NULL::orders, '${JSON.stringify(rows)}')`,
      ),
  };
}

describe.each(RESOURCES)('random nights match the model, and a rebuild matches them: $name', (resource) => {
  test.each(seeds(4))('seed %i', async (seed) => liveThroughNights(resource, await postgresDriver(), seed));
});

const COLUMNS = { id: 'integer', amount: 'integer', stamp: 'integer' };
const BY_CURSOR = { key: ['id'], cursor: 'stamp', lookback: 0 };

test('a column that the table gains is read for all rows, though their cursor did not move', async () => {
  const { shop } = await postgresDriver();
  await run("INSERT INTO orders VALUES (1, '10', 1), (2, '20', 2)");
  shop.contract('orders', COLUMNS, BY_CURSOR);
  await shop.ingest();
  await run("ALTER TABLE orders ADD COLUMN currency text DEFAULT 'EUR'");
  expect((await shop.ingest()).counts.landed).toBe(1);

  shop.contract('orders', { ...COLUMNS, currency: 'text' }, BY_CURSOR);
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await shop.sql('SELECT currency FROM das_shop.orders__current')).toEqual([['EUR'], ['EUR']]);
  expect((await shop.ingest()).counts.landed).toBe(1);
});

test('a row with no key that each night reads again stays one open reject', async () => {
  const { shop } = await postgresDriver();
  await run("INSERT INTO orders VALUES (1, '10', 1), (NULL, '20', 2)");
  shop.contract('orders', COLUMNS, { ...BY_CURSOR, on_error: 'dead_letter' });
  for (let night = 0; night < 3; night++) expect((await shop.ingest()).openRejects).toBe(1);
  await run('DELETE FROM orders WHERE id IS NULL');
  expect((await shop.ingest()).openRejects).toBe(0);
});

test('one ingest is enough after a repair, though the bad load had only landed', async () => {
  const { shop } = await postgresDriver();
  await run("INSERT INTO orders VALUES (1, '10', 1)");
  shop.contract('orders', COLUMNS, BY_CURSOR);
  await shop.ingest();
  await run("INSERT INTO orders VALUES (2, '20', 2), (3, 'ten', 3)");
  await shop.land();
  expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS601' }]);

  await shop.land();
  await run("UPDATE orders SET amount = '30', stamp = 4 WHERE id = 3");
  expect((await shop.ingest()).exitCode).toBe(0);
  expect(await shop.sql('SELECT amount FROM das_shop.orders__current ORDER BY id')).toEqual([[10], [20], [30]]);
});

test('after a load is forgotten, the next read brings back what the source still has', async () => {
  const { shop } = await postgresDriver();
  shop.contract('orders', COLUMNS, BY_CURSOR);
  for (const values of ["(1, '10', 1)", "(2, '20', 2), (3, '30', 3)", "(4, '40', 4)"]) {
    await run(`INSERT INTO orders VALUES ${values}`);
    await shop.ingest();
  }
  await forget(shop.workspace(), 'shop.orders', { loads: [2] });
  expect((await shop.ingest()).counts).toMatchObject({ landed: 4, new: 1 });
});
