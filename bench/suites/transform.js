import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAS } from '../bench.js';

export const TARGETS = [
  ['Model, SQL table', 'floor'],
  ['Model, row function', 'floor'],
];

const MODELS = {
  'Model, SQL table': [
    'by_sql.sql',
    '-- materialized: true\nSELECT id, amount, email, upper(email) AS loud FROM silver.orders',
  ],
  'Model, row function': [
    'by_js.js',
    `// from: silver.orders
     // columns: *, loud varchar
     export default (row) => ({ ...row, loud: row.email?.toUpperCase() ?? null });`,
  ],
};

export async function prepare(bench) {
  const rows = bench.scaled(1_000_000);
  const write = (layer, name, text) => {
    mkdirSync(join(bench.workspace, 'transforms', layer), { recursive: true });
    writeFileSync(join(bench.workspace, 'transforms', layer, name), text);
  };
  return {
    async round() {
      bench.newWorkspace('./data');
      bench.place(await bench.csv(rows), 'orders.csv');
      write('silver', 'orders.sql', 'SELECT id, amount, email FROM das_shop.orders__current');
      bench.das('run');
      for (const [label, [name, text]] of Object.entries(MODELS)) {
        write('gold', name, text);
        const { stdout } = bench.time(label, [DAS, 'transform', `gold.${name.split('.')[0]}`, '--json']);
        assert.equal(JSON.parse(stdout).resources[0].model.rows, rows);
      }
    },
  };
}
