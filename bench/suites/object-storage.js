import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startMinio } from '../../e2e/support/buckets.js';

export const TARGETS = [
  ['MinIO, first load', 'Folder, first load', 1.5],
  ['MinIO, 1% changed', 'Folder, 1% changed', 1.5],
];

/** The same two nights with the landing zone in a folder and in MinIO, which shares the cores with das. */
export async function prepare(bench) {
  const minio = await startMinio();
  const rows = bench.scaled(1_000_000);
  const twoNights = async (label, variables) => {
    bench.newWorkspace('./data');
    await bench.twoNights(label, rows, variables);
  };
  return {
    async round() {
      await twoNights('Folder', {});
      await twoNights('MinIO', { ...minio.env, DAS_LANDING_URL: minio.url() });
      assert(!existsSync(join(bench.workspace, 'landing')), 'the landing zone was not in MinIO');
    },
    stop: minio.stop,
  };
}
