// Bundles the CLI and the library into dist/. A few large files start several times faster than many small ones.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'rolldown';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies, peerDependencies, bin } = JSON.parse(readFileSync('package.json', 'utf8'));
const isDependency = (id) =>
  Object.keys({ ...dependencies, ...peerDependencies }).some((name) => id === name || id.startsWith(`${name}/`));

/** Swaps the module that compiles the JSON Schemas at every start for the code that it would compile. */
const precompiledValidators = {
  name: 'precompiled-validators',
  async load(id) {
    if (!/workspace[\\/]validators\.ts$/.test(id)) return undefined;
    const compiled = join('dist', 'validators.mjs');
    await build({ input: id, platform: 'node', external: ['ajv'], output: { file: compiled } });
    const { ajv, SCHEMA_IDS } = await import(pathToFileURL(compiled));
    rmSync(compiled);
    return { code: standaloneCode(ajv, SCHEMA_IDS), moduleType: 'js' };
  },
};

const ES_MODULES = /^(@exodus\/|unpdf)/;

/** To `import` a CommonJS package, Node first scans all its files for export names, which takes twice as long. */
const requiredDrivers = {
  name: 'required-drivers',
  resolveId(id, importer) {
    if (!isDependency(id)) return undefined;
    const isCommonJs = !ES_MODULES.test(id);
    return isCommonJs && !importer.startsWith('\0') ? `\0${id}.cjs` : { id, external: true };
  },
  load: (id) =>
    id.startsWith('\0') && id.endsWith('.cjs')
      ? `module.exports = require(${JSON.stringify(id.slice(1, -'.cjs'.length))});`
      : undefined,
};

rmSync('dist', { recursive: true, force: true });
const { output } = await build({
  input: { das: 'src/cli/main.ts', index: 'src/index.ts' },
  platform: 'node',
  plugins: [precompiledValidators, requiredDrivers],
  output: { dir: 'dist', chunkFileNames: 'chunks/[name]-[hash].js' },
});
chmodSync(bin.das, 0o755);

const bundled = new Set(
  output
    .flatMap((chunk) => chunk.moduleIds ?? [])
    .flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []),
);
const licenceOf = (folder) =>
  readFileSync(
    join(
      folder,
      readdirSync(folder).find((name) => /^licen[cs]e/i.test(name)),
    ),
    'utf8',
  );
writeFileSync(
  'dist/BUNDLED-LICENCES.txt',
  [...bundled].map((folder) => `${basename(folder)}\n\n${licenceOf(folder)}`).join('\n\n'),
);

const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
execFileSync(process.execPath, [join(typescript, 'bin', 'tsc'), '--noCheck'], { stdio: 'inherit' });
