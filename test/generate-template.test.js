import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { generateFiles } from '../src/index.ts';
import { HOSTILE } from './support/generated.js';
import { project } from './support/project.js';

async function render(templates, options) {
  const shop = project();
  shop.contract('Order Lines', { id: 'bigint', note: { type: 'varchar(9)', description: HOSTILE } }, { key: ['id'] });
  shop.contract('items', { line: { type: 'bigint', relationships: [{ to: 'Order Lines.id' }] } });
  for (const [path, text] of Object.entries(templates)) shop.write(`generators/own/${path}.mustache`, text);
  const files = await generateFiles(shop.workspace(), 'own', options);
  return Object.fromEntries(files.map(({ path, text }) => [path, text]));
}

test('the path decides whether a template runs once, for each source or for each table', async () => {
  const files = await render(
    {
      'all.txt': '{{#tables}}{{table.pascal}}{{^last}}, {{/last}}{{/tables}}',
      '{{source}}.txt': '{{schema}}:{{#tables}}{{#relationships}} {{table}} > {{toTable}}{{/relationships}}{{/tables}}',
      '{{source}}/{{table.snake}}.sql':
        '{{#columns}}\r\n{{name.identifier}} {{sqlType}}{{#primaryKey}} KEY{{/primaryKey}}{{#is.string}} !{{/is.string}}\r\n{{/columns}}\r\n',
    },
    { dialect: 'mssql' },
  );
  expect(files).toEqual({
    'all.txt': 'Items, OrderLines',
    'shop.txt': 'das_shop: items > Order Lines',
    'shop/items.sql': '"line" bigint\n',
    'shop/order_lines.sql': '"id" bigint KEY\n"note" nvarchar(18) !\n',
  });
});

test('a description stays text in each kind of file', async () => {
  const around = (text) => `{{#tables}}{{#columns}}{{#is.string}}${text}{{/is.string}}{{/columns}}{{/tables}}`;
  const files = await render({
    'a.json': around('["{{description}}", {{description.json}}]'),
    'a.yaml': around('a: "{{description}}"'),
    'a.js': around(
      '/* {{description}} */ // {{description}}\nreturn [\'{{description}}\', "{{description}}", `{{description}}`]',
    ),
    'a.html': around('{{description}}'),
    'raw.html': around('{{{description}}}'),
  });
  expect(JSON.parse(files['a.json'])).toEqual([HOSTILE, HOSTILE]);
  expect(parse(files['a.yaml']).a).toBe(HOSTILE);
  expect(new Function(files['a.js'])()).toEqual([HOSTILE, HOSTILE, HOSTILE]);
  expect(files['a.html']).not.toMatch(/[<>"']/);
  expect(files['raw.html']).toBe(HOSTILE);
});

test.each([
  ['{{#tables}}\n{{tabel}}{{/tables}}', { message: 'a template has no value tabel', help: 'did you mean table?' }],
  ['{{#tables}}\n{{table.jsn}}{{/tables}}', { help: 'did you mean json?' }],
  ['\n{{#tables}}', { message: 'Unclosed section "tables"' }],
  ['\n{{tables}}', { message: 'tables is not text' }],
  ['\n{{> other}}', { message: 'a template cannot include another' }],
])('a slip in %j is named with its line', async (text, expected) => {
  const problem = { code: 'DAS320', place: 'generators/own/a.txt.mustache:2', ...expected };
  await expect(render({ 'a.txt': text })).rejects.toMatchObject({ problems: [problem] });
});

test('two files cannot share a path', async () => {
  await expect(render({ 'shop.txt': '', '{{source}}.txt': '' })).rejects.toThrow('would write shop.txt twice');
});
