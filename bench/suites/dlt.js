import assert from 'node:assert/strict';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TYPES } from '../data.js';

const PEER = fileURLToPath(new URL('../dlt-peer.py', import.meta.url));
const PYTHON = process.env.DAS_BENCH_DLT_PYTHON;

export const TARGETS = [
  ['dlt, Arrow with scd2, first load', 'floor'],
  ['dlt, Arrow with scd2, 1% changed', 'floor'],
  ['das beside dlt, first load', 'dlt, Arrow with scd2, first load', 0.5],
  ['das beside dlt, 1% changed', 'dlt, Arrow with scd2, 1% changed', 0.5],
  ['dlt, land and promote, first load', 'das beside dlt, first load'],
  ['dlt, land and promote, 1% changed', 'das beside dlt, 1% changed'],
];

export async function prepare(bench) {
  if (!PYTHON) {
    console.error('dlt is not timed: DAS_BENCH_DLT_PYTHON names no Python with dlt, duckdb, pyarrow and pandas');
    return { round() {} };
  }
  const rows = bench.scaled(1_000_000);
  const nights = [
    ['first load', await bench.csv(rows), rows, { new: rows }],
    ['1% changed', await bench.csv(rows, 1), rows + rows / 100, { changed: rows / 100 }],
  ];
  const timeDlt = (label, way) => {
    const folder = join(bench.folder, 'dlt');
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    for (const [night, csv, versions] of nights) {
      const { stdout } = bench.time(`${label}, ${night}`, [PEER, way, csv, JSON.stringify(TYPES)], folder, PYTHON);
      assert.equal(Number(stdout), versions);
    }
  };
  return {
    round() {
      timeDlt('dlt, Arrow with scd2', 'scd2');
      bench.newWorkspace('./data');
      for (const [night, csv, , counts] of nights) {
        bench.place(csv, 'orders.csv');
        bench.ingest(`das beside dlt, ${night}`, counts);
      }
    },
    // It takes minutes.
    large: () => timeDlt('dlt, land and promote', 'two-steps'),
  };
}
