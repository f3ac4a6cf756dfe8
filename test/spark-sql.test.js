import { describe, expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { treeOf } from '../src/spark/parse.ts';
import { translateQuery } from '../src/spark/sql/query.ts';
import { javaPattern } from '../src/spark/sql/regex.ts';
import { quoted } from '../src/spark/sql/term.ts';
import { array, child, object } from './support/nested.js';
import { project } from './support/project.js';

// What needs no Spark. That the results are DuckDB's is shown in e2e/spark-values.test.js and e2e/spark.test.js.

async function scriptFor(columns, options = {}, source = {}) {
  const shop = project(source);
  shop.contract('orders', columns, options);
  const [file] = await das.generateFiles(shop.workspace(), 'spark');
  expect(file.path).toBe('shop/orders.sql');
  return file.text;
}

const EVERY_KIND = {
  ...{ id: 'bigint', amount: 'decimal(12,2)', rate: 'double', share: 'float', paid: 'boolean', ref: 'uuid' },
  ...{ day: 'date', opens: 'time', at: 'timestamptz', fine: 'timestamp_ns', bytes: 'blob', body: 'json' },
  tags: 'varchar[]',
  city: { type: 'varchar', physicalName: 'to', das: { path: 'city' } },
};

describe('das generate spark', () => {
  test.each([
    ['CSV', { spec_ref: { path: 'orders.csv' } }],
    ['Excel', { spec_ref: { path: 'orders.xlsx' } }],
    ['JSON', { spec_ref: { path: 'orders.json' } }],
    ['XML', { spec_ref: { path: 'orders.xml' } }],
    ['a database', {}, { url: 'sqlite:///shop.db' }],
    ['MongoDB', {}, { url: 'mongodb://127.0.0.1/shop' }],
    ['OData', {}, { url: 'http://127.0.0.1/shop', type: 'odata' }],
  ])('knows all the SQL that promote writes for %s', async (_, options, source) => {
    const nested = { from: object({ codes: array('integer') }), lines: child('lines', object({ sku: 'varchar' })) };
    const text = await scriptFor(
      { ...EVERY_KIND, ...nested },
      { key: ['id'], on_error: 'dead_letter', ...options },
      source,
    );
    expect(text.match(/^INSERT INTO .*/gm)).toEqual(
      ['lines', 'lines', 'orders', 'orders'].map((table) => `INSERT INTO \`stored ${table}\``),
    );
  });

  test('gives the same bytes each time, with a variable for each fact of the load', async () => {
    const text = await scriptFor({ id: 'integer' });
    expect(await scriptFor({ id: 'integer' })).toBe(text);
    const variables = new Set([...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name));
    expect([...variables].sort().join(' ')).toBe('extracted_at last_position load_id parts slice tables work');
    expect(text).not.toMatch(/9876/);
  });

  test('gives a contract the same script beside others, whether their columns are alike or not', async () => {
    const shop = project();
    const contracts = { a: ['integer', 'date'], b: ['integer', 'date'], c: ['integer', 'time'], d: ['date', 'date'] };
    for (const [name, [id, v]] of Object.entries(contracts)) shop.contract(name, { id, v }, { key: ['id'] });
    const filesOf = (selector) => das.generateFiles(shop.workspace(), 'spark', { selectors: [selector] });
    const alone = await Promise.all(Object.keys(contracts).map((name) => filesOf(`shop.${name}`)));
    expect(await filesOf('shop')).toEqual(alone.flat());
  });

  test('stops at an interrupt', async () => {
    const shop = project();
    shop.contract('orders', { id: 'integer' });
    const stopped = das.generate(shop.workspace(), 'spark', { signal: AbortSignal.abort() });
    await expect(stopped).rejects.toThrow(/interrupted|aborted/);
  });

  const limited = (pattern) => ({ v: { type: 'varchar', logicalTypeOptions: { pattern } } });
  test.each([
    [limited('[[:alpha:]]'), {}, '[: in the pattern'],
    [limited('\\pL'), {}, '\\p in the pattern'],
    [{ v: 'varchar' }, { filter: "md5(v) = 'a'" }, 'md5 in das.filter'],
    [{ v: 'varchar' }, { filter: 'v::INTEGER > 1' }, 'a cast of a column or a number in das.filter'],
    [{ v: 'varchar' }, { filter: 'v' }, 'a text as a condition'],
    [{ v: 'varchar' }, { filter: 'v = 1' }, 'mixing varchar and bigint'],
    [{ v: 'date' }, { filter: "v > '2024/1/2'" }, '"2024/1/2" as date'],
    [{ v: 'integer' }, { filter: "v > '1.5'" }, '"1.5" as integer'],
  ])('refuses %j with %j by name', async (columns, options, cause) => {
    const { problems } = await scriptFor(columns, options).catch((error) => error);
    expect(problems).toEqual([
      { code: 'DAS306', message: expect.stringContaining(cause), help: expect.stringContaining('--engine duckdb') },
    ]);
  });
});

test.each([
  ['^a$', '^a\\z'],
  ['[$&&[]\\$', '[$\\&\\&\\[]\\$'],
  ['(?i)k\\s', '(?iu)k[\\t\\n\\f\\r ]'],
  ['a{2}{x', 'a{2}\\{x'],
])('the pattern %s is %s in Java', (pattern, java) => {
  expect(javaPattern(pattern)).toBe(java);
});

test('a query may be ordered by a column that it does not give, as the report of bad rows is', async () => {
  const table = { sql: '`t`', fields: [{ name: 'a' }, { name: 'b' }] };
  const { sql } = translateQuery(await treeOf('SELECT a FROM t ORDER BY b LIMIT 5'), () => table);
  expect(sql).toBe('SELECT `a`\nFROM `t`\nORDER BY `b` NULLS LAST\nLIMIT 5');
});

test("a text stays text in Spark's SQL", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: this is how Spark spells a variable
  expect(quoted("';\\${a}\né")).toBe(String.raw`'\u0027\u003b\\\u0024{a}\u000a\u00e9'`);
});

describe('das promote --engine spark', () => {
  async function landed(env, column = 'integer') {
    const shop = project({ env });
    shop.contract('orders', { id: column }, { spec_ref: { path: 'orders.csv' } });
    shop.write('data/orders.csv', 'id\n1\n');
    await shop.land();
    return shop;
  }

  test('without Spark says so, and the load waits for another engine', async () => {
    const shop = await landed({ SPARK_HOME: 'nowhere' });
    const { problems } = await shop.promote({ engine: 'spark' });
    expect(problems).toMatchObject([{ code: 'DAS503', help: expect.stringContaining('SPARK_HOME') }]);
    expect(await shop.promote()).toMatchObject({ problems: [], counts: { new: 1 } });
  });

  test('refuses a contract before Spark starts, and the load waits', async () => {
    const shop = await landed({ SPARK_HOME: 'nowhere' }, { type: 'varchar', logicalTypeOptions: { pattern: '\\pN' } });
    expect((await shop.promote({ engine: 'spark' })).problems).toMatchObject([{ code: 'DAS306' }]);
    expect(await shop.promote()).toMatchObject({ problems: [], counts: { new: 1 } });
  });

  test.each([
    [{ engine: 'flink' }, 'there is no engine flink'],
    [{ master: 'local' }, 'are for Spark'],
    [{ engine: 'spark', sparkConf: ['memory'] }, 'is not spark.name=value'],
  ])('%j is a usage error', async (options, words) => {
    await expect((await landed()).promote(options)).rejects.toThrow(words);
  });
});
