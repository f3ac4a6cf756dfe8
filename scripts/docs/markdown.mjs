import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';

const BIOME = createRequire(import.meta.url).resolve('@biomejs/biome/bin/biome');

export const code = (text) => `\`${text}\``;

export const link = (text, target) => `[${text}](${target})`;

export const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

/** Text that was written for a terminal or an editor: code stands in backticks, and a page is `docs/<name>.md`. */
export const prose = (text) =>
  text.replace(/`[^`]*`|docs\/([\w-]+\.md)(#[\w-]+)?|[<*$]/g, (found, page, anchor = '') =>
    page ? link(page, page + anchor) : found.length > 1 ? found : `\\${found}`,
  );

export const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

/** A whole page, laid out as the linter wants it. Empty blocks are left out. */
export function page(title, origin, blocks) {
  const note = `<!-- \`npm run docs\` writes this page from ${origin}. -->`;
  const input = [`# ${title}`, note, ...blocks.filter(Boolean)].join('\n\n');
  return execFileSync(process.execPath, [BIOME, 'format', '--stdin-file-path=page.md'], { input, encoding: 'utf8' });
}
