import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { readPlainYaml } from '../src/workspace/plain-yaml.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';

const SAMPLE = `# A contract
version: 1.10
id: "a \\"b\\" \\u00e9"
tags: [no, 0010, 0x1F, 1e3, ~, .inf, 'it''s', True]
description: >-
  Two lines,
  folded.
usage: |
  Kept
   as it is.
schema:
  - name: größe # why?
    empty: ""
    "properties":
      - { name: id, options: { minimum: -12345678901234567890.5 } }
      - name: a plain text
          that goes on
      - - 1
`;

/** Whether the quick reader, where it reads the text at all, finds the values, spellings and places that `yaml` finds. */
function agrees(text) {
  const plain = readPlainYaml(text);
  if (!plain) return true;
  const document = parseDocument(text, { merge: true });
  if (document.errors.length > 0 || !isDeepStrictEqual(plain.value, document.toJS())) return false;
  const same = (node, holder, slot, start = node) => {
    const value = holder[slot];
    if (isScalar(node)) return node.source === (plain.spellings.get(holder)?.get(String(slot)) ?? value);
    if (holder !== roots && plain.starts.get(value) !== start.range[0]) return false;
    if (isSeq(node)) return node.items.every((item, index) => same(item, value, index));
    return isMap(node) && node.items.every((pair) => same(pair.value, value, pair.key.value, pair.key));
  };
  const roots = [plain.value];
  return same(document.contents, roots, 0);
}

test('an everyday file takes the quick way', () => {
  expect(readPlainYaml(SAMPLE).value.tags).toEqual(['no', 10, 31, 1000, null, Infinity, "it's", true]);
  expect(agrees(SAMPLE)).toBe(true);
});

test.each(['a: &x 1', 'a: !!str 1', '1: a', 'a: 1\na: 2', 'a: {{ b }}', '__proto__: 1', 'a: 1\n---\nb: 2', 'a: [', ''])(
  '%j is left to the full parser',
  (text) => expect(readPlainYaml(text)).toBeUndefined(),
);

test('both parsers agree on a file with slips in it', () => {
  const pieces = [
    ...'\n\n   :-#"\'[]{},|>?&*!%@`\\.0a\t\u00a0\u2028',
    '',
    '',
    ': ',
    '- ',
    '\n  ',
    '\n---',
    '\n...',
    ' #',
  ];
  const slip = fc.tuple(fc.nat(SAMPLE.length), fc.nat(3), fc.constantFrom(...pieces));
  const edit = (text, [at, cut, piece]) => text.slice(0, at) + piece + text.slice(at + cut);
  const texts = fc.array(slip, { minLength: 1, maxLength: 3 }).map((slips) => slips.reduce(edit, SAMPLE));
  fc.assert(fc.property(texts, agrees), { seed: 6, numRuns: Number(process.env.DAS_YAML_RUNS ?? 1500) });
});

test.skipIf(!CORPUS)('both parsers agree on the contracts of the corpus (needs DAS_CORPUS)', () => {
  const texts = corpusFiles('odcs')
    .filter(({ file }) => /\.ya?ml$/.test(file))
    .map(({ path }) => readFileSync(path, 'utf8'));
  expect(texts.filter(readPlainYaml).length).toBeGreaterThan(texts.length / 2);
  expect(texts.filter((text) => !agrees(text))).toEqual([]);
});
