import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DAS } from '../bench.js';
import { measure } from '../measure.js';
import { nightsOf } from '../nights.js';

const NIGHTS = fileURLToPath(new URL('../nights.js', import.meta.url));

export const TARGETS = [
  ['Soak, night 2'],
  ['Soak, night 365', 'Soak, night 2', 1.3],
  ['Soak, das status', 'floor', 0.6],
];

/** The year is ingested once and never pruned, and each round adds a night to it. */
export async function prepare(bench) {
  const rows = bench.scaled(100_000);
  const csv = await bench.csv(rows);
  const deliver = nightsOf(csv);
  const year = join(bench.folder, 'soak');
  let night = 364;
  bench.newWorkspace('./data');
  renameSync(bench.workspace, year);
  measure([NIGHTS, year, csv, String(night)], year);

  const timeNight = (name, workspace, number) => {
    deliver(workspace, number);
    const [{ loads, counts }] = JSON.parse(bench.time(name, [DAS, 'ingest', '--json'], workspace).stdout).resources;
    assert.deepEqual([loads, counts.changed, counts.unchanged], [[number], rows / 100, rows * 0.99]);
  };
  return {
    round() {
      bench.newWorkspace('./data');
      deliver(bench.workspace, 1);
      bench.das('ingest');
      timeNight('Soak, night 2', bench.workspace, 2);
      timeNight('Soak, night 365', year, ++night);
      assert.match(bench.time('Soak, das status', [DAS, 'status'], year).stdout, /promoted/);
    },
    stop: () => rmSync(year, { recursive: true }),
  };
}
