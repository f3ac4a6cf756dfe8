import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { COLUMNS, orders, PARTS, SNAPSHOTS, said } from './orders.js';

const rename = (shop, from, to) => renameSync(shop.path(`data/${from}`), shop.path(`data/${to}`));
const validFrom = 'SELECT id, _deleted, _valid_from::DATE FROM das_shop.orders ORDER BY id, _load_id';

describe('parts', () => {
  test('the later name wins, in natural order, whichever comes first', async () => {
    const shop = orders(PARTS);
    await shop.deliver('10.csv', '1,new');
    expect((await shop.deliver('9.csv', '1,old 2,old')).counts).toMatchObject({ landed: 2, new: 1, changed: 0 });
    expect(await shop.versions()).toBe('1,new 2,old');
    expect((await shop.ingest()).outcome).toBe('unchanged');
  });

  test('stored A, then B and A in two files of one load, is three versions', async () => {
    const shop = orders(PARTS);
    await shop.deliver('1.csv', '1,A');
    shop.file('2.csv', '1,B');
    await shop.deliver('3.csv', '1,A');
    expect(await shop.versions()).toBe('1,A 1,B 1,A');
  });

  test('a corrected file replaces its delivery, and uncovers what it had overruled', async () => {
    const shop = orders(PARTS);
    await shop.deliver('1.csv', '1,A');
    await shop.deliver('2.csv', '1,B 2,B 3,B');
    shop.remove('data/1.csv');
    expect((await shop.deliver('2.csv', '2,C')).counts).toMatchObject({ changed: 1, deleted: 1, restored: 1 });
    expect(await shop.current()).toBe('1,A 2,C');
  });

  test('a renamed file is reported and not doubled, and archiving deletes nothing', async () => {
    const shop = orders({ ...PARTS, key: [] });
    await shop.deliver('a.csv', '1,A');
    rename(shop, 'a.csv', 'b.csv');
    expect((await shop.ingest()).notices).toEqual(['a.csv was renamed to b.csv']);
    shop.remove('data/b.csv');
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, outcome: 'unchanged' });
    expect(await shop.current()).toBe('1,A');
  });

  test('a bad part holds the resource until it is corrected or forgotten, and the help says so', async () => {
    const shop = orders(PARTS);
    shop.file('1.csv', '1,A');
    await shop.deliver('2.csv', 'x,A');
    shop.remove('data/1.csv');
    shop.remove('data/2.csv');
    expect(said(await shop.deliver('3.csv', '3,A'))).toMatch(/2.csv:2.*das landing forget shop.orders/s);
    expect((await shop.forget({ files: ['2.csv'] })).exitCode).toBe(0);
    expect(await shop.current()).toBe('1,A 3,A');
  });

  test('files that a narrower path leaves out are withdrawn', async () => {
    const shop = orders(PARTS);
    shop.file('a1.csv', '1,A');
    await shop.deliver('b1.csv', '2,B');
    shop.contract('orders', COLUMNS, { ...PARTS, spec_ref: { path: 'a*.csv' } });
    expect(await shop.ingest()).toMatchObject({ problems: [], counts: { deleted: 1 } });
  });

  test('a single file that becomes a glob keeps its history', async () => {
    const shop = orders();
    await shop.night('1,A');
    shop.contract('orders', COLUMNS, PARTS);
    await shop.deliver('orders2.csv', '2,B');
    expect(await shop.versions()).toBe('1,A 2,B');
  });

  test('a glob of parts that becomes one of snapshots holds only its last file', async () => {
    const shop = orders(PARTS);
    shop.file('1.csv', '1,A 2,A');
    await shop.deliver('2.csv', '2,B');
    shop.contract('orders', COLUMNS, SNAPSHOTS);
    await shop.ingest();
    expect(await shop.current()).toBe('2,B');
  });

  test('a name without the date of das.load_date is refused until it is renamed', async () => {
    const shop = orders({ ...PARTS, load_date: 'orders_{yyyy-MM-dd}.csv' });
    expect(said(await shop.deliver('orders_today.csv', '1,A'))).toContain('holds no date like yyyy-MM-dd');
    rename(shop, 'orders_today.csv', 'orders_2020-01-31.csv');
    expect((await shop.ingest()).exitCode).toBe(0);
    expect(await shop.words(validFrom)).toBe('1,false,2020-01-31');
  });
});

describe('snapshots', () => {
  test('each file is one night, dated by its name, and a late one never becomes current', async () => {
    const shop = orders({ ...SNAPSHOTS, load_date: '{yyyyMMdd}.csv' });
    shop.file('20200101.csv', '1,A 2,A');
    await shop.deliver('20200103.csv', '1,B');
    expect((await shop.deliver('20200102.csv', '1,late 9,late')).notices.join()).toContain('does not become current');
    expect((await shop.ingest()).outcome).toBe('unchanged');
    await shop.rebuild();
    expect(await shop.words(validFrom)).toBe(
      '1,false,2020-01-01 1,false,2020-01-03 2,false,2020-01-01 2,true,2020-01-03',
    );
  });

  test('a date column dates the versions, and its latest value the deletions', async () => {
    const shop = orders({ ...SNAPSHOTS, load_date: 'day', hash_exclude: 'day' }, { ...COLUMNS, day: 'date' });
    shop.file('1.csv', '1,A,2020-01-01 2,A,2020-01-01');
    await shop.deliver('2.csv', '1,A,2020-01-05');
    expect(await shop.words(validFrom)).toBe('1,false,2020-01-01 2,false,2020-01-01 2,true,2020-01-05');
  });

  test('forgetting the newest brings back the one before', async () => {
    const shop = orders(SNAPSHOTS);
    await shop.deliver('1.csv', '1,A');
    await shop.deliver('2.csv', '1,B');
    await shop.forget({ files: ['2.csv'] });
    await shop.ingest();
    expect(await shop.versions()).toBe('1,A');
  });

  test('a path that moves on to names which sort lower is followed', async () => {
    const shop = orders({ ...SNAPSHOTS, spec_ref: { path: 'orders_*.csv' } });
    await shop.deliver('orders_1.csv', '1,A');
    shop.contract('orders', COLUMNS, { ...SNAPSHOTS, spec_ref: { path: 'export_*.csv' } });
    await shop.deliver('export_2.csv', '1,B');
    expect(await shop.versions()).toBe('1,A 1,B');
    shop.contract('orders', COLUMNS, { ...SNAPSHOTS, spec_ref: { path: 'orders_*.csv' } });
    await shop.ingest();
    expect(await shop.current()).toBe('1,A');
  });
});

describe('forget', () => {
  test('a withdrawn part stays out until its content changes', async () => {
    const shop = orders(PARTS);
    await shop.deliver('1.csv', '1,A');
    expect((await shop.forget({ files: ['1.csv'] })).counts.deleted).toBe(1);
    expect((await shop.ingest()).outcome).toBe('unchanged');
    await shop.deliver('1.csv', '1,B');
    expect(await shop.versions()).toBe('1,A -1,A 1,B');
  });

  test('a snapshot forgotten by name takes all its deliveries along, and --full-refresh reads it again', async () => {
    const shop = orders({ ...PARTS, files: 'snapshots' });
    for (const rows of ['1,A', '1,B']) await shop.deliver('1.csv', rows);
    await shop.forget({ files: ['1.csv'] });
    await shop.ingest();
    expect(await shop.versions()).toBe('');
    await shop.ingest({ fullRefresh: true });
    expect(await shop.versions()).toBe('1,B');
  });

  test("withdrawing one part does not approve another's mass delete", async () => {
    const shop = orders(PARTS);
    shop.file('1.csv', '1,A');
    await shop.deliver('2.csv', '1,B 2,B');
    shop.file('1.csv', '');
    expect((await shop.deliver('2.csv', '')).exitCode).toBe(4);
    expect((await shop.forget({ files: ['1.csv'] })).exitCode).toBe(4);
    expect(await shop.current()).toBe('1,B 2,B');
  });

  test('a forgotten load leaves the history, also after a rebuild', async () => {
    const shop = orders();
    for (const rows of ['1,A', '1,wrong', '1,A 2,B']) await shop.night(rows);
    expect((await shop.forget({ loads: [2], dryRun: true })).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A 1,wrong 1,A 2,B');
    await shop.forget({ loads: [2] });
    expect(await shop.versions()).toBe('1,A 2,B');
    shop.remove('das.duckdb');
    await shop.rebuild();
    expect(await shop.versions()).toBe('1,A 2,B');
  });

  test('forgetting the load that corrected a bad part does not bring the bad delivery into later loads', async () => {
    const shop = orders(PARTS);
    await shop.deliver('1.csv', 'x,A');
    await shop.deliver('1.csv', '1,A');
    await shop.deliver('2.csv', '2,B');
    expect((await shop.forget({ loads: [2] })).exitCode).toBe(0);
    expect(await shop.current()).toBe('2,B');
    await shop.ingest();
    expect(await shop.current()).toBe('1,A 2,B');
  });

  test.each([2, 3])('lost load %i of 3 stops promote and rebuild until it is given up', async (lost) => {
    const shop = orders();
    for (const rows of ['1,A', '1,B', '1,C']) await shop.night(rows);
    shop.remove(`landing/shop/orders/_loads/0000000${lost}`);
    for (const run of [await shop.promote(), await shop.rebuild()]) {
      expect(run.exitCode).toBe(4);
      expect(said(run)).toContain(`das landing forget shop.orders --load ${lost}`);
    }
    expect(await shop.versions()).toBe('1,A 1,B 1,C');
    expect((await shop.forget({ loads: [lost] })).exitCode).toBe(0);
    await shop.ingest();
    expect(await shop.versions()).toBe(lost === 2 ? '1,A 1,C' : '1,A 1,B 1,C');
  });

  test('what was never landed cannot be forgotten', async () => {
    const shop = orders(PARTS);
    await shop.deliver('jan.csv', '1,A');
    await expect(shop.forget({ files: ['jam.csv'] })).rejects.toMatchObject({
      problems: [{ code: 'DAS201', help: expect.stringContaining('landed: jan.csv') }],
    });
    for (const id of [0, 2]) await expect(shop.forget({ loads: [id] })).rejects.toThrow(`has no load ${id}`);
  });
});
