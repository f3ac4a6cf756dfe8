import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { expectTidy, ORDER_COLUMNS, ordersCsv, ordersDigest } from '../test/support/durability.js';
import { BIN, project, scratchFolder } from '../test/support/project.js';

const ROWS = 20_000;
const KB = 1024;

/**
 * A folder, and a way to run a command with only so many bytes to spare there. Where a tmpfs may not be mounted,
 * a limit on the size of each file stands in.
 */
function smallDisk() {
  const folder = scratchFolder();
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', folder]).status === 0;
  if (mounted) onTestFinished(() => void execFileSync('umount', [folder]));
  const ballast = join(folder, 'ballast');
  const runWith = (spare, command, cwd, env) => {
    const { bavail, bsize } = statfsSync(folder);
    if (mounted) writeFileSync(ballast, Buffer.alloc(bavail * bsize - spare));
    const script = `${mounted ? '' : `ulimit -f ${spare / 512};`} exec "$0" "$1" ${command} --quiet`;
    const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8' };
    const result = spawnSync('sh', ['-c', script, process.execPath, BIN], options);
    rmSync(ballast, { force: true });
    return result;
  };
  return { folder, runWith };
}

function orders(env) {
  const shop = project({ env });
  shop.contract('orders', ORDER_COLUMNS, { key: ['id'] });
  return shop;
}

test.each([
  { variable: 'DAS_LANDING_URL', name: 'landing', command: 'land', code: 'DAS502', spares: [0, 4 * KB, 200 * KB] },
  {
    variable: 'DAS_TARGET_DB',
    name: 'das.duckdb',
    command: 'ingest',
    code: 'DAS503',
    spares: [0, 4 * KB, 8 * KB, 16 * KB, 100 * KB],
  },
])(
  'a full disk under $name gives a short error, and loses nothing',
  async ({ variable, name, command, code, spares }) => {
    const { folder, runWith } = smallDisk();
    const env = { [variable]: join(folder, name) };
    const [shop, undisturbed] = [orders(env), orders({})];
    for (const night of [1, 2]) {
      for (const each of [shop, undisturbed]) each.write('data/orders.csv', ordersCsv(ROWS * night, night));
      await undisturbed.ingest();
      if (command === 'ingest') await shop.land();
      for (const spare of spares) {
        const { status, stderr } = runWith(spare, command, shop.root, env);
        // The run's own record may not fit either.
        const said = stderr.replace(/^warning\[DAS502\] the run is not recorded: .*\n( {2}.*\n)+/, '');
        expect({ night, spare, status, lines: said.trimEnd().split('\n') }).toEqual({
          night,
          spare,
          status: 5,
          lines: [
            expect.stringMatching(`^error\\[${code}\\] .*(?:[Nn]o space left|too large)`),
            expect.stringContaining(folder),
            '  help: free some disk space, then run the same command again',
          ],
        });
      }
      expect((await shop.ingest()).exitCode).toBe(0);
      expect(await ordersDigest(shop)).toEqual(await ordersDigest(undisturbed));
      expectTidy(join(shop.workspace().landing, 'shop/orders'));
    }
  },
);
