import { expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { targetOf } from '../../src/run/warehouse.ts';
import { liveThroughNights } from '../model/nights.js';
import { seeds } from '../model/random.js';
import { csvDriver, parts, single } from '../model/sources.js';
import { survivesKills } from './kills.js';
import { ordersOn, projectOn, TARGETS } from './targets.js';
import { deliverValues, NIGHTS } from './values.js';

const RESOURCES = [
  { name: 'keyed parts with a cursor', source: parts, parts: true, keyed: true, cursor: true },
  { name: 'keyless file', source: single, keyed: false },
];
const NO_NEGATIVES = {
  ...{ name: 'no negatives', type: 'sql', mustBe: 0, severity: 'error' },
  query: 'SELECT count(*) FROM {object} WHERE amount < 0',
};
const FIRST = [
  ['a', 1, 'x'],
  ['b', 'bad', 'y'],
];

/** These remove and restore the target's files. */
function endures(target) {
  for (const [index, resource] of RESOURCES.entries()) {
    test.each(seeds(1).map((seed) => seed + index + 1))(
      `${resource.name}, seed %i: random nights match the model`,
      (seed) => liveThroughNights(resource, csvDriver(projectOn(target)), seed),
    );
  }

  test('a killed promote has done all or nothing, and a rerun finishes it', () => survivesKills(target));
}

/** What every target must do. */
export function conforms(target) {
  if (!target.isOnServer) endures(target);

  test('every type comes back as DuckDB holds it, also as a key and in a deletion', async () => {
    const everything = async (shop) => {
      deliverValues(shop, NIGHTS);
      expect(await shop.ingest()).toMatchObject({ problems: [], counts: { new: NIGHTS } });
      deliverValues(shop, 2);
      expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { unchanged: 2, deleted: 2 } });
      const sql =
        'SELECT * EXCLUDE (_extracted_at, _valid_from, _valid_to) FROM das_shop.things__history ORDER BY id, _load_id';
      return das.query(shop.workspace(), sql);
    };
    const shop = projectOn(target);
    const found = await everything(shop);
    expect(found.rows[1]).toContain('170141183460469231731687303715884105727');
    if (target !== TARGETS.duckdb) expect(found).toEqual(await everything(projectOn(TARGETS.duckdb)));
    expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 0 });
  });

  test('children, rejects, checks, status and verify', async () => {
    const shop = ordersOn(target);
    shop.define({ quality: [NO_NEGATIVES] });
    shop.deliver(...FIRST);
    expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 7, resources: [{ missing: 1 }] });
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, openRejects: 1 });
    expect(await das.rejects(shop.workspace())).toMatchObject({ rejects: [{ key: 'id=b', value: 'bad' }] });
    const first = await shop.state();
    expect(first).toEqual(['line 1 x', 'load 1', 'order 1 a 1', 'reject 1 id=b']);

    expect(await shop.night(['a', -1, 'z'])).toMatchObject({ exitCode: 7 });
    expect(await shop.state()).toEqual(first);
    expect(await shop.night(['a', 1], ['b', 2, 'y'])).toMatchObject({ exitCode: 0, openRejects: 0 });
    expect(await shop.state()).toEqual(
      expect.arrayContaining(['line 3 x deleted', 'line 3 y', 'order 3 b 2', 'reject 1 id=b 3']),
    );
    expect(await das.check(shop.workspace())).toMatchObject({ exitCode: 0 });
    const checks = await shop.sql("SELECT load_id || ' ' || passed FROM _das.checks ORDER BY 1");
    expect(checks.flat()).toEqual(['1 true', '2 false', '3 true', '3 true']);
    expect(await das.status(shop.workspace())).toMatchObject([{ state: 'promoted', load: 3 }]);
    expect(await das.verify(shop.workspace())).toMatchObject({ exitCode: 0 });
  });

  test('a contract edit fills every version, and a renamed table leaves nothing behind', async () => {
    const shop = ordersOn(target);
    await shop.night(...FIRST);
    await shop.night(['a', 2, 'x'], ['b', 2]);
    const before = await shop.state();
    shop.define({ columns: { note: 'varchar' } });
    expect(await shop.promote()).toMatchObject({ exitCode: 0 });
    expect(await shop.sql('SELECT DISTINCT note FROM das_shop.orders')).toEqual([['n']]);
    shop.define({ table: 'sales' });
    expect(await shop.promote()).toMatchObject({ exitCode: 4 });
    shop.define({ table: 'sales', version: '2.0.0' });
    expect(await shop.promote()).toMatchObject({ exitCode: 0 });
    expect(await shop.state('sales')).toEqual(before);
    const tables = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'das_shop' ORDER BY 1";
    expect((await shop.sql(tables)).flat()).toEqual(
      ['order_lines', 'sales'].flatMap((table) => [table, `${table}__current`, `${table}__history`]),
    );
  });

  test('a dry run and a query change nothing', async () => {
    const shop = ordersOn(target);
    shop.deliver(...FIRST);
    expect(await shop.ingest({ dryRun: true })).toMatchObject({ exitCode: 0, counts: { new: 1 } });
    expect(shop.files()).toEqual([]);
    await expect(shop.sql('SELECT 1')).rejects.toThrow('there is no warehouse');
    await shop.ingest();
    const before = shop.digests();
    shop.deliver(['a', 2, 'x']);
    expect(await shop.ingest({ dryRun: true })).toMatchObject({ exitCode: 0, counts: { changed: 1 } });
    const own = shop.path(shop.files().find((name) => /orders\/.*parquet$/.test(name)) ?? 'das.duckdb');
    for (const sql of [
      'DELETE FROM _das.loads',
      'WITH gone AS (DELETE FROM _das.loads RETURNING *) FROM gone',
      `WITH copied AS (COPY (SELECT 1) TO '${own}' (USE_TMP_FILE false)) FROM das_shop.orders`,
      `EXPLAIN ANALYZE COPY das_shop.orders TO '${own}' (USE_TMP_FILE false)`,
      `FROM '${shop.path('data/orders.jsonl')}'`,
      `FROM read_text('${shop.path('das.yaml')}')`,
    ])
      await expect(shop.sql(sql), sql).rejects.toMatchObject({ problems: [{ code: 'DAS204' }] });
    for (const verb of ['DESCRIBE', 'SUMMARIZE', 'EXPLAIN FROM', 'FROM'])
      expect(await shop.sql(`${verb} DAS_SHOP . "Orders__current"`)).not.toEqual([]);
    expect(shop.digests()).toEqual(before);
  });

  test('erase leaves no copy of a key in any file', async () => {
    const shop = ordersOn(target);
    // Too short and too uneven to be compressed, and the greatest of their columns.
    const [key, sku] = ['zq7Xk2', 'zv9Rw4'];
    await shop.night(['a', 1, 'x'], [key, 1, sku]);
    await shop.night(['a', 2, 'x'], [key, 'bad', sku]);
    const holding = () => [key, sku].flatMap(shop.holding);
    expect(holding()).not.toEqual([]);
    expect(await das.erase(shop.workspace(), 'shop.orders', { keys: [key] })).toMatchObject({
      exitCode: 0,
      resources: [{ versions: 1, childVersions: 1, rejects: 1 }],
    });
    expect(holding()).toEqual([]);
    expect(await shop.night(['a', 3, 'x'], [key, 3])).toMatchObject({
      exitCode: 0,
      notices: expect.not.arrayContaining([expect.stringContaining('replayed')]),
    });
    expect((await shop.state()).filter((line) => !line.startsWith('load'))).toEqual([
      'line 1 x',
      'order 1 a 1',
      'order 2 a 2',
      'order 3 a 3',
    ]);
  });

  test("resources promote side by side, and a query's table is not taken for a resource's", async () => {
    const shop = projectOn(target);
    for (const table of ['one', 'two', 'three']) {
      shop.contract(table, { id: 'integer' }, { key: ['id'], spec_ref: { path: 'ids.csv' } });
      shop.write('data/ids.csv', 'id\n1\n2\n');
    }
    expect(await shop.ingest()).toMatchObject({ exitCode: 0 });
    const { target: adapter, context } = await targetOf(shop.workspace());
    const warehouse = await adapter.open(context);
    const sum = `SELECT sum(id) AS id, INTERVAL 13 MONTH AS age FROM ${warehouse.qualify('das_shop', 'one__current')}`;
    await warehouse.saveQuery({ schema: 'das_shop', table: 'four' }, sum, 'table').finally(warehouse.close);
    shop.contract('four', { id: 'integer' }, { spec_ref: { path: 'ids.csv' } });
    expect(await shop.ingest()).toMatchObject({ exitCode: 4, problems: [{ code: 'DAS406' }] });
    expect(await shop.sql('SELECT id::VARCHAR, age::VARCHAR FROM das_shop.four')).toEqual([['3', '1 year 1 month']]);
    expect(await shop.sql('SELECT count(DISTINCT resource) FROM _das.loads')).toEqual([['3']]);
  });
}
