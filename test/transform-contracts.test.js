import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { ingested, ORDERS, outcomes, shopWithModels, told } from './support/models.js';

const TABLE = '-- materialized: true\n';

test.each([
  ['view', ''],
  ['table', TABLE],
])("a %s takes its contract's types exactly, or not at all", async (_, heading) => {
  const shop = await ingested();
  const select = (amount) => ({
    'gold/sums.sql': `${heading}SELECT ${amount} AS Amount, id::VARCHAR AS id, [amount] AS parts FROM ${ORDERS}`,
  });
  shop.modelContract('gold/sums', { id: 'bigint', amount: 'decimal(8,2)', parts: 'decimal(9,4)[]' }, { key: ['id'] });
  shop.models(select('round(amount, 2)'));
  expect(told(await shop.transform())).toEqual([]);
  const kept = [['11', '1.01', ['1.0050']]];
  expect(await shop.sql('FROM gold.sums WHERE id = 11')).toEqual(kept);
  shop.models(select('amount'));
  expect((await shop.transform()).problems).toMatchObject([
    { code: 'DAS601', details: ['id=11  amount  "1.005" is not a decimal(8,2)'] },
  ]);
  expect(await shop.sql('FROM gold.sums WHERE id = 11')).toEqual(kept);
});

test('a view fails on a later row that its contract cannot hold, and gives no NULL for it', async () => {
  const shop = await ingested();
  shop.models({ 'silver/small.sql': `SELECT id FROM ${ORDERS}` });
  shop.modelContract('silver/small', { id: 'tinyint' });
  expect(told(await shop.transform())).toEqual([]);
  shop.write('data/orders.csv', `${shop.read('data/orders.csv')}999,1,1\n`);
  await shop.ingest();
  await expect(shop.sql('FROM silver.small')).rejects.toThrow('a row of silver.small breaks its contract');
});

test('checks run before the swap and in das check, and a parent is built before its child', async () => {
  const shop = await ingested();
  const quality = [
    { name: 'has_rows', metric: 'rowCount', mustBeGreaterThan: 2, severity: 'error' },
    { name: 'small', type: 'sql', query: 'SELECT max(id) FROM a_orders', mustBeLessThan: 5, severity: 'warning' },
  ];
  const customer_id = { type: 'integer', relationships: [{ to: 'silver.z_customers.id' }] };
  shop.modelContract('gold/a_orders', { id: 'integer', customer_id }, { key: ['id'], more: { quality } });
  const orders = (rest) => ({ 'gold/a_orders.sql': `${TABLE}SELECT id, customer_id FROM ${ORDERS}${rest}` });
  shop.models({ ...orders(''), 'silver/z_customers.sql': 'FROM das_shop.customers__current' });
  const verdicts = ({ resources }) =>
    resources
      .at(-1)
      .checks.map(({ passed }) => passed)
      .sort();
  const first = await shop.transform();
  expect([first.exitCode, verdicts(first)]).toEqual([0, [false, true, true, true]]);
  for (const [rest, name] of [
    [' WHERE id > 10', 'has_rows'],
    [', range(2)', 'primary_key'],
  ]) {
    shop.models(orders(rest));
    expect((await shop.transform()).problems).toMatchObject([
      { code: 'DAS702', details: [expect.stringMatching(name)] },
    ]);
    expect(await shop.sql('SELECT count(*) FROM gold.a_orders')).toEqual([['3']]);
  }
  expect(verdicts(await das.check(shop.workspace()))).toEqual([false, true, true, true]);
  expect((await shop.cli('check', 'gold', '--strict')).code).toBe(7);
});

test('a join that multiplies rows fails, and one that loses rows warns', async () => {
  const shop = await ingested();
  const joined = (heading, on) => `${heading}\nSELECT o.id FROM ${ORDERS} o JOIN ${ORDERS} p ON ${on}`;
  shop.models({
    'gold/lost.sql': joined(`-- fact_table: ${ORDERS}`, 'o.id = p.id + 1'),
    'gold/more.sql': joined(`-- fact_table: ${ORDERS}`, 'o.customer_id = p.customer_id'),
    'gold/twice.sql': joined('-- unique_key: id', 'o.id = 10'),
  });
  const report = await shop.transform();
  expect(outcomes(report)).toEqual({ 'gold.lost': 'built', 'gold.more': 'failed', 'gold.twice': 'failed' });
  expect(report.resources[0].checks[1]).toMatchObject({ name: 'no_rows_lost', passed: false });
  expect(report.problems[0].details[0]).toMatch(
    'more.sql:1  no_rows_multiplied  5 rows, and its fact table has 3 rows',
  );
});

test('a classified value shows in no message, whatever column it is moved to', async () => {
  const shop = await ingested({ email: { classification: 'restricted' } });
  const quality = [{ type: 'sql', query: 'SELECT max(x) FROM rule', mustBe: 0, severity: 'error' }];
  shop.modelContract('gold/rule', { x: 'varchar' }, { more: { quality } });
  shop.modelContract('gold/typed', { x: 'integer' }, { key: ['x'] });
  shop.models({
    'silver/people.sql': 'SELECT email AS x FROM das_shop.customers__current',
    'gold/cast.sql': 'SELECT x::INTEGER FROM silver.people',
    'gold/rule.sql': 'FROM silver.people',
    'gold/typed.sql': 'FROM silver.people',
    'gold/thrown.js': '// from: silver.people\nexport default ({ x }) => { throw { name: x, message: x, stack: x }; };',
    'gold/keyed.js': '// from: silver.people\nexport default ({ x }) => ({ [x]: 1 });',
  });
  const { stdout, stderr } = await shop.cli('transform', '--json', '--debug');
  expect(JSON.parse(stdout).problems).toHaveLength(5);
  expect(stdout + stderr).not.toMatch('@example');
});

test("validate and lint know a model's contract", async () => {
  const shop = await ingested();
  shop.models({ 'gold/a.sql': 'SELECT 1 AS id, 2 AS extra', 'gold/b.sql': 'SELECT 1 AS id' });
  shop.modelContract('gold/a', { idd: 'integer' });
  shop.modelContract('gold/b', { id: 'integer' }, { filter: 'id > 1' });
  shop.modelContract('gold/c', { id: 'integer' });
  expect((await das.validate(shop.workspace(), ['gold'])).problems.map(({ message }) => message)).toEqual([
    'gold.a: it has no column idd',
    'gold.a: the contract lacks the column id',
    'gold.a: the contract lacks the column extra',
    "gold.b: a model's contract cannot have das.filter",
    'gold.c: this contract has no model',
  ]);
  const { files } = await das.lint(shop.workspace());
  expect(files.slice(2).map(({ file, problems }) => [file, problems.length])).toEqual([
    ['transforms/gold/a.odcs.yaml', 0],
    ['transforms/gold/b.odcs.yaml', 1],
    ['transforms/gold/c.odcs.yaml', 1],
  ]);
});

test.each(['gold.total', 'total'])("a rule that reads %s sees this run's rows of that model", async (other) => {
  const shop = await ingested();
  const query = `SELECT (SELECT sum({property}) FROM {object}) - (SELECT amount FROM ${other})`;
  const quality = [{ type: 'sql', query, mustBe: 0, severity: 'error' }];
  shop.modelContract('gold/lines', { amount: { type: 'decimal(12,3)', quality } });
  shop.models({
    'gold/lines.sql': `-- materialized: true\nSELECT amount FROM ${ORDERS} WHERE id < 13`,
    'gold/total.sql': `-- materialized: true\nSELECT sum(amount) AS amount FROM ${ORDERS}`,
  });
  expect(outcomes(await shop.transform())).toEqual({ 'gold.lines': 'built', 'gold.total': 'built' });
  shop.write('data/orders.csv', 'id,customer_id,amount\n10,1,5.250\n11,1,1.005\n12,2,7.000\n13,2,1\n');
  expect(outcomes(await das.run(shop.workspace()))).toMatchObject({ 'gold.lines': 'failed', 'gold.total': 'built' });
});

test("a model's failure is kept with the command that shows its details", async () => {
  const shop = shopWithModels();
  shop.models({ 'gold/a.sql': 'SELECT 0.5 AS id' });
  shop.modelContract('gold/a', { id: 'integer' });
  await das.run(shop.workspace());
  expect((await das.status(shop.workspace(), ['gold']))[0].problems).toMatchObject([
    { code: 'DAS601', help: '`das transform gold.a --dry-run` shows the details' },
  ]);
});
