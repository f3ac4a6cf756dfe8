import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DAS } from '../bench.js';

const BUSINESS_ONE = process.env.DAS_CORPUS && join(process.env.DAS_CORPUS, 'odata/sap-business-one.xml');
const GENERATORS = ['typescript', 'zod', 'json-schema', 'sql', 'dbt', 'catalog', 'spark'];
const nameOf = (command) => `${command}, 412 contracts`;

export const TARGETS = BUSINESS_ONE
  ? ['validate', ...GENERATORS.map((name) => `generate ${name}`)].map((command) =>
      // Spark's scripts are fifty times the size of the DDL.
      [nameOf(command), 'floor', ...(command === 'generate spark' ? [] : [1.8])],
    )
  : [];

export async function prepare(bench) {
  if (!BUSINESS_ONE) {
    console.error('The generators are skipped: they need DAS_CORPUS.');
    return { round() {} };
  }
  const workspace = join(bench.folder, 'business-one');
  bench.newWorkspace('https://erp.invalid/b1s/v2', { contract: null, args: ['--type', 'odata'] });
  bench.das('contract', 'bootstrap', 'shop', '--spec', BUSINESS_ONE);
  cpSync(bench.workspace, workspace, { recursive: true });
  const time = (...args) => bench.time(nameOf(args.join(' ')), [DAS, ...args], workspace).stdout;
  return {
    round() {
      rmSync(join(workspace, 'generated'), { recursive: true, force: true });
      assert.match(time('validate'), /412 contracts: valid/);
      for (const name of GENERATORS) assert.match(time('generate', name), /: [1-9]\d* files? written/);
    },
  };
}
