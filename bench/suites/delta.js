import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { startMinio } from '../../e2e/support/buckets.js';

export const TARGETS = [
  ['Delta, first load', 'CSV, first load', 1.2],
  ['Delta, 1% changed', 'CSV, 1% changed', 1.2],
  ['Delta in MinIO, first load', 'CSV, first load', 1.5],
  ['Delta in MinIO, 1% changed', 'CSV, 1% changed', 1.5],
];

/** The CSV suite's two nights, into a lake in a folder and in MinIO, which shares the cores with das. */
export async function prepare(bench) {
  const minio = await startMinio();
  const rows = bench.scaled(1_000_000);
  const twoNights = async (label, url, variables = {}) => {
    bench.newWorkspace('./data');
    const settings = join(bench.workspace, 'das.yaml');
    const target = { destination: 'delta', bucket_url: url };
    writeFileSync(settings, stringify({ ...parse(readFileSync(settings, 'utf8')), target }));
    await bench.twoNights(label, rows, variables);
    assert(!existsSync(join(bench.workspace, 'das.duckdb')), 'the target was not Delta');
  };
  return {
    async round() {
      await twoNights('Delta', './lake');
      await twoNights('Delta in MinIO', minio.url(), minio.env);
    },
    stop: minio.stop,
  };
}
