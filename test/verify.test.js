import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { describe, expect, test } from 'vitest';
import { plan, verify } from '../src/index.ts';
import { project } from './support/project.js';

const COLUMNS = { id: 'integer', name: 'varchar', amount: 'decimal(12,2)' };
const HEADER = 'id,name,amount\n';

async function ingested(rows, properties = { key: ['id'] }, columns = COLUMNS) {
  const shop = project();
  shop.contract('orders', columns, properties);
  const put = (text, name = 'orders.csv') => shop.write(`data/${name}`, HEADER + text);
  put(rows);
  await shop.ingest();
  const first = (run) => async () => {
    const report = await run(shop.workspace());
    return { ...report.resources[0], exitCode: report.exitCode };
  };
  return { ...shop, put, verify: first(verify), plan: first(plan) };
}

const filesOf = (root) =>
  readdirSync(root, { recursive: true }).flatMap((name) => {
    const file = statSync(join(root, name));
    return file.isFile() && !name.endsWith('lock') ? [[name, file.size, file.mtimeMs]] : [];
  });

describe('das verify', () => {
  test('matches whatever the order and spelling of the rows', async () => {
    const shop = await ingested('1,a,1.50\n2,,2\n');
    shop.put('2,,2.00\n1,a,1.5\n');
    const { source, warehouse, ...rest } = await shop.verify();
    expect(rest).toMatchObject({ exitCode: 0, matches: true, samples: [] });
    expect(source).toEqual({ rows: 2, checksum: expect.stringMatching(/^[\da-f]{32}$/) });
    expect(warehouse).toEqual(source);
  });

  test('names the keys that differ though the counts agree, exits 7, and keeps nothing', async () => {
    const shop = await ingested('1,a,1\n2,b,2\n3,c,3\n');
    shop.put('1,a,1.01\n2,,2\n4,c,3\n');
    const before = filesOf(shop.root);
    const { code, stdout, stderr } = await shop.cli('verify', '--json');
    expect(code).toBe(7);
    expect(JSON.parse(stdout).resources[0].samples).toEqual([
      { key: 'id=1', kind: 'changed', columns: ['amount'] },
      { key: 'id=2', kind: 'changed', columns: ['name'] },
      { key: 'id=3', kind: 'extra', columns: [] },
      { key: 'id=4', kind: 'missing', columns: [] },
    ]);
    expect(stderr).toContain('id=4  only in the source');
    expect(filesOf(shop.root)).toEqual(before);
  });

  test('sees a value that someone edited in the warehouse', async () => {
    const shop = await ingested('1,a,1\n');
    const instance = await DuckDBInstance.create(shop.path('das.duckdb'));
    const connection = await instance.connect();
    await connection.run('UPDATE das_shop.orders SET amount = 9');
    connection.closeSync();
    instance.closeSync();
    expect(await shop.verify()).toMatchObject({ exitCode: 7, changed: 1 });
  });

  test('with no key, counts equal rows', async () => {
    const shop = await ingested('1,a,1\n1,a,1\n', {});
    shop.put('2,b,2\n2,b,2\n');
    expect(await shop.verify()).toMatchObject({ exitCode: 7, missing: 2, extra: 2 });
  });

  test('allows what the contract allows: ignored deletes, and columns outside the hash', async () => {
    const shop = await ingested('1,a,1\n2,b,2\n', { key: ['id'], deletes: 'ignore', hash_exclude: ['name'] });
    shop.put('1,z,1\n');
    expect(await shop.verify()).toMatchObject({ exitCode: 0, extra: 1, notices: [expect.stringContaining('ignore')] });
  });

  test('a row that breaks the contract is a difference, and its stored version no extra row', async () => {
    const shop = await ingested('1,a,1\n2,b,2\n');
    shop.put('1,a,1\n2,b,many\n');
    const samples = [{ key: 'id=2', kind: 'rejected', columns: ['amount'] }];
    expect(await shop.verify()).toMatchObject({ exitCode: 7, rejected: 1, extra: 0, samples });
  });

  test('shows no classified value', async () => {
    const columns = { ...COLUMNS, name: { type: 'varchar', classification: 'restricted' } };
    const shop = await ingested('1,private-a,1\n2,private-b,2\n', { key: ['id', 'name'] }, columns);
    shop.put('1,private-c,1\n2,private-b,oops\n');
    const { stdout, stderr } = await shop.cli('verify', '--json');
    expect(stderr).toContain('id=1, name=(hidden)');
    expect(stdout + stderr).not.toMatch(/private|checksum/);
  });

  test('counts archived parts, and not forgotten ones, as an ingest does', async () => {
    const shop = await ingested('1,a,1\n', { key: ['id'], spec_ref: { path: 'orders*.csv' } });
    shop.put('1,b,1\n2,b,2\n', 'orders2.csv');
    shop.put('3,c,3\n', 'orders3.csv');
    await shop.ingest();
    shop.remove('data/orders2.csv');
    expect(await shop.cli('landing', 'forget', 'shop.orders', 'orders3.csv')).toMatchObject({ code: 0 });
    expect(await shop.verify()).toMatchObject({ exitCode: 0, source: { rows: 2 } });
  });

  test('says so where the warehouse is gone, or was made by another contract', async () => {
    const shop = await ingested('1,a,1\n');
    shop.contract('orders', { ...COLUMNS, amount: 'double' }, { key: ['id'] });
    expect(await shop.verify()).toMatchObject({
      exitCode: 4,
      problems: [{ help: expect.stringContaining('rebuild') }],
    });
    shop.remove('das.duckdb');
    expect(await shop.verify()).toMatchObject({ exitCode: 7, missing: 1, warehouse: { rows: 0 } });
  });
});

describe('das plan', () => {
  test('counts the files that are new, times them by the earlier ones, and keeps nothing', async () => {
    const shop = await ingested('1,a,1\n', { key: ['id'], spec_ref: { path: 'orders*.csv' } });
    expect(await shop.plan()).toMatchObject({ columns: 3, slicesDone: 1, slicesToDo: 0, expectedSeconds: 0 });
    shop.put('2,b,2\n', 'orders2.csv');
    const before = filesOf(shop.root);
    const { expectedSeconds, ...found } = await shop.plan();
    expect(found).toMatchObject({ slicesDone: 1, slicesToDo: 1, warnings: [] });
    expect(expectedSeconds).toBeGreaterThan(0);
    expect(filesOf(shop.root)).toEqual(before);
  });

  test('warns of a large resource with no key, and exits 0', async () => {
    const shop = await ingested('1,a,1\n'.repeat(110_000), {});
    expect(await shop.cli('plan')).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^warning: shop.orders: .*no key/),
    });
  });
});
