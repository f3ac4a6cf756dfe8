import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readText, shownPath, withLineFeeds } from './text-file.ts';

const FOLDER = 'generators';
const SUFFIX = '.mustache';

/** The paths of all templates, each of which starts with the name of its generator. */
function templatePaths(root: string): string[] {
  const folder = join(root, FOLDER);
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => shownPath(folder, join(folder, path)))
    .filter((path) => path.includes('/') && path.endsWith(SUFFIX) && statSync(join(folder, path)).isFile())
    .sort();
}

export function ownGenerators(root: string): string[] {
  return [...new Set(templatePaths(root).map((path) => path.slice(0, path.indexOf('/'))))];
}

export function readTemplates(root: string, generator: string) {
  return templatePaths(root)
    .filter((path) => path.startsWith(`${generator}/`))
    .map((path) => ({
      file: `${FOLDER}/${path}`,
      path: path.slice(generator.length + 1, -SUFFIX.length),
      text: withLineFeeds(readText(root, join(root, FOLDER, path)) ?? ''),
    }));
}
