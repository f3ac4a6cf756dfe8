import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { query } from '../src/run/inspect.ts';
import { recorded } from '../src/run/recorded.ts';
import { Reporter } from '../src/run/report.ts';
import { glance } from '../src/view/glance.ts';
import { nightly } from './support/nightly.js';
import { project } from './support/project.js';
import { viewOf } from './support/view.js';
import { hasDuckLake, TARGETS } from './targets/targets.js';

const DATA = '/tables/shop.orders/data';
const VERSIONS = '/tables/shop.orders/versions';
const SECRET = { type: 'varchar', classification: 'restricted' };
const toVersions = ({ links }) => links.filter((link) => link.includes('/versions?'));
const jsonl = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

const canUseDuckLake = await hasDuckLake();

test.for(Object.keys(TARGETS))(
  "in %s, a key's versions keep every digit and mark what changed",
  async (name, { skip }) => {
    skip(name === 'ducklake' && !canUseDuckLake, "DuckDB's extension does not load here");
    const shop = nightly();
    shop.write('das.yaml', stringify({ target: TARGETS[name].settings }));
    shop.table('orders', {}, { id: 'bigint', amount: 'decimal(20,2)', note: 'varchar' });
    for (const row of ['123456789012345678.90,a', '123456789012345678.91,a', '', '123456789012345678.91,']) {
      shop.write('data/orders.csv', `id,amount,note\n2,1,x\n${row && `9007199254740993,${row}\n`}`);
      expect((await shop.ingest()).exitCode).toBe(0);
    }
    const { get } = await viewOf(shop);
    const preview = await get(DATA);
    expect(preview.rows).toEqual([
      ['load 4', '9007199254740993', '123456789012345678.91', 'NULL'],
      ['load 1', '2', '1.00', 'x'],
    ]);
    expect((await get('/rejects')).text).toContain('0 open rejected rows');
    const versions = await get(toVersions(preview)[0]);
    expect(versions.text).toMatch(/new load 4.*deleted load 3.*changed load 2.*new load 1/);
    expect(versions.marks).toEqual(['123456789012345678.91', 'NULL']);
    for (const key of ['1.5', "2' OR true --", '9007199254740992'])
      expect((await get(`${VERSIONS}?key.id=${key}`)).text).toContain('No row has ever had this key');
  },
);

test('the preview pages through exactly the current rows, with a key or without', async () => {
  const shop = nightly({ names: ['orders', 'lines'] });
  shop.table('lines', { key: [] });
  const ids = (count) => Array.from({ length: count }, (_, id) => id);
  for (const count of [130, 120]) {
    for (const name of ['orders', 'lines'])
      shop.write(
        `data/${name}.csv`,
        `id,amount\n${ids(count)
          .map((id) => `${id},${id % 7 ? 1 : count}\n`)
          .join('')}`,
      );
    await shop.ingest();
  }
  const { get } = await viewOf(shop);
  for (const name of ['orders', 'lines']) {
    const seen = [];
    for (let path = `/tables/shop.${name}/data`; path; ) {
      const { rows, links } = await get(path);
      seen.push(...rows.map((row) => row.slice(1)));
      path = links.find((link) => link.includes('before='));
    }
    expect(seen.sort((a, b) => a[0] - b[0])).toEqual(ids(120).map((id) => [`${id}`, id % 7 ? '1.00' : '120.00']));
  }
  expect((await get(`${DATA}?column=amount&contains=130`)).rows).toEqual([]);
  expect((await get(`${DATA}?column=amount&contains=120`)).rows).toHaveLength(18);
});

test('each row links to its own versions, whatever the types of its key', async () => {
  const shop = nightly();
  const columns = { at: 'timestamptz', code: 'varchar', bytes: 'blob', rate: 'double' };
  shop.contract('orders', columns, { key: Object.keys(columns), spec_ref: { path: 'orders.jsonl' } });
  const codes = ['a&b=c #/?%+', 'two\r\nlines', 'x'.repeat(3000), "o'k"];
  const row = { at: '2026-01-01T10:00:00.000001+02:00', bytes: 'AFz/', rate: 0.1 };
  shop.write('data/orders.jsonl', jsonl(...codes.map((code) => ({ ...row, code }))));
  expect((await shop.ingest()).problems).toEqual([]);
  const { get } = await viewOf(shop);
  const found = [];
  for (const link of toVersions(await get(DATA))) found.unshift((await get(link)).rows[1]);
  expect(found).toEqual(
    ['a&b=c #/?%+', 'two\\u000d lines', `${'x'.repeat(2000)}…`, "o'k"].map((code) => ['code', code]),
  );
});

test('no page shows a classified value: of a key, a member, a child, or a list read twice', async () => {
  const shop = nightly();
  const card = { name: 'card', physicalType: 'varchar', classification: 'restricted' };
  const object = (...properties) => ({ logicalType: 'object', properties });
  const plain = (name) => ({ name, physicalType: 'varchar' });
  const columns = {
    id: SECRET,
    status: 'varchar',
    buyer: { ...object(plain('city'), card), das: { typed: true } },
    lines: { logicalType: 'array', items: object(plain('sku'), card), das: { child_table: 'lines' } },
    notes: { logicalType: 'array', items: object(plain('text')), das: { child_table: 'notes' } },
    first_note: { ...SECRET, physicalName: 'notes', das: { path: '0.text' } },
  };
  shop.contract('orders', columns, { key: ['id'], spec_ref: { path: 'orders.jsonl' } });
  for (const status of ['open', 'paid']) {
    const secret = `s3cret-${status}`;
    const nested = {
      buyer: { city: 'Umeå', card: secret },
      lines: [{ sku: 'A-1', card: secret }],
      notes: [{ text: secret }],
    };
    shop.write('data/orders.jsonl', jsonl({ id: 's3cret-id', status, ...nested }));
    expect((await shop.ingest()).problems).toEqual([]);
  }
  const { get, crawl } = await viewOf(shop);
  const pages = await crawl();
  for (const [path, page] of pages)
    expect([path, page.status, page.markup.includes('s3cret')]).toEqual([path, 200, false]);
  expect(pages.get('/tables/shop.lines/data').rows).toEqual([['load 2', 'hidden', '0', 'A-1', 'hidden']]);
  expect(pages.get(toVersions(pages.get(DATA))[0]).rows[1]).toEqual(['status', 'paid', 'open']);
  for (const path of [
    `${DATA}?column=id&contains=s3`,
    `${DATA}?column=buyer&contains=s3`,
    `${VERSIONS}?key.id=s3cret-id`,
  ])
    expect(await get(path)).toMatchObject({ rows: [], text: expect.stringContaining('cannot be searched') });
});

test('a column that is classified after a run is hidden in what that run stored', async () => {
  const shop = nightly({ names: ['orders', 'failing'] });
  const quality = [{ name: 'top', type: 'sql', query: 'SELECT max(amount) FROM {object}', mustBe: 0 }];
  const write = (classification) => {
    const columns = { id: { type: 'varchar', classification }, amount: { type: 'integer', classification, quality } };
    shop.table('orders', { on_error: 'dead_letter' }, columns);
    shop.table('failing', {}, columns);
  };
  for (const name of ['orders', 'failing'])
    shop.write(`data/${name}.csv`, 'id,amount\na,86753091\nid-86753092,86753093x\n');
  write(undefined);
  await shop.ingest();
  const { crawl } = await viewOf(shop);
  const showing = async () =>
    [...(await crawl())].filter(([, page]) => page.markup.includes('8675309')).map(([path]) => path);
  expect(await showing()).toEqual(expect.arrayContaining(['/', '/checks', '/rejects', DATA]));
  write('restricted');
  expect(await showing()).toEqual([]);
  for (const name of ['orders', 'failing']) shop.write(`contracts/shop/${name}.odcs.yaml`, 'schema: [');
  expect(await showing()).toEqual([]);
});

test("no page shows a source's password, from the environment or from a file that cannot be parsed", async () => {
  const shop = project({ url: 'postgres://reader:hunter22@127.0.0.1/erp' });
  shop.contract('orders', { id: 'bigint' });
  shop.write(
    'contracts/crm/_source.yml',
    'type: sql\nendpoint: mysql://reader:hunter22@127.0.0.1/crm?token=hunter22\n',
  );
  shop.write('contracts/old/_source.yml', 'type: sql\npassword: *hunter22\n');
  const pages = await (await viewOf(shop)).crawl();
  expect(pages.get('/catalog').text).toContain('mysql://127.0.0.1/crm');
  expect([...pages.values()].map(({ markup }) => markup).join()).not.toContain('hunter22');
});

test('a run has the warehouse to itself, and the other pages still show', async () => {
  const shop = nightly();
  await shop.ingest();
  const { get } = await viewOf(shop);
  await recorded(shop.workspace(), 'ingest', {}, async (begin) => {
    const reporter = new Reporter();
    reporter.of('shop.orders');
    await begin(reporter);
    expect((await get(DATA)).notices).toEqual([expect.stringContaining('das ingest is running')]);
    expect((await get('/')).rows[0].slice(0, 2)).toEqual(['shop.orders', 'running']);
    return reporter.finish(false);
  });
  expect((await get(DATA)).rows).toHaveLength(2);
  shop.write('data/orders.csv', 'id,amount\n1,1\n2,2\n3,3\n');
  expect((await shop.cli('ingest', '--wait', '0')).code).toBe(0);
  expect((await get(DATA)).rows).toHaveLength(3);
});

test('a program that writes to the database is named, and not waited for', async () => {
  const shop = nightly();
  await shop.ingest();
  const script = `const { DuckDBInstance } = await import('@duckdb/node-api');
    globalThis.held = await DuckDBInstance.create(process.argv[1]); console.log('holding'); process.stdin.resume();`;
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  const holder = spawn(process.execPath, ['--input-type=module', '--eval', script, shop.path('das.duckdb')], { cwd });
  onTestFinished(() => holder.kill());
  await once(holder.stdout, 'data');
  const { get } = await viewOf(shop);
  expect((await get(DATA)).notices).toEqual([expect.stringContaining(`(PID ${holder.pid}) holds`)]);
  expect((await get('/')).heading).toBe('All is well');
});

test('a slow query is stopped, and lets go of the database', async () => {
  const shop = nightly();
  await shop.ingest();
  const limit = new AbortController();
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(limit.signal);
  onTestFinished(() => timeout.mockRestore());
  const { obstacle } = await glance(shop.workspace(), (patience) => {
    setTimeout(() => limit.abort(), 200);
    return query(shop.workspace(), 'SELECT max(hash(range)) FROM range(1000000000000)', patience);
  });
  expect(timeout).toHaveBeenCalledWith(5000);
  expect(obstacle.message).toBe('this took more than 5 s, and was stopped');
  expect((await shop.rebuild({ wait: 0 })).exitCode).toBe(0);
});
