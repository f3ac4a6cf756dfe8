import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseExact, pathSteps, withoutMembers } from '../src/model/json.ts';
import { JsonPage } from '../src/sources/records/json-page.ts';
import { JsonError, MAX_DEPTH } from '../src/sources/records/json-scanner.ts';

const page = (json, ...paths) => new JsonPage(Buffer.from(json), ...paths);
const succeeds = (work) => {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof JsonError) return false;
    throw error;
  }
};

test('it takes just what JSON.parse takes', () => {
  const noise = fc.constantFrom('', ...'{}[],:"\\-+.eEuU0 9tn\n\t\0', '\\u12', '\\ud83d', '\\U0041', 'NaN');
  const damaged = fc
    .tuple(fc.json({ stringUnit: 'grapheme-ascii' }), fc.nat(), fc.nat(2), noise)
    .map(([json, at, cut, put]) => json.slice(0, at % json.length) + put + json.slice((at % json.length) + cut));
  fc.assert(
    fc.property(damaged, (json) => succeeds(() => page(json, [])) === succeeds(() => JSON.parse(json))),
    { seed: 7, numRuns: 10_000 },
  );
});

test('every start of a valid text is known to be cut off', () => {
  const json = String.raw`{"a": [1.5e-3, -0, true, null, "x\n\u00e9\ud83d\ude00"], "b": {"c": false}}`;
  for (let length = 0; length < json.length; length++)
    expect(() => page(json.slice(0, length), [])).toThrow('the JSON is cut off');
});

test('records are found at the first path that the body has', () => {
  const body = '\uFEFF{"d": {"results": [{"id": 1, "gr\\u00f6ße": 1.50}, {"id": null}], "__count": 9007199254740993}}';
  const found = page(body, ['value'], ['d', 'results'], ['d']);
  expect([found.found, found.count, String(found.record(1))]).toEqual(['list', 2, '{"id": null}']);
  expect([found.field(0, 'größe'), found.field(1, 'id'), found.field(1, 'i')]).toEqual(['1.50', null, undefined]);
  expect(found.envelope()).toEqual({ d: { results: [], __count: '9007199254740993' } });
});

test.each([
  ['{"users": null}', 'null', 0],
  ['{"users": {"id": 1}}', 'object', 1],
  ['{"users": "none"}', 'other', 0],
  ['{"error": []}', 'missing', 0],
])('%s is %s', (json, found, count) => {
  expect(page(json, ['users'])).toMatchObject({ found, count });
});

test('a body that has its records twice, or is nested without end, is refused', () => {
  expect(() => page('{"value": [{}], "value": []}', ['value'])).toThrow('value twice');
  expect(() => page('['.repeat(1e6), [])).toThrow(`limit of ${MAX_DEPTH}`);
});

test('members are taken out at any depth, and all else keeps its spelling', () => {
  const json = '{"a": [{"key": "x", "n": 1.10}, {"key": {"key": 1}}], "key": "\\"key\\":", "e": {}}';
  expect(withoutMembers(json, (path) => path.join() === 'a,key')).toBe(
    '{"a":[{"n":1.10},{}],"key":"\\"key\\":","e":{}}',
  );
  expect(parseExact('[1, 1.10, "2"]')).toEqual([1, '1.10', '2']);
});

test.each([
  ['$', []],
  ['$.data.items[*]', ['data', 'items']],
  ['$["@odata.count"]', ['@odata.count']],
  ["$['a b'][0].c", ['a b', '0', 'c']],
  ['$values', ['$values']],
])('the path %s', (path, steps) => expect(pathSteps(path)).toEqual(steps));
