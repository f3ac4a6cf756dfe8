import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTRACT } from '../data.js';

const ROWS_IN_A_FILE = 100;

export const TARGETS = [
  ['1,000 small files, first load', 'floor', 3.5],
  ['1,000 small files, unchanged', 'floor'],
];

export async function prepare(bench) {
  const files = bench.scaled(1000);
  const rows = files * ROWS_IN_A_FILE;
  const [header, ...lines] = readFileSync(await bench.csv(rows), 'utf8').split('\n');
  const customProperties = [{ property: 'das.spec_ref', value: { path: 'orders_*.csv' } }];
  const contract = JSON.stringify({ ...JSON.parse(CONTRACT), customProperties });
  const folder = join(bench.folder, 'small-files');
  mkdirSync(folder, { recursive: true });
  for (let file = 0; file < files; file++) {
    const own = lines.slice(file * ROWS_IN_A_FILE, (file + 1) * ROWS_IN_A_FILE);
    writeFileSync(join(folder, `orders_${file + 1}.csv`), [header, ...own, ''].join('\n'));
  }
  return {
    async round() {
      bench.newWorkspace(folder, { contract });
      bench.ingest('1,000 small files, first load', { new: rows });
      bench.ingest('1,000 small files, unchanged', { landed: 0 });
    },
  };
}
