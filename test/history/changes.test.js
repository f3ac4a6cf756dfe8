import { describe, expect, test } from 'vitest';
import { COLUMNS, KEYED, orders, PARTS, said } from './orders.js';

const STAMPED = { ...COLUMNS, stamp: 'integer' };
const BY_CURSOR = { ...KEYED, cursor: 'stamp' };
const many = (count) => Array.from({ length: count }, (_, id) => `${id},A`).join(' ');

describe('changes', () => {
  test('stored A, then B and A in one batch, is three versions, and reading them again adds none', async () => {
    const shop = orders(BY_CURSOR, STAMPED);
    shop.contract('orders', STAMPED, { ...BY_CURSOR, hash_exclude: ['stamp'] });
    await shop.night('1,A,1');
    expect((await shop.night('1,A,3 1,B,2')).counts).toMatchObject({ changed: 2, duplicate: 0 });
    expect(await shop.versions()).toBe('1,A 1,B 1,A');
    expect((await shop.night('1,A,1 1,B,2 1,A,3')).counts).toMatchObject({ changed: 0, unchanged: 1, duplicate: 2 });
  });

  test('each version is valid until the next, and a restored key is current again', async () => {
    const shop = orders();
    await shop.night('1,A 2,A');
    await shop.night('2,A');
    expect((await shop.night('1,A 2,A')).counts).toMatchObject({ new: 1, unchanged: 1 });
    expect(await shop.versions()).toBe('1,A -1,A 1,A 2,A');
    const spans = await shop.sql(
      'SELECT _valid_from, _valid_to FROM das_shop.orders__history WHERE id = 1 ORDER BY _load_id',
    );
    expect(spans.map(([, to]) => to)).toEqual([spans[1][0], spans[2][0], null]);
  });

  test('a column in das.hash_exclude makes no version by itself', async () => {
    const shop = orders({ ...KEYED, hash_exclude: ['stamp'] }, STAMPED);
    await shop.night('1,A,1 2,A,1');
    expect((await shop.night('1,A,2 2,B,2')).counts).toMatchObject({ changed: 1, unchanged: 1 });
    expect(await shop.current()).toBe('1,A,1 2,B,2');
  });

  test('a key column cannot be left out of the hash', async () => {
    expect((await orders({ ...KEYED, hash_exclude: ['id'] }).night('1,A')).exitCode).toBe(3);
  });

  test('without a key, true duplicates stay and the rows follow the source', async () => {
    const shop = orders({});
    await shop.night('1,A 1,A 2,B');
    expect((await shop.night('2,B 1,A 1,A')).counts).toMatchObject({ new: 0, unchanged: 3 });
    expect((await shop.night('1,A 2,B 2,B')).counts).toMatchObject({ new: 1, deleted: 1 });
    expect(await shop.current()).toBe('1,A 2,B 2,B');
  });

  test('das.filter counts the rows it drops, and a row that stops matching is deleted', async () => {
    const shop = orders({ ...KEYED, filter: "state <> 'test' -- not real orders" });
    expect((await shop.night('1,A 2,test 3,A 4,')).counts).toMatchObject({ landed: 4, new: 2, filtered: 2 });
    expect((await shop.night('1,A 3,test x,test')).counts).toMatchObject({ deleted: 1, filtered: 2 });
    expect(await shop.current()).toBe('1,A');
  });

  test('a filter that cannot be run is a fault of the contract', async () => {
    const run = await orders({ ...KEYED, filter: 'staet = 1' }).night('1,A');
    expect(run.exitCode).toBe(3);
    expect(said(run)).toMatch(/das.filter.*staet/);
  });

  test('das.load_date takes _valid_from from a column, and else from the extraction', async () => {
    const shop = orders({ ...KEYED, load_date: 'day' }, { ...COLUMNS, day: 'date' });
    await shop.night('1,A,2020-01-31 2,A,');
    expect(await shop.current("id, if(_valid_from = _extracted_at, 'extraction', _valid_from::DATE::VARCHAR)")).toBe(
      '1,2020-01-31 2,extraction',
    );
  });
});

describe('a key twice in one file', () => {
  test('identical rows are duplicates', async () => {
    const shop = orders();
    expect((await shop.night('1,A 1,A 2,B')).counts).toMatchObject({ landed: 3, new: 2, duplicate: 1, unchanged: 0 });
    expect(await shop.versions()).toBe('1,A 2,B');
  });

  test.each([
    ['different rows', KEYED, '1,A,1 1,B,2', /orders.csv:2 +id=1 +another row has the same key/],
    ['a tie in the cursor', BY_CURSOR, '1,A,1 1,B,1', /stamp does not say which is later/],
    ['a NULL cursor', BY_CURSOR, '1,A,1 1,B,', /stamp does not say which is later/],
    ['a NULL key', KEYED, '1,A,1 ,B,2', /orders.csv:3 +id/],
  ])('%s break the contract', async (_, options, rows, message) => {
    const shop = orders(options, STAMPED);
    const run = await shop.night(rows);
    expect(run.exitCode).toBe(6);
    expect(said(run)).toMatch(message);
    expect(await shop.versions()).toBe('');
  });

  test('the parts of a composite key do not run together', async () => {
    const shop = orders({ key: ['a', 'b'] }, { a: 'text', b: 'text', state: 'text' });
    await shop.night('1,23,A 12,3,A 1,3,A');
    expect((await shop.night('1,23,B 12,3,A')).counts).toMatchObject({ changed: 1, unchanged: 1, deleted: 1 });
  });
});

describe('deletes', () => {
  test('a file with only its header deletes nothing until that is approved, and a rebuild remembers', async () => {
    const shop = orders();
    await shop.night('1,A 2,B');
    const run = await shop.night('');
    expect(run.exitCode).toBe(4);
    expect(said(run)).toMatch(/would delete all 2 rows.*--allow-mass-delete/s);
    expect((await shop.ingest()).exitCode).toBe(4);
    expect(await shop.current()).toBe('1,A 2,B');

    expect((await shop.promote({ allowMassDelete: true })).counts.deleted).toBe(2);
    shop.remove('das.duckdb');
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A -1,A 2,B -2,B');
  });

  test.each([
    [101, 1, 0],
    [202, 101, 0],
    [201, 100, 4],
  ])('from %i rows to %i exits %i', async (before, after, exitCode) => {
    const shop = orders();
    await shop.night(many(before));
    expect((await shop.night(many(after))).exitCode).toBe(exitCode);
  });

  test('an approval does not reach back to an empty night that was made good', async () => {
    const shop = orders();
    await shop.night('1,A');
    await shop.night('');
    shop.file('orders.csv', '1,A 2,B');
    expect((await shop.ingest({ allowMassDelete: true })).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1,A 2,B');
  });

  test('das.deletes: ignore keeps what is gone', async () => {
    const shop = orders({ ...KEYED, deletes: 'ignore' });
    await shop.night('1,A 2,B');
    await shop.night('3,C');
    expect((await shop.night('')).exitCode).toBe(0);
    expect(await shop.current()).toBe('1,A 2,B 3,C');
  });
});

describe('violations', () => {
  test('a bad row is named, nothing is promoted, and the repaired source sets the load aside', async () => {
    const shop = orders();
    await shop.night('1,A');
    const run = await shop.night('1,B 2.5,B');
    expect(run.exitCode).toBe(6);
    expect(said(run)).toMatch(/shop.orders: 1 of 2 rows.*orders.csv:3 +id +"2.5" is not an integer/s);
    expect((await shop.ingest()).exitCode).toBe(6);
    expect((await shop.night('1,C')).notices.join()).toContain('load 2 is set aside');

    shop.contract('orders', { ...COLUMNS, id: 'decimal(9,1)' }, KEYED);
    expect((await shop.rebuild()).exitCode).toBe(0);
    expect(await shop.versions()).toBe('1.0,A 1.0,C');
  });

  test('a corrected contract promotes the failed load, with no source', async () => {
    const shop = orders(KEYED, STAMPED);
    expect((await shop.night('1,A,n/a')).exitCode).toBe(6);
    shop.remove('data');
    shop.contract('orders', { ...COLUMNS, stamp: { type: 'integer', das: { null_values: ['n/a'] } } }, KEYED);
    expect((await shop.promote()).counts.new).toBe(1);
  });

  test('one failing resource does not stop the others, and the lowest exit code wins', async () => {
    const shop = orders();
    for (const table of ['a', 'z']) {
      shop.contract(table, COLUMNS, KEYED);
      shop.file(`${table}.csv`, '1,A');
    }
    await shop.night('1,A');
    shop.file('a.csv', 'x,A');
    shop.file('z.csv', '1,B');
    const run = await shop.night('');
    expect(run.exitCode).toBe(4);
    expect(run.resources.map(({ outcome }) => outcome)).toEqual(['failed', 'failed', 'promoted']);
  });
});

describe('dead letters', () => {
  const DEAD_LETTER = { ...KEYED, on_error: 'dead_letter' };

  test('a rejected row keeps its key alive, and is reported until a later row resolves it', async () => {
    const shop = orders(DEAD_LETTER, STAMPED);
    await shop.night('1,A,1 2,A,1 3,A,1');
    expect(await shop.night('1,B,x 2,B,2')).toMatchObject({ exitCode: 0, counts: { rejected: 1, deleted: 1 } });
    expect(await shop.current()).toBe('1,A,1 2,B,2');
    expect(await shop.rejects()).toMatchObject([{ load: 2, position: 2, key: 'id=1', column: 'stamp', value: 'x' }]);
    expect(await shop.ingest()).toMatchObject({ outcome: 'unchanged', openRejects: 1 });
    expect((await shop.night('1,B,2 2,B,2')).openRejects).toBe(0);
    expect(await shop.rejects({ all: true })).toMatchObject([{ resolvedBy: 3 }]);
  });

  test('a contract edit resolves a reject', async () => {
    const shop = orders(DEAD_LETTER, STAMPED);
    await shop.night('1,A,x');
    shop.contract('orders', { ...COLUMNS, stamp: { type: 'integer', das: { null_values: 'x' } } }, DEAD_LETTER);
    expect((await shop.ingest()).openRejects).toBe(0);
    expect(await shop.current()).toBe('1,A,');
  });

  test("an unreadable key suspends its load's deletes", async () => {
    const shop = orders(DEAD_LETTER);
    await shop.night('1,A 2,A');
    expect((await shop.night('1,A two,A')).notices.join()).toContain('deleted nothing');
    expect(await shop.current()).toBe('1,A 2,A');
    expect((await shop.night('1,A')).counts.deleted).toBe(1);
  });

  test('but not those of later loads', async () => {
    const shop = orders({ ...PARTS, ...DEAD_LETTER });
    await shop.deliver('1.csv', '1,A two,A');
    await shop.deliver('2.csv', '3,A');
    await shop.forget({ files: ['2.csv'] });
    expect(await shop.current()).toBe('1,A');
  });

  test('more than das.max_errors fails the load, until the limit is raised', async () => {
    const shop = orders({ ...DEAD_LETTER, max_errors: 1 });
    expect(said(await shop.night('1,A x,A y,A'))).toContain('more than das.max_errors (1)');
    shop.contract('orders', COLUMNS, { ...DEAD_LETTER, max_errors: 2 });
    expect(await shop.promote()).toMatchObject({ exitCode: 0, openRejects: 2 });
  });

  test('a row with too many fields is a reject like any other', async () => {
    const shop = orders(DEAD_LETTER);
    await shop.night('1,A 2,A');
    expect((await shop.night('1,B 2,A,extra')).counts).toMatchObject({ changed: 1, rejected: 1, deleted: 0 });
    expect(await shop.rejects()).toMatchObject([{ position: 3 }]);
  });
});
