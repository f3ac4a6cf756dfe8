import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { query } from '../src/index.ts';
import { filesBelow } from './support/durability.js';
import { BIN, project, runCli } from './support/project.js';

async function ingested() {
  const shop = project();
  shop.contract('orders', { id: 'bigint', amount: 'decimal(38,20)' }, { key: ['id'] });
  shop.write('data/orders.csv', 'id,amount\n9007199254740993,123456789012345678.00000000000000000001\n');
  await shop.ingest();
  return shop;
}

test('no query writes, changes a setting or opens a file', async () => {
  const shop = await ingested();
  const [database, csv, other] = ['das.duckdb', 'data/orders.csv', 'other'].map(shop.path);
  const statements = [
    'DELETE FROM das_shop.orders',
    'DROP VIEW das_shop.orders__current',
    'WITH gone AS (DELETE FROM das_shop.orders RETURNING *) SELECT * FROM gone',
    'SELECT 1; DELETE FROM das_shop.orders',
    `COPY das_shop.orders TO '${other}'`,
    `COPY (SELECT 1) TO '${database}' (USE_TMP_FILE false)`,
    `COPY (SELECT 1) TO '${database}.wal'`,
    `WITH copied AS (COPY (SELECT 1) TO '${database}.wal') SELECT 1`,
    `EXPORT DATABASE '${other}'`,
    `ATTACH '${other}'`,
    `ATTACH '${database}.wal' AS beside (READ_WRITE)`,
    'SET enable_external_access = true',
    'RESET lock_configuration',
    `FROM read_csv('${csv}')`,
    `FROM '${csv}'`,
    `FROM read_text('${shop.path('.env')}')`,
    `FROM read_blob('${database}')`,
    `FROM glob('${shop.path('*')}')`,
    `FROM enable_logging(storage = 'file', storage_path = '${other}')`,
  ];
  const before = { files: filesBelow(shop.root), content: readFileSync(database) };
  for (const sql of statements.flatMap((statement) => [statement, `EXPLAIN ANALYZE ${statement}`])) {
    await expect(shop.sql(sql), sql).rejects.toMatchObject({ problems: [{ code: 'DAS204' }] });
  }
  expect(filesBelow(shop.root)).toEqual(before.files);
  expect(readFileSync(database).equals(before.content)).toBe(true);
});

test('every way of reading works, also at once', async () => {
  const shop = await ingested();
  const reads = ['FROM', 'DESCRIBE', 'SUMMARIZE', 'EXPLAIN FROM'].map((verb) => `${verb} das_shop.orders;`);
  for (const rows of await Promise.all([...reads, 'SHOW ALL TABLES'].map(shop.sql)))
    expect(rows.length).toBeGreaterThan(0);
  const stop = new AbortController();
  const endless = query(shop.workspace(), 'SELECT sum(hash(range)) FROM range(100_000_000_000)', stop);
  for (const read of reads) expect((await shop.sql(read)).length).toBeGreaterThan(0);
  stop.abort();
  await expect(endless).rejects.toThrow('interrupted');
  for (const empty of ['', ' ; ', '-- a\n/* b */\n']) await expect(shop.sql(empty)).rejects.toThrow('query is empty');
});

test("values keep every digit, whatever the host's zone", async () => {
  const shop = await ingested();
  const values = {
    id: '9007199254740993',
    amount: '123456789012345678.00000000000000000001',
    '0.1::FLOAT': 0.1,
    '0.1::DOUBLE + 0.2::DOUBLE': 0.30000000000000004,
    "'nan'::DOUBLE": 'NaN',
    '170141183460469231731687303715884105727': '170141183460469231731687303715884105727',
    "TIMESTAMPTZ '2024-03-10 02:30:00.123456+01'": '2024-03-10 01:30:00.123456+00',
    "[TIMESTAMPTZ '2024-01-01 00:00:00Z', 'infinity']": ['2024-01-01 00:00:00+00', 'infinity'],
    "'2024-01-01 00:00:00.123456789'::TIMESTAMP_NS": '2024-01-01 00:00:00.123456789',
    "[DATE '0001-01-01', 'infinity', '-infinity']": ['0001-01-01', 'infinity', '-infinity'],
    "INTERVAL '3 days 1 microsecond'": '3 days 00:00:00.000001',
    '\'{"n":12345678901234567.89}\'::JSON': '{"n":12345678901234567.89}',
    "TIMESTAMPTZ '2024-01-01 00:00:00Z'::VARCHAR": '2024-01-01 00:00:00+00',
    NULL: null,
  };
  const sql = `SELECT ${Object.keys(values).map((value, index) => `${value} AS c${index}`)} FROM das_shop.orders`;
  const json = await runCli(shop.root, ['sql', sql, '--json'], { TZ: 'Asia/Kolkata' });
  expect(JSON.parse(json.stdout).map(Object.values)).toEqual([Object.values(values)]);
  const { stdout } = await runCli(shop.root, ['sql', sql], { TZ: 'America/New_York' });
  for (const value of Object.values(values).flat()) expect(stdout).toContain(String(value ?? 'NULL'));
});

test('a large result is printed as it comes, and a closed pipe ends the query quietly', async () => {
  const shop = await ingested();
  const numbers = (count) => `SELECT range::DOUBLE AS n, repeat('x', 1000 - range % 2) AS text FROM range(${count})`;
  const expected = Array.from({ length: 2500 }, (_, n) => ({ n, text: 'x'.repeat(1000 - (n % 2)) }));
  expect((await shop.cli('sql', numbers(2500), '--json')).stdout).toBe(`${JSON.stringify(expected, null, 2)}\n`);
  const lines = [{ n: 'n', text: 'text' }, ...expected].map(({ n, text }) => `${String(n).padStart(4)}  ${text}\n`);
  expect((await shop.cli('sql', numbers(2500))).stdout).toBe(lines.join(''));

  const endless = spawn(process.execPath, [BIN, 'sql', numbers(1e12), '--json'], { cwd: shop.root });
  endless.stdout.once('data', () => endless.stdout.destroy());
  const [errors, [code]] = await Promise.all([endless.stderr.toArray(), once(endless, 'close')]);
  expect({ errors, code }).toEqual({ errors: [], code: 0 });
});

test('a query that fails after its first rows fails', async () => {
  const shop = await ingested();
  let batches = 0;
  const sql = "SELECT CASE WHEN range < 50_000 THEN repeat('x', 1000) ELSE error('too late') END FROM range(60_000)";
  await expect(query(shop.workspace(), sql, { onRows: async () => ++batches > 0 })).rejects.toThrow('too late');
  expect(batches).toBeGreaterThan(0);
});
