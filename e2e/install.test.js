import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from '../test/support/project.js';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const MINUTES = 60_000;
const QUICKLY = ['--prefer-offline', '--no-audit', '--no-fund'];

// Without the settings that `npm run` hands down, which would tie these installs to the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name)),
);
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

async function installed(...args) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'package.json'), '{}');
  await run(folder, 'npm', 'install', ...QUICKLY, ...args);
  return folder;
}

async function expectDemoToRun(folder) {
  const das = (...args) => run(folder, join(folder, 'node_modules/.bin/das'), ...args);
  await das('init', '--demo');
  expect(JSON.parse(await das('ingest', '--json')).resources.map(({ counts }) => counts.new)).toEqual([3, 5]);
  const program = `import { openWorkspace, query } from 'das-ingest';
    console.log((await query(openWorkspace(), 'FROM das_shop.orders__current')).rows.length)`;
  expect(await run(folder, process.execPath, '--input-type=module', '--eval', program)).toBe('5\n');
}

test('the packed tarball runs the demo with no install script, in under 200 MB', { timeout: 3 * MINUTES }, async () => {
  // A copy is packed, as packing builds dist/ anew under the other tests.
  const copy = scratchFolder();
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of manifest.files) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest));
  const tarball = (await run(copy, 'npm', 'pack', '--silent')).trim();
  const folder = await installed('--ignore-scripts', join(copy, tarball));
  await expectDemoToRun(folder);

  const modules = join(folder, 'node_modules');
  const bytes = readdirSync(modules, { recursive: true }).reduce(
    (sum, name) => sum + statSync(join(modules, name)).size,
    0,
  );
  expect(bytes).toBeLessThan(200e6);
  expect(readFileSync(join(folder, 'package-lock.json'), 'utf8')).not.toContain('hasInstallScript');
  for (const peer of Object.keys(manifest.peerDependencies)) expect(existsSync(join(modules, peer)), peer).toBe(false);
});

test('a git URL builds itself, and runs the demo', { timeout: 5 * MINUTES }, async () => {
  const repository = join(scratchFolder(), 'das');
  mkdirSync(repository);
  const isSource = (path) =>
    !/node_modules|[\\/](\.git|dist|demo|test|e2e)$/.test(path.slice(ROOT.length - 1)) || path.includes('templates');
  cpSync(ROOT, repository, { recursive: true, filter: isSource });
  const git = (...args) => run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--message', 'The working tree');
  await expectDemoToRun(await installed(`git+${pathToFileURL(repository)}`));
});
