import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CORPUS, corpusFiles } from '../test/support/corpus.js';
import { bootstrapped } from '../test/support/openapi.js';
import { project } from '../test/support/project.js';
import { PAGE_SIZE, PAGES, serveSpec } from './support/spec-server.js';

/** What the services send, and their schemas leave out. */
const UNSAID = {
  'asana.yaml': (more) => ({ next_page: more ? { offset: 'more' } : null }),
  'slack.yaml': (more) => ({ response_metadata: { next_cursor: more ? 'more' : '' } }),
};

describe.skipIf(!CORPUS)('services that follow published specs (skipped without DAS_CORPUS)', () => {
  test.each(corpusFiles('openapi'))('the contracts of $file read every record, unedited', async ({ path }) => {
    const { url } = await serveSpec(path, UNSAID[basename(path)]);
    const shop = project({ url, type: 'openapi' });
    const { contracts } = await bootstrapped(shop, { spec: path });
    const { resources } = await shop.ingest();
    expect(resources.flatMap(({ problems }) => problems)).toEqual([]);

    // Every list has the same ids, so a child has one list for each choice of its placeholders.
    const expected = (name) =>
      (PAGES * PAGE_SIZE) ** (1 + Object.keys(contracts[name].endpoint.parent?.params ?? {}).length);
    const names = Object.keys(contracts);
    const counts = await shop.sql(
      names.map((name) => `SELECT '${name}', count(*)::INTEGER FROM das_shop.${name}__current`).join(' UNION ALL '),
    );
    expect(Object.fromEntries(counts)).toEqual(Object.fromEntries(names.map((name) => [name, expected(name)])));
  });
});
