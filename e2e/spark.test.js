import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as das from '../src/index.ts';
import { scratchFolder } from '../test/support/project.js';
import { rowsOf } from '../test/support/values.js';
import { LONG_RUNS, ON_SPARK, SMALL, SPARK_ENVIRONMENT, startCluster } from './support/spark.js';
import { RESOURCES, sparkShop } from './support/spark-shop.js';

const NIGHTS = [0, 1, 2];
const HALF_AN_HOUR = 1_800_000;

const filesOf = (shop, table) =>
  readdirSync(shop.path(`lake/das_shop/${table}`)).filter((name) => name.endsWith('.parquet'));
async function writersOf(shop, table) {
  const files = filesOf(shop, table).map((name) => `'${shop.path(`lake/das_shop/${table}/${name}`)}'`);
  return (
    await rowsOf(`SELECT DISTINCT split_part(created_by, ' ', 1) FROM parquet_file_metadata([${files}]) ORDER BY 1`)
  ).flat();
}

test('a night on Spark between two on DuckDB changes nothing, and its own files are committed', async () => {
  const shop = sparkShop(['orders']);
  const sparkDir = shop.path('work [x]');
  for (const night of NIGHTS) {
    await shop.landNight(night);
    expect((await shop.promote(night === 1 ? { ...ON_SPARK, sparkDir } : {})).problems).toEqual([]);
  }
  expect((await shop.expectSameAsDuckdb())['das_shop.orders']).toHaveLength(10);
  expect(await writersOf(shop, 'orders')).toEqual(['DuckDB', 'parquet-mr']);
  expect(readdirSync(sparkDir)).toEqual([]);
});

describe.skipIf(!LONG_RUNS)('with DAS_TEST_SPARK=all, as they take minutes', { timeout: HALF_AN_HOUR }, () => {
  test('every kind of contract', async () => {
    const shop = sparkShop(process.env.DAS_TEST_SPARK_ONLY?.split(',') ?? Object.keys(RESOURCES));
    for (const night of NIGHTS) await shop.landNight(night);
    expect((await shop.promote(ON_SPARK)).problems).toEqual([]);
    await shop.expectSameAsDuckdb();
  });

  test('a master and two workers run three nights, and nights that alternate', async () => {
    const cluster = await startCluster(scratchFolder(), 2);
    onTestFinished(cluster.stop);
    const settings = [
      ...SMALL,
      'spark.sql.shuffle.partitions=2',
      'spark.scheduler.minRegisteredResourcesRatio=1',
      'spark.cores.max=2',
    ];
    const flags = [
      '--engine',
      'spark',
      '--master',
      cluster.master,
      ...settings.flatMap((one) => ['--spark-conf', one]),
    ];
    const shop = sparkShop(['orders', 'payments']);
    for (const night of NIGHTS) {
      await shop.landNight(night);
      // Spark has every night of the orders, and the first and last of the payments.
      const onSpark = await shop.cli('promote', night === 1 ? 'shop.orders' : 'shop', ...flags);
      expect(onSpark, onSpark.stderr).toMatchObject({ code: 0 });
      expect(await shop.cli('promote')).toMatchObject({ code: 0 });
    }
    await shop.expectSameAsDuckdb();
    expect(await writersOf(shop, 'orders')).toEqual(['parquet-mr']);
    expect(cluster.folders.map((folder) => readdirSync(folder).length)).toEqual([3, 3]);
  });

  test('a cluster with no worker is reported, and the load waits', async () => {
    const cluster = await startCluster(scratchFolder(), 0);
    onTestFinished(cluster.stop);
    const shop = sparkShop(['payments']);
    await shop.landNight(0);
    const events = [];
    const { problems } = await shop.promote({
      ...{ engine: 'spark', master: cluster.master, sparkConf: [...SMALL, 'spark.starvation.timeout=100ms'] },
      onProgress: (event) => events.push(event),
    });
    expect(events).toContainEqual({ type: 'wait', message: expect.stringContaining('no free worker') });
    expect(problems).toMatchObject([{ code: 'DAS503', message: expect.stringContaining('no free worker') }]);
    expect(await shop.promote()).toMatchObject({ problems: [], counts: { new: 4 } });
  });

  test('bad rows, a failed check and a mass delete are reported as by DuckDB; a refusal leaves the load waiting', async () => {
    const shop = sparkShop([]);
    const unique = { type: 'varchar', quality: [{ metric: 'duplicateValues', mustBe: 0, severity: 'error' }] };
    const contract = (name, column, path = `${name}.csv`) =>
      shop.contract(name, { id: 'integer', v: column }, { key: ['id'], spec_ref: { path } });
    const deliver = (files) => Object.entries(files).map(([name, text]) => shop.write(`data/${name}`, text));
    contract('bad', 'integer');
    contract('checked', unique);
    contract('emptied', 'integer');
    contract('odd', 'json', 'odd.jsonl');
    deliver({
      'bad.csv': 'id,v\n1,1\n',
      'checked.csv': 'id,v\n1,a\n',
      'emptied.csv': 'id,v\n1,1\n',
      'odd.jsonl': '{"id":1,"v":1}',
    });
    expect((await shop.ingest()).problems).toEqual([]);
    deliver({ 'bad.csv': 'id,v\n1,x\n2,1.5\n', 'checked.csv': 'id,v\n1,a\n2,a\n', 'emptied.csv': 'id,v\n2,1\n' });
    deliver({ 'odd.jsonl': '{"id":1,"v":{"a":1,"a":2}}' });
    await shop.land();

    const expected = (await shop.promote({ dryRun: true })).problems;
    expect(expected).toHaveLength(3);
    expect((await shop.promote(ON_SPARK)).problems).toEqual([
      ...expected,
      {
        code: 'DAS306',
        message: expect.stringContaining('repeats a key'),
        help: expect.stringContaining('--engine duckdb'),
      },
    ]);
    expect(await shop.sql('SELECT count(*)::INTEGER FROM _das.loads')).toEqual([[4]]);
    expect(await shop.promote({ selectors: ['shop.odd'] })).toMatchObject({ problems: [], counts: { changed: 1 } });
  });

  test('the script of `das generate spark` runs as it is, and gives the versions that das does', async () => {
    const shop = sparkShop(['orders'], 'duckdb');
    await das.generate(shop.workspace(), 'spark');
    mkdirSync(shop.path('tables/orders'), { recursive: true });
    for (const night of [0, 1]) {
      await shop.landNight(night);
      await shop.promote();
      const loads = readdirSync(shop.path('landing/shop/orders'), { recursive: true });
      const [[time]] = await shop.sql('SELECT max(extracted_at)::VARCHAR FROM _das.loads');
      const variables = {
        parts: shop.path(
          `landing/shop/orders/${loads
            .filter((name) => name.endsWith('.jsonl.gz'))
            .sort()
            .at(-1)}`,
        ),
        ...{ slice: 'orders.csv', last_position: RESOURCES.orders.nights[night].length, load_id: night + 1 },
        ...{ extracted_at: time, tables: shop.path('tables'), work: shop.path(`work-${night}`) },
      };
      const args = [
        ...['--master', ON_SPARK.master, '-f', 'generated/spark/shop/orders.sql'],
        ...[...SMALL, 'spark.sql.catalogImplementation=in-memory'].flatMap((one) => ['--conf', one]),
        ...Object.entries(variables).flatMap((pair) => ['-d', pair.join('=')]),
      ];
      const options = { cwd: shop.root, env: { ...process.env, ...SPARK_ENVIRONMENT } };
      await promisify(execFile)(join(SPARK_ENVIRONMENT.SPARK_HOME, 'bin/spark-sql'), args, options);
    }
    const versions = (from) => `SELECT COLUMNS(*)::VARCHAR FROM ${from} ORDER BY ALL`;
    const written = await rowsOf(versions(`'${shop.path('tables/orders')}/*.parquet'`));
    expect(written).toEqual(await shop.sql(versions('das_shop.orders')));
  });
});
