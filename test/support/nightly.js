import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import * as das from '../../src/index.ts';
import { BIN, project, scratchFolder } from './project.js';

export const GOOD = 'id,amount\n1,10.50\n2,20.00\n';
export const BAD = 'id,amount\n1,10.50\n4711,private-value\n';
const COLUMNS = { id: 'bigint', amount: 'decimal(12,2)' };

/** A workspace whose source `shop` has a CSV file for each name. `settings` are added to das.yaml. */
export function nightly({ names = ['orders'], settings, env } = {}) {
  const shop = project({ env });
  const plain = shop.read('das.yaml');
  const table = (name, options, columns = COLUMNS) =>
    shop.contract(name, columns, { key: ['id'], spec_ref: { path: `${name}.csv` }, ...options });
  const configure = (added) => shop.write('das.yaml', plain + stringify(added));
  for (const name of names) {
    table(name);
    shop.write(`data/${name}.csv`, GOOD);
  }
  if (settings) configure(settings);
  return {
    ...shop,
    table,
    configure,
    history: (options) => das.history(shop.workspace(), options),
    status: () => das.status(shop.workspace()),
    /** All that the records of runs hold. */
    records: () =>
      readdirSync(shop.path('landing/_runs'), { recursive: true, withFileTypes: true })
        .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), 'utf8') : []))
        .join(''),
    /** Starts the CLI, and waits until its stderr has some text. */
    async start(args, awaited) {
      const child = spawn(process.execPath, [BIN, ...args], { cwd: shop.root, env: { ...process.env, ...env } });
      onTestFinished(() => child.kill('SIGKILL'));
      const closed = once(child, 'close');
      let stderr = '';
      child.stderr.on('data', (text) => (stderr += text));
      await vi.waitUntil(() => stderr.includes(awaited), { timeout: 30_000 });
      return { stderr: () => stderr, stop: async (signal) => child.kill(signal) && (await closed)[0] };
    },
  };
}

/** Records that the landing zone cannot take wait in TMPDIR, where a test must not leave them. */
export function useOwnTmpdir() {
  vi.stubEnv('TMPDIR', scratchFolder());
  onTestFinished(() => vi.unstubAllEnvs());
}

/** Stops `Date` at a time, until the test ends. Timers stay real. */
export function setClock(time) {
  vi.setSystemTime(time);
  onTestFinished(() => vi.useRealTimers());
}
