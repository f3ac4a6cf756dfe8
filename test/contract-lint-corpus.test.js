import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2019.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { diffFiles, lint } from '../src/index.ts';
import { conformance } from '../src/workspace/odcs/conformance.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { scratchFolder } from './support/project.js';

const MUTANTS = Number(process.env.DAS_MUTANTS ?? 3000);
const RELEASES = ['v3.0.0', 'v3.0.1', 'v3.0.2', 'v3.1.0', 'v3.2.0'];
const contracts = corpusFiles('odcs').filter(({ file }) => file.endsWith('.yaml'));

const schemaOf = (release) => {
  const name = `odcs-json-schema-${release}${release === 'v3.2.0' ? '-dev-branch' : ''}.json`;
  return JSON.parse(readFileSync(join(CORPUS, 'odcs/schema', name), 'utf8'));
};
const judges = new Map();
function accepts(release, document) {
  const options = { strict: false, validateFormats: false, code: { optimize: false } };
  if (!judges.has(release)) judges.set(release, new Ajv(options).compile(schemaOf(release)));
  return judges.get(release)(document);
}

/** A release's schema is also an official one for files that name an earlier release. */
function isAccepted(document) {
  const own = RELEASES.includes(document.apiVersion) ? document.apiVersion : 'v3.0.2';
  return [own, 'v3.0.2', 'v3.1.0'].some((release) => accepts(release, document));
}

const holdersIn = (value) =>
  typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(holdersIn)] : [];

/** Every key that the official schemas name, with the values that they list for it. */
function vocabulary() {
  const words = new Map();
  for (const { properties } of RELEASES.map(schemaOf).flatMap(holdersIn))
    for (const [key, rule] of Object.entries(properties ?? {}))
      words.set(key, [...new Set([...(words.get(key) ?? []), ...(rule?.enum ?? [])])]);
  return words;
}

function* mutants(count) {
  const originals = contracts.map(({ path }) => parse(readFileSync(path, 'utf8')));
  const pairs = originals.flatMap(holdersIn).flatMap((holder) => (Array.isArray(holder) ? [] : Object.entries(holder)));
  const words = vocabulary();
  const keys = [...words.keys()];
  const odd = [null, true, 0, -1, 1.5, 7, '', 'text', 'a.b', [], ['a'], [1, 2], [{}], {}, { a: 1 }];
  for (const dice of fc.sample(fc.array(fc.noBias(fc.nat()), { minLength: 24, maxLength: 24 }), {
    seed: 6,
    numRuns: count,
  })) {
    const pick = (items) => structuredClone(items[dice.pop() % items.length]);
    const document = pick(originals);
    if (pick([true, false])) document.apiVersion = pick(RELEASES);
    for (let edits = pick([1, 1, 2]); edits > 0; edits--) {
      const holders = holdersIn(document);
      const holder = holders[dice.pop() % holders.length];
      const key = pick(Object.keys(holder));
      const valueFor = (name) => pick(words.get(name)?.length && pick([true, false]) ? words.get(name) : odd);
      const edit = pick(Array.isArray(holder) ? ['retype', 'repeat'] : ['drop', 'retype', 'misspell', 'add', 'graft']);
      const added = pick(keys);
      if (edit === 'add') holder[added] = valueFor(added);
      else if (edit === 'graft') Object.assign(holder, Object.fromEntries([pick(pairs)]));
      else if (key === undefined) continue;
      else if (edit === 'retype') holder[key] = valueFor(key);
      else if (edit === 'repeat') holder.push(structuredClone(holder[key]));
      else if (edit === 'misspell') holder[`${key}s`] = holder[key];
      if (edit === 'drop' || edit === 'misspell') delete holder[key];
    }
    yield document;
  }
}

describe.skipIf(!CORPUS)('against the official schemas (needs DAS_CORPUS)', () => {
  test('lint gives their verdict on each contract of the corpus, with places', async () => {
    const { files } = await lint(contracts.map(({ path }) => path));
    expect(files).toHaveLength(15);
    expect(files.map(({ valid }) => valid)).toEqual(
      contracts.map(({ path }) => isAccepted(parse(readFileSync(path, 'utf8')))),
    );
    for (const { valid, problems, warnings } of files) {
      expect(problems.length === 0).toBe(valid);
      for (const { place } of [...problems, ...warnings]) expect(place).toMatch(/\.yaml:\d+:\d+$/);
    }
  });

  test('no mutant that they accept is called invalid, and nearly all that they refuse are', () => {
    const tally = { accepted: [], refused: [] };
    for (const document of mutants(MUTANTS))
      tally[isAccepted(document) ? 'accepted' : 'refused'].push({ document, faults: conformance(document).faults });
    const missed = tally.refused.filter(({ faults }) => faults.length === 0);
    if (process.env.DAS_MUTANTS)
      console.log(`accepted ${tally.accepted.length}, refused ${tally.refused.length}, missed ${missed.length}`);
    expect(tally.accepted.length).toBeGreaterThan(MUTANTS / 10);
    expect(
      tally.accepted.flatMap(({ document, faults }) =>
        faults.map((fault) => [document.apiVersion, fault.path.join('/'), fault.message]),
      ),
    ).toEqual([]);
    expect(missed.length / tally.refused.length).toBeLessThan(0.01);
  }, 120_000);

  test('neither lint nor diff crashes on a mutant', async () => {
    const path = join(scratchFolder(), 'mutant.odcs.yaml');
    const codes = new Set();
    let index = 0;
    for (const document of mutants(60)) {
      writeFileSync(path, stringify(document));
      const other = contracts[index++ % contracts.length].path;
      const { files } = await lint([path]);
      const { problems } = await diffFiles(other, path).catch((error) =>
        error.problems ? error : Promise.reject(error),
      );
      for (const { code } of [...files[0].problems, ...files[0].warnings, ...problems]) codes.add(code);
    }
    expect([...codes].sort()).toEqual(['DAS304', 'DAS307', 'DAS308', 'DAS402']);
  }, 120_000);
});
