import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** What each part may import besides itself and the model. */
const ALLOWED = {
  model: [],
  generators: [],
  workspace: ['contracts-schema'],
  landing: [],
  promote: [],
  transform: ['promote', 'workspace', 'sources/http', 'stores', 'targets/duckdb'],
  spark: ['promote', 'generators', 'sources/files', 'stores', 'targets/duckdb'],
  'sources/delimited': [],
  'sources/records': [],
  'sources/profile': ['sources/records'],
  'sources/http': ['sources/records'],
  'sources/duckdb': ['sources/records'],
  'sources/files': ['sources/duckdb', 'sources/delimited', 'sources/records', 'sources/profile'],
  'sources/sql': ['sources/duckdb', 'sources/delimited', 'sources/records', 'sources/profile'],
  'sources/odata': ['sources/http', 'sources/records'],
  'sources/openapi': ['sources/http', 'sources/records', 'sources/profile'],
  'sources/mongo': ['sources/records', 'sources/profile'],
  stores: ['sources/http'],
  'targets/duckdb': ['stores'],
  'targets/ducklake': ['targets/duckdb'],
  'targets/delta': ['targets/duckdb', 'stores'],
  publish: [
    'promote',
    'generators',
    'targets/duckdb',
    'targets/delta',
    'sources/sql',
    'sources/mongo',
    'sources/files',
  ],
  'registry.ts': [
    'publish',
    'sources/odata',
    'sources/openapi',
    'sources/mongo',
    'sources/files',
    'sources/sql',
    'stores',
    'targets/duckdb',
    'targets/delta',
    'targets/ducklake',
  ],
  run: [
    'sources/http',
    'stores',
    'publish',
    'generators',
    'workspace',
    'landing',
    'promote',
    'transform',
    'spark',
    'registry.ts',
  ],
  view: ['run', 'workspace', 'generators'],
  'index.ts': ['run', 'transform', 'view', 'workspace', 'registry.ts'],
  cli: ['index.ts', 'package.json'],
};

const partOf = (file) => /^(?:src\/)?((?:sources|targets)\/[^/]+|[^/]+)/.exec(file)[1];

const imports = ['src', 'generators']
  .flatMap((folder) =>
    readdirSync(ROOT + folder, { recursive: true }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
  )
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(ROOT + file, 'utf8').matchAll(/(from |import\(|import )'([^']+)'/g)].map(([, form, name]) => ({
      file,
      name,
      path: posix.join(posix.dirname(file), name),
      isLazy: form === 'import(',
      target: name.startsWith('.') ? partOf(posix.join(posix.dirname(file), name)) : undefined,
    })),
  );

test('imports point toward the model, never sideways or back', () => {
  expect(new Set(imports.map(({ file }) => partOf(file)))).toEqual(new Set(Object.keys(ALLOWED)));
  const strays = imports.filter(
    ({ file, target }) => target && ![partOf(file), 'model', ...ALLOWED[partOf(file)]].includes(target),
  );
  expect(strays).toEqual([]);
});

test('the model and the generators do no I/O', () => {
  const packages = imports.filter(({ file, target }) => !target && ['model', 'generators'].includes(partOf(file)));
  expect(new Set(packages.map(({ name }) => name))).toEqual(
    new Set(['fastest-levenshtein', 'mustache', 'node:crypto', 'picomatch', 'yaml']),
  );
});

test('the registry loads adapters lazily', () => {
  const adapters = imports.filter(({ file, target }) => file === 'src/registry.ts' && target !== 'model');
  expect(adapters.filter(({ isLazy }) => !isLazy)).toEqual([]);
});

test('ingest knows nothing of models and publishing', () => {
  const stages = ['land-stage', 'promote-stage'].map((name) => `src/run/${name}.ts`);
  const reached = new Set(stages);
  // Lazy imports and those of types count too, but for the registry's, which lists the adapters of every stage.
  const followed = imports.filter(({ file, target }) => file !== 'src/registry.ts' || target !== 'publish');
  for (const one of reached)
    for (const { file, path, target } of followed) if (file === one && target) reached.add(path);
  expect(reached).toContain('src/promote/erase-rows.ts');
  expect([...reached].filter((file) => ['transform', 'publish'].includes(partOf(file)))).toEqual([]);
});
