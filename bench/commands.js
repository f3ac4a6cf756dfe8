import { appendFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DAS } from './bench.js';

const resourcesOf = ({ workspace }) =>
  readdirSync(join(workspace, 'contracts/shop')).flatMap((file) => /^(.+)\.odcs\.yaml$/.exec(file)?.[1] ?? []);

const PUBLISH = `
publish:
  - { name: parquet, to: out/parquet, format: parquet, tables: [shop.*] }
  - { name: jsonl, to: out/jsonl, format: jsonl, tables: [shop.*] }
  - { name: duckdb, to: out/copy.duckdb, tables: [shop.*] }
`;

/** In the order in which they run. Each sets itself up, and gives its arguments, or none where it does not apply. */
export const COMMANDS = {
  status: () => ['status'],
  // It counts a rejected row as a difference.
  verify: (_, { properties }) => !properties?.on_error && ['verify'],
  rebuild: () => ['rebuild'],
  transform(bench) {
    const folder = join(bench.workspace, 'transforms/silver');
    mkdirSync(folder, { recursive: true });
    for (const name of resourcesOf(bench))
      writeFileSync(join(folder, `${name}.sql`), `-- materialized: true\nFROM das_shop.${name}__current`);
    return ['transform'];
  },
  'publish Parquet': () => ['publish', 'parquet'],
  'publish JSONL': () => ['publish', 'jsonl'],
  'publish DuckDB': () => ['publish', 'duckdb'],
  erase: (bench, { key }) => !key && ['erase', `shop.${resourcesOf(bench)[0]}`, '--key', '100'],
  bootstrap(bench) {
    bench.das('source', 'add', 'again', '--url', './data');
    return ['contract', 'bootstrap', 'again'];
  },
};

/** Times the commands other than ingest, on a workspace that holds `bytes` of the shape. */
export function timeCommands(bench, name, shape, bytes) {
  appendFileSync(join(bench.workspace, 'das.yaml'), PUBLISH);
  for (const [command, prepare] of Object.entries(COMMANDS)) {
    const args = prepare(bench, shape);
    if (args) bench.time(`${name}, ${command}`, [DAS, ...args]).bytes = bytes;
  }
}
