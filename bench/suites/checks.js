import assert from 'node:assert/strict';
import { DAS } from '../bench.js';
import { CONTRACT } from '../data.js';

export const TARGETS = [
  ['Ten checks, first load', 'No checks, first load', 1.15],
  ['Ten checks, 1% changed', 'No checks, 1% changed', 1.15],
];

const error = (rule) => ({ mustBe: 0, severity: 'error', ...rule });

/** Every metric of the library, two of them over distinct values, and two queries. */
function withChecks() {
  const contract = JSON.parse(CONTRACT);
  const [orders] = contract.schema;
  const column = (name) => orders.properties.find((property) => property.name === name);
  column('reference').quality = [{ metric: 'duplicateValues', mustBeLessThan: 1, unit: 'percent' }];
  column('id').unique = true;
  column('customer_id').quality = [error({ metric: 'nullValues' })];
  column('product').quality = [error({ metric: 'missingValues', arguments: { missingValues: ['', 'N/A'] } })];
  column('email').quality = [error({ metric: 'invalidValues', arguments: { pattern: '^[^@]+@[^@]+$' } })];
  column('status').quality = [
    error({ metric: 'invalidValues', arguments: { validValues: ['open', 'paid', 'shipped'] } }),
  ];
  orders.quality = [
    { metric: 'rowCount', mustBeGreaterThan: 0, severity: 'error' },
    error({ type: 'sql', query: 'SELECT count(*) FROM {object} WHERE amount < 0' }),
    { type: 'sql', query: 'SELECT avg(quantity) FROM {object}', mustBeBetween: [10, 90] },
  ];
  contract.slaProperties = [{ property: 'latency', value: 100, unit: 'y', element: 'updated_at' }];
  return JSON.stringify(contract);
}

export async function prepare(bench) {
  const twoNights = async (label, contract, checks) => {
    bench.newWorkspace('./data', { contract });
    for (const [night, name] of ['first load', '1% changed'].entries()) {
      bench.place(await bench.csv(bench.scaled(1_000_000), night), 'orders.csv');
      const [report] = JSON.parse(bench.time(`${label}, ${name}`, [DAS, 'ingest', '--json']).stdout).resources;
      assert.equal(report.outcome, 'promoted');
      assert.equal(report.checks.filter(({ passed }) => passed).length, checks);
    }
  };
  return {
    async round() {
      await twoNights('No checks', CONTRACT, 0);
      await twoNights('Ten checks', withChecks(), 10);
    },
  };
}
