import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import sax from 'sax';
import { describe, expect, test } from 'vitest';
import { format } from '../src/sources/files/xml/format.ts';
import { XmlParser } from '../src/sources/files/xml/xml-parser.ts';
import { landedLines } from './support/file-format.js';
import { scratchFolder } from './support/project.js';

async function records(content, pins) {
  const path = join(scratchFolder(), 'a.xml');
  writeFileSync(path, content);
  return (await landedLines(format, path, { xpath: '//r', ...pins })).map(({ _data }) => _data);
}
const refusal = (content, pins) =>
  records(content, pins).then(
    () => expect.unreachable(),
    ({ problems: [first] }) => first,
  );

describe('xpath', () => {
  const XML = `<top xmlns="urn:a" xmlns:b="urn:b">
    <r n="1" kind="x"/><g><r n="2" b:kind="y/]"><r n="3"/></r></g><b:r n="4"/><h><g><r xmlns="" n="5"/></g></h></top>`;

  test.each([
    ['//r', '13245'],
    ['r', '13245'],
    ['.//g/r', '25'],
    ['/top/r', '14'],
    ['/top/*/r', '2'],
    ['/top//g/*:r', '25'],
    ['//p:r', '132'],
    ['//b:r', '4'],
    ['//r[@kind]', '12'],
    [`//r[@b:kind = "y/]"][@n='2']`, '2'],
  ])('%s', async (xpath, picked) => {
    expect((await records(XML, { xpath, namespaces: { p: 'urn:a' } })).map((record) => record['@n']).join('')).toBe(
      picked,
    );
  });

  test.each(['//r[1]', '//r/@n', '//r/text()', '//r | //g', '//r/..', '//child::r', "//r[n='1']", '//r/', '///r'])(
    '%s is refused',
    async (xpath) => expect((await refusal(XML, { xpath })).message).toMatch(/outside the part of XPath/),
  );

  test.each([undefined, '/r', '//R', '//q:r', '/top/h/r'])('%s is never zero rows', async (xpath) => {
    expect(await refusal(XML, { xpath, namespaces: { q: 'urn:other' } })).toMatchObject({
      code: 'DAS603',
      help: expect.stringContaining('as in /top/'),
    });
  });
});

describe('the ways that a file is saved', () => {
  const xml = (encoding) =>
    `<?xml version="1.0"${encoding ? ` encoding='${encoding}'` : ''}?>\n<t>\n<r><a>Größe\n1</a></r></t>\n`;
  const utf16 = Buffer.from(`\ufeff${xml('UTF-16')}`, 'utf16le');

  test.each([
    ['CRLF', xml().replaceAll('\n', '\r\n')],
    ['CR', xml().replaceAll('\n', '\r')],
    ['a mark', `\ufeff${xml()}`],
    ['two marks', `\ufeff\ufeff${xml()}`],
    ['a blank line first', `\n${xml()}`],
    ['UTF-16', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['UTF-8 that says UTF-16', xml('utf-16')],
    ['Latin-1', Buffer.from(xml('ISO-8859-1'), 'latin1')],
    ['a pinned code page', Buffer.from(xml('UTF-8'), 'latin1'), { encoding: 'windows-1252' }],
    ['gzip', gzipSync(Buffer.from(xml('ISO-8859-1'), 'latin1'))],
    [
      'an entity of its own',
      xml().replace('<t>', '<!DOCTYPE t SYSTEM "t.dtd" [<!ENTITY size "Größe">]><t>').replace('>Größe', '>&size;'),
    ],
  ])('%s', async (_, content, pins) => expect(await records(content, pins)).toEqual([{ a: 'Größe\n1' }]));

  test.each([
    ['a code page that is not declared', Buffer.from(xml(), 'latin1'), /not UTF-8/],
    ['UTF-8 that says Latin-1', xml('ISO-8859-1'), /would be garbled/],
    ['an unknown encoding', xml('EBCDIC-X'), /unknown encoding EBCDIC-X/],
  ])('%s is refused', async (_, content, message) => expect((await refusal(content)).message).toMatch(message));
});

describe('a file that cannot be read', () => {
  test.each([
    ['<t>\n<a>1</a>\n<a>\n</a>\n<r>A & B</r></t>', 5, /an & begins no entity/],
    ['<t><r>\n<a>1</b></r></t>', 2, /closing tag does not match/],
    ['<t>\n<r a="1" a="2"/></t>', 2, /attribute a twice/],
    ['<t><r a="1"/></t>\n<t><r a="2"/></t>', 2, /second root/],
    ['id,name\n1,a', 1, /does not begin with a tag/],
    ['<!DOCTYPE t [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><t><r>&b;</r></t>', 1, /declared with & or < in its text/],
    ['<t><r>&constructor;</r></t>', 1, /entity is unknown/],
  ])('%j is refused at its line', async (xml, line, message) => {
    expect(await refusal(xml)).toMatchObject({
      code: 'DAS603',
      place: `a.xml:${line}`,
      message: expect.stringMatching(message),
    });
  });

  test('an external entity is never read', async () => {
    const outside = join(scratchFolder(), 'outside.txt');
    writeFileSync(outside, 'text');
    const xml = `<!DOCTYPE t [<!ENTITY copy SYSTEM "file://${outside}">]><t><r>&copy;</r></t>`;
    expect((await refusal(xml)).message).toMatch(/external/);
  });

  test.each([
    ['nesting', '<r>'.repeat(1_000_000), /deeper than the limit of 256/],
    ['a text', `<t><r><a>${'x'.repeat(33 << 20)}`, /larger than the limit of 32 MiB/],
    ['a comment', `<t><!--${'x'.repeat(5 << 20)}`, /limit of 4 MiB/],
    ['the number of fields', `<r>${Array.from({ length: 5001 }, (_, index) => `<a${index}/>`).join('')}</r>`, /5,000/],
  ])('the limit on %s holds', async (_, xml, message) => expect((await refusal(xml)).message).toMatch(message));

  test('it is refused wherever it is cut off', async () => {
    const whole = Buffer.from(
      '<?xml version="1.0"?><t><r a="é"><b>1 &amp; 2</b></r><r><![CDATA[x]]><!-- c --></r></t>',
    );
    for (let length = 0; length < whole.length; length++)
      expect((await refusal(whole.subarray(0, length))).code).toBe('DAS603');
  });
});

describe('generated files', () => {
  const character = fc.oneof(fc.constantFrom(...'<>&"\'[]\\= \t\n\ré😀'), fc.constantFrom(...'ab1'));
  const text = fc.string({ unit: character, maxLength: 6 });
  const escaped = (value) => value.replace(/[<&"\r\]]/g, (special) => `&#${special.charCodeAt(0)};`);
  const { element } = fc.letrec((tie) => ({
    element: fc.record({
      name: fc.constantFrom('a', 'b-1', 'ü', 'constructor', '__proto__'),
      attributes: fc.dictionary(fc.constantFrom('a', 'x.y', 'é'), text, { maxKeys: 2 }),
      content: fc.oneof({ maxDepth: 3 }, text, fc.array(tie('element'), { minLength: 1, maxLength: 3 })),
      style: fc.nat(3),
    }),
  }));
  const written = ({ name, attributes, content, style }) => {
    const tag =
      name +
      Object.entries(attributes)
        .map(([key, value]) => `${style ? ' ' : '\n'}${key}="${escaped(value)}"`)
        .join('');
    if (content === '' && style < 2) return `<${tag}/>`;
    if (typeof content !== 'string') return `<${tag}>${content.map(written).join(style ? '' : '\n ')}</${name}>`;
    return `<${tag}>${style === 3 && !/[\r\]]/.test(content) ? `<![CDATA[${content}]]>` : escaped(content)}</${name}>`;
  };
  const expected = ({ attributes, content }) => {
    const members = Object.entries(attributes).map(([name, value]) => [`@${name}`, value]);
    if (typeof content === 'string')
      return members.length ? Object.fromEntries([...members, ['#text', content]]) : content;
    const lists = content.map(({ name }) => [name, content.filter((other) => other.name === name).map(expected)]);
    return Object.fromEntries([...members, ...lists]);
  };
  const record = fc
    .array(element, { minLength: 1, maxLength: 5 })
    .map((content) => ({ name: 'r', attributes: {}, content, style: 0 }));
  const file = fc.array(record, { minLength: 1, maxLength: 5 });
  const xmlOf = (content) => written({ name: 't', attributes: {}, content, style: 0 });

  test('come back as they went in', async () => {
    const asLists = (data) => Object.fromEntries(Object.entries(data).map(([name, value]) => [name, [value].flat()]));
    await fc.assert(
      fc.asyncProperty(file, async (content) => {
        expect(JSON.stringify((await records(xmlOf(content))).map(asLists))).toBe(
          JSON.stringify(content.map(expected)),
        );
      }),
      { seed: 4, numRuns: 200 },
    );
  });

  test('read as with sax alone, wherever the chunks end', () => {
    const recorder = (events) => ({
      open: (name, attributes) => events.push([name, { ...attributes }], ''),
      text: (piece) => events.push(events.pop() + piece),
      close: (name) => events.push([name], ''),
    });
    fc.assert(
      fc.property(file, fc.integer({ min: 1, max: 200 }), (content, size) => {
        const [xml, plain, ours] = [xmlOf(content), [], []];
        const { open, text, close } = recorder(plain);
        const reference = Object.assign(sax.parser(true), { ontext: text, oncdata: text, onclosetag: close });
        reference.onopentag = ({ name, attributes }) => open(name, attributes);
        reference.write(xml);
        const parser = new XmlParser('a.xml', recorder(ours));
        const saved = xml.replaceAll('\n', '\r\n');
        for (let at = 0; at < saved.length; at += size) parser.write(saved.slice(at, at + size));
        expect([ours, parser.line]).toEqual([plain, reference.line + 1]);
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});
