import assert from 'node:assert/strict';
import { copyFileSync, linkSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { DAS } from '../bench.js';

const HOUR = 3_600_000;
const CASES = [
  ['das status, after 3 years of hourly runs', ['status'], ({ resources }) => resources[0].lastRun.outcome, 'ok'],
  ['das history, the same', ['history'], ({ runs }) => runs.length, 20],
  ['das history, a search of them all', ['history', '--outcome', 'failed'], ({ runs }) => runs.length, 0],
];

export const TARGETS = CASES.map(([name]) => [name, 'floor', 0.6]);

/** Files one real record again, under the names of earlier hours. */
function backdate(runs, count) {
  const month = readdirSync(runs).find((name) => /^\d/.test(name));
  const [name] = readdirSync(join(runs, month));
  for (let hour = 1; hour <= count; hour++) {
    const time = new Date(Date.now() - hour * HOUR).toISOString();
    const folder = join(runs, time.slice(0, 7));
    if (mkdirSync(folder, { recursive: true }))
      copyFileSync(join(runs, 'months', `${month}.json`), join(runs, 'months', `${time.slice(0, 7)}.json`));
    linkSync(join(runs, month, name), join(folder, name.replace(/^[^-]+/, time.replace(/[-:.]/g, ''))));
  }
}

export async function prepare(bench) {
  bench.newWorkspace('./data');
  bench.place(await bench.csv(1000), 'orders.csv');
  bench.das('ingest');
  const workspace = join(bench.folder, 'history');
  renameSync(bench.workspace, workspace);
  backdate(join(workspace, 'landing/_runs'), bench.scaled(3 * 365 * 24));
  return {
    round() {
      for (const [name, args, found, expected] of CASES)
        assert.equal(found(JSON.parse(bench.time(name, [DAS, ...args, '--json'], workspace).stdout)), expected, name);
    },
  };
}
