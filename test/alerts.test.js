import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as das from '../src/index.ts';
import { lockLanding } from '../src/landing/lock.ts';
import { runMessage } from '../src/run/alerts/message.ts';
import { newRecord } from '../src/run/records/record.ts';
import { reply, serve } from './support/http-server.js';
import { BAD, GOOD, nightly, setClock, useOwnTmpdir } from './support/nightly.js';

/** `heard` gives what has been posted since it was last called. */
async function alerted({ webhook, ...options } = {}) {
  const hook = { status: 200 };
  const { url, requests } = await serve(({ path }) => reply(path === '/ping' ? 200 : hook.status));
  const webhooks = [{ url: "{{ env_var('HOOK') }}", format: 'json', ...webhook }];
  const settings = { alerts: { name: 'acme', webhooks, ping: `${url}/ping` } };
  const shop = nightly({ settings, env: { HOOK: `${url}/hook/s3cret` }, ...options });
  let seen = 0;
  const heard = () => {
    const fresh = requests.slice(seen).filter(({ method }) => method === 'POST');
    seen = requests.length;
    return fresh.map(({ body }) => JSON.parse(body));
  };
  return { ...shop, hook, heard, pings: () => requests.filter(({ path }) => path === '/ping').length };
}

const night = (day) => setClock(Date.UTC(2026, 2, day, 2));

test('a failure is one message, again each night but not each hour, and then a recovery', async () => {
  const shop = await alerted({ names: ['items', 'orders'] });
  night(1);
  await shop.ingest();
  expect([shop.heard(), shop.pings()]).toEqual([[], 1]);

  shop.write('data/orders.csv', BAD);
  shop.write('contracts/shop/items.odcs.yaml', 'schema: [');
  await shop.ingest();
  const [message, ...others] = shop.heard();
  expect(others).toEqual([]);
  expect(message).toMatchObject({ workspace: 'acme', title: '[das critical] acme: shop.items, shop.orders failed' });
  expect(message.text).toMatch(/items.odcs.yaml:1[\s\S]*shop.orders: 1 of 2 rows breaks the contract \[DAS601\]/);
  expect(JSON.stringify(message) + shop.records()).not.toMatch(/private-value|s3cret/);
  expect(message.text).toMatch(/`das validate` shows[\s\S]*`das status` shows/);

  setClock('2026-03-01T03:00:00Z');
  shop.write('data/orders.csv', `${BAD}4712,another\n`);
  await shop.ingest();
  await shop.land({ selectors: ['shop.orders'], alerts: false });
  expect(shop.heard()).toEqual([]);
  night(2);
  await shop.ingest();
  expect([shop.heard(), shop.pings()]).toMatchObject([[{ level: 'critical' }], 1]);

  shop.table('items');
  shop.write('data/orders.csv', GOOD);
  await shop.ingest();
  await shop.ingest();
  expect(shop.heard()).toMatchObject([{ title: '[das recovery] acme: shop.items, shop.orders recovered' }]);
  expect(shop.pings()).toBe(3);
});

test('the same warning comes once a week, and a new one at once', async () => {
  const shop = await alerted();
  const columns = { id: 'bigint', amount: 'decimal(12,2)' };
  shop.table('orders', { on_error: 'dead_letter' }, columns);
  shop.write('data/orders.csv', BAD);
  const texts = async (day) => {
    night(day);
    expect((await shop.ingest()).exitCode).toBe(0);
    return shop.heard().map(({ text }) => text);
  };
  expect(await texts(1)).toEqual([expect.stringMatching(/^\[das warning\].*\n.*1 rejected row/)]);
  expect(await texts(7)).toEqual([]);
  expect(await texts(8)).toHaveLength(1);
  shop.write('data/orders.csv', 'id,amount,note\n1,10.50,a\n4711,private-value,b\n');
  expect(await texts(9)).toEqual([expect.stringContaining('1 new field: note')]);
  expect(await texts(10)).toEqual([]);
  shop.write('data/orders.csv', 'id,amount,note\n1,10.50,a\n4711,1,b\n');
  expect(await texts(11)).toEqual([expect.stringContaining('[das recovery]')]);
});

test('a failed check shows in the alert and in status by its name, with nothing that it measured', async () => {
  const shop = await alerted();
  const rule = { name: 'small', type: 'sql', query: 'SELECT max(amount) FROM {object}', mustBeLessThan: 100 };
  const check = (severity) =>
    shop.table('orders', {}, { id: 'bigint', amount: { type: 'decimal(12,2)', quality: [{ ...rule, severity }] } });
  check('warning');
  shop.write('data/orders.csv', 'id,amount\n1,98765.43\n');
  await shop.ingest();
  const warned = shop.heard();
  expect(warned).toMatchObject([{ level: 'warning', text: expect.stringMatching(/the check .*small failed/) }]);
  expect(await shop.status()).toMatchObject([{ failedChecks: [{ severity: 'warning' }] }]);
  check('error');
  expect((await das.check(shop.workspace())).exitCode).toBe(7);
  const failed = shop.heard();
  expect(failed).toMatchObject([{ level: 'critical', run: { command: 'check' } }]);
  expect(JSON.stringify([warned, failed]) + shop.records()).not.toContain('98765.43');
  shop.table('orders');
  await shop.ingest();
  expect(shop.heard()).toMatchObject([{ level: 'recovery' }]);
  expect(await shop.status()).toMatchObject([{ state: 'promoted', failedChecks: [] }]);
});

test('a channel of level critical hears no warning', async () => {
  const shop = await alerted({ webhook: { level: 'critical' } });
  shop.table('orders', { on_error: 'dead_letter' });
  shop.write('data/orders.csv', BAD);
  expect((await shop.ingest()).openRejects).toBe(1);
  expect(shop.heard()).toEqual([]);
});

test('an alert that fails is reported, changes no result, and goes with the next run', async () => {
  const shop = await alerted();
  shop.write('data/orders.csv', 'id,amount,note\n1,1,a\n');
  shop.hook.status = 404;
  const report = await shop.ingest();
  expect(report).toMatchObject({
    exitCode: 0,
    warnings: [{ code: 'DAS520', message: expect.stringContaining('404') }],
  });
  expect(JSON.stringify(report)).not.toContain('s3cret');
  const thrown = await shop.ingest({ selectors: ['nothing'] }).catch((error) => error);
  expect(thrown).toMatchObject({ problems: [{ code: 'DAS202' }], warnings: [{ code: 'DAS520' }] });
  shop.heard();
  shop.hook.status = 200;
  await shop.ingest();
  await shop.ingest();
  expect(shop.heard()).toMatchObject([{ text: expect.stringContaining('new field: note') }]);
});

test.each([
  [{}, 'HOOK is not set'],
  [{ HOOK: '' }, 'its URL is empty'],
  [{ HOOK: 'hooks/s3cret' }, 'it needs an http:// or https:// URL'],
])('with %j the run goes ahead, and says that alerts are broken', async (env, reason) => {
  const shop = await alerted({ env });
  const warnings = [{ message: `alerts cannot use the webhook 1 (json): ${reason}` }];
  expect(await shop.ingest()).toMatchObject({ exitCode: 0, warnings });
  expect(await das.validate(shop.workspace())).toMatchObject({ problems: [], warnings });
  expect(shop.pings()).toBe(1);
});

test('an outage of the landing zone is alerted once, and is in the history when it is over', async () => {
  const shop = await alerted();
  useOwnTmpdir();
  shop.write('landing', '');
  for (const _ of [1, 2]) await expect(shop.ingest()).rejects.toThrow('landing zone');
  expect(shop.heard()).toMatchObject([{ level: 'critical', text: expect.stringContaining('DAS502') }]);
  rmSync(shop.path('landing'));
  await shop.ingest();
  await shop.ingest();
  expect(shop.heard()).toMatchObject([{ level: 'recovery' }]);
  expect((await shop.history()).map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'failed', 'failed']);
});

test('a kill is alerted by the next run, SIGTERM by its own, and Ctrl-C not at all', async () => {
  const shop = await alerted();
  const unlock = await lockLanding(shop.path('landing'));
  const stopped = async (signal) => {
    await (await shop.start(['ingest'], 'waiting up to')).stop(signal);
    return shop.heard().map(({ title }) => title);
  };
  expect(await stopped('SIGINT')).toEqual([]);
  expect(await stopped('SIGTERM')).toEqual(['[das critical] acme: das ingest was interrupted']);
  expect(await stopped('SIGKILL')).toEqual([]);
  unlock();
  await shop.ingest();
  expect(shop.heard()).toMatchObject([{ title: '[das critical] acme: das ingest was killed' }, { level: 'recovery' }]);
});

test('Slack and Teams get their shapes, in which text stays text; a busy server is tried again', async () => {
  const { url, requests } = await serve(({ path }) => reply(path === '/teams' && requests.length < 3 ? 429 : 200));
  const webhooks = ['slack', 'teams'].map((format) => ({ url: `${url}/${format}`, format, headers: { 'x-key': 'k' } }));
  const shop = nightly({ settings: { alerts: { name: 'R&D <!here>', webhooks, ping: `${url}/ping` } } });
  expect((await das.testAlerts(shop.workspace())).map(({ sent }) => sent)).toEqual([true, true, false]);
  expect(requests.map(({ path }) => path).sort()).toEqual(['/slack', '/teams', '/teams']);
  expect(requests[0].headers).toMatchObject({ 'content-type': 'application/json', 'x-key': 'k' });
  const body = (path) => JSON.parse(requests.find((request) => request.path === path).body);
  const text = '[das test] R&D <!here>: alerts arrive here';
  expect(body('/slack')).toMatchObject({
    text: '[das test] R&amp;D &lt;!here&gt;: alerts arrive here',
    blocks: [
      { type: 'header', text: { type: 'plain_text', text } },
      { type: 'section', text: { type: 'plain_text' } },
    ],
  });
  const card = { type: 'AdaptiveCard', body: [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] }, {}] };
  expect(body('/teams')).toMatchObject({
    type: 'message',
    attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: card }],
  });
  expect((await das.validate(shop.workspace())).warnings).toHaveLength(2);
});

test('the failure of 500 resources fits a message', () => {
  const concerns = (text) =>
    Array.from({ length: 500 }, (_, index) => ({ subject: `erp.t${index}`, level: 'critical', text: text(index) }));
  const message = (text) => runMessage('acme\r\nBcc: x'.repeat(20), newRecord('run', 'due'), concerns(text), []);
  expect(message(() => 'down').lines).toHaveLength(2);
  const { title, lines } = message((index) => `${index} ${'注文'.repeat(2000)}`);
  expect(title).toMatch(/^.{150}$/);
  expect(Buffer.byteLength(JSON.stringify(lines))).toBeLessThan(14_000);
  expect(lines.at(-2)).toMatch(/^And 49\d others/);
});
