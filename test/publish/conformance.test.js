import { expect, test } from 'vitest';
import { connectors } from '../../src/index.ts';
import { conformance } from './suite.js';
import { LOCAL_TARGETS } from './targets.js';

test('every publisher is under the suite, here or with its server', () => {
  const types = connectors().flatMap(({ role, type }) => (role === 'publisher' ? type : []));
  expect(new Set(types)).toEqual(new Set([...Object.keys(LOCAL_TARGETS), 'postgres', 'mongo']));
});

for (const [type, target] of Object.entries(LOCAL_TARGETS)) conformance(type, target);
