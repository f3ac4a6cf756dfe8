import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { odcsErrors } from './support/odcs.js';
import { project } from './support/project.js';

/** The manifest counts these lines as rows. */
const FOOTNOTE_LINES = { 'csv/va-education-preamble.csv': 2 };
const RAGGED = 'csv/bank-preamble-ragged.csv';

if (!CORPUS) test.skip('CSV files from the field: DAS_CORPUS is not set', () => undefined);

for (const { file, path, rows = 16, columns = 5, encoding } of ['csv', 'qvd']
  .flatMap(corpusFiles)
  .filter(({ file }) => /sv$/.test(file))) {
  test(`${file} bootstraps and ingests`, async () => {
    const shop = project();
    shop.write(`data/t${basename(file).slice(-4)}`, readFileSync(path));
    if (encoding?.startsWith('windows')) {
      expect((await shop.bootstrap())[0].problems[0].help).toContain('encoding: windows-1252');
      shop.write('contracts/shop/_source.yml', `type: filesystem\nendpoint: data\nencoding: ${encoding}\n`);
    }
    const [resource] = await shop.bootstrap();
    expect(resource).toMatchObject({ outcome: 'written', columns });
    expect(odcsErrors(shop.read(resource.file))).toEqual([]);
    if (file === RAGGED) {
      expect(resource.notices.join()).toContain('short_rows: pad');
      shop.write(resource.file, shop.read(resource.file).replace(/( +)path: .*/, '$&\n$1short_rows: pad'));
    }
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: rows - (FOOTNOTE_LINES[file] ?? 0) } });

    const answers = path.replace(/\.[ct]sv$/, '.expected.json');
    if (!existsSync(answers)) return;
    const records = JSON.parse(readFileSync(answers, 'utf8'));
    const selected = Object.keys(records[0]).map((name) => `coalesce("${name}"::VARCHAR, '')`);
    expect(await shop.sql(`SELECT ${selected} FROM das_shop.t__current ORDER BY _seq`)).toEqual(
      records.map(Object.values),
    );
  });
}
