import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import * as das from '../src/index.ts';
import { serve } from '../test/support/http-server.js';
import { BAD, GOOD, nightly } from '../test/support/nightly.js';
import { scratchFolder } from '../test/support/project.js';
import { startMinio } from './support/buckets.js';
import { freePort, HOST } from './support/server.js';

const PASSWORD = 'p@ss word#1';

/** A real SMTP server. With STARTTLS it has its package's certificate, which nothing trusts. */
async function mailServer(options = { disabledCommands: ['STARTTLS'] }) {
  const [mails, logins] = [[], []];
  const server = new SMTPServer({
    disableReverseLookup: true,
    allowInsecureAuth: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, { secure }, done) => {
      logins.push({ secure });
      done(password === PASSWORD ? null : new Error(`bad password ${password}`), { user: username });
    },
    onRcptTo: ({ address }, _, done) => done(address.startsWith('gone') ? new Error('no such user') : null),
    onData: async (stream, { envelope }, done) => {
      const source = (await text(stream)).replaceAll('=\r\n', '');
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), source });
      done();
    },
    ...options,
  }).on('error', () => undefined);
  await once(server.listen(0, HOST), 'listening');
  onTestFinished(() => server.close());
  return { port: server.server.address().port, mails, logins };
}

function mailing(email, { env, ...alerts } = {}) {
  const login = { username: 'das', password: "{{ env_var('SMTP_PASSWORD') }}" };
  const all = { host: HOST, ...login, from: 'das@example.com', to: ['a@example.com', 'b@example.com'], ...email };
  return nightly({
    settings: { alerts: { name: 'acme', email: all, ...alerts } },
    env: { SMTP_PASSWORD: PASSWORD, ...env },
  });
}

test('a failure and its recovery arrive by mail and by webhook, and then the ping', async () => {
  const [{ port, mails }, { url, requests }] = [await mailServer(), await serve(() => 'ok')];
  const shop = mailing({ port, tls: 'none' }, { webhooks: [{ url, format: 'slack' }], ping: `${url}/ping` });
  shop.write('data/orders.csv', BAD);
  expect((await shop.cli('run')).code).toBe(6);
  shop.write('data/orders.csv', GOOD);
  expect((await shop.cli('run')).code).toBe(0);

  expect(mails).toMatchObject([
    {
      to: ['a@example.com', 'b@example.com'],
      source: expect.stringContaining('Subject: [das critical] acme: shop.orders failed'),
    },
    { source: expect.stringContaining('Subject: [das recovery] acme: shop.orders recovered') },
  ]);
  expect(mails[0].source).toContain('1 of 2 rows breaks the contract');
  expect(requests.map(({ method }) => method).sort()).toEqual(['GET', 'POST', 'POST']);
  expect(JSON.stringify([mails, requests]) + shop.records()).not.toMatch(/private-value|word#1/);
});

test("a mail server that is down is reported beside the run's own result", async () => {
  const shop = mailing({ port: await freePort() });
  shop.write('data/orders.csv', BAD);
  const { code, stderr } = await shop.cli('ingest');
  expect(code).toBe(6);
  expect(stderr).toMatch(/warning\[DAS520\] the email was not sent: .*ECONNREFUSED[\s\S]*error\[DAS601\]/);
});

test('a password goes neither over plain text nor to a server that is not trusted, and is not shown', async () => {
  const failureOf = async (...settings) =>
    (await das.testAlerts(mailing(...settings).workspace()))[0].problems[0].message;
  const [plain, untrusted] = [await mailServer(), await mailServer({})];
  expect(await failureOf({ port: plain.port })).toMatch(/STARTTLS/);
  expect(await failureOf({ port: untrusted.port })).toMatch(/certificate/);
  expect([...plain.logins, ...untrusted.logins]).toEqual([]);
  expect(await failureOf({ port: plain.port, tls: 'none' }, { env: { SMTP_PASSWORD: 'wr0ng' } })).toMatch(
    /bad password \*\*\*/,
  );
});

test('a recipient who is refused is reported, and the others are not sent the alert twice', async () => {
  const { port, mails } = await mailServer();
  const shop = mailing({ port, tls: 'none', to: 'a@example.com, gone@example.com' });
  shop.write('data/orders.csv', BAD);
  expect((await shop.ingest()).warnings).toMatchObject([{ message: expect.stringContaining('to gone@example.com') }]);
  await shop.ingest();
  expect(mails).toMatchObject([{ to: ['a@example.com'] }]);
});

test('das alerts test logs in over STARTTLS, to a server whose authority is trusted', async () => {
  const folder = scratchFolder();
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=mail -addext subjectAltName=IP:${HOST}`;
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(`${folder}/${name}`));
  const { port, mails, logins } = await mailServer({ key, cert });
  const shop = mailing({ port }, { env: { NODE_EXTRA_CA_CERTS: `${folder}/cert` } });
  expect(await shop.cli('alerts', 'test')).toMatchObject({ code: 0, stdout: expect.stringMatching(/email +sent/) });
  expect([logins, mails.length]).toEqual([[{ secure: true }], 1]);
});

test('runs that share a bucket at the same time are all recorded, and alerted once each', async () => {
  const [minio, { url, requests }] = [await startMinio(), await serve(() => 'ok')];
  onTestFinished(minio.stop);
  const names = ['a', 'b', 'c'];
  const settings = { alerts: { webhooks: [{ url, format: 'json' }] } };
  const shop = nightly({ names, settings, env: { ...minio.env, DAS_LANDING_URL: minio.url() } });
  for (const name of names) shop.remove(`data/${name}.csv`);
  const landEach = () => Promise.all(names.map((name) => shop.land({ selectors: [`shop.${name}`] })));
  await landEach();
  await landEach();
  expect(await shop.history({ outcome: 'failed' })).toHaveLength(6);
  expect((await shop.status()).map(({ state }) => state)).toEqual(['failed', 'failed', 'failed']);
  expect(requests).toHaveLength(3);
});
