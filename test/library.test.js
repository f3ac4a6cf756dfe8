import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { compile, PACKAGE } from './support/generated.js';
import { scratchFolder } from './support/project.js';

const MISUSES = `import { generate, ingest, openWorkspace } from 'das-ingest';
// @ts-expect-error
await ingest('a path');
// @ts-expect-error
await generate(openWorkspace(), 'sql', { chek: true });
// @ts-expect-error
await ingest(openWorkspace(), { onProgress: (event) => event.rows });
`;

test("the manual's program compiles under strict against the built package, and runs", async () => {
  const folder = scratchFolder();
  const [, program] = /```ts\n(.*?)```/s.exec(readFileSync(join(PACKAGE, 'docs/library.md'), 'utf8'));
  for (const name of ['node_modules', 'data']) mkdirSync(join(folder, name));
  symlinkSync(PACKAGE, join(folder, 'node_modules/das-ingest'), 'junction');
  symlinkSync(join(PACKAGE, 'node_modules/@types'), join(folder, 'node_modules/@types'), 'junction');
  const files = { 'nightly.mts': program, 'misuses.mts': MISUSES, 'data/orders.csv': 'id,amount\n1,0.10\n2,0.20\n' };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  expect(await compile(folder, ['nightly.mts', 'misuses.mts'], '--types', 'node')).toBe('');
  const { stdout } = await promisify(execFile)(process.execPath, ['nightly.mjs'], { cwd: folder });
  expect(stdout).toMatch(/^promoting shop.orders\nshop.orders: 2 new\ntotal 0.30\nshop.ts\n$/);
  expect(readFileSync(join(folder, 'src/rows/shop.ts'), 'utf8')).toContain('export interface OrdersRow');
});
