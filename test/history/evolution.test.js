import { describe, expect, test } from 'vitest';
import { parseType } from '../../src/model/column-type.ts';
import { widens } from '../../src/model/evolution.ts';
import { asUser, COLUMNS, KEYED, orders, said } from './orders.js';

const FILE = 'contracts/shop/orders.odcs.yaml';
const setVersion = (shop, version) =>
  shop.write(FILE, shop.read(FILE).replace('version: 1.0.0', `version: ${version}`));

describe('a compatible edit', () => {
  test('fills a new column in every version, with the source gone', async () => {
    const shop = orders();
    for (const rows of ['1,A,red 2,A,blue', '1,B,red 2,A,green', '1,C,black'])
      await shop.night(rows, 'id,state,colour');
    await asUser(shop, 'CREATE VIEW mine AS FROM das_shop.orders__current');
    shop.contract('orders', { ...COLUMNS, colour: 'text' }, KEYED);
    shop.remove('data');
    const { code, stderr } = await shop.cli('promote');
    expect([code, stderr]).toEqual([0, expect.stringContaining("applied the contract's edit: colour is new")]);
    const history = 'SELECT id, state, colour, _deleted FROM das_shop.orders ORDER BY id, _load_id';
    expect(await shop.words(history)).toBe(
      '1,A,red,false 1,B,red,false 1,C,black,false 2,A,blue,false 2,A,green,false 2,A,green,true',
    );
    expect(await shop.words('SELECT id, colour FROM mine')).toBe('1,black');
    const evolved = await shop.sql('FROM das_shop.orders ORDER BY ALL');
    await shop.rebuild();
    expect(await shop.sql('FROM das_shop.orders ORDER BY ALL')).toEqual(evolved);
  });

  test.each([
    ['a wider type', { id: 'decimal(20,2)', state: 'text' }, KEYED],
    ['another order', { state: 'text', id: 'integer' }, KEYED],
    ['a column that the source gains tonight', { ...COLUMNS, note: 'text' }, KEYED],
  ])('%s is applied by the next ingest, and changes no hash', async (_, columns, options) => {
    const shop = orders();
    await shop.night('1,A');
    const hash = () => shop.sql('SELECT _row_hash FROM das_shop.orders WHERE id = 1');
    const before = await hash();
    shop.contract('orders', columns, options);
    expect(await shop.night('1,A, 2,B,', 'id,state,note')).toMatchObject({
      exitCode: 0,
      counts: { new: 1, unchanged: 1 },
    });
    expect(await hash()).toEqual(before);
  });

  test('that old values do not fit leaves the table as it was', async () => {
    const shop = orders();
    for (const rows of ['1,A,5', '1,B,x']) await shop.night(rows, 'id,state,size');
    shop.contract('orders', { ...COLUMNS, size: 'integer' }, KEYED);
    expect(said(await shop.promote())).toMatch(/DAS404.*"x"/s);
    expect(
      await shop.words('SELECT * EXCLUDE (_row_hash, _extracted_at, _valid_from, _seq) FROM das_shop.orders__current'),
    ).toBe('1,B,2,orders.csv,false');
  });
});

describe('a breaking edit', () => {
  test.each([
    ['a narrower type', { ...COLUMNS, id: 'smallint' }, KEYED, 'id was integer, and is now smallint'],
    ['a dropped column', { id: 'integer' }, KEYED, 'state is gone'],
    ['a renamed column', { id: 'integer', phase: { type: 'text', physicalName: 'state' } }, KEYED, 'state is gone'],
    [
      'a new required column',
      { ...COLUMNS, again: { type: 'text', physicalName: 'state', required: true } },
      KEYED,
      'required',
    ],
    ['another key', COLUMNS, { key: ['id', 'state'] }, 'the key was id, and is now id, state'],
  ])('%s waits for a major version, and no night is lost', async (_, columns, options, difference) => {
    const shop = orders();
    await shop.night('1,A');
    shop.contract('orders', columns, options);
    setVersion(shop, '1.9.0');
    const run = await shop.night('1,A 2,B');
    expect([run.exitCode, await shop.current()]).toEqual([4, '1,A']);
    for (const words of [difference, 'set version: 2.0.0', 'das rebuild shop.orders'])
      expect(said(run)).toContain(words);
    shop.contract('orders', columns, options);
    setVersion(shop, 'v2.0.0');
    expect((await shop.promote()).exitCode).toBe(0);
    expect(await shop.current('id')).toBe('1 2');
  });

  test('needs a version of its own, or a rebuild', async () => {
    const shop = orders();
    setVersion(shop, '2.0.0');
    await shop.night('1,A');
    shop.contract('orders', { id: 'integer' }, KEYED);
    setVersion(shop, '2.1.0');
    expect(said(await shop.promote())).toContain('set version: 3.0.0');
    expect((await shop.rebuild()).exitCode).toBe(0);
  });
});

test.each([
  ['integer', 'bigint decimal(10,0) decimal(12,2)', 'smallint uinteger decimal(11,2) double varchar'],
  ['decimal(12,2)', 'decimal(13,3) decimal(13,2)', 'decimal(12,3) decimal(13,1) bigint'],
  ['varchar(5)', 'varchar(6) varchar', 'varchar(4) json'],
  ['date', 'timestamp', 'timestamp_ns timestamptz'],
  ['float[]', 'double[]', 'double json'],
])('%s widens to %s, and not to %s', (from, wider, others) => {
  const all = `${wider} ${others}`.split(' ');
  expect(all.filter((to) => widens(parseType(from), parseType(to))).join(' ')).toBe(wider);
});
