import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import * as das from '../src/index.ts';
import { runInDuckdbFile } from './support/database-files.js';
import { filesBelow, flipBit, partsBelow } from './support/durability.js';
import { array, child, nestedShop, object } from './support/nested.js';
import { PEOPLE, peopleFile, peopleTable } from './support/retention.js';

afterEach(() => vi.useRealTimers());

const onDay = (day) => vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2026, 0, day) });
const loadsWithParts = ({ landing }) => [
  ...new Set(partsBelow(landing).map((name) => Number(/(\d{8})-/.exec(name)[1]))),
];

const HISTORY = ['1 1 a', '1 2 b', '2 1 aa', '3 2 b deleted', '3 3 c'];

async function threeNights(options) {
  const shop = peopleFile(options, { header: 'id,name,town' });
  for (const lines of [
    ['1,a,x', '2,b,y'],
    ['1,aa,x', '2,b,y'],
    ['1,aa,x', '3,c,z'],
  ])
    await shop.night(lines);
  return shop;
}

test('parts older than --keep go, and every record stays', async () => {
  const shop = peopleFile();
  for (const day of [1, 2, 3, 4]) {
    onDay(day);
    await shop.night([`1,day${day}`]);
  }
  onDay(5);
  const before = filesBelow(shop.landing);
  const rehearsed = await shop.prune('2d', { dryRun: true });
  expect(filesBelow(shop.landing)).toEqual(before);
  const done = await shop.prune('2d');
  expect(done).toMatchObject({ exitCode: 0, loads: [1, 2], parts: 2, bytes: rehearsed.bytes });
  expect(done.bytes).toBeGreaterThan(0);
  expect(loadsWithParts(shop)).toEqual([3, 4]);
  expect(filesBelow(shop.landing)).toEqual(expect.arrayContaining(before.filter((name) => name.startsWith('_loads'))));
  expect((await shop.prune('1h')).loads).toEqual([3]);
  expect((await shop.ingest()).outcome).toBe('unchanged');
  expect((await shop.night(['1,day5'])).counts.changed).toBe(1);
  expect((await das.verify(shop.workspace())).exitCode).toBe(0);
});

test.for([undefined, '90', 'soon', '-1d'])('a time of %s is refused', async (keep) => {
  await expect(das.prune(peopleFile().workspace(), { keep })).rejects.toMatchObject({ problems: [{ code: 'DAS201' }] });
});

test('landing.keep applies after each ingest, but not after a failed one', async () => {
  const shop = await threeNights();
  shop.write('das.yaml', shop.read('das.yaml').replace(/^landing:\n/m, 'landing:\n  keep: 0d\n'));
  expect((await shop.night(['x,bad,x'])).exitCode).toBe(6);
  expect(loadsWithParts(shop)).toEqual([1, 2, 3, 4]);
  expect((await shop.night(['1,good,x', '3,c,z'])).notices).toContain('pruned 4 loads older than 0d');
  expect(loadsWithParts(shop)).toEqual([5]);
});

test('a load that failed, waits, has rejects or is damaged takes no place', async () => {
  const shop = peopleFile({ on_error: 'dead_letter', max_errors: 1 }, { columns: { ...PEOPLE, age: 'integer' } });
  await shop.night(['1,a,1', '2,b,2']);
  await shop.night(['1,a,1', '2,b,old']);
  await shop.night(['1,a,old', '2,b,old']);
  shop.deliver(['1,a,1', '2,b,3']);
  await shop.land();
  expect(await shop.prune()).toMatchObject({ loads: [], notices: [expect.stringContaining('free of rejects')] });
  await shop.promote();
  flipBit(join(shop.landing, partsBelow(shop.landing).at(-1)));
  expect((await shop.prune()).problems[0].code).toBe('DAS504');
  expect(loadsWithParts(shop)).toEqual([1, 2, 3, 4]);
});

test('old loads stay where their rows are still current', async () => {
  const parts = peopleFile({ spec_ref: { path: 'people_*.csv' } });
  for (const id of [1, 2]) await parts.night([`${id},a`], `people_${id}.csv`);
  expect(await parts.prune()).toMatchObject({ parts: 0, notices: [expect.stringContaining('glob')] });
  const ignoring = await threeNights({ deletes: 'ignore' });
  expect(await ignoring.prune()).toMatchObject({ parts: 0, notices: [expect.stringContaining('das.deletes')] });
});

test("a cursor's loads go only together with all up to the next complete one", async () => {
  const shop = await peopleTable({ cursor: 'rev', lookback: 0 });
  for (const day of [1, 2, 3, 4, 5]) {
    onDay(day);
    await shop.night(`INSERT INTO people VALUES (${day}, 'p', ${day})`, { fullRefresh: day === 4 });
  }
  expect((await shop.prune('3d')).loads).toEqual([]);
  expect((await shop.prune('0d')).loads).toEqual([1, 2, 3]);
  expect((await shop.night('DELETE FROM people WHERE id = 2')).counts).toMatchObject({ landed: 1, deleted: 1 });
  shop.remove('das.duckdb');
  await shop.rebuild({ allowHistoryLoss: true });
  expect(await shop.current()).toEqual(['1 p', '3 p', '4 p', '5 p']);
});

test('a prune that was cut off is finished by the next', async () => {
  const shop = await threeNights();
  const path = join(shop.landing, partsBelow(shop.landing)[0]);
  const content = readFileSync(path);
  await shop.prune();
  writeFileSync(path, content);
  expect(await shop.prune('90d')).toMatchObject({ loads: [1], parts: 1 });
  expect(loadsWithParts(shop)).toEqual([3]);
});

test('a rebuild and compatible edits keep the versions of pruned loads', async () => {
  const shop = await threeNights();
  const all = () => shop.sql('SELECT * FROM das_shop.people, _das.loads ORDER BY ALL');
  const before = await all();
  await shop.prune();
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect(await all()).toEqual(before);

  shop.define({ id: 'bigint', name: 'varchar', town: 'varchar' });
  expect((await shop.promote()).exitCode).toBe(0);
  expect(await shop.versions()).toEqual([...HISTORY, '3 1 aa'].sort());
  expect(await shop.sql('SELECT town FROM das_shop.people__current ORDER BY id')).toEqual([['x'], ['z']]);
});

test('carried values are what the wider type would have read', async () => {
  const columns = (float, more) => ({ rate: float, rates: array(object({ rate: float, ...more })) });
  const shop = nestedShop(columns('float'));
  for (const id of [2, 3]) await shop.night([{ id: 1, rate: 0.1, rates: [{ rate: 0.3 }, null] }, { id }]);
  await das.prune(shop.workspace(), { keep: '0d' });
  shop.define(columns('double', { note: 'varchar' }));
  expect((await shop.promote()).problems).toEqual([]);
  expect(await shop.sql('SELECT rate, rates FROM das_shop.orders WHERE id = 1')).toEqual([
    [0.1, [{ rate: 0.3, note: null }, null]],
  ]);
});

test('carried versions get the hash of a new das.hash_exclude', async () => {
  const shop = await threeNights();
  await shop.prune();
  shop.define(PEOPLE, { hash_exclude: ['name'] });
  await shop.promote();
  expect(await shop.versions()).toEqual(HISTORY);
});

test('a rebuild puts right a current row that was edited, though a pruned load made it', async () => {
  const shop = await threeNights();
  await shop.prune();
  await runInDuckdbFile(shop.path('das.duckdb'), "UPDATE das_shop.people SET name = 'slip' WHERE name = 'aa'");
  await shop.rebuild();
  expect(await shop.current()).toEqual(['1 aa', '3 c']);
});

test('a new column is filled from a load that only repeated a pruned one', async () => {
  const shop = await peopleTable({}, PEOPLE);
  await shop.night("INSERT INTO people VALUES (1, 'a', 5)");
  await shop.ingest();
  await shop.prune();
  shop.define({ ...PEOPLE, rev: 'integer' });
  await shop.promote();
  expect(await shop.sql('SELECT rev FROM das_shop.people__current')).toEqual([[5]]);
});

test('child tables are carried over, and a new one is filled', async () => {
  const shop = nestedShop({ tags: child('tags', 'varchar') });
  for (const tags of [['a'], ['b'], ['b', 'c']])
    await shop.night([
      { id: 1, tags, marks: [4] },
      { id: 2, marks: [5] },
    ]);
  const before = await shop.sql('FROM das_shop.tags ORDER BY ALL');
  await das.prune(shop.workspace(), { keep: '0d' });
  shop.define({ tags: child('tags', 'varchar'), marks: child('marks', 'integer') });
  expect((await shop.promote()).problems).toEqual([]);
  expect(await shop.sql('FROM das_shop.tags ORDER BY ALL')).toEqual(before);
  expect(await shop.rows('marks__current', 'orders_id')).toEqual(['1', '2']);
});

test('a breaking edit exits 4 until the loss is allowed', async () => {
  const shop = await threeNights();
  await shop.prune();
  shop.define({ id: 'varchar', name: 'varchar' });
  const [problem] = (await shop.rebuild()).problems;
  expect(problem).toMatchObject({ code: 'DAS404', details: ['id was integer, and is now varchar'] });
  expect(await shop.versions()).toEqual(HISTORY);
  await shop.rebuild({ allowHistoryLoss: true });
  expect(await shop.versions()).toEqual(['3 1 aa', '3 3 c']);
  expect((await shop.rebuild()).exitCode).toBe(0);
  expect((await shop.night(['1,aa,x', '3,cc,z'])).counts.changed).toBe(1);
});

test.each([
  ['other values', ['1,a,11', '2,b,12'], ['3 11 a', '3 12 b']],
  ['the same values in other rows', ['1,a,2', '2,b,1'], ['3 1 b', '3 2 a']],
])('a key that is pointed at a field with %s exits 4 until the loss is allowed', async (_, lines, versions) => {
  const shop = peopleFile({}, { header: 'id,name,successor' });
  for (const night of [[lines[0]], lines, lines.toReversed()]) await shop.night(night);
  await shop.prune();
  shop.define({ id: { type: 'integer', physicalName: 'successor' }, name: 'varchar' });
  expect((await shop.promote()).problems).toMatchObject([
    { code: 'DAS404', details: ['the key (id) reads other values than the table holds'] },
  ]);
  expect(await shop.versions()).toEqual(['1 1 a', '2 2 b']);
  await shop.rebuild({ allowHistoryLoss: true });
  expect(await shop.versions()).toEqual(versions);
});

test("a key's new name, another filter and another column's field keep the history", async () => {
  const shop = await threeNights({ filter: 'id < 3' });
  await shop.prune();
  const id = { type: 'bigint', physicalName: 'number', das: { aliases: ['id'] } };
  shop.define({ id, name: { type: 'varchar', physicalName: 'town' } }, { filter: 'id > 1' });
  expect((await shop.promote()).problems).toEqual([]);
  expect(await shop.versions()).toEqual([...HISTORY.slice(0, 3), '3 1 aa deleted', '3 2 b deleted', '3 3 z']);
});

test('with the database gone or old, every replay exits 4 until the loss is allowed', async () => {
  const shop = peopleFile();
  await shop.night(['1,a']);
  const backup = readFileSync(shop.path('das.duckdb'));
  for (const name of ['b', 'c']) await shop.night([`1,${name}`]);
  await shop.prune();
  shop.remove('das.duckdb');
  for (const run of [shop.ingest, shop.rebuild]) expect((await run()).exitCode).toBe(4);
  shop.write('das.duckdb', backup);
  expect((await shop.promote()).problems[0].message).toContain('1 pruned load, up to load 2');
  await shop.promote({ allowHistoryLoss: true });
  expect(await shop.versions()).toEqual(['1 1 a', '3 1 c']);
  expect((await shop.night(['1,d'])).exitCode).toBe(0);
});

test('a file that only a pruned load held lands again', async () => {
  const shop = peopleFile();
  for (const name of 'ab') await shop.night([`1,${name}`]);
  await shop.prune();
  await das.forget(shop.workspace(), 'shop.people', { loads: [2] });
  expect(await shop.night(['1,a'])).toMatchObject({ loads: [3], counts: { unchanged: 1 } });
});

test('a later load can be forgotten, and a pruned one only with the loss allowed', async () => {
  const shop = await threeNights();
  await shop.prune();
  await shop.night(['1,slip,x', '3,c,z']);
  const forget = (load, options) => das.forget(shop.workspace(), 'shop.people', { loads: [load], ...options });
  await forget(4);
  expect(await shop.versions()).toEqual(HISTORY);
  await expect(forget(1)).rejects.toMatchObject({ problems: [{ code: 'DAS404' }] });
  await forget(1, { allowHistoryLoss: true });
  expect(await shop.versions()).toEqual(['3 1 aa', '3 3 c']);
});
