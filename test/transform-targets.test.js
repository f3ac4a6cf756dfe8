import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { ingested, outcomes, told } from './support/models.js';
import { hasDuckLake, projectOn, TARGETS } from './targets/targets.js';

const hasExtension = await hasDuckLake();

for (const [name, target] of Object.entries(TARGETS)) {
  const isSkipped = name === 'ducklake' && !hasExtension;
  const title = `on ${name}, models are swapped whole, and keep no erased row`;
  test.skipIf(isSkipped)(isSkipped ? `${title} (skipped, as its extension does not load here)` : title, async () => {
    const shop = await ingested({ shop: projectOn(target) });
    const copy = '-- materialized: true\n-- unique_key: id\nSELECT id, email FROM silver.people';
    shop.models({
      'silver/people.sql': 'SELECT id, email FROM das_shop.customers__current',
      'gold/copy.sql': copy,
      'gold/gone.sql': copy,
      'gold/rows.js': '// from: gold.copy\nexport default (row) => row;',
    });
    shop.modelContract('gold/copy', { id: 'bigint', email: 'varchar' });
    expect(told(await shop.transform({ dryRun: true }))).toEqual([]);
    await expect(shop.sql('FROM gold.copy')).rejects.toThrow();
    expect(told(await shop.transform())).toEqual([]);
    shop.models({ 'gold/copy.sql': `${copy}, range(2)` });
    shop.remove('transforms/gold/gone.sql');
    expect(outcomes(await shop.transform())).toMatchObject({ 'gold.copy': 'failed', 'gold.rows': 'skipped' });
    expect(await shop.sql('SELECT count(*) FROM gold.copy')).toEqual([['2']]);

    shop.models({ 'gold/copy.sql': copy });
    if (name === 'duckdb') await shop.asUser('CREATE VIEW main.mine AS FROM gold.copy');
    expect(shop.holding('ada@example')).not.toEqual([]);
    expect(told(await das.erase(shop.workspace(), 'shop.customers', { keys: ['1'] }))).toEqual([]);
    expect(await shop.sql('FROM gold.rows')).toEqual([['2', 'bo@example.com']]);
    await expect(shop.sql('FROM gold.gone')).rejects.toThrow();
    expect(shop.holding('ada@example')).toEqual([]);
    shop.models({ 'gold/gone.sql': copy });
    const [kept, gone] = await das.status(shop.workspace(), ['gold']);
    expect([kept.freshAt, gone.freshAt, gone.state]).toEqual([expect.any(String), undefined, 'empty']);
    if (name === 'duckdb') expect(await shop.sql('FROM main.mine')).toHaveLength(1);
  });
}
