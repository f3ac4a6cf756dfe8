import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { progressDisplay } from '../src/cli/progress.ts';
import { startCli } from './support/durability.js';
import { BIN, contractText, project, runCli, scratchFolder } from './support/project.js';

const ORDERS = 'id,amount\n1,1.50\n2,2.25\n';
const contract = (table, options) =>
  contractText(table, { id: 'bigint', amount: 'decimal(12,2)' }, { key: ['id'], ...options });
const SHOP = {
  'contracts/shop/orders.odcs.yaml': contract('orders'),
  'contracts/shop/items.odcs.yaml': contract('items'),
  'data/orders.csv': ORDERS,
  'data/items.csv': ORDERS,
};
const error = (code, text) => new RegExp(`^error\\[DAS${code}\\] .*${text}`, 'ms');
const failure = (code) => ({ exitCode: Number(String(code)[0]), problems: [{ code: `DAS${code}` }] });

/**
 * Each story starts in a workspace with the source `shop`. A step may `write` files, and then runs `das`, `in` a
 * subfolder if it names one. It must end with `exit`, and print `out` (or `json`) and `err`. By default the exit code
 * is 0, and a stream is empty.
 */
const STORIES = {
  'usage errors': [
    { das: '--version', out: /^\d+\.\d+\.\d+\n$/ },
    { das: 'ingest --help', out: /--full-refresh.*Example:/s },
    { das: [], exit: 2, err: /^Usage: das.*error\[DAS201\] a command is needed/s },
    { das: 'ingets', exit: 2, err: "error[DAS201] unknown command 'ingets'\n  help: did you mean ingest?\n" },
    { das: 'land --allow-mass-delete', exit: 2, err: error(201, 'unknown option.*see `das land --help`') },
    { das: 'ingest --wait soon --json', exit: 2, json: failure(201), err: error(201, 'whole number') },
    { das: 'source add crm', exit: 2, err: error(201, '--url.*see `das source add --help`') },
    {
      das: 'source add crm --url x --ulr=postgres://ann:hunter2@db/crm',
      exit: 2,
      err: error(201, 'postgres://\\*\\*\\*@db'),
    },
    { das: 'sql SELECT 1', exit: 2, err: error(201, 'put the query in quotes') },
  ],
  'a new workspace': [
    { das: 'connectors', out: /^source +filesystem.*^source +sql.*^store +local.*^target +duckdb/ms },
    { das: 'init', exit: 2, err: error(203, 'das.yaml already exists') },
    { das: 'init .env/below', exit: 5, err: error(505, '.env/below') },
    { das: 'init other', out: /Next: cd other && das source add/ },
    { das: 'source list --workspace other', out: /^No sources/ },
    { das: 'ingest', in: 'other', exit: 3, err: error(304, 'no contracts.*das source add') },
    { das: 'status --workspace nowhere --json', exit: 3, json: failure(301), err: error(301, 'nowhere') },
    { das: 'init demo --demo --json', json: { root: expect.stringMatching(/demo$/) } },
    { das: '--workspace demo/das.yaml validate', out: /: valid\n$/ },
  ],
  sources: [
    { das: 'source add shop --url data', exit: 2, err: error(203, 'shop already exists') },
    { das: 'source add crm --url absent --json', json: { type: 'filesystem', file: 'contracts/crm/_source.yml' } },
    { das: 'source list', out: /^crm +filesystem +0 .*absent\nshop +filesystem +0 +.\/data$/m },
    { write: { 'data/orders.csv': ORDERS }, das: 'source test shop --json', json: { sources: [{ resources: 1 }] } },
    { das: 'source test', exit: 5, out: /^crm +failed.*^shop +ok +1$/ms, err: error(501, 'there is no folder') },
  ],
  contracts: [
    {
      write: { 'data/orders.csv': ORDERS, 'data/tmp.csv': ORDERS },
      das: 'contract bootstrap shop --list --json --quiet',
      json: { resources: [{ name: 'orders', outcome: 'listed', key: ['id'], rows: 2 }, { name: 'tmp' }] },
    },
    { das: 'contract bootstrap shop --exclude tmp', out: /orders.odcs.yaml\nNext:/, err: 'orders: describing\n' },
    { das: 'contract bootstrap shop --quiet', out: /orders.odcs.yaml \(kept\)\n$/ },
    { das: 'contract bootstrap shpo', exit: 2, err: error(202, 'did you mean shop') },
    { das: 'validate', in: 'contracts/shop', out: '1 source, 1 contract: valid\n' },
    {
      write: { 'contracts/shop/items.odcs.yaml': contract('items', { on_eror: 'fail' }) },
      das: 'validate --json',
      exit: 3,
      json: { contracts: 2, problems: [{ code: 'DAS304', place: expect.stringMatching(/items.odcs.yaml:\d+$/) }] },
      err: error(304, 'das.on_error'),
    },
  ],
  'the stages, one by one': [
    { write: SHOP, das: 'ingest --dry-run --quiet', out: /^shop.orders +2 +2 /m, err: /^note: this was a dry run/ },
    { das: ['sql', 'SELECT 1'], exit: 5, err: error(503, 'there is no warehouse') },
    { das: 'land shop.ord*', in: 'data', out: /time\nshop.orders +2 +- [^\n]*\n$/, err: 'shop.orders: landing\n' },
    { das: 'status', out: /^shop.items +empty.*^shop.orders +waiting/ms },
    { das: 'promote shop.orders', out: /^shop.orders +2 +2 +0/m, err: 'shop.orders: promoting load 1, 2 rows\n' },
    {
      das: 'ingest shop.items SHOP.orders --json --quiet',
      json: {
        exitCode: 0,
        resources: [{ outcome: 'promoted', loads: [1], counts: { new: 2 } }, { outcome: 'unchanged' }],
      },
    },
    { das: 'ingest *.items --full-refresh --quiet', out: /^shop.items +2 +0 +0 +0 +2 /m },
    { das: 'rebuild shop.items --json --quiet', json: { resources: [{ outcome: 'rebuilt', loads: [1, 2] }] } },
    { das: 'status shop.items --json', json: { resources: [{ state: 'promoted', load: 2, waiting: [] }] } },
    { das: ['sql', 'SELECT id, amount FROM das_shop.orders ORDER BY id'], out: 'id  amount\n 1    1.50\n 2    2.25\n' },
    { das: ['sql', 'SELECT chr(27) AS escape, NULL::TEXT AS nothing'], out: 'escape  nothing\n\\x1b    NULL\n' },
    { das: ['sql', 'FROM orders', '--json'], exit: 2, json: failure(204), err: error(204, 'das_shop.orders') },
    { das: 'ingest shop.order', exit: 2, err: error(202, 'did you mean shop.orders') },
    { das: ['ingest', ''], exit: 2, err: error(202, 'nothing in this workspace matches') },
  ],
  'several failures': [
    {
      write: { ...SHOP, 'data/orders.csv': 'id,amount\n1,lots\n' },
      das: 'ingest --quiet',
      exit: 6,
      out: /^shop.items +2 +2 .*^shop.orders .* failed$/ms,
      err: error(601, 'orders.csv:2 +amount +"lots"'),
    },
    { das: 'status shop.orders', out: /^shop.orders +failed/m, err: /^warning\[DAS601\]/ },
    {
      write: { 'contracts/shop/absent.odcs.yaml': contract('absent') },
      das: 'ingest --json --quiet --debug',
      exit: 5,
      json: { exitCode: 5, problems: [{ code: 'DAS501' }, { code: 'DAS601' }] },
      err: error(501, '\n +at .*\\.js:\\d+'),
    },
    {
      write: { 'data/items.csv': 'id,amount\n' },
      das: 'ingest --quiet',
      exit: 4,
      out: /failed/,
      err: error(401, '--allow-mass-delete'),
    },
    { das: 'ingest shop.items --allow-mass-delete --quiet', out: /^shop.items +0 +0 +0 +2 /m },
  ],
  'rejects, and forgetting': [
    {
      write: {
        'contracts/shop/orders.odcs.yaml': contract('orders', { on_error: 'dead_letter', spec_ref: { path: '*.csv' } }),
        'data/a.csv': ORDERS,
        'data/b.csv': 'id,amount\n3,lots\n4,some\n5,5\n',
      },
      das: 'rejects',
      out: 'No rejected rows.\n',
    },
    { das: 'ingest --quiet', out: /^shop.orders +5 +3 +0 +0 +0 +2 /m, err: /^note: .*2 rejected rows.*das rejects/ },
    { das: 'rejects --limit 1', out: /^shop.orders +1 +b.csv:2 .*amount +lots/m, err: /^note: 1 more/ },
    { das: 'rejects shop --json', json: { total: 2, rejects: [{ position: 2, resolvedBy: null }, { value: 'some' }] } },
    { das: 'landing forget shop.orders', exit: 2, err: error(201, 'what to forget') },
    { das: 'landing forget shop.orders --load 9', exit: 2, err: error(201, 'no load 9') },
    { das: 'landing forget shop.orders b.csv --dry-run --quiet', out: /^shop.orders +0 +0 +0 +1 /m, err: /dry run/ },
    {
      das: 'landing forget shop.orders --file b.csv --json --quiet',
      json: { resources: [{ counts: { deleted: 1 }, openRejects: 0 }] },
      err: /b.csv is withdrawn/,
    },
    { das: 'rejects --all', out: /resolved by load 2/ },
  ],
};

const matching = (wanted = '') => (wanted instanceof RegExp ? expect.stringMatching(wanted) : wanted);

test.each(Object.entries(STORIES))('%s', async (_, steps) => {
  const shop = project();
  for (const { write = {}, das, in: folder = '.', exit = 0, out, json, err } of steps) {
    for (const [name, content] of Object.entries(write)) shop.write(name, content);
    const { code, stdout, stderr } = await runCli(shop.path(folder), Array.isArray(das) ? das : das.split(' '));
    expect
      .soft({ code, stdout: json ? JSON.parse(stdout) : stdout, stderr }, `das ${das}`)
      .toMatchObject({ code: exit, stdout: json ?? matching(out), stderr: matching(err) });
  }
});

test('outside a workspace, the error names the way in', async () => {
  expect(await runCli(scratchFolder(), ['ingest'])).toEqual({
    code: 3,
    stdout: '',
    stderr: matching(error(301, 'das init.*--workspace')),
  });
});

test('a closed pipe does not stop a run', async () => {
  const shop = project();
  for (const [name, content] of Object.entries(SHOP)) shop.write(name, content);
  const { child, ended } = startCli(shop.root, 'ingest');
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await ended).code).toBe(0);
  expect(await shop.sql('SELECT count(*) FROM das_shop.orders')).toEqual([['2']]);
});

test.skipIf(!existsSync('/dev/full'))('a result that cannot be written is a failure (needs /dev/full)', () => {
  const full = openSync('/dev/full', 'w');
  const { status, stderr } = spawnSync(process.execPath, [BIN, 'connectors'], { stdio: ['ignore', full, 'pipe'] });
  closeSync(full);
  expect([status, String(stderr)]).toEqual([5, matching(error(505, 'free some disk space'))]);
});

test('on a terminal, progress is one line that fits and is cleared', () => {
  const terminal = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: true, columns: 44 });
  const { show, clear } = progressDisplay(terminal);
  show({ type: 'land', resource: 'shop.orders', rows: 1000, progress: 0.5 });
  clear();
  expect(terminal.read()).toBe('\r[############............]  50% shop.orders\x1b[K\r\x1b[K');
});
