import { expect, test } from 'vitest';
import { withAllBelow } from '../scripts/docs/commands.mjs';
import { HELP } from '../src/cli/help.ts';
import { program } from '../src/cli/program.ts';
import { fullName } from '../src/cli/usage.ts';
import { blocksOf, filesIn, PAGES, proseOf, read, wordsOf } from './support/manual.js';

// A command that parses ends here, before it does anything.
program.hook('preAction', (_, command) => {
  throw new Error(`parsed as ${fullName(command)}`);
});

const parsing = (line) => program.parseAsync(wordsOf(line).slice(1), { from: 'user' }).catch(({ message }) => message);

test.each(withAllBelow(program).map((command) => [fullName(command), command]))(
  '%s --help has an example that parses, and explains each argument',
  async (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const { example } = HELP.get(command);
    expect(help).toContain(`Example:\n  ${example}\n`);
    expect(await parsing(example)).toMatch(`parsed as ${name}`);
    expect([...command.registeredArguments, ...command.options].filter(({ description }) => !description)).toEqual([]);
  },
);

test('each command in a code block parses', async () => {
  const lines = PAGES.flatMap((page) =>
    blocksOf(page)
      .filter(({ language }) => ['sh', 'console', 'crontab', 'ini', 'yaml'].includes(language))
      .flatMap(({ text }) => text.replaceAll('\\\n', '').match(/(?<=^|^\$ |npx |\.bin\/)das .*/gm) ?? [])
      .map((line) => ({ page, line })),
  );
  expect(lines.length).toBeGreaterThan(100);
  for (const { page, line } of lines) expect.soft(await parsing(line), `${page}: ${line}`).toMatch(/^parsed as/);
});

/** In a sentence, a command may lack its arguments, or have a placeholder for any word. */
function unknownWords([word, ...rest], command = program) {
  if (word === undefined || (/^[<$]/.test(word) && command.commands.length > 0)) return [];
  const below = command.commands.find((one) => one.name() === word);
  if (below) return unknownWords(rest, below);
  const options = [...command.options, ...program.options].map(({ long }) => long);
  const isKnown = word.startsWith('--')
    ? [...options, '--help'].includes(word)
    : command.commands.length === 0 || command.registeredArguments.length > 0;
  return [...(isKnown ? [] : [word]), ...unknownWords(rest, command)];
}

test("each command and option that a page or one of das's messages names exists", () => {
  const mentions = (file, text, pattern) => (text.match(pattern) ?? []).map((line) => ({ file, line }));
  const named = [
    ...PAGES.flatMap((page) => mentions(page, proseOf(page), /(?<=`)das [^`]+(?=`)/g)),
    // In the source, a backtick that belongs to a message is escaped, or stands inside other quotes.
    ...filesIn('src', '.ts').flatMap((file) => mentions(file, read(file), /(?<=\\`|['"][^`\n]*\w `)das [^`\\]+/g)),
  ];
  expect(named.length).toBeGreaterThan(300);
  expect(named.filter(({ line }) => unknownWords(wordsOf(line).slice(1)).length > 0)).toEqual([]);
});
