import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONTRACT } from '../data.js';
import { measure } from '../measure.js';

const VIEW_PAGES = fileURLToPath(new URL('../view-pages.js', import.meta.url));
/** Each page, and a text that shows that it did its work. */
const PAGES = [
  ['view, 500 contracts: first page', '/', 'All is well'],
  ['view, 500 contracts: overview', '/', 'All is well'],
  ['view, 500 contracts: search', '/catalog?q=quantity', 'table7'],
  ['view, 500 contracts: a contract', '/tables/shop.table7', 'decimal(12,2)'],
  ['view, 500 contracts: runs', '/runs', 'ingest'],
  ['view, 1,000,000 rows: preview', '/tables/shop.orders/data', 'load 2'],
  ['view, 1,000,000 rows: filter', '/tables/shop.orders/data?column=product&contains=gasket', 'Gasket'],
  ["view, 1,000,000 rows: a key's versions", '/tables/shop.orders/versions?key.id=100', '<mark>'],
];

export const TARGETS = PAGES.map(([name]) => [name, 'floor']);

export async function prepare(bench) {
  bench.newWorkspace('./data');
  const few = readFileSync(await bench.csv(10));
  for (let nth = 1; nth < bench.scaled(500); nth++) {
    writeFileSync(
      join(bench.workspace, `contracts/shop/table${nth}.odcs.yaml`),
      CONTRACT.replaceAll('orders', `table${nth}`),
    );
    writeFileSync(join(bench.workspace, `data/table${nth}.csv`), few);
  }
  for (const night of [0, 1]) {
    bench.place(await bench.csv(bench.scaled(1_000_000), night), 'orders.csv');
    bench.das('ingest', '--quiet');
  }
  const workspace = join(bench.folder, 'view');
  renameSync(bench.workspace, workspace);
  return {
    round() {
      const pages = JSON.stringify(PAGES.map(([, path, expected]) => [path, expected]));
      const { stdout, megabytes } = measure([VIEW_PAGES, pages], workspace);
      for (const [index, seconds] of JSON.parse(stdout).entries()) {
        const [name] = PAGES[index];
        bench.samples.set(name, [...(bench.samples.get(name) ?? []), { seconds, megabytes }]);
      }
    },
  };
}
