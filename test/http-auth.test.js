import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import * as das from '../src/index.ts';
import { redactor } from '../src/workspace/secrets.ts';
import { reply } from './support/http-server.js';
import { project } from './support/project.js';
import { everythingWritten, numbered, restShop, SOURCE } from './support/rest.js';

const SECRET = 'hunter2@:/#$%+ &{{x}}';
const form = (body) => Object.fromEntries(new URLSearchParams(body));
const basic = (user, password) => `Basic ${btoa(`${user}:${password}`)}`;
const PAGED = { pagination: { type: 'link', stable: true } };
const pageOf = ({ query: { page } }) =>
  page ? numbered(1, 2) : reply(200, numbered(1), { link: '<?page=2>; rel=next' });

/** A source that `das source add --auth` made, with these values for its variables. */
async function loggedIn(auth, values, answer, options = {}) {
  const shop = await restShop(answer, {
    endpoint: PAGED,
    source: (url) => ({ auth, ...options.source?.(url) }),
    env: options.env,
  });
  const fill = (_, name) => `SHOP__${name}='${values[name] ?? ''}'`;
  shop.write('.env', shop.read('.env').replace(/^SHOP__(\w+)=.*$/gm, fill));
  return shop;
}

const withTokenUrl = { source: (url) => ({ tokenUrl: `${url}/token`, scope: 'read all' }) };
const CLIENT = { CLIENT_ID: 'das', CLIENT_SECRET: SECRET };

test.each([
  ['basic', { USERNAME: 'ann', PASSWORD: SECRET }, {}, ({ headers }) => headers.authorization === basic('ann', SECRET)],
  ['bearer', { TOKEN: SECRET }, {}, ({ headers }) => headers.authorization === `Bearer ${SECRET}`],
  ['api_key', { API_KEY: SECRET }, {}, ({ headers }) => headers['x-api-key'] === SECRET],
  ['api_key', { API_KEY: SECRET }, { keyIn: 'query', keyName: 'k' }, ({ query }) => query.k === SECRET],
])('%s logs in, and its secret shows nowhere when the server repeats it', async (auth, values, source, isRight) => {
  let isDown = false;
  const answer = (request) => {
    if (isDown) return reply(400, { url: request.url, headers: Object.values(request.headers).slice(3) });
    if (!isRight(request)) return reply(401);
    return request.query.page
      ? [{ id: 2, name: request.url }]
      : reply(200, numbered(1), { link: `<${request.url}${request.query.k ? '&' : '?'}page=2>; rel=next` });
  };
  const shop = await loggedIn(auth, values, answer, { source: () => source });
  await shop.load();
  expect(await shop.ids()).toEqual([1, 2]);
  isDown = true;
  const refusal = await shop.refusal();
  expect(refusal).toContain('***');
  const secrets = new RegExp(`(hunter2|${basic('ann', SECRET).slice(6, 20)})`);
  expect(secrets.exec(refusal + everythingWritten(shop))?.[0]).toBeUndefined();
});

describe('OAuth2', () => {
  test.each([
    ['the form', ({ body }) => form(body).client_secret === SECRET],
    ['a Basic header', ({ headers }) => headers.authorization === basic('das', encodeURIComponent(SECRET))],
  ])('client credentials in %s give a token, and a 401 on page 2 renews it', async (_, isClient) => {
    let issued = 0;
    const answer = (request) => {
      const { path, body, headers, query } = request;
      if (path === '/token') {
        expect(form(body)).toMatchObject({ grant_type: 'client_credentials', scope: 'read all' });
        return isClient(request) ? { access_token: `fetched${++issued}` } : reply(401, { error: 'invalid_client' });
      }
      if (issued > 2) return reply(403, `${headers.authorization} may not`);
      return headers.authorization === `Bearer fetched${query.page ?? 1}` ? pageOf(request) : reply(401);
    };
    const shop = await loggedIn('oauth2', CLIENT, answer, withTokenUrl);
    await shop.load();
    expect([await shop.ids(), issued]).toEqual([[1, 2], 2]);
    expect(await shop.refusal()).toContain('Bearer *** may not');
  });

  /** Each refresh token works once, and each access token has run out at once. */
  const rotating = () => {
    let turn = 0;
    return (request) => {
      if (request.path !== '/token') return pageOf(request);
      if (form(request.body).refresh_token !== `refresh#${turn}`) return reply(400, { error: 'invalid_grant' });
      return { access_token: 'fetched', expires_in: 1e-6, refresh_token: `refresh#${++turn}` };
    };
  };

  test('a refresh token that the server rotates is kept in .env, and nowhere else', async () => {
    const shop = await loggedIn('oauth2_refresh', { ...CLIENT, REFRESH_TOKEN: 'refresh#0' }, rotating(), withTokenUrl);
    const before = shop.read('.env');
    await shop.load();
    await shop.load();
    const issued = shop.requests.filter(({ path }) => path === '/token').length;
    expect(issued).toBeGreaterThan(3);
    expect(shop.read('.env')).toBe(before.replace('refresh#0', `refresh#${issued}`));
    expect(everythingWritten(shop)).not.toContain('refresh#');
  });

  test('one from the real environment cannot be kept, and the run says so', async () => {
    const env = { SHOP__REFRESH_TOKEN: 'refresh#0' };
    const shop = await loggedIn('oauth2_refresh', CLIENT, rotating(), { ...withTokenUrl, env });
    expect((await shop.load()).notices.join()).toContain('new refresh token');
    expect(shop.read('.env')).not.toContain('refresh#');
    expect(await shop.refusal()).toContain('invalid_grant');
  });
});

describe('a cookie login', () => {
  const LOGIN = { COMPANY_DB: 'SBODEMO', USERNAME: 'manager', PASSWORD: SECRET };

  test('sends its company, logs in again when the session has run out, and logs out', async () => {
    let logins = 0;
    const answer = (request) => {
      const { path, body, headers, query } = request;
      if (path === '/api/Login') {
        expect(JSON.parse(body)).toEqual({ CompanyDB: 'SBODEMO', UserName: 'manager', Password: SECRET });
        return reply(200, {}, { 'set-cookie': [`B1SESSION=session-${++logins}; HttpOnly`, 'ROUTEID=.node1; path=/'] });
      }
      return headers.cookie === `B1SESSION=session-${query.page ?? 1}; ROUTEID=.node1` ? pageOf(request) : reply(401);
    };
    const shop = await loggedIn('cookie', LOGIN, answer);
    await shop.load();
    expect(await shop.ids()).toEqual([1, 2]);
    expect(shop.requests.at(-1)).toMatchObject({
      path: '/api/Logout',
      headers: { cookie: expect.stringMatching(/session-2/) },
    });

    shop.write('.env', shop.read('.env').replace('SBODEMO', 'OTHER'));
    expect((await shop.ingest()).problems).toMatchObject([{ code: 'DAS403' }]);
  });

  test.each(['cookie', 'basic'])('a wrong %s password is not tried once for each resource', async (auth) => {
    const shop = await loggedIn(auth, LOGIN, () => reply(401));
    for (const name of 'abcdef') shop.contract(name, { id: 'bigint' });
    expect((await shop.land()).exitCode).toBe(5);
    expect(shop.requests).toHaveLength(auth === 'basic' ? 2 : 1);
  });
});

test('an empty secret is reported, and nothing is sent', async () => {
  const shop = await loggedIn('bearer', {}, () => []);
  expect((await shop.ingest()).problems).toMatchObject([
    { code: 'DAS305', message: expect.stringMatching(/token under auth is empty/) },
  ]);
  expect(shop.requests).toEqual([]);
});

describe('das source add', () => {
  const reference = (name) => `{{ env_var('SHOP__${name}') }}`;
  const odata = (endpoint) => ({
    type: 'odata',
    endpoint,
    spec: { kind: 'odata', metadata_url: `${endpoint}/$metadata` },
  });
  const rest = (endpoint, swagger_url) => ({ type: 'openapi', endpoint, spec: { kind: 'openapi', swagger_url } });

  test.each([
    ['https://h.test/odata/v1/', odata('https://h.test/odata/v1')],
    [
      'https://h.test/sap/Z_SRV/$metadata?sap-client=010&$format=xml',
      { ...odata('https://h.test/sap/Z_SRV'), params: { 'sap-client': '010' } },
    ],
    ['https://h.test:50000/b1s/v2', odata('https://h.test:50000/b1s/v2')],
    ['https://h.test/v1', rest('https://h.test/v1', 'https://h.test/v1/swagger.json'), 'openapi'],
    ['https://h.test/v1/openapi.yaml?v=2', rest('https://h.test/v1', 'https://h.test/v1/openapi.yaml?v=2')],
    ['https://h.test/swagger/v1/swagger.json', rest('https://h.test', 'https://h.test/swagger/v1/swagger.json')],
    [
      'https://ann:hunter2@h.test/odata',
      {
        ...odata('https://h.test/odata'),
        auth: { type: 'basic', username: reference('USERNAME'), password: reference('PASSWORD') },
      },
    ],
    [
      'https://h.test/odata?sig=hunter2&token=hunter2',
      {
        ...odata('https://h.test/odata'),
        auth: { type: 'api_key', in: 'query', name: 'sig', key: reference('API_KEY') },
        params: { token: reference('TOKEN') },
      },
    ],
    ['https://h.test/odata?code=SE', { ...odata('https://h.test/odata'), params: { code: 'SE' } }],
    [
      `https://h.test/odata?code=${'hunter2_'.repeat(6)}==`,
      {
        ...odata('https://h.test/odata'),
        auth: { type: 'api_key', in: 'query', name: 'code', key: reference('API_KEY') },
      },
    ],
  ])('%s', async (url, written, type) => {
    const shop = project({ url, type });
    expect(parse(shop.read(SOURCE))).toEqual({ auth: { type: 'none' }, ...written });
    expect(shop.read('.env').includes('hunter2')).toBe(url.includes('hunter2'));
    expect(await das.validate(shop.workspace())).toMatchObject({ problems: [], warnings: [] });
  });

  test.each([
    [{ url: './data', auth: 'basic' }, /--auth is for/],
    [{ url: 'ftp://h.test/x', type: 'odata' }, /http:\/\/ or https:\/\//],
    [{ url: 'https://a:b@h.test/odata', auth: 'bearer' }, /no login in the URL/],
    [{ url: 'https://h.test/odata', auth: 'oauth2', tokenUrl: 'https://h.test/t?client_secret=x' }, /holds a secret/],
    [{ url: 'https://h.test/odata', scope: 'read' }, /go with --auth oauth2/],
    [{ url: 'https://h.test/odata', auth: 'basic', keyName: 'k' }, /go with --auth api_key/],
  ])('%j is refused', (source, message) => {
    expect(() => project(source)).toThrow(message);
  });
});

test.each([
  ['auth: { type: bearer, token: hunter2 }', 1],
  ['auth: { type: cookie, login_url: Login, body: { UserName: ann, Password: 12345 } }', 1],
  ["auth: { type: basic, username: ann, password: \"{{ env_var('P', 'hunter2') }}\" }", 1],
  ['headers: { Authorization: Bearer hunter2, X-API-Key: hunter2, Accept-Language: en }', 2],
  ['params: { access_token: hunter2, sap-client: 100 }', 1],
  [`params: { code: ${'hunter2_'.repeat(6)} }`, 1],
  ['headers: { Authorization: "Bearer {{ env_var(\'P\') }}" }', 0],
  ['auth: { type: oauth2, token_url: "https://h.test/t", client_id: a, client_secret: "{{ env_var(\'P\') }}" }', 0],
])('das validate finds in %s %i literal secrets', async (line, count) => {
  const shop = project({ env: { P: 'x' } });
  shop.write(SOURCE, `type: openapi\nendpoint: https://h.test\n${line}\n`);
  const { problems, warnings } = await das.validate(shop.workspace());
  expect([problems, warnings.map(({ place }) => place)]).toEqual([[], Array(count).fill(`${SOURCE}:3`)]);
  expect(JSON.stringify(warnings)).not.toContain('hunter2');
});

test("a header's token that the server copies into its links does not land, and the next link still works", async () => {
  const token = 'hunter2/hunter2+hunter2=';
  const link = (path) => `${path}&access_token=${encodeURIComponent(token)}`;
  const answer = ({ query: { page, access_token = token } }) =>
    access_token !== token
      ? reply(401)
      : { data: [{ id: Number(page ?? 1), name: link('/pdf?a=1') }], next: page ? null : link('/api/items?page=2') };
  const shop = await restShop(answer, {
    endpoint: { response_path: 'data' },
    settings: { auth: { type: 'bearer', token: "{{ env_var('T') }}" } },
    env: { T: token },
  });
  await shop.load();
  expect(await shop.ids()).toEqual([1, 2]);
  expect(everythingWritten(shop)).not.toContain('hunter2');
});

test('a number keeps its zeros, in the source and in the contract', async () => {
  const shop = await restShop(() => [], { endpoint: { params: { company: 'NUMBER' } } });
  const contract = 'contracts/shop/items.odcs.yaml';
  shop.write(SOURCE, `${shop.read(SOURCE)}params: { sap-client: 010 }\n`);
  shop.write(contract, shop.read(contract).replace('NUMBER', '007'));
  await shop.land();
  expect(shop.requests[0].query).toEqual({ company: '007', 'sap-client': '010' });
});

test('a secret is masked however it is escaped', () => {
  const spellings = [
    String,
    encodeURIComponent,
    (text) => encodeURIComponent(encodeURIComponent(text)),
    (text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase()),
    (text) => String(new URLSearchParams({ '': text })).slice(1),
    (text) => JSON.stringify(text).slice(1, -1).replaceAll('/', '\\/').replaceAll('é', '\\u00E9'),
    (text) => text.replaceAll('&', '&amp;').replaceAll('"', '&#34;'),
    (text) => Buffer.from(text).toString('base64').replace(/=+$/, ''),
  ];
  const secrets = fc.array(fc.constantFrom(...'aZ9é😀@:/#$%+ &"\\.*([')).map((pieces) => `hunter${pieces.join('')}2`);
  fc.assert(
    fc.property(secrets, (secret) => {
      for (const spelled of spellings) expect(redactor([secret])(`<${spelled(secret)}>`)).toBe('<***>');
    }),
    { seed: 3, numRuns: 100 },
  );
});
