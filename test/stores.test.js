import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import * as azure from '@azure/storage-blob';
import { expect, onTestFinished, test } from 'vitest';
import { lockLanding } from '../src/landing/lock.ts';
import { inShard } from '../src/run/shard.ts';
import { openStore } from '../src/run/stores.ts';
import { containerOf } from '../src/stores/azure/container.ts';
import { principal } from '../src/stores/azure/principal.ts';
import { connections } from '../src/stores/connections.ts';
import { LocalCopies } from '../src/stores/local-copies.ts';
import { bucketAddress } from '../src/stores/s3/client.ts';
import { project } from './support/project.js';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const IDS = NAMES.map((name) => `shop.${name}`);

test('shards are disjoint, cover everything, and never change', () => {
  const ids = Array.from({ length: 400 }, (_, index) => `erp.table_${index}`);
  for (const count of [1, 2, 8]) {
    const shards = Array.from({ length: count }, (_, index) => ids.filter(inShard(`${index + 1}/${count}`)));
    expect(shards.flat().sort()).toEqual(ids.toSorted());
    expect(Math.min(...shards.map(({ length }) => length))).toBeGreaterThan(200 / count);
  }
  expect(IDS.filter(inShard('1/2'))).toEqual(['shop.a', 'shop.c', 'shop.d', 'shop.e', 'shop.f']);
});

test.each(['0/2', '3/2', '2', '1/0', '1.5/2', ''])('there is no shard %j', (shard) => {
  expect(() => inShard(shard)).toThrow('there is no shard');
});

test('shards in one folder wait only for a run that has one of their resources', async () => {
  const shop = project();
  for (const name of NAMES) {
    shop.contract(name, { id: 'integer' });
    shop.write(`data/${name}.csv`, 'id\n1\n');
  }
  const unlock = await lockLanding(shop.path('landing'), IDS.filter(inShard('1/2')));
  const { code, stdout } = await shop.cli('land', '--shard', '2/2', '--wait', '0', '--json');
  expect([code, JSON.parse(stdout).resources.map(({ resource }) => resource)]).toEqual([0, IDS.filter(inShard('2/2'))]);
  for (const shard of ['1/2', '1/1', undefined])
    await expect(shop.land({ shard, wait: 0 })).rejects.toThrow('another das run');
  unlock();
  expect((await shop.land({ shard: '1/2', wait: 0 })).problems).toEqual([]);
  expect(await shop.land({ shard: '1/99999' })).toMatchObject({ resources: [], problems: [] });
  expect((await shop.promote()).resources.map(({ loads }) => loads)).toEqual(NAMES.map(() => [1]));
});

test('copies that nothing reads keep to their bound, and those in use stay', async () => {
  const fetched = [];
  const download = async (key, path) => {
    writeFileSync(path, '12345');
    return fetched.push(key) > 0;
  };
  const copies = new LocalCopies(download, 10);
  onTestFinished(() => copies.close());
  const present = () => NAMES.filter((key) => existsSync(copies.path(key))).join('');
  await copies.hold(['a', 'b', 'c'], async () => {
    expect(await copies.hold(['c', 'd'], async () => present())).toBe('abcd');
    expect(present()).toBe('abc');
  });
  expect(present()).toBe('bc');
  await copies.hold(['b', 'e'], async () => undefined);
  expect([present(), fetched.join('')]).toEqual(['be', 'abcde']);
});

test.each([
  ['s3://raw/x', {}, { AWS_REGION: 'eu-north-1' }, 'https://raw.s3.eu-north-1.amazonaws.com'],
  ['s3://raw.data', {}, {}, 'https://s3.us-east-1.amazonaws.com/raw.data'],
  ['s3://raw', { region_name: 'cn-north-1' }, { AWS_REGION: 'x' }, 'https://raw.s3.cn-north-1.amazonaws.com.cn'],
  ['s3://raw', { endpoint_url: 'https://s3.example/base/' }, {}, 'https://s3.example/base/raw'],
  ['s3://raw', { s3_url_style: 'virtual' }, { AWS_ENDPOINT_URL: 'https://s3.example' }, 'https://raw.s3.example'],
])('%s with %j and %j is at %s', (url, credentials, environment, base) => {
  expect(bucketAddress({ url, credentials, environment }).base).toBe(base);
});

const PRINCIPAL = { AZURE_TENANT_ID: 'tenant', AZURE_CLIENT_ID: 'client', AZURE_CLIENT_SECRET: 'secret' };

test.each([
  ['az://raw/x', 'https://acct.blob.core.windows.net/raw'],
  ['abfss://raw@other.dfs.core.windows.net/x', 'https://other.blob.core.windows.net/raw'],
  [
    'abfss://space@onelake.dfs.fabric.microsoft.com/l.Lakehouse/Files',
    'https://onelake.blob.fabric.microsoft.com/space',
  ],
])('%s is at %s', (url, address) => {
  const environment = { ...PRINCIPAL, AZURE_STORAGE_ACCOUNT_NAME: 'acct' };
  expect(containerOf(azure, { url, environment }, {}, new Set()).url).toBe(address);
});

test.each([
  ['s3://raw', {}, 'needs an access key'],
  ['az://raw', { AZURE_STORAGE_ACCOUNT_NAME: 'acct' }, 'needs a storage account and a login'],
  ['az://raw', { AZURE_STORAGE_CONNECTION_STRING: 'hunter2' }, 'cannot be read'],
  ['s3://key:hunter2@raw/x', {}, 'is not a bucket and a folder'],
  ['az://raw/x?sig=hunter2', {}, 'is not a bucket and a folder'],
  ['s3://raw', { AWS_ENDPOINT_URL: 'http://me:hunter2@127.0.0.1' }, 'is not the address of a server'],
])('%s with %j is refused before any request', async (url, environment, message) => {
  const { problems } = await openStore({ url, environment }, 'the store').catch((error) => error);
  expect(problems[0].message).toContain(message);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('a service principal logs in once, and again when its token is about to expire', async () => {
  const asked = [];
  const entra = createServer(async (request, response) => {
    asked.push({ path: request.url, ...Object.fromEntries(new URLSearchParams(await text(request))) });
    response.end(JSON.stringify({ access_token: `token ${asked.length}`, expires_in: asked.length > 1 ? 3600 : 60 }));
  });
  await once(entra.listen(0, '127.0.0.1'), 'listening');
  const environment = { ...PRINCIPAL, AZURE_AUTHORITY_HOST: `http://127.0.0.1:${entra.address().port}` };
  const [http, secrets] = [connections({ environment }, String), new Set()];
  onTestFinished(() => http.close().then(() => void entra.close()));
  const { getToken } = principal('client', (name) => environment[name.toUpperCase()], environment, http, secrets);
  const tokens = [...(await Promise.all([getToken(), getToken()])), await getToken(), await getToken()];
  expect(tokens.map(({ token }) => token)).toEqual(['token 1', 'token 1', 'token 2', 'token 2']);
  expect([...secrets]).toEqual(['secret', 'token 1', 'token 2']);
  expect(asked[0]).toEqual({
    path: '/tenant/oauth2/v2.0/token',
    grant_type: 'client_credentials',
    client_id: 'client',
    client_secret: 'secret',
    scope: 'https://storage.azure.com/.default',
  });
});

test('the container in an abfss:// URL is no login', () => {
  const url = 'abfss://raw@acct.dfs.core.windows.net/exports';
  expect(project({ url }).read('contracts/shop/_source.yml')).toContain(`endpoint: ${url}\n`);
});
