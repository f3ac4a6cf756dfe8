// Times whole `das` processes beside the floor. Options: --rounds N, --no-postgres, --no-large.
import assert from 'node:assert/strict';
import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { startPostgres } from '../e2e/support/postgres.js';
import { CONTRACT, TYPES, writeCsv } from './data.js';
import { measure, median } from './measure.js';

const ROWS = 1_000_000;
const DAS = fileURLToPath(new URL('../dist/das.js', import.meta.url));
const FLOOR = fileURLToPath(new URL('floor.js', import.meta.url));

/** Each case, what it is compared with, and the most that the ratio should be. */
const TARGETS = [
  ['floor'],
  ['CSV, first load', 'floor', 3.5],
  ['CSV, 1% changed', 'floor', 3],
  ['CSV, unchanged', 'floor', 0.4],
  ['Postgres, first load', 'floor', 4.5],
  ['Postgres, 1% changed', 'floor', 4],
  ['CSV x10, first load', 'CSV, first load', 11],
  ['CSV x10, 1% changed', 'CSV, 1% changed', 11],
  ['empty Node'],
  ['das --help', 'empty Node', 3],
];

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    'no-postgres': { type: 'boolean' },
    'no-large': { type: 'boolean' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'das-bench-'));
const workspace = join(folder, 'workspace');
const nightFile = (night) => join(folder, `night-${night}.csv`);
const samples = new Map();

function time(name, args, cwd = folder) {
  const sample = measure(args, cwd);
  samples.set(name, [...(samples.get(name) ?? []), sample]);
  return sample;
}

/** A time only counts if the run did the work. */
function ingest(name, expected) {
  const [{ counts }] = JSON.parse(time(name, [DAS, 'ingest', '--json'], workspace).stdout).resources;
  for (const [count, value] of Object.entries(expected)) assert.equal(counts[count], value, `${name}: ${count}`);
}

async function twoNights(label, url, rows, setNight) {
  rmSync(workspace, { recursive: true, force: true });
  measure([DAS, 'init', workspace], folder);
  measure([DAS, 'source', 'add', 'shop', '--url', url], workspace);
  mkdirSync(join(workspace, 'data'));
  writeFileSync(join(workspace, 'contracts/shop/orders.odcs.yaml'), CONTRACT);
  await setNight(0);
  ingest(`${label}, first load`, { new: rows });
  await setNight(1);
  ingest(`${label}, 1% changed`, { changed: rows / 100, unchanged: rows * 0.99 });
}

function placeFile(night) {
  rmSync(join(workspace, 'data/orders.csv'), { force: true });
  linkSync(nightFile(night), join(workspace, 'data/orders.csv'));
}

async function loadPostgres() {
  const server = await startPostgres();
  const columns = Object.entries(TYPES).map(([name, type]) => `${name} ${type}`);
  const script = join(folder, 'load.sql');
  writeFileSync(
    script,
    `CREATE TABLE orders (${columns});\n\\copy orders FROM '${nightFile(0)}' CSV HEADER\nVACUUM FREEZE orders;\n`,
  );
  server.runScript('postgres', script);
  return server;
}

function print() {
  const seconds = (name) => median(samples.get(name).map((sample) => sample.seconds));
  console.log(
    `${cpus().length} x ${cpus()[0].model}, Node ${process.version}, median of ${options.rounds} (x10: one run)\n`,
  );
  console.log('| Case | Seconds | Ratio | Of | Target | Peak MB |\n|---|--:|--:|---|--:|--:|');
  for (const [name, base, target] of TARGETS.filter(([known]) => samples.has(known))) {
    const ratio = base && seconds(name) / seconds(base);
    const peak = Math.max(...samples.get(name).map(({ megabytes }) => megabytes));
    const comparison = base
      ? [`${ratio.toFixed(2)}x`, base, `${target}x${ratio > target ? ' missed' : ''}`]
      : ['', '', ''];
    console.log(`| ${[name, seconds(name).toFixed(2), ...comparison, peak.toFixed(0)].join(' | ')} |`);
  }
}

let server;
try {
  for (const night of [0, 1]) await writeCsv(nightFile(night), ROWS, night);
  server = options['no-postgres'] ? undefined : await loadPostgres();
  const changeRows = (night) =>
    night && server.query('postgres', 'UPDATE orders SET quantity = quantity + 1 WHERE id % 100 = 0');
  // The cases take turns, so that a slow minute of the machine falls on all of them.
  for (let round = 0; round < Number(options.rounds); round++) {
    time('floor', [FLOOR, nightFile(0), join(folder, `floor-${round}.duckdb`)]);
    await twoNights('CSV', './data', ROWS, placeFile);
    ingest('CSV, unchanged', { landed: undefined });
    if (server) await twoNights('Postgres', server.url('postgres'), ROWS, changeRows);
    time('empty Node', ['--eval', '']);
    time('das --help', [DAS, '--help']);
  }
  if (!options['no-large']) {
    for (const night of [0, 1]) await writeCsv(nightFile(night), 10 * ROWS, night);
    await twoNights('CSV x10', './data', 10 * ROWS, placeFile);
  }
  print();
} finally {
  server?.stop();
  rmSync(folder, { recursive: true, force: true });
}
