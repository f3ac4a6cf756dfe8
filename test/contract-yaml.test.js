import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Remarked, yamlText } from '../generators/yaml-text.ts';

const LOOKALIKES = [
  'no',
  'On',
  'y',
  'null',
  'NULL',
  '~',
  'e3',
  '1e3',
  '0x1F',
  '1:30',
  '2026-01-31',
  '1_000',
  '.inf',
  '<<',
  '=',
];
const PIECES = [
  'a',
  'B',
  '_',
  '1',
  ' ',
  '\n',
  '\t',
  '\r',
  ': ',
  ' #',
  '- ',
  "'",
  '"',
  '.',
  ',',
  '{',
  '|',
  '---',
  'é',
  '\u2028',
  '\0',
];
const words = fc.oneof(fc.constantFrom(...LOOKALIKES), fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 6 }));
const names = words.filter((name) => name !== '<<');
const { tree } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    words,
    fc.integer(),
    fc.boolean(),
    fc.constantFrom(null, 0.5),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('tree'),
  ),
  tree: fc.dictionary(names, tie('value'), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
}));

test.each(['1.1', '1.2'])('YAML %s reads back what a contract is written from', (version) => {
  fc.assert(
    fc.property(tree, (value) => {
      expect(parse(yamlText(value), { version })).toEqual(value);
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test('a remark stays a comment, whatever it holds', () => {
  expect(yamlText({ list: [new Remarked(['one\n- two'], { a: 1, b: undefined })] })).toBe(
    'list:\n  # one - two\n  - a: 1\n',
  );
});
