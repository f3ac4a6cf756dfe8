import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { program } from '../src/cli/program.ts';
import * as library from '../src/index.ts';
import { CODES, exitCodeOf } from '../src/model/problem.ts';

/** A page's sections, by heading. */
function sections(page) {
  const parts = readFileSync(new URL(`../docs/${page}`, import.meta.url), 'utf8').split(/^## (.*)$/m);
  return Object.fromEntries(parts.flatMap((heading, index) => (index % 2 ? [[heading, parts[index + 1]]] : [])));
}

const leaves = (command, name) => [
  ...(command.commands.length && !command.registeredArguments.length ? [] : [[name, command]]),
  ...command.commands.flatMap((below) => leaves(below, `${name} ${below.name()}`)),
];
const found = (text, pattern) => new Set(text.match(pattern));

const manual = sections('commands.md');
const commands = leaves(program, 'das');

test('the manual has a section for each command, and for no other', () => {
  const documented = Object.keys(manual).filter((heading) => heading.startsWith('das '));
  expect(documented.sort()).toEqual(commands.map(([name]) => name).sort());
});

test.each([...commands, ['Options of every command', program]])('%s has just its options', (heading, { options }) => {
  const documented = found(manual[heading], /(?<=`)--(?!help)[a-z-]+/g);
  expect(documented).toEqual(new Set(options.map(({ long }) => long)));
});

test("the manual names each of the library's exports", () => {
  expect([...found(manual['The library'], /\w+/g)]).toEqual(expect.arrayContaining(Object.keys(library)));
});

test('each error code has a cause and a next step, and each exit code a meaning', () => {
  const errors = sections('errors.md');
  const codes = Object.values(CODES);
  expect(found(errors.Codes, /(?<=^\| )DAS\d+(?= \| .+ \| .+ \|$)/gm)).toEqual(new Set(codes));
  expect(found(errors['Exit codes'], /(?<=^\| )\d+/gm)).toEqual(
    new Set(['0', ...codes.filter((code) => code !== CODES.skipped).map((code) => String(exitCodeOf([{ code }])))]),
  );
});
