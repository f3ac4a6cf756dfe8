import { expect, test } from 'vitest';
import { project } from './support/project.js';

function limited(limits, env) {
  const shop = project({ env });
  shop.write('das.yaml', `${shop.read('das.yaml')}limits: ${limits}\n`);
  return shop;
}

test.for([
  ['{ workers: 0 }', /from 1 to 64/],
  ['{ workers: many }', /from 1 to 64/],
  ['{ memory: 100MB }', /512MB or more/],
  ['{ memory: lots }', /512MB or more/],
  ['{ worker: 2 }', /worker/],
])('limits: %s is refused', ([limits, message]) => {
  expect(limited(limits).workspace).toThrow(message);
});

test('a small memory budget lowers the workers, which may come from a variable', () => {
  const workers = `workers: "{{ env_var('WORKERS') }}"`;
  expect(limited(`{ ${workers} }`, { WORKERS: '16' }).workspace().limits.workers).toBe(16);
  expect(limited(`{ ${workers}, memory: 0.5GB }`, { WORKERS: '16' }).workspace().limits.workers).toBe(4);
});

test.for(['{ workers: 1 }', '{ workers: 8, memory: 512MB }'])(
  'under %s, one bad resource stops none of the others',
  async (limits) => {
    const shop = limited(limits);
    const names = ['a', 'b', 'c', 'd', 'e'];
    for (const [index, name] of names.entries()) {
      shop.contract(name, { id: 'integer' }, { key: ['id'] });
      shop.write(`data/${name}.csv`, `id\n${name === 'b' ? 'x' : index}\n`);
    }
    const { resources, exitCode } = await shop.ingest();
    expect(exitCode).toBe(6);
    expect(resources.map(({ outcome }) => outcome)).toEqual(
      names.map((name) => (name === 'b' ? 'failed' : 'promoted')),
    );
    expect(await shop.sql('SELECT id FROM das_shop.e__current')).toEqual([[4]]);
  },
);

test.for([
  [{ slices: { column: 'idd' } }, 'idd, which is not a column'],
  [{ slices: { column: 'id', every: 'month' } }, 'a date or a timestamp'],
])('a contract with %j is refused', async ([properties, message]) => {
  const shop = project();
  shop.contract('a', { id: 'integer' }, properties);
  expect(await shop.ingest()).toMatchObject({ exitCode: 3, problems: [{ message: expect.stringContaining(message) }] });
});
