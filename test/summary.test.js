import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Journal } from '../src/landing/journal.ts';
import { localStore } from '../src/landing/local-store.ts';
import { flipBit } from './support/durability.js';
import { scratchFolder } from './support/project.js';

const OWNER = { id: 'shop.orders', source: 'shop', resource: 'orders' };

/** A resource with many loads, whose summary lacks the last one. */
async function longHistory() {
  const root = scratchFolder();
  const store = localStore(root);
  const reads = [];
  const open = () => {
    reads.length = 0;
    return Journal.open({ ...store, read: (key) => reads.push(key) && store.read(key) }, OWNER);
  };
  for (const count of [20, 1]) {
    const journal = await open();
    for (let made = 0; made < count; made++) {
      const { id } = await journal.commit({ id: journal.nextId, scope: 'complete' }, []);
      await journal.rule(id, { verdict: 'set_aside', reason: 'first' });
    }
  }
  return { open, reads, path: (name) => join(root, 'shop/orders/_loads', name) };
}

test('opening reads the summary and the records that came after it', async () => {
  const { open, reads, path } = await longHistory();
  const { loads } = await open();
  expect([loads.length, reads.length]).toEqual([21, 3]);
  for (const spoil of [flipBit, (file) => writeFileSync(file, ''), rmSync]) {
    spoil(path('summary.json.gz'));
    const journal = await open();
    expect(journal.loads).toEqual(loads);
    await journal.mend();
    await open();
    expect(reads).toHaveLength(1);
  }
});

test('a record that was deleted, written again or damaged counts as it now is', async () => {
  const { open, path } = await longHistory();
  rmSync(path('00000003/verdict-000001.json'));
  const journal = await open();
  expect(journal.loads[2].verdicts).toEqual([]);
  await journal.rule(3, { verdict: 'set_aside', reason: 'again' });
  expect((await open()).loads[2].verdicts).toMatchObject([{ reason: 'again' }]);
  flipBit(path('00000004/manifest.json'));
  await expect(open()).rejects.toThrow('damaged');
});
