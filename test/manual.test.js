import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { anchorOf } from '../scripts/docs/markdown.mjs';
import * as library from '../src/index.ts';
import { CODES, exitCodeOf } from '../src/model/problem.ts';
import { settings } from '../src/workspace/validators.ts';
import { blocksOf, filesIn, PAGES, proseOf, ROOT, read } from './support/manual.js';

const found = (text, pattern) => new Set(text.match(pattern));

const linksOf = (page) =>
  [...found(proseOf(page).replace(/`[^`\n]*`/g, ''), /(?<=]\()(?!https?:)[^)]+/g)].map((target) => {
    const [path, anchor] = target.split('#');
    return { page, path: path ? posix.join(posix.dirname(page), path) : page, anchor };
  });

test('each relative link leads to a file, and each anchor to a heading', () => {
  const anchorsOf = (page) => [...found(proseOf(page), /(?<=^#+ ).*/gm)].map(anchorOf);
  const isSound = ({ path, anchor }) => existsSync(ROOT + path) && (!anchor || anchorsOf(path).includes(anchor));
  const links = PAGES.flatMap(linksOf);
  expect(links.length).toBeGreaterThan(300);
  expect(links.filter((link) => !isSound(link))).toEqual([]);
});

test('the index lists every page', () => {
  const listed = ['docs/README.md', ...linksOf('docs/README.md').map(({ path }) => path)];
  expect(filesIn('docs', '.md').filter((page) => !listed.includes(page))).toEqual([]);
});

test('each npm script that a page names exists', () => {
  const named = found(PAGES.map(read).join('\n'), /(?<=npm run (?:-\S+ )*)\w[\w:-]*|(?<=npm )test/g);
  expect(named).toContain('demo');
  expect(Object.keys(JSON.parse(read('package.json')).scripts)).toEqual(expect.arrayContaining([...named]));
});

test('each example of das.yaml is valid', () => {
  const examples = PAGES.flatMap(blocksOf).filter(
    ({ language, text }) => language === 'yaml' && /^(target|landing|limits|alerts|schedules|publish|llm):/m.test(text),
  );
  expect(examples.length).toBeGreaterThan(8);
  expect(examples.filter(({ text }) => !settings(parse(text)))).toEqual([]);
});

test("the library's page names each export", () => {
  const named = found(read('docs/library.md'), /(?<=`)\w+/g);
  expect(Object.keys(library).filter((name) => !named.has(name))).toEqual([]);
});

test('each error code has a cause and a next step, and each exit code a meaning', () => {
  const page = read('docs/errors.md');
  const codes = Object.values(CODES);
  expect(found(page, /(?<=^\| )DAS\d+(?= \| .+ \| .+ \|$)/gm)).toEqual(new Set(codes));
  expect(found(page, /(?<=^\| )\d+/gm)).toEqual(
    new Set(['0', ...codes.filter((code) => code !== CODES.skipped).map((code) => String(exitCodeOf([{ code }])))]),
  );
});

test('each error code is given somewhere, and no page or message names another', () => {
  const source = [...filesIn('src', '.ts'), ...filesIn('generators', '.ts')].map(read).join('\n');
  expect(Object.keys(CODES).filter((kind) => !source.includes(`'${kind}'`))).toEqual([]);
  expect(found(source + PAGES.map(read).join('\n'), /DAS\d{3}/g)).toEqual(new Set(Object.values(CODES)));
});
