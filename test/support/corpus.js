import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A folder of files from the field, with a MANIFEST.tsv. Tests that need it are skipped without it. */
export const CORPUS = process.env.DAS_CORPUS;

/** The manifest's entries below a folder, as `{ file, path, ...what is expected of it }`. */
export function corpusFiles(folder) {
  if (!CORPUS) return [];
  const rows = readFileSync(join(CORPUS, 'MANIFEST.tsv'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows
    .filter(([file]) => file.startsWith(`${folder}/`))
    .map((cells) => ({ file: cells[0], path: join(CORPUS, cells[0]), ...JSON.parse(cells.at(-1)) }));
}
