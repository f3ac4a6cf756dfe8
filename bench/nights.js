// Ingests the nights of a soak through the library, a day apart and ending yesterday: nights.js WORKSPACE CSV LAST.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { fileURLToPath } from 'node:url';

const DAY_MS = 86_400_000;

/** Gives what writes the file of a night. Each night changes another hundredth of the rows, in their `reference`. */
export function nightsOf(csv) {
  const bytes = readFileSync(csv);
  const places = [];
  for (let at = bytes.indexOf(',SO-'); at > 0; at = bytes.indexOf(',SO-', at + 1)) places.push(at + ',SO-'.length);
  return (workspace, night) => {
    const copy = Buffer.from(bytes);
    for (let earlier = Math.max(2, night - 99); earlier <= night; earlier++) {
      const mark = `N${String(earlier).padStart(3, '0')}`;
      for (let row = earlier % 100; row < places.length; row += 100) copy.write(mark, places[row]);
    }
    writeFileSync(join(workspace, 'data/orders.csv'), copy);
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [workspace, csv, last] = process.argv.slice(2);
  const das = await import('../dist/index.js');
  const deliver = nightsOf(csv);
  mock.timers.enable({ apis: ['Date'], now: Date.now() - (Number(last) + 1) * DAY_MS });
  for (let night = 1; night <= Number(last); night++) {
    mock.timers.tick(DAY_MS);
    deliver(workspace, night);
    assert.deepEqual((await das.ingest(das.openWorkspace(workspace))).problems, []);
  }
}
