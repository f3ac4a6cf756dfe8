import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { runCli, scratchFolder } from './support/project.js';

test('the demo shows changed and deleted rows on its second night', () => {
  const output = execFileSync(process.execPath, [fileURLToPath(new URL('../scripts/demo.mjs', import.meta.url))], {
    encoding: 'utf8',
  });
  expect(output).toMatch(/shop\.orders +5 +1 +2 +1 +2 +0 /);
  expect(output).toMatch(/1003 +00417 +open +310\.45 +2 +true/);
});

test('a workspace made with --demo ingests as it is', async () => {
  const root = scratchFolder();
  const counts = async () =>
    JSON.parse((await runCli(root, ['ingest', 'shop.orders', '--json'])).stdout).resources[0].counts;
  await runCli(root, ['init', '--demo']);
  expect(await counts()).toMatchObject({ new: 5 });
  cpSync(join(root, 'next-night'), join(root, 'data'), { recursive: true });
  expect(await counts()).toMatchObject({ new: 1, changed: 2, deleted: 1 });
});
