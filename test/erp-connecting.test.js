import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createServer } from 'node:tls';
import { describe, expect, test, vi } from 'vitest';
import { openEngine } from '../src/sources/sql/engines.ts';
import { addressOf as hana } from '../src/sources/sql/hana/address.ts';
import { addressOf as mssql } from '../src/sources/sql/mssql/address.ts';
import { addressOf as oracle } from '../src/sources/sql/oracle/address.ts';
import { ordersIn } from './stand-ins/catalogs.js';
import { listen } from './stand-ins/listen.js';
import { standIn as sqlServer } from './stand-ins/mssql.js';
import { BIN, project, scratchFolder } from './support/project.js';

const context = (endpoint, more) => ({ name: 'erp', settings: { endpoint }, root: '/erp', redact: String, ...more });
const addressOf = (url) => ({ mssql, oracle, hana })[/^[a-z]+/.exec(url)[0]](context(url));
const ODBC = 'DRIVER={ODBC Driver 18 for SQL Server};SERVER=tcp:db,1444;DATABASE=erp;UID=das;PWD={a;}}b};';
const tls = (needsTls, encrypt, trustServerCertificate) => ({
  needsTls,
  config: { options: { encrypt, trustServerCertificate } },
});
const descriptor = (protocol, port, name) => ({
  attributes: {
    connectString: `(DESCRIPTION=(ADDRESS=(PROTOCOL=${protocol})(HOST=db)(PORT=${port}))(CONNECT_DATA=(${name})))`,
  },
});

async function failureOf(url, more) {
  const engine = await openEngine(context(url, more));
  const error = await engine.connect().then(
    (session) => session.close(),
    (fault) => fault,
  );
  return { message: error?.message, isTransient: engine.isTransient(error), help: engine.help(error, 'connecting') };
}

function privateCertificate() {
  const root = scratchFolder();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout - -out -';
  const pem = execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
  writeFileSync(join(root, 'ewallet.pem'), pem);
  return { root, pem };
}

describe('a URL', () => {
  test.each([
    [
      'mssql://u:p%40%3A%2F%25@DB/erp',
      { origin: 'mssql://db:1433/erp', config: { authentication: { options: { password: 'p@:/%' } } } },
    ],
    ['mssql://db/erp', tls(true, true, false)],
    ['mssql+pyodbc://db/erp?driver=ODBC+Driver+18+for+SQL+Server&TrustServerCertificate=yes', tls(true, true, true)],
    ['mssql+pyodbc://db/erp?driver=ODBC+Driver+17+for+SQL+Server', tls(false, true, true)],
    ['mssql+pyodbc://db/erp?driver=ODBC+Driver+17+for+SQL+Server&Encrypt=yes', tls(true, true, false)],
    ['mssql+pymssql://db/erp?TrustServerCertificate=no', tls(true, true, false)],
    ['mssql://db/erp?encrypt=strict', tls(true, 'strict', false)],
    ['mssql://db/erp?Encrypt=disable', tls(false, false, true)],
    ['mssql://db\\LIVE/erp', { origin: 'mssql://db\\live/erp', config: { options: { instanceName: 'LIVE' } } }],
    [
      'mssql://db%5CLIVE,1500/erp?ApplicationIntent=ReadOnly',
      { config: { options: { port: 1500, readOnlyIntent: true } } },
    ],
    [
      'mssql://CORP%5Cdas:pw@[::1]/erp',
      { config: { server: '::1', authentication: { type: 'ntlm', options: { domain: 'CORP', userName: 'das' } } } },
    ],
    [
      `mssql+pyodbc://:@/?odbc_connect=${encodeURIComponent(ODBC)}`,
      { origin: 'mssql://db:1444/erp', config: { authentication: { options: { userName: 'das', password: 'a;}b' } } } },
    ],
    ['oracle+oracledb://u:p@db:1521/?service_name=XEPDB1', descriptor('tcp', 1521, 'SERVICE_NAME=XEPDB1')],
    ['oracle+cx_oracle://db/ORCL?schema=apps', { ...descriptor('tcp', 1521, 'SID=ORCL'), schema: 'APPS' }],
    ['oracle://db:2484?service_name=a.b&protocol=tcps', descriptor('tcps', 2484, 'SERVICE_NAME=a.b')],
    ['oracle://db:2484?sid=A&wallet_location=wallet', descriptor('tcps', 2484, 'SID=A')],
    [
      'oracle://erp_high?config_dir=net&wallet_location=net',
      { mustConfirmTls: true, attributes: { connectString: 'erp_high', configDir: '/erp/net' } },
    ],
    ['hana://u:p@db', { origin: 'hana://db:30015/', options: { user: 'u', password: 'p' } }],
    [
      'hana+hdbcli://db/HXE?currentSchema=SAPHANADB&connectTimeout=5000',
      { schema: 'SAPHANADB', seconds: 5, options: { port: 30_013, databaseName: 'HXE' } },
    ],
    ['hana://db:443', { options: { useTLS: true, rejectUnauthorized: true } }],
    ['hana://db?encrypt=true&sslValidateCertificate=false', { options: { useTLS: true, rejectUnauthorized: false } }],
  ])('%s is understood', (url, wanted) => expect(addressOf(url)).toMatchObject(wanted));

  test.each([
    ['mssql://db/erp?sslmode=require', 'does not know the parameter sslmode'],
    ['mssql://db/erp?Encrypt=maybe', 'Encrypt is maybe'],
    ['mssql://db/erp?Encrypt=yes&encrypt=no', 'given twice'],
    ['mssql://db/erp?Encrypt=strict&TrustServerCertificate=yes', 'trusts any'],
    ['mssql://db/erp?Trusted_Connection=yes', 'DOMAIN'],
    ['mssql://db/erp?Authentication=ActiveDirectoryMsi', 'SQL and domain logins'],
    ['mssql://db:99999/erp', 'no host and port'],
    ['oracle://db:1521', 'needs a service_name or a SID'],
    ['oracle://db/ORCL?service_name=A', 'takes one of'],
    ['oracle://db?service_name=A)(X', 'letters and digits'],
    ['oracle://db/A?protocol=tcp&wallet_location=w', 'turns it off'],
    ['hana://db:443?encrypt=false', 'turns it off'],
    ['hana://db?sslTrustStore=missing.pem', 'missing.pem'],
  ])('%s is refused', (url, reason) => expect(() => addressOf(url)).toThrow(reason));
});

describe.each([
  ['tedious', (port, seconds) => `mssql://u:p@127.0.0.1:${port}/erp?timeout=${seconds}`],
  ['oracledb', (port, seconds) => `oracle://u:p@127.0.0.1:${port}/?service_name=A&connect_timeout=${seconds}`],
  ['hdb', (port, seconds) => `hana://u:p@127.0.0.1:${port}?connectTimeout=${1000 * seconds}`],
])('the real %s', (driver, urlOf) => {
  test('fails on a closed port, and may try again', async () => {
    const { port, stop } = await listen(() => {});
    stop();
    expect(await failureOf(urlOf(port, 5))).toMatchObject({
      message: expect.stringMatching(/ECONNREFUSED|Could not connect/),
      isTransient: true,
    });
  });

  test('gives up on a silent port, and leaves no socket open', async () => {
    const { port, connections } = await listen((socket) => socket.resume());
    expect(await failureOf(urlOf(port, 0.3))).toMatchObject({
      message: expect.stringMatching(/no answer/),
      isTransient: true,
    });
    await vi.waitFor(() => expect(connections()).toBe(0), 5000);
  });

  test('stops connecting at an interrupt', async () => {
    const interrupt = new AbortController();
    const { port } = await listen(() => interrupt.abort(new Error('enough')));
    expect((await failureOf(urlOf(port, 60), { signal: interrupt.signal })).message).toBe('enough');
  });

  test('is not needed to validate, and when missing, prints how to install it', () => {
    const [installed, bare] = [dirname(dirname(BIN)), scratchFolder()];
    for (const part of ['dist', 'package.json', 'templates'])
      cpSync(join(installed, part), join(bare, part), { recursive: true });
    mkdirSync(join(bare, 'node_modules'));
    for (const name of readdirSync(join(installed, 'node_modules')))
      if (name !== driver) symlinkSync(join(installed, 'node_modules', name), join(bare, 'node_modules', name));
    const shop = project({ url: urlOf(1, 1) });
    shop.contract('orders', { id: 'integer' });
    const das = (...args) =>
      execFileSync(process.execPath, [join(bare, 'dist/das.js'), ...args], { cwd: shop.root, stdio: 'pipe', env: {} });
    expect(() => das('validate')).not.toThrow();
    expect(() => das('ingest')).toThrow(`npm install ${driver}@`);
  });
});

test('SQL Server gets no login unless it offers the TLS that was asked for', async () => {
  const { url, logins } = await ordersIn('mssql', {});
  const refusal = await failureOf(url.replace('Encrypt=no', 'Encrypt=yes&TrustServerCertificate=yes'));
  expect(refusal).toMatchObject({ message: 'the server offers no TLS', isTransient: false });
  expect(logins).toEqual([]);
});

test('SQL Server gets its login inside TLS, once its certificate is trusted', async () => {
  const { root, pem } = privateCertificate();
  const { port, logins } = await sqlServer(() => [], pem);
  const url = `mssql://u:p@localhost:${port}/erp`;
  expect(await failureOf(url)).toMatchObject({ isTransient: false, help: expect.stringMatching(/ServerCertificate/) });
  const trusting = `${url}?ServerCertificate=ewallet.pem`;
  expect((await failureOf(`${trusting}&HostNameInCertificate=other`, { root })).message).toMatch(/does not match/);
  expect(logins).toEqual([]);
  for (const each of [trusting, `${url}?TrustServerCertificate=yes`, `${url}?Encrypt=no`])
    expect((await failureOf(each, { root })).message).toBeUndefined();
  expect(logins).toHaveLength(3);
});

test('a named instance that stays silent points to SQL Server Browser', async () => {
  const silence = Object.assign(new Error('no answer within 30 s'), { code: 'ETIMEDOUT' });
  const helpFor = async (url) => (await openEngine(context(url))).help(silence, 'connecting');
  expect(await helpFor('mssql://db\\LIVE/erp')).toMatch(/Browser/);
  expect(await helpFor('mssql://db/erp')).toBeUndefined();
});

test('a domain login goes as NTLM', async () => {
  const { url, logins } = await ordersIn('mssql', {});
  await failureOf(url.replace('das:', 'CORP%5Cdas:'));
  expect(logins[0].toString('latin1')).toMatch(/NTLMSSP.*CORP/s);
});

test('an Oracle alias that turns out to have no TLS is refused', async () => {
  await ordersIn('oracle', { rows: () => [['tcp']] });
  expect((await failureOf('oracle://u:p@erp_high?protocol=tcps')).message).toMatch(/does not use TLS/);
});

test.each([
  ['mssql://u:p@localhost:PORT/erp?Encrypt=strict', '&ServerCertificate=ewallet.pem'],
  ['oracle://u:p@localhost:PORT/?service_name=A&protocol=tcps', '&wallet_location=.'],
  ['hana://u:p@localhost:PORT?encrypt=true', '&sslTrustStore=ewallet.pem'],
  ['hana://u:p@127.0.0.1:PORT?sslTrustStore=ewallet.pem', '&sslHostNameInCertificate=localhost'],
])('%s talks to a server with a private certificate only with %s', async (template, trust) => {
  const { root, pem } = privateCertificate();
  const interrupt = new AbortController();
  const { port } = await listen(
    (socket) => socket.on('data', () => interrupt.abort(new Error('it talked'))),
    (serve) => createServer({ key: pem, cert: pem }, serve),
  );
  const [url, more] = [template.replace('PORT', port), { root, signal: interrupt.signal }];
  expect(await failureOf(url, more)).toEqual({
    message: expect.stringMatching(/certificate/),
    isTransient: false,
    help: expect.any(String),
  });
  expect((await failureOf(url + trust, more)).message).toBe('it talked');
});
