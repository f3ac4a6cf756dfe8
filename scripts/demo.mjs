// Runs the main job on the bundled data, for two nights, and leaves the workspace in demo/ to look at.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

function das(...args) {
  console.log(`\n$ das ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  execFileSync(process.execPath, [path('dist/das.js'), '--quiet', ...args], { cwd: path('demo'), stdio: 'inherit' });
}

rmSync(path('demo'), { recursive: true, force: true });
mkdirSync(path('demo'));
cpSync(path('templates/demo/data'), path('demo/data'), { recursive: true });

console.log('# Night one: from a folder of CSV files to typed tables.');
das('init');
das('source', 'add', 'shop', '--url', './data');
das('contract', 'bootstrap', 'shop');
das('ingest', 'shop');

console.log('\n# Night two: two orders have changed, one is gone and one is new.');
cpSync(path('templates/demo/next-night'), path('demo/data'), { recursive: true });
das('ingest', 'shop');
das(
  'sql',
  'SELECT order_id, customer_no, status, amount, _load_id, _deleted FROM das_shop.orders__history ORDER BY 1, 5',
);
