import { readdirSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const read = (path) => readFileSync(ROOT + path, 'utf8');

export const filesIn = (folder, ending) =>
  readdirSync(ROOT + folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`);

export const PAGES = ['README.md', ...filesIn('docs', '.md'), ...filesIn('adrs', '.md')];

const FENCE = /^```(\w*) ?(.*)\n([\s\S]*?)^```$/gm;

/** A page's code blocks. One that stands for a file names it after its language. */
export const blocksOf = (page) =>
  [...read(page).matchAll(FENCE)].map(([, language, file, text]) => ({ language, file, text }));

export const proseOf = (page) => read(page).replace(FENCE, '');

/** The words of a shell command, up to a comment, a pipe or a redirection. */
export function wordsOf(command) {
  const words = command.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
  const end = words.findIndex((word) => /^[#|>&]/.test(word));
  return (end < 0 ? words : words.slice(0, end)).map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}
