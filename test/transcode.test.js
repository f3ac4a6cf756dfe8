import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planField, transcode } from '../src/sources/delimited/transcode.ts';

const RUNS = { seed: 20_260_101, numRuns: 500 };
const PIECES = [...'ab1 ,;|"\\\t\r\n\0\x01\x1f\x7fé\u00a0漢😀\u2028', '\r\n', '""', 'null', '\\.'];
const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
const mask = (value) => (value === '' ? null : `<${value}>`);

const tables = (origin) =>
  fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', mask), { minLength: 1, maxLength: 5 }).chain((fates) => {
    const cell = fc.record({ value: origin === 'file' ? text : fc.option(text), quoted: fc.boolean() });
    const row = fc.record({
      cells: fc.array(cell, { minLength: fates.length, maxLength: fates.length }),
      end: origin === 'file' ? fc.constantFrom('\n', '\r\n', '\r') : fc.constant('\n'),
    });
    return fc.record({
      origin: fc.constant(origin),
      fates: fc.constant(fates),
      delimiter: fc.constantFrom(',', ';', '\t', '|'),
      rows: fc.array(row, { maxLength: 8 }),
      sizes: fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constant(1000)), { minLength: 1, maxLength: 4 }),
    });
  });

const nameOf = (index) => `f"${'é'.repeat(index)}`;

/** The table as bytes, and the lines that must land, each with the offset at which its record ends. */
function spell({ origin, fates, delimiter, rows }) {
  const spellCell = ({ value, quoted }) => {
    if (value === null) return '';
    const mustQuote = value.includes(delimiter) || /[\r\n]|^ *"/.test(value) || (origin !== 'file' && value === '');
    return quoted || mustQuote ? `"${value.replaceAll('"', '""')}"` : value;
  };
  let all = '';
  const expected = [];
  for (const [index, { cells, end }] of rows.entries()) {
    const _pos = origin === 'file' ? all.split(/\r\n?|\n/).length : index + 1;
    all += cells.map(spellCell).join(delimiter) + end;
    if (origin === 'file' && cells.every(({ value }) => /^[ \t\u00a0]*$/.test(value))) continue;
    const members = cells.flatMap(({ value }, at) =>
      fates[at] === 'drop' ? [] : [[nameOf(at), value === null || fates[at] === 'keep' ? value : mask(value)]],
    );
    expected.push({ line: { _data: Object.fromEntries(members), _pos }, end: Buffer.byteLength(all) });
  }
  return { bytes: Buffer.from(all), expected };
}

async function land(bytes, { origin = 'file', fates = ['keep', 'keep'], delimiter = ',', sizes = [1 << 20] } = {}) {
  async function* chunks() {
    for (let at = 0, turn = 0; at < bytes.length; at += sizes[turn++ % sizes.length])
      yield bytes.subarray(at, at + sizes[turn % sizes.length]);
  }
  const fields = fates.map((fate, index) => planField(nameOf(index), fate));
  const layout = { delimiter: delimiter.charCodeAt(0), quote: 34, fields, padding: 0, origin };
  const lines = [];
  await transcode(chunks(), { layout, firstPosition: 1, place: (position) => `t:${position}` }, async (batch) => {
    const landed = Buffer.from(batch.lines).toString().slice(0, -1).split('\n');
    expect(landed).toHaveLength(batch.rows);
    for (const line of landed) lines.push(JSON.parse(line));
    expect(lines.at(-1)._pos).toBe(batch.lastPosition);
  });
  return lines;
}

test.each(['file', 'database'])('any table from a %s lands as it was, wherever the chunks end', (origin) =>
  fc.assert(
    fc.asyncProperty(tables(origin), async (table) => {
      const { bytes, expected } = spell(table);
      expect(await land(bytes, table)).toEqual(expected.map(({ line }) => line));
    }),
    RUNS,
  ),
);

test('a database stream that is cut inside a row fails', () =>
  fc.assert(
    fc.asyncProperty(tables('database'), fc.nat(), async (table, at) => {
      const { bytes, expected } = spell(table);
      const cut = at % (bytes.length + 1);
      const landing = land(bytes.subarray(0, cut), table);
      if (cut === 0 || expected.some(({ end }) => end === cut))
        expect(await landing).toEqual(expected.filter(({ end }) => end <= cut).map(({ line }) => line));
      else await expect(landing).rejects.toThrow('the data ends inside a row');
    }),
    RUNS,
  ));

test('a file that is cut anywhere keeps every whole row before the cut', () =>
  fc.assert(
    fc.asyncProperty(tables('file'), fc.nat(), async (table, at) => {
      const { bytes, expected } = spell(table);
      let cut = at % (bytes.length + 1);
      while (bytes[cut] >> 6 === 2) cut--;
      const whole = expected.filter(({ end }) => end <= cut).map(({ line }) => line);
      expect((await land(bytes.subarray(0, cut), table)).slice(0, whole.length)).toEqual(whole);
    }),
    RUNS,
  ));

test('malformed text lands the same, wherever the chunks end', () =>
  fc.assert(
    fc.asyncProperty(fc.array(text, { maxLength: 12 }), fc.integer({ min: 1, max: 7 }), async (pieces, size) => {
      const bytes = Buffer.from(pieces.join(','));
      expect(await land(bytes, { sizes: [size] })).toEqual(await land(bytes));
    }),
    RUNS,
  ));

test('a quote that is never closed costs its own line, and no other', async () => {
  const lines = await land(Buffer.from('1,a\n2,"b\n3,c\n'));
  expect(lines.map(({ _pos, _raw }) => [_pos, _raw])).toEqual([
    [1, undefined],
    [2, '2,"b'],
    [3, undefined],
  ]);
  expect(lines[1]._error).toContain('a quote is never closed');
});

test.each(['drop', mask])('a ragged row keeps no raw text where a field is dropped or masked', async (fate) => {
  expect(await land(Buffer.from('1,hunter2,x\n'), { fates: ['keep', fate] })).toEqual([
    { _raw: null, _error: 'the row has 3 fields, and the header has 2', _pos: 1 },
  ]);
});

test('bytes that are not UTF-8 are refused with their line', async () => {
  await expect(land(Buffer.from('1,"a\nb"\n2,caf\xe9\n', 'latin1'), { sizes: [3] })).rejects.toMatchObject({
    problems: [{ message: 'the text is not valid UTF-8', place: 't:3' }],
  });
});

test('a value larger than a batch lands whole', async () => {
  const value = '\x01"é\n'.repeat(300_000);
  const lines = await land(Buffer.from(`1,"${value.replaceAll('"', '""')}"\n2,b\n`), { sizes: [65_536] });
  expect(lines[0]._data[nameOf(1)] === value).toBe(true);
  expect(lines[1]._pos).toBe(300_002);
});
