import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as das from '../../src/index.ts';
import { reply, serve } from '../support/http-server.js';
import { publishing } from './shop.js';

const ROWS = [
  [1, 'Ada', '10.50'],
  [2, '=cmd()', '20.25'],
  [3, '+46 (70) 1', '-3.00'],
];

async function start(entry, options) {
  const shop = publishing({ to: 'out/orders.jsonl', ...entry }, options);
  await shop.orders(ROWS);
  return shop;
}

test('a CSV cell that a spreadsheet would run is refused, escaped or kept', async () => {
  const shop = await start({ to: 'out/orders.csv' });
  const { code, stderr } = await shop.cli('publish');
  expect([code, existsSync(shop.path('out/orders.csv'))]).toEqual([6, false]);
  expect(stderr).toMatch(
    /shop.orders to out.orders.csv: .*\n {2}at das.yaml:\d+\n {2}key 2: customer holds what a spread/,
  );
  for (const [formulas, cell] of Object.entries({ escape: "'=cmd()", keep: '=cmd()' })) {
    shop.configure({ formulas });
    await shop.publish();
    expect(shop.read('out/orders.csv')).toBe(`id,customer,amount\n1,Ada,10.50\n2,${cell},20.25\n3,+46 (70) 1,-3.00\n`);
  }
});

test("a file has a model's order and every digit", async () => {
  const shop = await start({ tables: ['gold.orders'] });
  const wide = "{n: '12345678901234567890.12'::DECIMAL(22,2)} AS wide";
  await shop.model('orders', `SELECT id, ${wide} FROM das_shop.orders__current WHERE id < 3 ORDER BY id DESC`);
  await shop.publish();
  expect(shop.read('out/orders.jsonl')).toBe(
    [2, 1].map((id) => `{"id":${id},"wide":{"n":12345678901234567890.12}}\n`).join(''),
  );
});

test('JSON is read back exactly where no column outgrows a double, which takes a quicker way', async () => {
  const shop = publishing({ to: 'out/orders.jsonl', mode: 'append', tables: ['gold.orders'] });
  const amounts = ['9999999999999.99', '-0.01', '0.10', '1234567890123.45'].map((one) => `'${one}'`);
  await shop.model(
    'orders',
    `SELECT unnest([${amounts}]::DECIMAL(15,2)[]) AS amount, unnest([0.000001, -0.999999]::DECIMAL(6,6)[]) AS share,
      unnest([2.0 ** 81, 5e-324, 'nan', 0.1::DOUBLE + 0.2]::DOUBLE[]) AS real, unnest([3.4028235e38, 0.1]::FLOAT[]) AS single,
      unnest([18446744073709551615]::UBIGINT[]) AS whole, unnest(['null', '', '1.10', '|"' || chr(0)]) AS "a/~b"`,
  );
  expect(await shop.publish()).toMatchObject({ problems: [], counts: { new: 4 } });
  expect(await shop.publish()).toMatchObject({ problems: [], outcome: 'unchanged' });
});

test('a struct that differs only in where it is NULL, or where a text ends, has changed', async () => {
  const shop = publishing({ to: 'out/copy.duckdb', mode: 'upsert', tables: [{ table: 'gold.orders', key: 'id' }] });
  const values = ['NULL', '{a: NULL, b: NULL}', '{a: NULL, b: {c: NULL}}', "{a: '', b: {c: NULL}}"];
  for (const [night, value] of [...values, "{a: 'x', b: {c: ''}}", "{a: '', b: {c: 'x'}}"].entries()) {
    await shop.model('orders', `SELECT 1 AS id, ${value}::STRUCT(a VARCHAR, b STRUCT(c VARCHAR)) AS detail`);
    expect(await shop.publish()).toMatchObject({ problems: [], counts: { [night ? 'changed' : 'new']: 1 } });
  }
});

test('limits.memory holds while a table is published', async () => {
  const shop = publishing({ to: 'out/orders.csv', tables: ['gold.orders'] });
  await shop.model('orders', "SELECT current_setting('memory_limit') AS memory");
  shop.write('das.yaml', `${shop.read('das.yaml')}\nlimits: { memory: 512MB }\n`);
  expect((await shop.publish()).problems).toEqual([]);
  expect(shop.read('out/orders.csv')).toMatch(/^memory\n2\d\d\.\d MiB\n$/);
});

test('each expectation that fails is named, and none can reach a file', async () => {
  const conditions = {
    holds: 'SELECT sum(amount) = 27.75 FROM orders;',
    few: '(SELECT count(*) FROM orders) > (SELECT count(*) FROM das_shop.orders__current)',
    unknown: 'SELECT max(id) > 0 FROM orders WHERE false',
    file: "SELECT count(*) = 3 FROM 'data/orders.csv'",
  };
  const { exitCode, problems, outcome } = await (await start({ expect: conditions })).publish();
  expect([exitCode, outcome]).toEqual([7, 'published']);
  expect(problems.map(({ message }) => message.replace(/.*expectation /, ''))).toEqual([
    'few is false',
    'unknown is NULL',
    'file cannot be run: there is no table data/orders.csv',
  ]);
});

test('a run skips what comes of a failed resource, and records what fails or recovers', async () => {
  const shop = await start();
  shop.write('out/orders.jsonl', 'mine');
  await shop.run();
  shop.remove('out');
  await shop.run();
  const published = shop.read('out/orders.jsonl');
  shop.write('data/orders.csv', 'id,customer,amount\n1,Ada,many\n');
  const report = await shop.run();
  expect(report).toMatchObject({
    exitCode: 6,
    published: [{ outcome: 'skipped', notices: ['skipped, as shop.orders failed'] }],
  });
  expect(shop.read('out/orders.jsonl')).toBe(published);
  const tables = (await das.history(shop.workspace())).flatMap(({ resources }) => resources.slice(1));
  expect(tables.map(({ resource, outcome }) => `${resource}: ${outcome}`).sort()).toEqual([
    'shop.orders to out/orders.jsonl: failed',
    'shop.orders to out/orders.jsonl: ok',
  ]);
});

test('status and alerts tell of a failed publish until it is put right', async () => {
  const { url, requests } = await serve(() => reply(200));
  const shop = await start();
  const base = shop.read('das.yaml').replace(/^publish:.*/ms, '');
  const configure = (more) => {
    const entries = [more, { format: 'jsonl' }].map((own) => ({
      to: 'out',
      format: 'csv',
      tables: ['shop.*'],
      ...own,
    }));
    const alerts = { webhooks: [{ url, format: 'json' }] };
    shop.write('das.yaml', `${base}\nalerts: ${JSON.stringify(alerts)}\npublish: ${JSON.stringify(entries)}`);
  };
  const standing = async (selectors) => (await das.status(shop.workspace(), selectors)).slice(1);
  const heard = () => requests.splice(0).map(({ body }) => JSON.parse(body));
  const resource = 'shop.orders to out';
  const alert = (level, text) => [{ level, text: expect.stringMatching(`${resource}.*${text}`) }];

  // The CSV file fails, and the JSONL file beside it must not hide that.
  configure({});
  expect(await standing()).toMatchObject([{ resource, state: 'empty' }]);
  await shop.run();
  expect(heard()).toMatchObject(alert('critical', 'DAS630'));
  expect(await standing(['shop'])).toMatchObject([{ resource, state: 'failed', problems: [{ code: 'DAS630' }] }]);

  configure({ formulas: 'keep', expect: { none: 'SELECT count(*) = 0 FROM orders' } });
  const { problem } = await shop.publish();
  expect(heard()).toMatchObject(alert('critical', problem.code));
  expect(await standing()).toMatchObject([{ state: 'failed', problems: [{ code: problem.code }] }]);

  configure({ on_error: 'dead_letter' });
  await shop.publish();
  expect(await standing()).toMatchObject([{ state: 'published', openRejects: 1, problems: [] }]);
  expect(JSON.stringify(heard())).toMatch(/recovered/i);

  configure({ formulas: 'keep' });
  await shop.publish();
  const [{ freshAt, lastRun, openRejects }] = await standing();
  expect([freshAt, openRejects]).toEqual([lastRun.startedAt, 0]);

  configure({ tables: ['shop.order'] });
  expect(await standing()).toMatchObject([{ resource: 'out', state: 'invalid' }, { state: 'published' }]);

  configure({ formulas: 'keep' });
  shop.removeWarehouse();
  await shop.publish();
  expect(await standing()).toMatchObject([{ resource }, { resource: 'das publish', state: 'failed' }]);
  await shop.run();
  expect(await standing()).toMatchObject([{ state: 'published' }]);
});

test('what cannot be published is refused with its cause', async () => {
  const shop = await start();
  await shop.model('odd', 'SELECT INTERVAL 1 DAY AS span');
  await shop.model('twice', 'SELECT 1 AS id FROM range(2)');
  await shop.model('many', 'SELECT true AS flag FROM range(1048576)');
  for (const [entry, cause] of [
    [{ tables: ['shop.order'] }, 'did you mean shop.orders?'],
    [{ key: 'idd' }, 'it has no column idd'],
    [{ mode: 'upsert', key: [] }, 'upsert needs a key'],
    [{ tables: ['gold.odd'] }, 'span is of type INTERVAL'],
    [{ tables: ['gold.twice'], key: 'id' }, 'several rows share a key'],
    [{ tables: ['shop.orders', 'gold.twice'] }, 'a jsonl file holds one table'],
    [{ to: 'x.duckdb', tables: ['shop.orders', 'das_shop.orders__current'] }, 'already published as orders'],
    [{ to: 'das.duckdb' }, 'own warehouse'],
    [{ to: 'x.xlsx', tables: ['gold.many'] }, 'room for 1,048,575'],
    [{ to: "{{ env_var('NOWHERE') }}" }, 'NOWHERE is not set'],
  ]) {
    shop.configure(entry);
    expect(JSON.stringify((await shop.publish()).problems)).toContain(cause);
  }
  shop.configure({ to: "{{ env_var('NOWHERE') }}", tables: ['gold.od'] });
  expect((await das.validate(shop.workspace())).problems).toMatchObject([{ help: 'did you mean gold.odd?' }]);
  // A target's variable does not hold up the sources.
  expect((await shop.ingest()).problems).toEqual([]);
  shop.configure();
  expect((await shop.publish({ selectors: ['gold'] })).exitCode).toBe(2);
  shop.configure({ to: 'mysql://host/db' });
  expect(shop.workspace).toThrow('cannot tell what to publish to');
});

test('a Delta warehouse is published like any other', async () => {
  const shop = publishing({
    to: 'out/orders.csv',
    formulas: 'keep',
    expect: { all: 'SELECT count(*) = 3 FROM orders' },
  });
  shop.write('das.yaml', `target: { destination: delta }\n${/^publish:.*/ms.exec(shop.read('das.yaml'))[0]}`);
  await shop.orders(ROWS.slice(1));
  await shop.orders(ROWS);
  expect(await shop.publish()).toMatchObject({ problems: [], counts: { rows: 3 } });
});

test('two entries cannot overwrite one workbook in turn', async () => {
  const shop = await start({ to: 'report.xlsx' });
  shop.write('das.yaml', `${shop.read('das.yaml')}  - { to: ./report.xlsx, tables: [das_shop.orders__history] }\n`);
  const { published, problem } = await shop.publish({ dryRun: true });
  expect([published.length, problem.message]).toEqual([1, 'report.xlsx: an earlier entry writes the same workbook']);
});
