import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import * as das from '../src/index.ts';
import { readSource } from '../src/workspace/source-file.ts';
import { CORPUS, corpusFiles } from './support/corpus.js';
import { project } from './support/project.js';

const SOURCE = 'contracts/shop/_source.yml';
const CONTRACT = 'contracts/shop/t.odcs.yaml';
const sqlSource = (endpoint) => stringify({ type: 'sql', endpoint });
const endpointOf = (shop, name = 'shop') => readSource(shop.workspace(), name).context.settings.endpoint;
const brief = (problems) =>
  problems.map(({ place, message, help }) => [place, message, help].filter(Boolean).join(' | '));

/** What `das validate` has against a workspace with these files. */
async function problemsWith(files) {
  const shop = project();
  for (const [name, content] of Object.entries(files)) shop.write(name, content);
  try {
    return brief((await das.validate(shop.workspace())).problems);
  } catch (error) {
    return brief(error.problems);
  }
}

describe('das.yaml', () => {
  const FULL = `target:
  destination: duckdb
  credentials:
    database: "{{ env_var('DB', './db/w.duckdb') }}"
landing:
  bucket_url: "{{ env_var('ZONE', 'file://./zone') }}"
  credentials: {}
contracts:
  root: ./contracts
dataset:
  prefix: null # none
defaults:
  write_disposition: append
  change_detection: row_hash
  schema_contract: { tables: evolve, columns: freeze, data_type: freeze }
`;

  test.each([
    ['UTF-8', FULL],
    ['UTF-8 with a mark and CRLF', `\uFEFF${FULL.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\uFEFF${FULL}`, 'utf16le')],
  ])('in %s it is found from a subfolder, and paths start at it', (_, content) => {
    const shop = project();
    shop.write('das.yaml', content);
    expect(das.openWorkspace(shop.path('contracts/shop'), {})).toMatchObject({
      database: shop.path('db/w.duckdb'),
      landing: shop.path('zone'),
      prefix: undefined,
    });
  });

  test('every problem is reported at once, with its line and the nearest key', async () => {
    const settings = `landng: {}\ndefaults:\n  write_disposition: merge\ncontracts:\n  root: "{{ env_var('ROOT') }}"\n`;
    expect(await problemsWith({ 'das.yaml': settings })).toEqual([
      'das.yaml:1 | unknown key landng | did you mean landing?',
      'das.yaml:3 | write_disposition must be "append"',
      'das.yaml:5 | ROOT is not set | set it in .env or in the environment',
    ]);
  });

  test.each([
    ["landing:\n  bucket_url: {{ env_var('A') }}\n", /^das.yaml:2 .* put the value in "quotes"/],
    ['landing:\n  bucket_url: "{{ env_var(A) }}"\n', /^das.yaml:2 \| this is not a reference/],
    ['landing:\n  bucket_url: !ENV A\n', /^das.yaml:2 \| Unresolved tag/],
    ['landing:\n  bucket_url: gs://b\n', /^das.yaml:2 \| gs:\/\/ is not supported/],
    ['```yaml\ndataset:\n  prefix: a\n```\n', /^das.yaml:1 .* fence of a Markdown code block/],
    ['dataset:\n<<<<<<< HEAD\n  prefix: a\n=======\n  prefix: b\n>>>>>>> b\n', /^das.yaml:2 .* merge conflict/],
    ['dataset:\n\tprefix: a\n', /^das.yaml:2 .* not a tab/],
    ['dataset:\n  prefix:\u00a0a\n  b: c\n', /^das.yaml:2 .* not a no-break space/],
    ['dataset: {}\ndataset: {}\n', /^das.yaml:2 \| Map keys must be unique/],
    [Buffer.from('\n# caf\xe9\n', 'latin1'), /^das.yaml:2 \| this line is not valid UTF-8/],
  ])('a slip is named: %#', async (content, problem) => {
    expect((await problemsWith({ 'das.yaml': content }))[0]).toMatch(problem);
  });
});

describe('.env', () => {
  test('values are taken as typed, and the real environment overrides them', () => {
    const shop = project({ env: { H: 'real' } });
    const lines = ['# c', 'A=p#s$B', 'export B = two words # c', 'C="a # b"', "D='x\ny'", 'E=', 'F=a=b', 'H=file'];
    shop.write('.env', `\uFEFF${lines.join('\r\n')}`);
    expect(shop.workspace().environment).toEqual({
      A: 'p#s$B',
      B: 'two words',
      C: 'a # b',
      D: 'x\ny',
      E: '',
      F: 'a=b',
      H: 'real',
    });
  });

  test.each(['A=1\nhunter2\n', 'A=1\nB="hunter2\nC="x"\n'])('a bad line is named, and not shown: %j', async (text) => {
    expect(await problemsWith({ '.env': text })).toEqual([
      '.env:2 | this line is not NAME=value, or has a quote that is never closed',
    ]);
  });

  test('a variable is filled in once, and escaped in a login or a query', () => {
    const shop = project({ env: { U: 'a@b', P: "{{ env_var('U') }}:/#$&%41", H: 'host:5' } });
    const [user, password, host] = ['U', 'P', 'H'].map((name) => `{{ env_var('${name}') }}`);
    shop.write(SOURCE, sqlSource(`postgres://${user}:${password}@${host}/{{env_var("D", "db")}}?token=${password}`));
    const url = new URL(endpointOf(shop));
    const read = [decodeURIComponent(url.password), url.searchParams.get('token')];
    expect(read).toEqual(Array(2).fill("{{ env_var('U') }}:/#$&%41"));
    expect([url.username, url.host, url.pathname]).toEqual(['a%40b', 'host:5', '/db']);
  });
});

describe('das source add', () => {
  test.each([
    ['odata', 'https://erp.example.com/odata/v1', 'odata'],
    ['openapi', 'https://api.example.com/v1/@me', 'openapi'],
    ['filesystem', './data/q1-exports/', 'filesystem'],
    [undefined, 'https://erp.example.com/Sales.svc', 'odata'],
    [undefined, 'sqlite:///a@b.db', 'sql'],
  ])('--type %s --url %s is written as typed, and is valid', async (type, url, inferred) => {
    const shop = project();
    expect(das.addSource(shop.workspace(), { name: 'q1-exports', url, type })).toMatchObject({
      type: inferred,
      variables: [],
    });
    expect(endpointOf(shop, 'q1-exports')).toBe(url);
    expect((await das.validate(shop.workspace())).problems).toEqual([]);
  });

  test('a database URL gets its login from .env', async () => {
    const shop = project();
    const url = 'oracle+oracledb://db.example.com:1521/?service_name=ERP';
    expect((await shop.cli('source', 'add', 'finance', '--type', 'sql', '--url', url)).code).toBe(0);
    expect(shop.read('contracts/finance/_source.yml')).toContain(
      "oracle+oracledb://{{ env_var('FINANCE__USERNAME') }}:{{ env_var('FINANCE__PASSWORD') }}@db.example.com:1521/?service_name=ERP",
    );
    for (const file of ['.env', '.env.example'])
      expect(shop.read(file)).toContain('FINANCE__USERNAME=\nFINANCE__PASSWORD=\n');
    expect(statSync(shop.path('.env')).mode & 0o077).toBe(0);
    expect(shop.read('.gitignore').split('\n')).toEqual(expect.arrayContaining(['.env', '/landing/', '*.duckdb']));
  });

  test('any password, typed raw or encoded, reaches .env and comes back', () => {
    const shop = project();
    const piece = fc.constantFrom(...'aé@:/#$?&=;+ \'"\\', '?a=b', '&a=b', '{{', '`');
    let count = 0;
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), fc.boolean(), (pieces, encoded) => {
        const [name, password] = [`köln${count++}`, `hunter${pieces.join('')}`];
        const typed = encoded ? encodeURIComponent(password) : password;
        // A test below has the one form that can be read two ways.
        fc.pre(!/@.*\?.*=/.test(typed));
        das.addSource(shop.workspace(), { name, url: `postgres://ann:${typed}@host:5432/db?sslmode=require&x=a@b` });
        expect(shop.read(`contracts/${name}/_source.yml`) + shop.read('.env.example')).not.toContain('hunter');
        expect(endpointOf(shop, name)).toBe(
          `postgres://ann:${encodeURIComponent(password)}@host:5432/db?sslmode=require&x=a@b`,
        );
        shop.remove(`contracts/${name}`);
        for (const file of ['.env', '.env.example']) shop.write(file, '');
      }),
      { seed: 7, numRuns: 150 },
    );
  });

  test.each(['postgres://host/db?password=hunter2', 'mssql+pyodbc:///?odbc_connect=UID%3Da%3BPWD%3Dhunter2'])(
    'the secret in %s goes to .env alone',
    (url) => {
      const shop = project({ url });
      expect(shop.read(SOURCE) + shop.read('.env.example')).not.toContain('hunter2');
      expect(endpointOf(shop)).toContain('hunter2');
    },
  );

  test.each([
    's3://id:hunter2@bucket/files',
    'sqlserver://host;user=a;password=hunter2',
    "postgres://a:hunter2@{{ env_var('HOST') }}/db",
    'jdbc:postgresql://host/db?password=hunter2',
    'a:hunter2@host',
    'postgres://a:hunter2@x?y=z@host/db',
  ])('%s is refused, and not written', (url) => {
    const shop = project();
    expect(() => das.addSource(shop.workspace(), { name: 'db', url })).toThrow(/secret|password|does not tell/);
    expect(das.listSources(shop.workspace())).toHaveLength(1);
  });

  test('a source that is added again takes its new password', () => {
    const shop = project({ url: 'postgres://a:old@host/db' });
    shop.remove('contracts/shop');
    das.addSource(shop.workspace(), { name: 'shop', url: 'postgres://a:new@host/db' });
    expect(endpointOf(shop)).toBe('postgres://a:new@host/db');
  });

  test('a path typed in a subfolder is saved from the workspace', () => {
    const shop = project();
    mkdirSync(shop.path('sub'));
    das.addSource(shop.workspace(), { name: 'b', url: '../data/b', from: shop.path('sub') });
    expect(endpointOf(shop, 'b')).toBe('data/b');
  });
});

test.each([
  ['postgres://a:hunter2@host/db', 1],
  ['postgres://host/db?password=hunter2', 1],
  ['sqlserver://host;password=hunter2', 1],
  ["postgres://a:{{ env_var('DB__PASSWORD', 'hunter2') }}@host/db", 1],
  ["{{ env_var('URL', 'postgres://a:hunter2@host/db') }}", 1],
  ["postgres://a:{{ env_var('P') }}@host/db?token={{ env_var('P') }}", 0],
])('validate warns of a literal secret, and no listing shows it: %s', async (endpoint, count) => {
  const shop = project({ env: { P: 'hunter2' } });
  shop.write(SOURCE, sqlSource(endpoint));
  const result = await das.validate(shop.workspace());
  expect(result.warnings.filter(({ message }) => /secret in plain text/.test(message))).toHaveLength(count);
  expect(JSON.stringify([result, das.listSources(shop.workspace())])).not.toContain('hunter2');
});

describe('hand-written files', () => {
  const contract = (properties, rest = '') =>
    `apiVersion: v3.0.0\nschema:\n  - name: t\n    properties:\n${properties}${rest}`;

  test('an API source and a v3.0.0 contract with sections that das does not use are valid', async () => {
    const source = {
      type: 'openapi',
      endpoint: 'https://api.example.com/v1',
      spec: {
        kind: 'openapi',
        swagger_url: 'https://api.example.com/s.json',
        metadata_url: 'https://a.example.com/$metadata',
      },
      auth: { type: 'none' },
      ownership: { team: 'data' },
    };
    const text = contract(
      `      - { name: id, physicalName: Id, logicalType: integer,
          physicalType: bigint, required: true, primaryKey: true }
      - { name: at, physicalName: At, logicalType: timestamp, logicalName: When }
      - { name: address, logicalType: object, physicalType: "STRUCT<city STRING>" }
`,
      `status: draft
info: { title: T, owner: data }
customProperties:
  - { property: das.cursor, value: at }
  - { property: das.endpoint, value: { path: /T, response_path: $.value } }
  - { property: other.tool, value: 1 }
`,
    );
    expect(await problemsWith({ [SOURCE]: stringify(source), [CONTRACT]: text })).toEqual([]);
  });

  test('the problems of a source and its contracts are reported together', async () => {
    const text = contract(
      `      - { name: a, primary_key: true }
      - { name: b, physicalType: bigitn }
      - { name: c, das.mask: true }
      - { name: d, logicalType: object, properties: [{ name: e, customProperties: [{ property: das.mask, value: true }] }] }
`,
      "customProperties:\n  - { property: das.curser, value: a }\n  - { property: das.spec_ref, value: { delimiter: '\\t' } }\n",
    );
    const problems = await problemsWith({
      [SOURCE]: 'type: filesystem\nendpoint: data\nencodng: latin1\n',
      [CONTRACT]: text,
    });
    expect(problems.sort()).toEqual([
      `${SOURCE}:3 | unknown key encodng | did you mean encoding?`,
      `${CONTRACT}:10 | unknown key das.curser | did you mean das.cursor?`,
      expect.stringMatching(/:11 \| delimiter cannot be .* in double quotes/),
      `${CONTRACT}:5 | unknown key primary_key | did you mean primaryKey?`,
      `${CONTRACT}:6 | unknown type bigitn | did you mean bigint?`,
      expect.stringContaining(':7 | das.mask is not under customProperties'),
      expect.stringContaining(':8 | das.mask is set inside a column'),
    ]);
  });

  test.each([
    '',
    '- a\n',
    'apiVersion: v3.1.0\nschema: [1]\n',
    contract('      - 1\n      - ~\n'),
    contract('      - { name: a, items: 1, customProperties: 1, properties: [~] }\n'),
  ])('a contract of the wrong shape is no crash: %#', async (text) => {
    const problems = await problemsWith({ [CONTRACT]: text });
    expect(problems.length).toBeGreaterThan(0);
    for (const problem of problems) expect(problem).toMatch(/^contracts\/shop\/t.odcs.yaml:\d/);
  });

  test.skipIf(!CORPUS)('published contracts fail only on what das cannot load (needs DAS_CORPUS)', async () => {
    for (const { path } of corpusFiles('odcs').filter(({ file }) => file.endsWith('.yaml'))) {
      for (const problem of await problemsWith({ [CONTRACT]: readFileSync(path) }))
        expect(problem).toMatch(/describes one table|schema is (missing|empty)|unknown type (NUMBER|float\(3,2\))/);
    }
  });

  test.skipIf(!CORPUS)('no key of any ODCS v3 schema is taken for a slip (needs DAS_CORPUS)', async () => {
    for (const { file } of corpusFiles('odcs/schema')) {
      const { properties, $defs } = JSON.parse(readFileSync(join(CORPUS, file), 'utf8'));
      const keysOf = (...parts) =>
        Object.fromEntries(parts.flatMap((part) => Object.keys(part?.properties ?? {})).map((key) => [key, 'x']));
      const unused = { logicalTypeOptions: undefined, customProperties: undefined, properties: undefined };
      const column = { ...keysOf($defs.SchemaElement, $defs.SchemaBaseProperty), ...unused };
      const object = { ...keysOf($defs.SchemaElement, $defs.SchemaObject), ...unused, properties: [column] };
      const problems = await problemsWith({
        [CONTRACT]: stringify({ ...keysOf({ properties }), ...unused, schema: [object] }),
      });
      // This one comes after the keys are checked, so the file was read to its end.
      expect(problems.join()).toContain('unknown type x');
      expect(problems.join()).not.toContain('unknown key');
    }
  });
});
