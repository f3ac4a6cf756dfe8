import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { filesBelow, partsBelow } from '../test/support/durability.js';
import { runCli, scratchFolder } from '../test/support/project.js';
import { holders, PEOPLE, peopleFile } from '../test/support/retention.js';

const KILL_AT = fileURLToPath(new URL('../test/support/kill-at.cjs', import.meta.url));
/** Set DAS_KILL_STEP=1 to try every point. */
const STEP = Number(process.env.DAS_KILL_STEP ?? 3);

const killingAt = (point) => ({ KILL_AT: String(point), NODE_OPTIONS: `--require ${JSON.stringify(KILL_AT)}` });

/** Kills a command at one point after another, each time from the same start, until it gets to its end. */
async function afterEachKill(shop, args, check) {
  const start = scratchFolder();
  cpSync(shop.root, start, { recursive: true });
  for (let point = 1; ; point += STEP) {
    rmSync(shop.root, { recursive: true });
    cpSync(start, shop.root, { recursive: true });
    const { code, stdout } = await runCli(shop.root, args, killingAt(point));
    await check();
    if (code === 0) return { point, stdout };
    expect(code).toBe('SIGKILL');
  }
}

test('an erase that is killed has not begun, or is finished by the next ingest', async () => {
  const shop = peopleFile({}, { columns: { ...PEOPLE, age: 'integer' } });
  await shop.night(['1,a,1', '7,Zelda,30']);
  await shop.night(['1,a,1', '007,Zelda,Zelda']);
  await shop.night(['1,b,1', '7,Zelda Z,31']);
  const { point, stdout } = await afterEachKill(shop, ['erase', 'shop.people', '--key', '7'], async () => {
    const hasBegun = filesBelow(join(shop.landing, '_erasures')).includes('000001.json');
    expect((await shop.ingest()).problems).toEqual([]);
    expect(holders(shop, 'Zelda').length === 0).toBe(hasBegun);
    expect((await shop.rebuild()).problems).toEqual([]);
    expect(await shop.current()).toEqual(hasBegun ? ['1 b'] : ['1 b', '7 Zelda Z']);
    expect(partsBelow(shop.landing)).toHaveLength(3);
  });
  expect(point).toBeGreaterThan(15);
  expect(stdout).toMatch(/shop.people +1 +3 +3 +2 +0 +0/);
});

test('a prune that is killed loses no history, and the next one finishes it', async () => {
  const shop = peopleFile();
  for (const name of 'abc') await shop.night([`1,${name}`]);
  const { point } = await afterEachKill(shop, ['landing', 'prune', '--keep', '0d'], async () => {
    expect((await shop.rebuild()).problems).toEqual([]);
    expect(await shop.versions()).toEqual(['1 1 a', '2 1 b', '3 1 c']);
    await shop.prune();
    expect(partsBelow(shop.landing)).toHaveLength(1);
  });
  expect(point).toBeGreaterThan(4);
});

test('rows that a killed ingest held back are gone after the next', async () => {
  const shop = peopleFile();
  await shop.night(['1,a']);
  await shop.erase(['7']);
  shop.deliver(['1,b', '7,Zelda']);
  mkdirSync(shop.path('tmp'));
  vi.stubEnv('TMPDIR', shop.path('tmp'));
  try {
    expect((await runCli(shop.root, ['ingest'], killingAt('.jsonl.gz'))).code).toBe('SIGKILL');
    expect(holders(shop, 'Zelda')).toEqual([expect.stringMatching(/^tmp/)]);
    await shop.ingest();
  } finally {
    vi.unstubAllEnvs();
  }
  expect(readdirSync(shop.path('tmp'))).toEqual([]);
  expect(holders(shop, 'Zelda')).toEqual([]);
});
