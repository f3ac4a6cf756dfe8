import { describe, expect, test } from 'vitest';
import { conforms } from './suite.js';
import { hasDuckLake, ordersOn, TARGETS } from './targets.js';

const loads = await hasDuckLake();

describe.skipIf(!loads)(loads ? 'DuckLake' : "DuckLake is skipped, as DuckDB's extension does not load here", () =>
  conforms(TARGETS.ducklake),
);

test('an extension that does not load is named, and what was read has landed', async () => {
  const shop = ordersOn({ settings: { destination: 'ducklake', extension: './ducklake.duckdb_extension' } });
  expect(await shop.night(['a', 1])).toMatchObject({
    exitCode: 5,
    counts: { landed: 1 },
    problems: [{ message: expect.stringContaining('ducklake extension does not load') }],
  });
});
