import { cpSync, existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { project, scratchFolder } from '../support/project.js';
import { asUser, COLUMNS, KEYED, orders, PARTS, said } from './orders.js';

const edit = (shop, file, from, to) => shop.write(file, shop.read(file).replace(from, to));

describe('drift', () => {
  test('a new field is reported once, and a column added for it is NULL in earlier loads', async () => {
    const shop = orders();
    await shop.night('1,A');
    expect((await shop.night('1,A,red', 'id,state,colour')).notices).toEqual([
      'landed, but not in the contract: colour',
    ]);
    expect((await shop.night('1,A,blue', 'id,state,colour')).notices).toEqual([]);
    shop.contract('orders', { ...COLUMNS, colour: { type: 'text', required: true } }, KEYED);
    await shop.rebuild();
    expect(await shop.words('SELECT id, colour FROM das_shop.orders ORDER BY _load_id')).toBe('1, 1,red 1,blue');
  });

  test('a renamed field is a violation that suggests an alias, and with it makes no version', async () => {
    const shop = orders();
    await shop.night('1,A');
    const run = await shop.night('1,A', 'id,status');
    expect(run.exitCode).toBe(6);
    expect(said(run)).toContain('das.aliases: ["status"]');
    shop.contract('orders', { ...COLUMNS, state: { type: 'text', das: { aliases: ['status'] } } }, KEYED);
    expect((await shop.promote()).counts).toMatchObject({ unchanged: 1, changed: 0 });
  });

  test('a field that a file never had is a violation, unless the column is sparse', async () => {
    const shop = orders();
    expect(said(await shop.night('1', 'id'))).toMatch(/orders.csv has no field state.*das.sparse/s);
    shop.contract('orders', { ...COLUMNS, state: { type: 'text', das: { sparse: true } } }, KEYED);
    await shop.promote();
    expect(await shop.current()).toBe('1,');
  });

  test('headers match in any case, spacing and order', async () => {
    const shop = orders();
    await shop.night('1,A');
    expect((await shop.night('A,1', ' STATE ,Id')).counts.unchanged).toBe(1);
  });

  test('an old part exported again with a newer field does not condemn the parts between', async () => {
    const shop = orders(PARTS);
    shop.file('1.csv', '1', 'id');
    shop.file('2.csv', '2', 'id');
    await shop.land();
    await shop.deliver('3.csv', '3,C');
    expect((await shop.deliver('1.csv', '1,A')).exitCode).toBe(0);
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await shop.current()).toBe('1,A 2, 3,C');
    expect((await shop.deliver('4.csv', '4', 'id')).exitCode).toBe(6);
  });
});

describe('contract edits', () => {
  test('an edit to how values are read replays by itself', async () => {
    const shop = orders();
    for (const rows of ['1,', '1,none']) await shop.night(rows);
    shop.contract('orders', { ...COLUMNS, state: { type: 'text', das: { null_values: 'none' } } }, KEYED);
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, outcome: 'rebuilt' });
    expect(await shop.versions()).toBe('1,');
    expect((await shop.ingest()).outcome).toBe('unchanged');
  });

  test('a load that was promoted and now fails leaves the table, and names the ways on', async () => {
    const shop = orders();
    for (const rows of ['1,1', '1,x', '1,2']) await shop.night(rows);
    const narrowed = { ...COLUMNS, state: 'integer' };
    shop.contract('orders', narrowed, KEYED);
    const run = await shop.rebuild();
    expect(run.exitCode).toBe(4);
    expect(said(run)).toMatch(/load 2 was promoted before.*"x".*dead_letter.*das landing forget shop.orders --load 2/s);
    expect(await shop.versions()).toBe('1,1 1,x 1,2');

    shop.contract('orders', narrowed, { ...KEYED, on_error: 'dead_letter' });
    expect((await shop.rebuild({ dryRun: true })).exitCode).toBe(0);
    shop.contract('orders', narrowed, KEYED);
    await shop.forget({ loads: [2] });
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,1 1,2');
  });

  test("a user's view survives a rebuild, and a dropped table comes back", async () => {
    const shop = orders();
    await shop.night('1,A');
    await asUser(shop, 'CREATE VIEW das_shop.mine AS SELECT state FROM das_shop.orders__current');
    await shop.rebuild();
    expect(await shop.words('FROM das_shop.mine')).toBe('A');
    await asUser(shop, 'DROP TABLE das_shop.orders');
    await shop.ingest();
    expect(await shop.words('FROM das_shop.mine')).toBe('A');
  });

  test("a user's own table is never replaced", async () => {
    const shop = orders();
    await asUser(shop, "CREATE SCHEMA das_shop; CREATE TABLE das_shop.orders AS SELECT 'mine'");
    expect([(await shop.night('1,A')).exitCode, (await shop.rebuild()).exitCode]).toEqual([4, 4]);
    expect(await shop.words('FROM das_shop.orders')).toBe('mine');
  });

  test('a retired contract is not read, and keeps its table even through a rebuild from nothing', async () => {
    const shop = orders();
    await shop.night('1,A');
    await shop.night('x,A');
    edit(shop, 'contracts/shop/orders.odcs.yaml', 'status: active', 'status: retired');
    expect((await shop.night('1,B')).exitCode).toBe(0);
    shop.remove('das.duckdb');
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A');
  });
});

describe('runs', () => {
  test('a changed origin exits 4 until --full-refresh', async () => {
    const shop = orders();
    await shop.night('1,A');
    shop.write('moved/orders.csv', 'id,state\n1,B\n');
    edit(shop, 'contracts/shop/_source.yml', './data', './moved');
    expect(said(await shop.ingest())).toMatch(/DAS403.*--full-refresh/s);
    await shop.ingest({ fullRefresh: true });
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A 1,B');
  });

  test('a dry run counts and checks, and keeps nothing', async () => {
    const shop = orders();
    const dryRun = (rows) => {
      shop.file('orders.csv', rows);
      return shop.ingest({ dryRun: true });
    };
    expect((await dryRun('1,A')).counts.new).toBe(1);
    expect(['landing', 'das.duckdb'].map((name) => existsSync(shop.path(name)))).toEqual([false, false]);
    await shop.ingest();
    const landed = () => readdirSync(shop.path('landing'), { recursive: true }).sort();
    const before = landed();
    expect((await dryRun('1,B')).counts.changed).toBe(1);
    expect((await dryRun('x,B')).exitCode).toBe(6);
    expect(landed()).toEqual(before);
    expect(await shop.versions()).toBe('1,A');
  });

  test('loads that wait are promoted in order, past one that fails', async () => {
    const shop = orders();
    for (const rows of ['1,A', '1,B', 'x,B', '1,A']) {
      shop.file('orders.csv', rows);
      await shop.land();
    }
    expect(existsSync(shop.path('das.duckdb'))).toBe(false);
    expect(await shop.promote()).toMatchObject({ exitCode: 0, loads: [1, 2, 4] });
    expect(await shop.versions()).toBe('1,A 1,B 1,A');
  });

  test('the ledger wins over a verdict that was never written', async () => {
    const shop = orders();
    for (const rows of ['1,A', '1,B']) await shop.night(rows);
    shop.remove('landing/shop/orders/_loads/00000002/verdict-000001.json');
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A 1,B');
    expect(await das.status(shop.workspace())).toMatchObject([{ state: 'promoted', load: 2 }]);
  });

  test('a warehouse restored from an old backup catches up', async () => {
    const shop = orders();
    await shop.night('1,A');
    cpSync(shop.path('das.duckdb'), shop.path('backup'));
    await shop.night('1,B');
    renameSync(shop.path('backup'), shop.path('das.duckdb'));
    await shop.night('1,C');
    expect(await shop.versions()).toBe('1,A 1,B 1,C');
  });
});

describe('odd names', () => {
  const ALIASES = `order live surplus seniority copies t key position slice rule value reason record turns run bad later
    file_index filename _data _pos _error _raw fault nth source resource key_hash rowid`.split(/\s+/);

  test.each([
    ['keyed', ['key']],
    ['keyless', []],
  ])("a %s table named order, with columns named like the generated SQL's own", async (_, key) => {
    const shop = project();
    const columns = Object.fromEntries(ALIASES.map((name) => [name, 'integer']));
    shop.contract('order', columns, { key, on_error: 'dead_letter', filter: 't <> 0' });
    const night = (...rows) => {
      const lines = rows.map(([id, value]) => ALIASES.map((name) => (name === 'key' ? id : value)));
      shop.write('data/order.csv', [ALIASES, ...lines].join('\n'));
      return shop.ingest();
    };
    expect(said(await night([1, 1], [2, 2], [3, 3]))).toBe('');
    expect(said(await night([1, 1], [2, 5], [2, 5], [4, 'x'], [5, 0]))).toBe('');
    const current = await shop.sql(
      `SELECT DISTINCT COLUMNS('^(${ALIASES.join('|')})$') FROM das_shop.order__current ORDER BY key`,
    );
    expect(current).toEqual([ALIASES.map(() => 1), ALIASES.map((name) => (name === 'key' ? 2 : 5))]);
  });

  test.each(['#seq', '#text id', '_seq'])('a column cannot be named %s', async (name) => {
    const run = await orders(KEYED, { ...COLUMNS, [name]: 'text' }).night('1,A,x');
    expect(run.exitCode).toBe(3);
  });

  test('the fields Id and ID stay two columns', async () => {
    const shop = orders(
      { key: ['a'] },
      { a: { type: 'integer', physicalName: 'Id' }, b: { type: 'text', physicalName: 'ID' } },
    );
    await shop.night('1,A', 'Id,ID');
    await shop.night('B,1', 'ID,Id');
    expect(await shop.current()).toBe('1,B');
  });

  test('a source named das, with no prefix, in das.duckdb', async () => {
    const shop = orders();
    renameSync(shop.path('contracts/shop'), shop.path('contracts/das'));
    edit(shop, 'contracts/das/_source.yml', /\bshop\b/g, 'das');
    edit(shop, 'das.yaml', 'prefix: das', 'prefix: ""');
    expect(said(await shop.night('1,A 2,A'))).toBe('');
    await shop.night('1,B');
    await shop.rebuild();
    expect(await shop.words('SELECT id, state FROM das.das.orders__current')).toBe('1,B');
  });

  test('a workspace and files with brackets and quotes in their names', async () => {
    const shop = orders(PARTS);
    shop.file("it's [1].csv", '1,A');
    const root = join(scratchFolder(), `o'neil "g[1]" *{a,b}`);
    cpSync(shop.root, root, { recursive: true });
    const workspace = das.openWorkspace(root, {});
    expect(said(await das.ingest(workspace))).toBe('');
    expect((await das.query(workspace, 'SELECT _slice FROM das_shop.orders__current')).rows).toEqual([
      ["it's [1].csv"],
    ]);
  });
});
