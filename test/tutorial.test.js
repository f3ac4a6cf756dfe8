import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { blocksOf } from './support/manual.js';
import { BIN, scratchFolder } from './support/project.js';

/** What a terminal shows of a script, where the progress bar leaves no trace. */
async function shell(cwd, script) {
  const setUp = 'exec 2>&1; das() { "$NODE" "$BIN" --quiet "$@"; }';
  const env = { PATH: process.env.PATH, NODE: process.execPath, BIN };
  return (await promisify(execFile)('sh', ['-c', `${setUp}\n${script}`], { cwd, env })).stdout;
}

const untimed = (text) => text.replace(/ +(time|\d+\.\ds)$/gm, '');

/** A block of `diff` has lines that the file must hold, and with `+` those to add. */
function edit(path, diff) {
  const before = diff.replace(/^\+.*\n|^ /gm, '');
  const text = readFileSync(path, 'utf8');
  expect(text).toContain(before);
  writeFileSync(path, text.replace(before, diff.replace(/^[+ ]/gm, '')));
}

test('the tutorial prints what it shows', async () => {
  const folder = realpathSync(scratchFolder());
  for (const { language, file, text } of blocksOf('docs/tutorial.md')) {
    const path = join(folder, file);
    if (language === 'csv') {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    } else if (language === 'diff') edit(path, text);
    else {
      // Each command is echoed, and finds the exit code of the one before it.
      const steps = text
        .match(/(?<=^\$ ).*/gm)
        .map((line) => `code=$?; cat <<'END'\n$ ${line}\nEND\n(exit $code); ${line}`);
      const shown = (await shell(folder, steps.join('\n'))).replaceAll(folder, '/home/you/tutorial');
      expect(untimed(shown)).toBe(untimed(text));
    }
  }
});

test("the README's commands run, and print what it shows", async () => {
  const blocks = blocksOf('README.md');
  const script = blocks
    .filter(({ language, text }) => language === 'sh' && /^das /m.test(text))
    .map(({ text }) => text);
  const printed = await shell(scratchFolder(), ['set -e', ...script].join('\n'));
  const shown = blocks.filter(({ language }) => language === '');
  expect(shown).not.toEqual([]);
  for (const { text } of shown) expect(untimed(printed)).toContain(untimed(text));
});
