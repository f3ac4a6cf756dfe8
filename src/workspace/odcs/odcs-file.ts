import { statSync } from 'node:fs';
import type { Contract } from '../../model/contract.ts';
import { attempt, failure, type Problem } from '../../model/problem.ts';
import { contractIn } from '../read-contract.ts';
import { shownPath } from '../text-file.ts';
import { YamlFile } from '../yaml-file.ts';

const MOST_MEGABYTES = 16;
const MOST_LEVELS = 200;

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}

/** Parses any ODCS file, or `text` in its name. Its places have a column. */
export function openOdcs(root: string, path: string, text?: string): YamlFile {
  const place = shownPath(root, path);
  const bytes = text?.length ?? statSync(path, { throwIfNoEntry: false })?.size;
  if (bytes === undefined) throw failure('usage', `${place} does not exist`);
  if (bytes > MOST_MEGABYTES * 2 ** 20)
    throw failure('badSyntax', `the file is larger than the ${MOST_MEGABYTES} MB that a contract may have`, { place });
  const file = new YamlFile(root, path, 'badContract', { text, columns: true });
  if (isDeeper(file.value, MOST_LEVELS))
    throw failure('badSyntax', `the file nests more than ${MOST_LEVELS} levels deep, or holds itself`, { place });
  return file;
}

/** The file as das would ingest it, or why das cannot. */
export function asContract(file: YamlFile, source = '', resource = ''): { contract?: Contract; problems: Problem[] } {
  const [contract, problems] = attempt(() => contractIn(file, source, resource));
  return { contract, problems };
}
