// Installs the locked dependencies if they are missing or stale, so that a fresh clone needs only Node.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (path) => JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8'));
const { dependencies, devDependencies } = read('package.json');
const isInstalled = ([name, version]) =>
  existsSync(new URL(`../node_modules/${name}/package.json`, import.meta.url)) &&
  read(`node_modules/${name}/package.json`).version === version;

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  execSync('npm ci --ignore-scripts --include=dev', { stdio: 'inherit', cwd: new URL('..', import.meta.url) });
}
