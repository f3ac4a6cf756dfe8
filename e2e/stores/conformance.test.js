import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ContainerSASPermissions } from '@azure/storage-blob';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/project.js';
import { startAzurite, startMinio } from '../support/buckets.js';
import { HOST } from '../support/server.js';
import { faultSuite, problemOf } from './faults.js';
import { meddler, onFirst } from './meddler.js';
import { largeFile, opened, storeSuite } from './suite.js';

let minio;
let azurite;
beforeAll(async () => {
  [minio, azurite] = await Promise.all([startMinio(), startAzurite()]);
});
afterAll(() => Promise.all([minio?.stop(), azurite?.stop()]));

const works = async (address) => {
  const store = await opened(address);
  expect([await store.create('key', 'x'), await store.list('')]).toEqual([true, ['key']]);
};

describe('a folder', () => storeSuite(() => ({ url: scratchFolder() })));

describe('MinIO', () => {
  storeSuite(() => ({ url: minio.url(), environment: minio.env }));
  faultSuite(() => minio);

  test('a listing goes on past its first page', async () => {
    const store = await opened({ url: minio.url(), environment: minio.env });
    const keys = Array.from({ length: 1010 }, (_, index) => `k+${1000 + index}`);
    for (let start = 0; start < keys.length; start += 50)
      await Promise.all(keys.slice(start, start + 50).map((key) => store.replace(key, '')));
    expect(await store.list('')).toEqual(keys);
  });

  test('an upload that loses leaves no blocks to pay for, though the server hangs up', async () => {
    const hangUp = (incoming) => incoming.socket.destroy();
    const front = await meddler(minio, onFirst(/^DELETE .*\/lost\?uploadId/, hangUp));
    const store = await opened({ url: minio.url(), environment: front.env });
    await store.create('lost', 'first');
    expect(await store.create('lost', largeFile())).toBe(false);
    expect(await (await minio.request('das?uploads')).text()).not.toContain('/lost');
  });

  test("dlt's names win over the environment, whose session token does not mix in", () => {
    const { AWS_ENDPOINT_URL: endpoint_url, AWS_ACCESS_KEY_ID: aws_access_key_id } = minio.env;
    const credentials = { endpoint_url, aws_access_key_id, aws_secret_access_key: `${minio.secret}\n` };
    const environment = { AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'b', AWS_SESSION_TOKEN: 'c' };
    return works({ url: minio.url(), credentials, environment });
  });

  test('a wrong secret is refused at once', async () => {
    const front = await meddler(minio);
    const store = await opened({ url: minio.url(), environment: { ...front.env, AWS_SECRET_ACCESS_KEY: 'mistaken' } });
    expect((await problemOf(store.list(''))).message).toContain('403 SignatureDoesNotMatch');
    expect(front.requests).toHaveLength(1);
  });

  test('a web identity is exchanged once for keys with a session token', async () => {
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    const init = {
      method: 'POST',
      headers: form,
      body: 'Action=AssumeRole&Version=2011-06-15',
      aws: { service: 'sts' },
    };
    // MinIO has no identity provider here, so its keys for a role stand in.
    const granted = (await (await minio.request('', init)).text()).replaceAll('AssumeRole', '$&WithWebIdentity');
    const asked = [];
    const front = await meddler(minio, ({ url }, outgoing, _, body) => {
      if (url === '/') asked.push(new URLSearchParams(String(body)).get('WebIdentityToken'));
      return url === '/' && outgoing.end(granted);
    });
    const file = join(scratchFolder(), 'token');
    writeFileSync(file, 'a.b.c\n');
    const { AWS_ENDPOINT_URL } = front.env;
    await works({
      url: minio.url(),
      environment: { AWS_ENDPOINT_URL, AWS_WEB_IDENTITY_TOKEN_FILE: file, AWS_ROLE_ARN: 'arn' },
    });
    expect(asked).toEqual(['a.b.c']);
  });
});

describe('Azurite', () => {
  storeSuite(() => ({ url: azurite.url(), environment: azurite.env }));
  faultSuite(() => azurite);
  const host = (port = azurite.port) => `http://${HOST}:${port}/dastest`;
  const sas = () =>
    azurite.container
      .generateSasUrl({
        permissions: ContainerSASPermissions.parse('racwdl'),
        expiresOn: new Date(Date.now() + 3_600_000),
      })
      .then((url) => new URL(url).search);

  test('an account key and a SAS both log in, under az:// and abfss://', async () => {
    const credentials = { azure_storage_account_key: azurite.secret, azure_account_host: host() };
    await works({ url: 'abfss://das@dastest.dfs.core.windows.net/by-key', credentials });
    const environment = {
      AZURE_STORAGE_ACCOUNT: 'dastest',
      AZURE_STORAGE_SAS_TOKEN: await sas(),
      AZURE_ACCOUNT_HOST: host(),
    };
    await works({ url: azurite.url(), environment });
  });

  test('a listing goes on past its first page, and leaves out the folders of ADLS', async () => {
    // A SAS does not sign the query, so the pages can be made small on the way.
    const front = await meddler(azurite, (incoming) => {
      if (incoming.url.includes('comp=list')) incoming.url += '&maxresults=2';
    });
    const environment = { AZURE_STORAGE_SAS_TOKEN: await sas(), AZURE_ACCOUNT_HOST: host(front.port) };
    const store = await opened({ url: 'az://das@dastest/paged', environment });
    const keys = ['a', 'b', 'c', 'd/e', 'f'];
    for (const key of keys) await store.create(key, '');
    await azurite.container.getBlockBlobClient('paged/d').upload('', 0, { metadata: { hdi_isfolder: 'true' } });
    expect(await store.list('')).toEqual(keys);
    expect(front.requests.filter((line) => line.includes('comp=list'))).toHaveLength(4);
  });
});

for (const variable of ['DAS_TEST_S3_URL', 'DAS_TEST_AZURE_URL']) {
  describe.skipIf(!process.env[variable])(`a real service, where ${variable} names a folder to fill`, () =>
    storeSuite(() => ({ url: `${process.env[variable]}/${randomUUID()}`, environment: process.env })),
  );
}
