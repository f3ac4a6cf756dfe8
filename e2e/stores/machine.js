import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { BIN, project, scratchFolder } from '../../test/support/project.js';

/** A container that has the contracts and the source's files, and nothing of earlier runs. */
export function machine(landing, serverEnv, files = {}, { resources = ['orders'], ...source } = {}) {
  const env = { ...serverEnv, TMPDIR: scratchFolder() };
  const shop = project({ env, ...source });
  shop.write('das.yaml', `landing:\n  bucket_url: ${landing}\ndataset:\n  prefix: das\n`);
  for (const name of resources)
    shop.contract(name, { id: 'integer', note: 'varchar' }, { key: ['id'], spec_ref: { path: `${name}/*.csv` } });
  for (const [name, rows] of Object.entries(files)) shop.write(`data/${name}`, `id,note\n${rows}\n`);
  return {
    ...shop,
    env,
    current: () => shop.sql('SELECT id::INT, note FROM das_shop.orders__current ORDER BY id'),
    /** A process to stop or kill. */
    start(...args) {
      const child = spawn(process.execPath, [BIN, ...args], { cwd: shop.root, env: { ...process.env, ...env } });
      onTestFinished(() => child.kill('SIGKILL'));
      let stderr = '';
      child.stderr.on('data', (text) => (stderr += text));
      return { child, ended: once(child, 'close').then(([code]) => ({ code, stderr })) };
    },
  };
}
