import assert from 'node:assert/strict';
import { appendFileSync, existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONTRACT, writeCsv } from './data.js';
import { measure } from './measure.js';

export const DAS = fileURLToPath(new URL('../dist/das.js', import.meta.url));
const LIBRARY = fileURLToPath(new URL('library.js', import.meta.url));

/** What every suite works with. `scale` shrinks all inputs, for trying a suite out. */
export function createBench(folder, scale) {
  const workspace = join(folder, 'workspace');
  const samples = new Map();
  const time = (name, args, cwd = workspace, program = undefined) => {
    const sample = measure(args, cwd, program);
    samples.set(name, [...(samples.get(name) ?? []), sample]);
    return sample;
  };
  /** Runs das in the workspace, and does not time it. */
  const das = (...args) => measure([DAS, ...args], workspace).stdout;

  return {
    folder,
    workspace,
    samples,
    time,
    das,
    scaled: (count) => Math.ceil((count * scale) / 100) * 100,

    /** The path of a CSV file of orders. Night 1 differs from night 0 in every hundredth row. */
    async csv(rows, night = 0) {
      const path = join(folder, `orders-${rows}-${night}.csv`);
      if (!existsSync(path)) await writeCsv(path, rows, night);
      return path;
    },

    /** Empties the workspace, and gives it the source `shop`. With `contract: null`, the caller writes the contracts. */
    newWorkspace(url, { contract = CONTRACT, args = [] } = {}) {
      rmSync(workspace, { recursive: true, force: true });
      measure([DAS, 'init', workspace], folder);
      das('source', 'add', 'shop', '--url', url, ...args);
      mkdirSync(join(workspace, 'data'));
      if (contract) writeFileSync(join(workspace, 'contracts/shop/orders.odcs.yaml'), contract);
    },

    /** Puts a file into the workspace's folder `data`. */
    place(path, name) {
      rmSync(join(workspace, 'data', name), { force: true });
      linkSync(path, join(workspace, 'data', name));
    },

    /** A time only counts if the run did the work, so the counts of all its resources must add up to these. */
    ingest(name, expected, { bytes, way = 'CLI' } = {}) {
      const sample = time(name, way === 'CLI' ? [DAS, 'ingest', '--json'] : [LIBRARY]);
      sample.bytes = bytes;
      const { resources } = JSON.parse(sample.stdout);
      for (const [count, value] of Object.entries(expected)) {
        const total = resources.reduce((sum, { counts }) => sum + (counts[count] ?? 0), 0);
        assert.equal(total, value, `${name}: ${count}`);
      }
    },

    /** Times a first load of the CSV file, and a night with 1% changed. `variables` go into `.env` first. */
    async twoNights(label, rows, variables = {}) {
      const lines = Object.entries(variables).map(([name, value]) => `\n${name}=${value}`);
      appendFileSync(join(workspace, '.env'), lines.join(''));
      this.place(await this.csv(rows), 'orders.csv');
      this.ingest(`${label}, first load`, { new: rows });
      this.place(await this.csv(rows, 1), 'orders.csv');
      this.ingest(`${label}, 1% changed`, { changed: rows / 100, unchanged: rows * 0.99 });
    },
  };
}
