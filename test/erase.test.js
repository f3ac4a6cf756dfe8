import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { runInDuckdbFile } from './support/database-files.js';
import { filesBelow, flipBit, partsBelow } from './support/durability.js';
import { child, nestedShop } from './support/nested.js';
import { holders, PEOPLE, peopleFile, peopleTable } from './support/retention.js';

const SECRET = { DAS_MASK_KEY: 'a long random text' };

test('every spelling of a key leaves every load, and nothing brings it back', async () => {
  const shop = peopleFile({}, { columns: { ...PEOPLE, age: 'integer' } });
  await shop.night(['1,a,1', '7,Zelda,30']);
  await shop.night(['1,a,1', '007,Zelda Ziegler,Zelda']);
  await shop.night(['1,b,1', ' 7.0 ,Zelda Z,31']);
  expect(holders(shop, 'Zelda')).toEqual(expect.arrayContaining(['das.duckdb', expect.stringContaining('verdict')]));
  const found = { exitCode: 0, keys: 1, loads: [1, 2, 3], landedRows: 3, versions: 2 };
  const before = filesBelow(shop.root);
  expect(await shop.erase(['7'], { dryRun: true })).toMatchObject(found);
  expect(filesBelow(shop.root)).toEqual(before);
  expect(await shop.current()).toHaveLength(2);

  expect(await shop.erase(['07', 'id=7'])).toMatchObject(found);
  expect(holders(shop, 'Zelda')).toEqual([]);
  expect(await shop.versions()).toEqual(['1 1 a', '3 1 b']);
  expect((await shop.ingest()).outcome).toBe('unchanged');
  expect(await shop.night(['1,b,1', '+7,Zelda,32', '70,c,7'])).toMatchObject({
    counts: { landed: 2, new: 1, deleted: 0, unchanged: 1 },
    notices: [expect.stringContaining('left out 1 row of erased keys')],
  });
  expect((await das.verify(shop.workspace())).exitCode).toBe(0);
  shop.remove('das.duckdb');
  expect((await shop.rebuild()).problems).toEqual([]);
  expect(await shop.versions()).toEqual(['1 1 a', '3 1 b', '4 70 c']);
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test('composite keys, several at once, in any order and with commas', async () => {
  const columns = { ...PEOPLE, day: { type: 'date', das: { format: 'dd.MM.yyyy' } } };
  const shop = peopleFile({ key: ['name', 'day'] }, { columns });
  await shop.night(['1,"Z, day",01.02.2026', '2,"Z, day",02.02.2026', '3,Y,1.2.2026', '4,X,01.02.2026']);
  const done = await shop.erase(['day=2026-02-01, name=Z, day', { name: 'Y', day: '01.02.2026' }]);
  expect(done).toMatchObject({ keys: 2, landedRows: 2, versions: 2 });
  expect(await shop.current()).toEqual(['2 Z, day', '4 X']);
  for (const key of ['X', 'name=X', 'name=X,name=Y']) await expect(shop.erase([key])).rejects.toThrow('key number 1');
});

test('a wrong request changes nothing, and repeats no value', async () => {
  const shop = peopleFile();
  await shop.night(['1,a']);
  const { problems } = await shop.erase(['1', 'Zelda']);
  expect(problems).toMatchObject([
    { code: 'DAS201', message: expect.stringContaining('key number 2, id is no integer') },
  ]);
  await expect(shop.erase([])).rejects.toThrow('name one resource');
  shop.define(PEOPLE, { key: ['name'] });
  expect((await shop.erase(['a'])).problems[0].code).toBe('DAS402');
  shop.define(PEOPLE, { key: [] });
  await expect(shop.erase(['1'])).rejects.toThrow('has no key');
  expect(filesBelow(join(shop.landing, '_erasures'))).toEqual([]);
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test('rejects go, and so does the text of records that could not be parsed', async () => {
  const shop = peopleFile({ on_error: 'dead_letter' }, { columns: { ...PEOPLE, age: 'integer' } });
  await shop.night(['1,a,old', '7,Zelda,old', '7,Zelda,3,4', '2,b,2']);
  expect(await shop.erase(['7'])).toMatchObject({ rejects: 1, versions: 0 });
  expect(holders(shop, 'Zelda')).toEqual([]);
  const open = (await das.rejects(shop.workspace())).rejects;
  expect(open.map(({ key }) => key)).toEqual(['id=1', null]);
  expect((await das.status(shop.workspace()))[0].openRejects).toBe(2);
  await shop.rebuild();
  expect((await das.rejects(shop.workspace())).rejects).toEqual(open);
});

test.each([
  ['name', { born: '1990-02-01' }, { aliases: ['born'] }],
  ['format', { id: '01.02.1990' }, { format: ['yyyy-MM-dd', 'dd.MM.yyyy'] }],
])('a row whose key has an unknown %s is reported, and goes once the contract reads it', async (_, key, reading) => {
  const shop = peopleFile({ spec_ref: { path: 'people.jsonl' }, on_error: 'dead_letter' });
  const define = (own) => shop.define({ id: { type: 'date', das: own }, name: 'varchar' });
  define({});
  const records = [
    { id: '2000-01-01', name: 'a' },
    { ...key, name: 'Zelda' },
  ];
  shop.write('data/people.jsonl', records.map((record) => JSON.stringify(record)).join('\n'));
  await shop.ingest();
  const { keylessRows, notices } = await shop.erase(['1990-02-01']);
  expect([keylessRows, notices[0]]).toEqual([1, expect.stringContaining('cannot be read in 1 landed row (load 1)')]);
  expect(holders(shop, 'Zelda')).toEqual([expect.stringContaining('.jsonl.gz')]);
  await shop.rebuild();
  define(reading);
  expect((await shop.promote()).problems).toEqual([]);
  expect(await shop.current()).toEqual(['2000-01-01 a']);
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test("child tables lose the key's rows, and a field named _pos misleads nothing", async () => {
  const shop = nestedShop({ tags: child('tags', 'varchar') });
  await shop.night([
    { id: 1, _pos: 2, tags: ['a'] },
    { id: '7', _pos: 1, tags: ['Zelda', 'b'] },
  ]);
  const { resources } = await das.erase(shop.workspace(), 'shop.orders', { keys: ['7'] });
  expect(resources[0]).toMatchObject({ versions: 1, childVersions: 2 });
  expect(holders(shop, 'Zelda')).toEqual([]);
  await shop.rebuild();
  expect(await shop.rows('tags', 'orders_id')).toEqual(['1']);
});

test('a broken line of JSON leaves none of its text', async () => {
  const shop = nestedShop({ name: 'varchar' }, { on_error: 'dead_letter' });
  await shop.night([{ id: 1, name: 'a' }, '{"id":7,"name":Zelda}', '"Zelda"']);
  expect(holders(shop, 'Zelda')).not.toEqual([]);
  await das.erase(shop.workspace(), 'shop.orders', { keys: ['7'] });
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test("the file is written anew with users' own objects and its permissions", async () => {
  const shop = peopleFile();
  await shop.night(['1,a', '7,Zelda']);
  await runInDuckdbFile(
    shop.path('das.duckdb'),
    `CREATE SCHEMA mine; CREATE TYPE mood AS ENUM ('ok'); CREATE SEQUENCE counter; CREATE MACRO twice(n) AS 2 * n;
    CREATE TABLE mine.z (n INTEGER PRIMARY KEY DEFAULT nextval('counter'), m mood); CREATE TABLE mine.a (n INTEGER REFERENCES mine.z (n));
    INSERT INTO mine.z (m) VALUES ('ok'); INSERT INTO mine.a VALUES (1); CREATE INDEX by_n ON mine.a (n); COMMENT ON TABLE mine.a IS 'kept';
    CREATE VIEW mine.names AS SELECT name, twice(id) FROM das.das_shop.people__current;
    CREATE TABLE gone (n INTEGER); CREATE VIEW dangling AS FROM gone; DROP TABLE gone`,
  );
  chmodSync(shop.path('das.duckdb'), 0o640);
  expect((await shop.erase(['7'])).problems).toEqual([]);
  expect(holders(shop, 'Zelda')).toEqual([]);
  expect(await shop.sql('FROM mine.names, mine.a, mine.z')).toEqual([['a', 2, 1, 1, 'ok']]);
  expect(await shop.sql("SELECT comment FROM duckdb_tables() WHERE table_name = 'a'")).toEqual([['kept']]);
  await runInDuckdbFile(shop.path('das.duckdb'), "INSERT INTO mine.z (m) VALUES ('ok')");
  expect(statSync(shop.path('das.duckdb')).mode & 0o777).toBe(0o640);
});

test('a database from before the erasure has it at the next promote', async () => {
  const shop = peopleFile();
  await shop.night(['1,a', '7,Zelda']);
  const backup = readFileSync(shop.path('das.duckdb'));
  await shop.erase(['7']);
  shop.write('das.duckdb', backup);
  await shop.promote();
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test('sweeps, bounds and watermarks do not hold the key, now or later', async () => {
  const KEY = '987654321';
  const shop = await peopleTable({ cursor: 'id', lookback: 0, slices: { rows: 1 } });
  await shop.night(`INSERT INTO people VALUES (1, 'a', 0), (2, 'b', 0), (${KEY}, 'Zelda', 0)`);
  await shop.ingest();
  expect(holders(shop, KEY)).toEqual(expect.arrayContaining([expect.stringContaining('plan.json')]));
  await shop.erase([KEY]);
  expect(holders(shop, KEY)).toEqual([]);
  expect((await shop.ingest()).counts).toMatchObject({ landed: 2, unchanged: 2 });
  await shop.night("INSERT INTO people VALUES (999999999, 'c', 0)");
  const swept = await shop.night('DELETE FROM people WHERE id = 2');
  expect(swept).toMatchObject({ loads: [5], counts: { landed: 1, deleted: 1 }, notices: [] });
  expect(holders(shop, KEY)).toEqual([]);
});

test('a table that only repeats itself is counted right', async () => {
  const shop = await peopleTable({});
  await shop.night("INSERT INTO people VALUES (1, 'a', 0), (7, 'Zelda', 0)");
  await shop.erase(['7']);
  expect((await shop.ingest()).counts).toMatchObject({ landed: 1, unchanged: 1 });
});

test('erasing most rows is no mass delete, and the guard still holds', async () => {
  const shop = peopleFile();
  const ids = Array.from({ length: 300 }, (_, id) => String(id));
  await shop.night(ids.map((id) => `${id},a`));
  await shop.erase(ids.slice(2));
  expect((await shop.night(ids.map((id) => `${id},b`))).counts).toMatchObject({ landed: 2, changed: 2, deleted: 0 });
  expect((await shop.night(['5,c'])).problems[0].message).toContain('would delete all 2 rows');
});

test('the key stays out after the contract or the source renames and retypes it', async () => {
  const shop = peopleFile();
  await shop.night(['1,a', '7,Zelda']);
  await shop.erase(['7']);
  const refused = await shop.night(['1,a', '7,Zelda'], 'people.csv', 'number,name');
  expect(refused.problems[0].message).toContain('by which erased keys are known');
  const code = { type: 'varchar', physicalName: 'number', das: { aliases: ['id'] } };
  shop.define({ code, name: 'varchar' }, { key: ['code'] });
  await shop.rebuild();
  expect((await shop.ingest()).counts).toMatchObject({ landed: 1, unchanged: 1 });
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test("a key that is pointed at another field lets no erased row back, and keeps no one else's out", async () => {
  const shop = peopleFile({}, { header: 'id,name,successor' });
  await shop.night(['1,a,7', '7,Zelda,20']);
  await shop.erase(['7']);
  shop.define({ id: { type: 'integer', physicalName: 'successor' }, name: 'varchar' });
  expect((await shop.ingest({ fullRefresh: true })).problems).toEqual([]);
  expect(await shop.current()).toEqual(['7 a']);
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test('a key that moves inside its field is refused, as the erased ones would go unrecognised', async () => {
  const shop = peopleFile({ spec_ref: { path: 'people.jsonl' } });
  const define = (path) => shop.define({ id: { type: 'integer', das: { path } }, name: 'varchar' });
  define('head.id');
  shop.write('data/people.jsonl', '{"head":{"id":7},"name":"Zelda"}');
  await shop.erase(['7']);
  define('head.number');
  shop.write('data/people.jsonl', '{"head":{"number":7},"name":"Zelda"}');
  expect((await shop.ingest()).problems[0].message).toContain('under its new das.path');
  expect(holders(shop, 'Zelda')).toEqual([]);
});

test('a mistyped key among right ones is named by its number', async () => {
  const shop = peopleFile({}, { env: { ...SECRET } });
  await shop.night(['1,a', '2,b', '3,pruned']);
  await shop.night(['1,a', '2,b']);
  await shop.prune();
  shop.deliver(['1,a', '2,b', '4,waiting']);
  await shop.land();
  for (const dryRun of [true, false]) {
    expect(await shop.erase(['2', '22', '3', '4', '02'], { dryRun })).toMatchObject({
      unknownKeys: [2],
      notices: ['no row has key number 2'],
    });
  }
});

test('a masked key is given in the clear, and its digests need the secret', async () => {
  const env = { ...SECRET };
  const shop = peopleFile({}, { columns: { id: 'varchar', name: 'varchar' }, env });
  await shop.night(['a@example.org,a', 'z@example.org,Zelda']);
  shop.define({ id: { type: 'varchar', das: { mask: true } }, name: 'varchar' });
  await shop.ingest({ allowMassDelete: true });
  expect(await shop.erase(['z@example.org'])).toMatchObject({ landedRows: 2, versions: 3, notices: [] });
  shop.define();
  expect((await shop.ingest({ allowMassDelete: true })).counts.landed).toBe(1);
  expect([...holders(shop, 'Zelda'), ...holders(shop, 'z@example'), ...holders(shop, SECRET.DAS_MASK_KEY)]).toEqual([]);
  env.DAS_MASK_KEY = 'another';
  expect((await shop.night(['z@example.org,Zelda'])).problems[0].message).toContain('DAS_MASK_KEY, which has changed');
});

test('a mask that would hide an erased key from the sieve is refused', async () => {
  const env = {};
  const shop = peopleFile({}, { columns: { id: 'varchar', name: 'varchar' }, env });
  await shop.night(['a,a', 'z,Zelda']);
  expect((await shop.erase(['z'])).notices).toEqual([expect.stringContaining('test a guess')]);
  Object.assign(env, SECRET);
  shop.define({ id: { type: 'varchar', das: { mask: true } }, name: 'varchar' });
  expect((await shop.ingest()).exitCode).toBe(4);
  await shop.erase(['z']);
  shop.remove('landing/shop/people/_erasures/000001.json');
  expect((await shop.ingest({ allowMassDelete: true })).counts.landed).toBe(1);
});

test('a load that cannot be searched is refused until it is given up', async () => {
  const shop = peopleFile();
  await shop.night(['1,a', '7,Zelda']);
  await shop.night(['7,Zelda'], 'people.csv', 'number,name');
  await shop.night(['1,b', '7,Zelda']);
  flipBit(join(shop.landing, partsBelow(shop.landing)[0]));
  expect((await shop.erase(['7'])).problems[0].message).toContain('load 1 cannot be searched');
  await das.forget(shop.workspace(), 'shop.people', { loads: [1] });
  expect((await shop.erase(['7'])).exitCode).toBe(0);
  expect(holders(shop, 'Zelda')).toEqual([]);
  expect(await shop.versions()).toEqual(['3 1 b']);
});

test("an unfinished load, a file of nothing else, and a pruned load's versions", async () => {
  const shop = peopleFile({ spec_ref: { path: 'people_*.csv' } });
  await shop.night(['7,Zelda'], 'people_1.csv');
  shop.deliver(['7,Zelda Z', '1,a'], 'people_2.csv');
  shop.deliver(['2,b'], 'people_3.csv');
  await shop.land();
  for (const record of ['manifest', 'slice-000001']) shop.remove(`landing/shop/people/_loads/00000002/${record}.json`);
  await shop.erase(['7']);
  expect(holders(shop, 'Zelda')).toEqual([]);
  await shop.ingest();
  await shop.rebuild();
  expect(await shop.current()).toEqual(['1 a', '2 b']);

  const pruned = peopleFile();
  for (const lines of [['1,a', '7,Zelda'], ['1,b']]) await pruned.night(lines);
  await pruned.prune();
  expect(await pruned.erase(['7'])).toMatchObject({ landedRows: 0, versions: 2 });
  await pruned.rebuild();
  expect(await pruned.versions()).toEqual(['1 1 a', '2 1 b']);
});
