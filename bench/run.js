// Times whole `das` processes beside the floor. Options: --only SUITE (repeats), --rounds N, --scale X, --no-large.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { createBench } from './bench.js';
import { median } from './measure.js';

const FLOOR = fileURLToPath(new URL('floor.js', import.meta.url));
const SUITES = readdirSync(new URL('suites', import.meta.url)).map((file) => basename(file, '.js'));

const { values: options } = parseArgs({
  options: {
    only: { type: 'string', multiple: true, default: SUITES },
    rounds: { type: 'string', default: '3' },
    scale: { type: 'string', default: '1' },
    'no-large': { type: 'boolean' },
  },
});

/** The suites asked for, after those that hold a case which they are compared with. */
async function chooseSuites() {
  const all = await Promise.all(SUITES.map(async (name) => ({ name, ...(await import(`./suites/${name}.js`)) })));
  const unknown = options.only.find((name) => !SUITES.includes(name));
  if (unknown) throw new Error(`there is no suite ${unknown}; there are ${SUITES.join(', ')}`);
  const asked = all.filter(({ name }) => options.only.includes(name));
  const bases = asked.flatMap(({ TARGETS }) => TARGETS.map(([, base]) => base));
  const isBase = (suite) => suite.TARGETS.some(([name]) => bases.includes(name));
  return [...all.filter((suite) => isBase(suite) && !asked.includes(suite)), ...asked];
}

function print({ samples }, targets) {
  const seconds = (name) => median(samples.get(name).map((sample) => sample.seconds));
  console.log(
    `${cpus().length} x ${cpus()[0].model}, Node ${process.version}, median of ${options.rounds} (x10: one run)\n`,
  );
  console.log('| Case | Seconds | Ratio | Of | Target | Peak MB |\n|---|--:|--:|---|--:|--:|');
  for (const [name, base, target] of targets.filter(([known]) => samples.has(known))) {
    // Two cases that know their input's size are compared per byte.
    const size = samples.get(name)[0].bytes / samples.get(base)?.[0].bytes || 1;
    const ratio = base && seconds(name) / size / seconds(base);
    const peak = Math.max(...samples.get(name).map(({ megabytes }) => megabytes));
    const verdict = target ? `${target}x${ratio > target ? ' missed' : ''}` : '';
    const comparison = base ? [`${ratio.toFixed(2)}x`, base, verdict] : ['', '', ''];
    console.log(`| ${[name, seconds(name).toFixed(2), ...comparison, peak.toFixed(0)].join(' | ')} |`);
  }
}

const suites = await chooseSuites();
const bench = createBench(mkdtempSync(join(tmpdir(), 'das-bench-')), Number(options.scale));
const prepared = [];
try {
  const csv = await bench.csv(bench.scaled(1_000_000));
  for (const suite of suites) prepared.push(await suite.prepare(bench));
  // The cases take turns, so that a slow minute of the machine falls on all of them.
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const [index, suite] of prepared.entries()) {
      const database = join(bench.folder, 'floor.duckdb');
      if (index % 2 === 0) bench.time('floor', [FLOOR, csv, database], bench.folder);
      rmSync(database, { force: true });
      await suite.round();
    }
  }
  for (const suite of options['no-large'] ? [] : prepared) await suite.large?.();
} finally {
  print(bench, [['floor'], ...suites.flatMap(({ TARGETS }) => TARGETS)]);
  for (const suite of prepared) await suite.stop?.();
  rmSync(bench.folder, { recursive: true, force: true });
}
