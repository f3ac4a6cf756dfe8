import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { format } from '../src/sources/files/pdf/format.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { project } from './support/project.js';
import { readerOf } from './support/read-format.js';

/** The rows of the sheets that the manifest does not count. */
const ROWS = {
  'any_sheets.xlsx': [3],
  'blanks.xlsx': [2, 1, 2],
  'date_1904.xlsx': [3],
  'dates-1904.xls': [1],
  'deaths.xlsx': [10, 10],
  'errors.xlsx': [7],
  'inlineStr.xlsx': [1],
  'richtext-namespaced.xlsx': [0],
};
const FIRST_ROWS = {
  'date_1904.xlsx': ['date_1904', ['2021-01-01', '15']],
  'dates-1904.xls': ['dates_1904', ['2000-01-01', '2000-01-01']],
  'deaths.xlsx': ['deaths_arts', ['David Bowie', 'musician', '69', 'true', '1947-01-08', '2016-01-10']],
};

if (!CORPUS) test.skip('workbooks and PDF files from the field: DAS_CORPUS is not set', () => undefined);

function shopWith(path) {
  const shop = project();
  shop.write(`data/${basename(path)}`, readFileSync(path));
  return shop;
}

for (const { file, path, sheets } of corpusFiles('excel')) {
  const name = basename(file);
  test(`${file} bootstraps and ingests, or says why not`, async () => {
    const shop = shopWith(path);
    const resources = await shop.bootstrap();
    if (name === 'merged_range.xlsx') {
      // Nothing tells its first row of text from the others.
      expect(resources.map(({ problems }) => problems[0].help).join()).toMatch(/header_row: 0.*header_row: 0/);
      return;
    }
    const counts = ROWS[name]?.map((rows) => ({ rows })) ?? Object.values(sheets);
    expect(resources.filter(({ outcome }) => outcome === 'written')).toMatchObject(counts);
    const report = await shop.ingest();
    if (name === 'errors.xlsx') {
      expect(report.problems[0].details[0]).toContain('"#DIV/0!" is an error cell');
      return;
    }
    expect(report.problems).toEqual([]);
    expect(report.resources.map(({ counts }) => counts.new).sort()).toEqual(counts.map(({ rows }) => rows).sort());
    const [table, values] = FIRST_ROWS[name] ?? [];
    if (!table) return;
    const [first] = await shop.sql(`SELECT COLUMNS(*)::VARCHAR FROM das_shop.${table}__current ORDER BY _seq::BIGINT`);
    expect(first.slice(0, values.length)).toEqual(values);
  });
}

for (const { file, path } of corpusFiles('pdf').filter(({ file }) => file.endsWith('.pdf'))) {
  test(`${file} gives the rows of its expected file`, async () => {
    const lines = readFileSync(path.replace(/pdf$/, 'expected.csv'), 'utf8').trim().split(/\r?\n/);
    // That file also holds the title, the header's lines and the page's foot.
    const rows = lines.map((line) => JSON.parse(`[${line}]`)).filter((cells) => /^\d/.test(cells[1]));
    expect((await readerOf(format, 'table.pdf')(readFileSync(path))).rows).toEqual(rows);
    const shop = shopWith(path);
    await shop.bootstrap();
    expect(await shop.ingest()).toMatchObject({ exitCode: 0, counts: { new: rows.length } });
  });
}
