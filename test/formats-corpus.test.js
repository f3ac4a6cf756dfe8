import { readFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { ingested, rowsOf, typesOf } from './support/file-format.js';
import { project } from './support/project.js';

const FILES = ['xml', 'qvd', 'parquet'].flatMap(corpusFiles).filter(({ file }) => !file.endsWith('.csv'));

async function loaded(path) {
  const shop = project();
  shop.write(`data/sample${extname(path)}`, readFileSync(path));
  await shop.bootstrap();
  await ingested(shop);
  return shop;
}

describe.skipIf(!CORPUS)('XML, QVD and Parquet files from the field (needs DAS_CORPUS)', () => {
  test.each(FILES)('$file loads unedited', async ({ path, rows, columns, twin, xpath, namespaces }) => {
    const shop = await loaded(path);
    const values = await rowsOf(shop, 'sample');
    expect(values).toHaveLength(rows ?? readFileSync(path, 'utf8').split('<House ').length - 1);
    const types = Object.entries(typesOf(shop, 'sample'));
    if (columns) expect(types).toHaveLength(columns);
    if (xpath) {
      const contract = parseDocument(shop.read('contracts/shop/sample.odcs.yaml'));
      contract.setIn(['customProperties', 0, 'value', 'xpath'], xpath);
      for (const [prefix, uri] of Object.entries(namespaces ?? {}))
        contract.setIn(['customProperties', 0, 'value', 'namespaces', prefix], uri);
      shop.write('contracts/shop/sample.odcs.yaml', String(contract));
      expect((await ingested(shop)).counts).toMatchObject({ landed: rows, unchanged: rows });
    }
    if (twin) {
      // The spaces around a value count in a QVD, and not in a CSV file.
      const asQvd = types.map(([name, type]) => `${name}::VARCHAR::${type}::VARCHAR`);
      const trimmed = values.map((row) => row.map((value) => value?.trim() ?? null));
      expect(trimmed).toEqual(await rowsOf(await loaded(join(dirname(path), twin)), 'sample', asQvd.join()));
    }
  });

  test('an INT96 timestamp is a timestamp', async () => {
    const shop = await loaded(FILES.find(({ path }) => basename(path) === 'alltypes_plain.parquet').path);
    expect(typesOf(shop, 'sample').timestamp_col).toBe('timestamp');
    expect((await rowsOf(shop, 'sample', 'timestamp_col::VARCHAR'))[1]).toEqual(['2009-03-01 00:01:00']);
  });
});
