import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HttpClient } from '../src/sources/http/client.ts';
import { pages } from '../src/sources/http/pages.ts';
import { redactor } from '../src/workspace/secrets.ts';
import { reply, serve } from './support/http-server.js';
import { project, scratchFolder } from './support/project.js';
import { SOURCE } from './support/rest.js';

const BEARER = { auth: { type: 'bearer', token: 'hunter2' } };

function clientOf({ url }, settings = {}, context = {}) {
  const client = new HttpClient({
    name: 'shop',
    root: '.',
    redact: redactor(['hunter2']),
    settings: { endpoint: `${url}/api`, retries: 0, ...settings },
    ...context,
  });
  onTestFinished(() => client.close());
  const get = async (path = 'items', more = {}) =>
    String((await client.request({ url: client.url(path), ...more })).body);
  return { client, get };
}

const failing = (message, help = /./) => ({
  problems: [{ code: 'DAS501', message: expect.stringMatching(message), help: expect.stringMatching(help) }],
});

/** Gives the answers in turn, and then "ok". */
const inTurn = (...answers) => serve((request) => (answers.shift() ?? (() => reply(200, 'ok')))(request));

describe('faults that may pass', () => {
  test.each([
    ['a 503', () => reply(503)],
    ['a broken connection', ({ response }) => void response.destroy()],
    [
      'half a body',
      ({ response }) => void response.writeHead(200, { 'content-length': 9 }).write('o', () => response.destroy()),
    ],
    ['half a gzip', () => reply(200, gzipSync('no').subarray(0, 12), { 'content-encoding': 'gzip' })],
  ])('%s is tried again', async (_, fault) => {
    const { get } = clientOf(await inTurn(fault), { retries: 1 });
    expect(await get()).toBe('ok');
  });

  test.each([
    ['seconds', { 'retry-after': '1' }],
    ['a date', { 'retry-after': 'Sun, 06 Nov 1994 08:49:38 GMT', date: 'Sun, 06 Nov 1994 08:49:37 GMT' }],
  ])("Retry-After as %s is waited for, by the server's clock", async (_, headers) => {
    const server = await inTurn(() => reply(429, '', headers));
    expect(await clientOf(server, { retries: 1 }).get()).toBe('ok');
    expect(server.requests[1].at - server.requests[0].at).toBeGreaterThan(990);
  });

  test.each([
    ['400', 1, reply(400)],
    ['429 for a day', 1, reply(429, '', { 'retry-after': '86400' })],
    ['503', 3, reply(503, '', { 'retry-after': '0' })],
  ])('a lasting %s ends after %i requests', async (_, requests, answer) => {
    const server = await serve(() => answer);
    await expect(clientOf(server, { retries: 2 }).get()).rejects.toThrow(`answered ${answer.status}`);
    expect(server.requests).toHaveLength(requests);
  });
});

test.each([
  ['never answers', () => undefined],
  ['never ends its body', ({ response }) => void response.write('[')],
])('a server that %s meets the deadline', async (_, answer) => {
  const { get } = clientOf(await serve(answer), { timeout: 0.1 });
  await expect(get()).rejects.toMatchObject(failing(/no whole answer came in 0.1 s/, /raise timeout/));
});

test('an interrupt ends a wait at once', async () => {
  const stop = new AbortController();
  const server = await serve(() => setTimeout(() => stop.abort(), 50) && reply(429, '', { 'retry-after': '600' }));
  await expect(clientOf(server, { retries: 1 }, { signal: stop.signal }).get()).rejects.toThrow('interrupted');
});

test('gzip is asked for and read, and the size limit counts what it unpacks to', async () => {
  const text = 'x'.repeat(20_000);
  const server = await serve(({ path, headers }) =>
    path.endsWith('plain')
      ? reply(200, text)
      : reply(200, gzipSync(text), { 'content-encoding': headers['accept-encoding'] }),
  );
  expect(await clientOf(server).get()).toBe(text);
  for (const path of ['plain', 'zipped'])
    await expect(clientOf(server, { max_response_mb: 0.01 }).get(path)).rejects.toMatchObject(
      failing(/larger than 0.01 MB/),
    );
});

test('requests keep to the rate cap and to max_connections', async () => {
  let [open, most] = [0, 0];
  const server = await serve(async () => {
    most = Math.max(most, ++open);
    await new Promise((resolve) => setTimeout(resolve, 20));
    return --open;
  });
  const six = ({ get }) => Promise.all(Array.from({ length: 6 }, () => get()));
  await six(clientOf(server, { max_connections: 2 }));
  expect([most, server.requests.length]).toEqual([2, 6]);
  const start = performance.now();
  await six(clientOf(server, { requests_per_second: 10 }));
  expect(performance.now() - start).toBeGreaterThan(500);
});

test('the next page is requested while this one is in hand', async () => {
  const server = await serve(({ query }) => Number(query.n ?? 1));
  const { client } = clientOf(server);
  const turn = ({ body }) => ({ page: Number(body), next: { url: client.url('items', { n: Number(body) + 1 }) } });
  for await (const page of pages(client, { url: client.url('items') }, turn)) {
    await expect.poll(() => server.requests.length).toBe(page + 1);
    if (page === 2) break;
  }
});

test('parameters and headers go with every request, once, and a value stays text', async () => {
  const server = await inTurn(() => reply(302, '', { location: 'moved?sap-client=100' }));
  const settings = {
    endpoint: `${server.url}/api/?sap-client=100`,
    params: { a: ['x&y', '1 + 1'] },
    headers: { 'X-Tenant': 7 },
  };
  await clientOf(server, settings).get('/items?$top=1');
  expect(server.requests.map(({ url, headers }) => [url, headers['x-tenant']])).toEqual([
    ['/api/items?$top=1&sap-client=100&a=x%26y&a=1%20%2B%201', '7'],
    ['/api/moved?sap-client=100&a=x%26y&a=1%20%2B%201', '7'],
  ]);
});

describe('another origin', () => {
  test.each([
    BEARER,
    { headers: { 'x-token': 'hunter2' } },
    { auth: { type: 'api_key', in: 'query', name: 'k', key: 'hunter2' } },
  ])('gets none of %j', async (settings) => {
    const other = await serve(() => reply(401));
    const home = await serve(({ url }) => reply(307, '', { location: other.url + url }));
    await expect(clientOf(home, settings).get()).rejects.toMatchObject(failing(/401/, /rewrite/));
    expect(JSON.stringify(home.requests)).toContain('hunter2');
    expect(JSON.stringify(other.requests)).not.toContain('hunter2');
  });

  test('is rewritten to the endpoint by whole steps', async () => {
    const [other, home] = [await serve(() => 0), await serve(({ path, headers }) => [path, headers.authorization])];
    const { client } = clientOf(home, { ...BEARER, rewrite: { [`${other.url}/sap/`]: `${home.url}/api` } });
    const link = (path) => client.link(other.url + path, client.url('items'));
    expect(JSON.parse((await client.request({ url: link('/sap/items') })).body)).toEqual([
      '/api/items',
      'Bearer hunter2',
    ]);
    expect(link('/sapling').origin).toBe(other.url);
    expect(() => client.link('file:///items', client.url('items'))).toThrow('no web address');
  });
});

test('redirects that never end fail', async () => {
  const server = await serve(({ url }) => reply(302, '', { location: url }));
  await expect(clientOf(server).get()).rejects.toThrow('redirects more than 10 times');
});

describe('a private authority and a proxy', () => {
  async function secureServer() {
    const root = scratchFolder();
    const args =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=das -keyout key.pem -out ca.pem';
    execFileSync('openssl', [...args.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
      cwd: root,
      stdio: 'ignore',
    });
    const [key, cert] = ['key.pem', 'ca.pem'].map((name) => readFileSync(join(root, name)));
    return { ...(await serve(() => [], { key, cert })), root };
  }

  test('a certificate is trusted with ca_file, and not without', async () => {
    const server = await secureServer();
    await expect(clientOf(server).get()).rejects.toMatchObject(failing(/self.signed/, /ca_file/));
    await expect(clientOf(server, { ca_file: 'key.pem' }, server).get()).rejects.toThrow('holds no certificate');
    expect(await clientOf(server, { ca_file: 'ca.pem' }, server).get()).toBe('[]');
  });

  test('HTTPS_PROXY is tunnelled through with its login, unless NO_PROXY names the host', async () => {
    const server = await secureServer();
    const proxy = await serve(() => reply(405));
    const tunnels = [];
    proxy.server.on('connect', ({ url, headers }, socket) => {
      tunnels.push([url, atob(headers['proxy-authorization'].slice('Basic '.length))]);
      const onward = connect(new URL(server.url).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const end of [socket, onward]) end.on('error', () => end.destroy());
      socket.pipe(onward).pipe(socket);
    });
    const HTTPS_PROXY = proxy.url.replace('http://', 'ann:p%40ss@');
    for (const environment of [{ HTTPS_PROXY }, { HTTPS_PROXY, no_proxy: 'localhost,127.0.0.1' }])
      expect(await clientOf(server, { ca_file: 'ca.pem' }, { root: server.root, environment }).get()).toBe('[]');
    expect(tunnels).toEqual([[new URL(server.url).host, 'ann:p@ss']]);

    // The built program, which loads undici in its own way, with the proxy in .env.
    const unset = { https_proxy: undefined, HTTPS_PROXY: undefined, no_proxy: undefined, NO_PROXY: undefined };
    const shop = project({ url: server.url, type: 'openapi', env: unset });
    shop.write(SOURCE, `${shop.read(SOURCE)}ca_file: ${join(server.root, 'ca.pem')}\n`);
    shop.write('.env', `HTTPS_PROXY=${HTTPS_PROXY}\n`);
    shop.contract('items', { id: 'bigint' });
    expect(await shop.cli('land')).toMatchObject({ code: 0 });
    expect(tunnels).toHaveLength(2);
  });

  test('HTTP_PROXY is asked for the whole URL', async () => {
    const [server, proxy] = [await serve(() => 'direct'), await serve(({ url }) => reply(200, url))];
    const { get } = clientOf(server, {}, { environment: { HTTP_PROXY: proxy.url } });
    expect(await get()).toBe(`${server.url}/api/items`);
  });
});
